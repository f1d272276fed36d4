//! Ends one call at its deadline, or when JavaScript asks.

use lateral::Interrupter;
use napi_derive::napi;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Watchdog {
    deadline: Option<Instant>,
    is_aborted: Arc<AtomicBool>,
}

impl Watchdog {
    /// The caller holds the engine, so the interruption can reach no other call.
    pub fn guard<T>(&self, interrupter: &Interrupter, call: impl FnOnce() -> T) -> T {
        let (running, ended) = channel::<()>();
        let outcome = thread::scope(|scope| {
            scope.spawn(move || {
                while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    if self.is_due() {
                        return interrupter.interrupt();
                    }
                }
            });
            let _running = running;
            call()
        });
        interrupter.withdraw();
        outcome
    }

    fn is_due(&self) -> bool {
        self.is_aborted.load(Relaxed) || self.deadline.is_some_and(|time| Instant::now() >= time)
    }
}

/// JavaScript's end of a watchdog.
#[napi]
pub struct Limit {
    watchdog: Watchdog,
}

#[napi]
impl Limit {
    #[napi(constructor)]
    pub fn new(milliseconds: f64) -> Self {
        let wait = Duration::try_from_secs_f64(milliseconds / 1000.0).ok();
        Self {
            watchdog: Watchdog {
                deadline: wait.and_then(|wait| Instant::now().checked_add(wait)),
                is_aborted: Arc::default(),
            },
        }
    }

    #[napi]
    pub fn abort(&self) {
        self.watchdog.is_aborted.store(true, Relaxed);
    }

    pub fn watchdog(&self) -> Watchdog {
        self.watchdog.clone()
    }
}
