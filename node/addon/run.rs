//! A call on a thread of its own. JavaScript waits for it a moment at a time, so that node is never
//! kept from exiting, from terminating a worker, or from looking at a deadline.

use crate::rival::{Isolate, call_until_terminated};
use crate::to_napi;
use lateral::Interrupter;
use napi::bindgen_prelude::{AsyncTask, Unknown};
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
#[derive(Default)]
pub struct Outcome {
    /// What the call returned, which is 0 if it has a result.
    pub status: u32,
    /// The engine's report on this call alone, as JSON.
    pub report: String,
}

#[derive(Default)]
struct Flags {
    is_interruptible: bool,
    is_stopped: bool,
    has_ended: bool,
    has_succeeded: bool,
    /// The V8 that is making the same call, until one of the two has finished it.
    rival: Option<Isolate>,
}

pub struct Progress {
    flags: Mutex<Flags>,
    ended: Condvar,
    interrupter: Interrupter,
}

impl Progress {
    fn lock(&self) -> MutexGuard<'_, Flags> {
        self.flags.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wait(&self) -> bool {
        let waited = self
            .ended
            .wait_timeout_while(self.lock(), MOMENT, |it| !it.has_ended);
        waited.unwrap_or_else(PoisonError::into_inner).0.has_ended
    }

    /// Under the lock, an interruption cannot be left over for the next call.
    fn pass_on_stop(&self, flags: &Flags) {
        if flags.is_stopped && flags.is_interruptible && !flags.has_ended {
            self.interrupter.interrupt();
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.lock().is_stopped
    }

    pub fn allow_interruption(&self) {
        let mut flags = self.lock();
        flags.is_interruptible = true;
        self.pass_on_stop(&flags);
    }

    fn end(&self, has_succeeded: bool) {
        let mut flags = self.lock();
        self.interrupter.withdraw();
        (flags.has_ended, flags.has_succeeded) = (true, has_succeeded);
        if has_succeeded && let Some(rival) = &flags.rival {
            // SAFETY: `Run::race` takes the rival away, under this lock, before it returns to V8.
            unsafe { rival.terminate() };
        }
        self.ended.notify_all();
    }
}

/// Lowers this thread's priority a little, and so that of the lanes and compilers that it starts.
/// V8 then keeps its core while the two race, and the event loop keeps turning.
fn give_way_to_v8() {
    // Elsewhere a priority is the whole process's.
    #[cfg(target_os = "linux")]
    {
        unsafe extern "C" {
            safe fn nice(increment: std::ffi::c_int) -> std::ffi::c_int;
        }
        nice(5);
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
    thread: Mutex<Option<JoinHandle<Result<Outcome>>>>,
}

impl Run {
    pub fn start(
        interrupter: &Interrupter,
        call: impl FnOnce(&Progress) -> Result<Outcome> + Send + 'static,
    ) -> Result<Self> {
        let progress = Arc::new(Progress {
            flags: Mutex::default(),
            ended: Condvar::new(),
            interrupter: interrupter.clone(),
        });
        let shared = Arc::clone(&progress);
        let work = move || {
            give_way_to_v8();
            let outcome = catch_unwind(AssertUnwindSafe(|| call(&shared)))
                .unwrap_or_else(|_| Err(to_napi("the engine has crashed")));
            shared.end(outcome.as_ref().is_ok_and(|it| it.status == 0));
            outcome
        };
        let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
        let thread = Mutex::new(Some(spawned.map_err(to_napi)?));
        Ok(Self { progress, thread })
    }

    pub fn progress(&self) -> Arc<Progress> {
        Arc::clone(&self.progress)
    }
}

#[napi]
impl Run {
    #[napi]
    pub fn has_ended(&self) -> bool {
        self.progress.lock().has_ended
    }

    /// Waits for a moment at most, and says whether the call has ended.
    #[napi]
    pub fn wait(&self) -> bool {
        self.progress.wait()
    }

    #[napi]
    pub fn wait_async(&self) -> AsyncTask<Wait> {
        AsyncTask::new(Wait(Arc::clone(&self.progress)))
    }

    /// Calls a function that throws nothing, and cuts it short as soon as this run has a result.
    #[napi]
    pub fn race(&self, env: &Env, function: Unknown) {
        {
            let mut flags = self.progress.lock();
            if flags.has_succeeded {
                return;
            }
            flags.rival = Isolate::current();
        }
        call_until_terminated(env, &function, || {
            let mut flags = self.progress.lock();
            flags.rival.take().filter(|_| flags.has_succeeded)
        });
    }

    /// Asks the call to end soon.
    #[napi]
    pub fn stop(&self) {
        let mut flags = self.progress.lock();
        flags.is_stopped = true;
        self.progress.pass_on_stop(&flags);
    }

    /// Waits for the end, however long that takes.
    #[napi]
    pub fn outcome(&self) -> Result<Outcome> {
        let thread = self.thread.lock().map_err(to_napi)?.take();
        let joined = thread.and_then(|thread| thread.join().ok());
        joined.unwrap_or_else(|| Err(to_napi("the call has no outcome left")))
    }
}

/// That is all that a terminated worker does.
impl Drop for Run {
    fn drop(&mut self) {
        self.stop();
        drop(self.outcome());
    }
}
