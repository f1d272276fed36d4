//! Tells the page how far a long launch has come.

use crate::platform::clock::Instant;
use crate::platform::worker::show_launch;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const PERIOD_MILLISECONDS: u128 = 200;

pub fn can_be_seen() -> bool {
    true
}

pub struct Progress {
    /// `None` if the page is not to be told.
    started: Option<Instant>,
    device: &'static str,
    iterations: u32,
    /// How many periods had passed when it was last told.
    periods: AtomicU32,
}

impl Progress {
    pub fn new(is_wanted: bool, device: &'static str, iterations: u32) -> Self {
        Self {
            started: is_wanted.then(Instant::now),
            device,
            iterations,
            periods: AtomicU32::new(0),
        }
    }

    /// `taken` batches have been handed out. Each lane holds one that is unfinished or past the end.
    pub fn show(&self, taken: u32, lanes: u32, batch: u32) {
        let elapsed = self.started.map_or(0, |it| it.elapsed().as_millis());
        let periods = (elapsed / PERIOD_MILLISECONDS) as u32;
        if self.periods.swap(periods, Relaxed) != periods {
            let done = taken.saturating_sub(lanes).saturating_mul(batch);
            show_launch(self.device, done.min(self.iterations), self.iterations);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if *self.periods.get_mut() > 0 {
            show_launch(self.device, self.iterations, self.iterations);
        }
    }
}
