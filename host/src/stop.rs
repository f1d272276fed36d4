//! Stops a call from outside: at a deadline, or on request.

use crate::error::{Error, Result};
use crate::platform::clock::Instant;
use crate::platform::threads;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How often the clock and a sleeping script look at the signal.
const TICK: Duration = Duration::from_millis(20);
const CLOCK_STACK_BYTES: usize = 256 << 10;

const INTERRUPTED: u32 = 1;
const TIMED_OUT: u32 = 2;

/// Stops an engine from another thread, such as that of a Ctrl-C handler.
///
/// ```
/// let interrupter = lateral::Interrupter::default();
/// let mut engine = lateral::Engine::builder().interrupter(&interrupter).build()?;
/// std::thread::spawn(move || interrupter.interrupt());
/// assert_eq!(engine.eval("for (;;);").unwrap_err(), lateral::Error::Interrupted);
/// # Ok::<(), lateral::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Interrupter(Arc<Signal>);

#[derive(Debug, Default)]
struct Signal {
    reasons: AtomicU32,
    deadline: Mutex<Option<Instant>>,
}

impl Interrupter {
    /// Ends the call in progress, or else the next one, with [`Error::Interrupted`].
    pub fn interrupt(&self) {
        self.0.reasons.fetch_or(INTERRUPTED, Relaxed);
    }

    /// Whether an interruption has yet to end a call.
    #[doc(hidden)]
    pub fn is_pending(&self) -> bool {
        self.0.reasons.load(Relaxed) & INTERRUPTED != 0
    }

    /// Takes back an interruption that has not yet ended a call.
    pub fn withdraw(&self) {
        self.0.reasons.fetch_and(!INTERRUPTED, Relaxed);
    }
}

impl Signal {
    fn deadline(&self) -> MutexGuard<'_, Option<Instant>> {
        self.deadline.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_clock(&self) {
        // Under the lock, a deadline that has been replaced cannot strike.
        let deadline = self.deadline();
        if deadline.is_some_and(|time| Instant::now() >= time) {
            self.reasons.fetch_or(TIMED_OUT, Relaxed);
        }
    }
}

/// The engine's end of the signal.
#[derive(Clone, Default)]
pub struct Stop {
    signal: Arc<Signal>,
    timeout: Option<Duration>,
    /// Whether [`Self::check`] is worth calling, since something can raise the signal or needs a turn.
    pub is_armed: bool,
}

impl Stop {
    pub fn new(interrupter: Option<Interrupter>, timeout: Option<Duration>) -> Result<Self> {
        let is_armed = interrupter.is_some() || timeout.is_some() || !threads::RUN_AT_ONCE;
        let signal = interrupter.unwrap_or_default().0;
        if timeout.is_some() {
            let signal = Arc::downgrade(&signal);
            threads::spawn(CLOCK_STACK_BYTES, move || {
                while signal.upgrade().map(|it| it.read_clock()).is_some() {
                    threads::sleep(TICK);
                }
            })?;
        }
        Ok(Self {
            signal,
            timeout,
            is_armed,
        })
    }

    pub fn begin_call(&self) {
        if let Some(timeout) = self.timeout {
            let mut deadline = self.signal.deadline();
            *deadline = Instant::now().checked_add(timeout);
            self.signal.reasons.fetch_and(!TIMED_OUT, Relaxed);
        }
    }

    /// An interruption is spent once it has ended a call.
    pub fn end_call<T>(&self, outcome: &Result<T>) {
        if matches!(outcome, Err(Error::Interrupted)) {
            self.signal.reasons.fetch_and(!INTERRUPTED, Relaxed);
        }
    }

    pub fn check(&self) -> Result<()> {
        threads::give_way();
        match (self.signal.reasons.load(Relaxed), self.timeout) {
            (0, _) => Ok(()),
            (TIMED_OUT, Some(timeout)) => Err(Error::TimedOut(timeout)),
            _ => Err(Error::Interrupted),
        }
    }

    /// Has `wait` wait in short spells, until it gives something, the time is up or the signal comes.
    pub fn wait<T>(
        &self,
        duration: Duration,
        mut wait: impl FnMut(Duration) -> Option<T>,
    ) -> Option<T> {
        let started = Instant::now();
        loop {
            let news = wait(duration.saturating_sub(started.elapsed()).min(TICK));
            if news.is_some() || started.elapsed() >= duration || self.check().is_err() {
                return news;
            }
        }
    }
}
