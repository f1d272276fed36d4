//! Waits for the device. wgpu panics if that is how it learns that the device is lost.

use super::{Context, GpuError};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_POLLING: Cell<bool> = const { Cell::new(false) };
}

/// Leaves every other panic to the hook that the program had.
fn silence_panics_of_polls() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_POLLING.get() {
            report(panic);
        }
    }));
}

impl Context {
    pub(super) fn poll(&self, how: wgpu::PollType) -> Result<wgpu::PollStatus, GpuError> {
        static SILENCED: Once = Once::new();
        // The hook cannot change while this thread unwinds, as when that drops an engine.
        if !std::thread::panicking() {
            SILENCED.call_once(silence_panics_of_polls);
        }
        IS_POLLING.set(true);
        // wgpu has released its locks by the time that it panics.
        let polled = panic::catch_unwind(AssertUnwindSafe(|| self.device.poll(how)));
        IS_POLLING.set(false);
        if let Err(panic) = &polled {
            let said = panic.downcast_ref::<String>().map_or("", String::as_str);
            let cause = said.trim_end().lines().last().unwrap_or_default().trim();
            self.fail(GpuError::new(format!("the GPU was lost: {cause}")));
        }
        self.check()?;
        let status = polled.map_err(|_| GpuError::unfinished())?;
        status.map_err(GpuError::no_answer)
    }
}
