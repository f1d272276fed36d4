//! Where an engine's loops have run, in all or lately.

use crate::engine::Engine;
use crate::gpu::is_compiling;
use crate::report::{LoopReport, Report};
use std::collections::HashMap;
use std::time::Duration;

/// Each loop as `take_report` last saw it, by its file, line and site.
#[derive(Default)]
pub struct Taken(HashMap<(String, u32, (u32, u32)), LoopReport>);

impl Taken {
    /// Takes off what has been reported already. Returns whether anything is new.
    fn subtract_from(&mut self, entry: &mut LoopReport) -> bool {
        let key = (entry.file.clone(), entry.line, entry.site);
        let Some(old) = self.0.insert(key, entry.clone()) else {
            return true;
        };
        entry.iterations.serial -= old.iterations.serial;
        entry.iterations.cpu -= old.iterations.cpu;
        entry.iterations.gpu -= old.iterations.gpu;
        entry.launches -= old.launches;
        entry.launch_ms -= old.launch_ms;
        entry.iterations.total() > 0 || entry.launch_ms > 0.0 || entry.tier != old.tier
    }
}

impl Engine {
    /// Where the hot loops have run so far. It waits for a GPU that is still opening, unless its
    /// driver has to compile, which takes many seconds.
    pub fn report(&mut self) -> Report {
        while self.launcher.is_opening_gpu() && !is_compiling() {
            crate::platform::threads::sleep(Duration::from_millis(1));
        }
        let is_late = self.launcher.is_opening_gpu();
        let mut report = self.report_so_far();
        if is_late && report.adapter.is_none() {
            let why = || "its driver was still compiling the kernel".to_owned();
            report.no_gpu.get_or_insert_with(why);
        }
        report
    }

    /// Like [`Engine::report`], with only what loops have done since this was last called. It does
    /// not wait.
    ///
    /// ```
    /// let mut engine = lateral::Engine::builder().device(lateral::DeviceChoice::Cpu).build()?;
    /// let f = engine.eval("x => x + 1")?;
    /// for count in [1000, 300] {
    ///     engine.map::<Vec<u32>>(&f, 0..count)?;
    ///     assert_eq!(engine.take_report().loops[0].iterations.cpu, count);
    /// }
    /// assert!(engine.take_report().loops.is_empty());
    /// # Ok::<(), lateral::Error>(())
    /// ```
    pub fn take_report(&mut self) -> Report {
        let mut report = self.report_so_far();
        let taken = &mut self.embedding.taken;
        report.loops.retain_mut(|entry| taken.subtract_from(entry));
        report
    }

    fn report_so_far(&mut self) -> Report {
        self.launcher.report(&mut self.machine, &self.spine)
    }
}
