//! A call on a thread of its own. JavaScript waits for it a moment at a time, so that node is never
//! kept from exiting, from terminating a worker, or from looking at a deadline.

use crate::to_napi;
use lateral::Interrupter;
use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Result, Task};
use napi_derive::napi;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const MOMENT: Duration = Duration::from_millis(10);
/// As large as that of node's main thread.
const STACK_BYTES: usize = 8 << 20;

#[napi(object)]
pub struct Outcome {
    pub result: i64,
    /// The engine's report on this call alone, as JSON.
    pub report: String,
}

#[derive(Default)]
struct Progress {
    has_ended: Mutex<bool>,
    ended: Condvar,
}

impl Progress {
    fn lock(&self) -> MutexGuard<'_, bool> {
        self.has_ended
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn wait(&self) -> bool {
        let waited = self
            .ended
            .wait_timeout_while(self.lock(), MOMENT, |it| !*it);
        *waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

pub struct Wait(Arc<Progress>);

impl Task for Wait {
    type Output = bool;
    type JsValue = bool;

    fn compute(&mut self) -> Result<bool> {
        Ok(self.0.wait())
    }

    fn resolve(&mut self, _: Env, has_ended: bool) -> Result<bool> {
        Ok(has_ended)
    }
}

#[napi]
pub struct Run {
    progress: Arc<Progress>,
    interrupter: Interrupter,
    thread: Option<JoinHandle<Result<Outcome>>>,
}

impl Run {
    pub fn start(
        interrupter: &Interrupter,
        call: impl FnOnce() -> Result<Outcome> + Send + 'static,
    ) -> Result<Self> {
        let mut run = Self {
            progress: Arc::default(),
            interrupter: interrupter.clone(),
            thread: None,
        };
        let (progress, interrupter) = (Arc::clone(&run.progress), interrupter.clone());
        let work = move || {
            let outcome = catch_unwind(AssertUnwindSafe(call));
            // Under the lock, an interruption cannot be left over for the next call.
            let mut has_ended = progress.lock();
            interrupter.withdraw();
            *has_ended = true;
            progress.ended.notify_all();
            outcome.unwrap_or_else(|_| Err(to_napi("the engine has crashed")))
        };
        let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
        run.thread = Some(spawned.map_err(to_napi)?);
        Ok(run)
    }
}

#[napi]
impl Run {
    /// Waits for a moment at most, and says whether the call has ended.
    #[napi]
    pub fn wait(&self) -> bool {
        self.progress.wait()
    }

    #[napi]
    pub fn wait_async(&self) -> AsyncTask<Wait> {
        AsyncTask::new(Wait(Arc::clone(&self.progress)))
    }

    /// Asks the call to end soon.
    #[napi]
    pub fn stop(&self) {
        let has_ended = self.progress.lock();
        if !*has_ended && self.thread.is_some() {
            self.interrupter.interrupt();
        }
    }

    /// Waits for the end, however long that takes.
    #[napi]
    pub fn outcome(&mut self) -> Result<Outcome> {
        let joined = self.thread.take().and_then(|thread| thread.join().ok());
        joined.unwrap_or_else(|| Err(to_napi("the call has no outcome left")))
    }
}

/// That is all that a terminated worker does, and the addon may be unloaded next.
impl Drop for Run {
    fn drop(&mut self) {
        self.stop();
        drop(self.outcome());
    }
}
