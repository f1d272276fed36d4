//! Compilation that goes on while the script runs.

use crate::platform::threads::{LARGE_STACK_BYTES, look_at, spawn, wait_for};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

/// What a compiler has made, or will make, or its complaint.
#[derive(Clone)]
pub struct Background<T> {
    result: Arc<OnceLock<Result<T, String>>>,
    is_quick: bool,
}

impl<T: Send + Sync + 'static> Background<T> {
    pub fn done(value: T) -> Self {
        Self {
            result: Arc::new(OnceLock::from(Ok(value))),
            is_quick: true,
        }
    }

    /// Work that `is_quick` is always waited for.
    pub fn start(
        is_quick: bool,
        work: impl FnOnce() -> Result<T, String> + Send + 'static,
    ) -> Self {
        let result = Arc::new(OnceLock::new());
        let slot = Arc::clone(&result);
        let run = move || {
            let outcome = catch_unwind(AssertUnwindSafe(work));
            slot.get_or_init(|| outcome.unwrap_or_else(|_| Err("it crashed".to_owned())));
        };
        if let Err(error) = spawn(LARGE_STACK_BYTES, run) {
            result.get_or_init(|| Err(error.to_string()));
        }
        Self { result, is_quick }
    }

    pub fn wait(&self) -> Result<T, String>
    where
        T: Clone,
    {
        wait_for(&self.result).clone()
    }

    pub fn get(&self, waits: bool) -> Option<&Result<T, String>> {
        if waits || self.is_quick {
            Some(wait_for(&self.result))
        } else {
            look_at(&self.result)
        }
    }
}
