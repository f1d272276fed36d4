//! The bar that a terminal shows during a long launch.

use crate::platform::clock::Instant;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::Duration;

const DELAY: Duration = Duration::from_secs(1);
const TEMPLATE: &str = "{msg} [{wide_bar}] {human_pos} of {human_len} iterations, {elapsed}";

pub fn can_be_seen() -> bool {
    std::io::stderr().is_terminal()
}

/// Dropping it clears the bar. A launch's output is written only after that.
pub struct Progress {
    /// `None` if there is to be no bar.
    started: Option<Instant>,
    device: &'static str,
    iterations: u32,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    pub fn new(is_wanted: bool, device: &'static str, iterations: u32) -> Self {
        Self {
            started: is_wanted.then(Instant::now),
            device,
            iterations,
            bar: OnceLock::new(),
        }
    }

    /// `taken` batches have been handed out. Each lane holds one that is unfinished or past the end.
    pub fn show(&self, taken: u32, lanes: u32, batch: u32) {
        let elapsed = self.started.map(|started| started.elapsed());
        if let Some(elapsed) = elapsed.filter(|&elapsed| elapsed >= DELAY) {
            let done = taken.saturating_sub(lanes).saturating_mul(batch);
            let bar = self.bar.get_or_init(|| self.new_bar(elapsed));
            bar.set_position(done.min(self.iterations).into());
        }
    }

    fn new_bar(&self, elapsed: Duration) -> ProgressBar {
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
        ProgressBar::new(self.iterations.into())
            .with_style(style.progress_chars("=> "))
            .with_message(self.device)
            .with_elapsed(elapsed)
            .with_finish(ProgressFinish::AndClear)
    }
}
