//! Work that goes on beside the script, and waiting for it.

#[cfg_attr(target_family = "wasm", path = "threads/browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "threads/native.rs")]
mod system;

pub use system::*;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};

/// Drivers and the WGSL parser recurse deeply.
pub const LARGE_STACK_BYTES: usize = 64 << 20;

/// Work whose result has one owner.
pub struct Task<T>(Arc<OnceLock<Mutex<Option<T>>>>);

impl<T: Send + 'static> Task<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let result = Arc::new(OnceLock::new());
        let slot = Arc::clone(&result);
        let run = move || {
            let outcome = catch_unwind(AssertUnwindSafe(work));
            slot.get_or_init(|| Mutex::new(outcome.ok()));
        };
        if spawn(LARGE_STACK_BYTES, run).is_err() {
            result.get_or_init(Mutex::default);
        }
        Self(result)
    }

    pub fn is_finished(&self) -> bool {
        look_at(&self.0).is_some()
    }

    /// Waits for it. Gives `None` if it crashed or could not start.
    pub fn finish(self) -> Option<T> {
        wait_for(&self.0).lock().ok()?.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_gives_its_result_or_says_that_it_crashed() {
        assert_eq!(Task::start(|| 7).finish(), Some(7));
        assert_eq!(Task::start(|| -> u8 { panic!() }).finish(), None);
    }
}
