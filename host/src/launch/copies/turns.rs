//! How far the lanes of a launch have got, for those that wait.

use crate::error::Result;
use crate::stop::Stop;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::*};
use std::time::Duration;

/// A wait is usually shorter than it takes to wake a thread, and every later lane waits for that too.
const SPINS: u32 = 1 << 7;
const YIELDS: u32 = 1 << 14;
const NAP: Duration = Duration::from_micros(50);
const TELLING_TIME: Duration = Duration::from_millis(20);

pub struct Turns {
    /// The first iteration that has not been checked.
    checked: AtomicU32,
    /// No iteration from here on is wanted.
    end: AtomicU32,
    /// The nanoseconds that iterations have run before their turns, and in them.
    before: AtomicU64,
    in_turn: AtomicU64,
}

impl Turns {
    pub fn new(count: u32) -> Self {
        Self {
            checked: AtomicU32::new(0),
            end: AtomicU32::new(count),
            before: AtomicU64::new(0),
            in_turn: AtomicU64::new(0),
        }
    }

    pub fn end(&self) -> u32 {
        self.end.load(Relaxed)
    }

    pub fn cut(&self, end: u32) {
        self.end.fetch_min(end, Relaxed);
    }

    pub fn pass_to(&self, iteration: u32) {
        self.checked.fetch_max(iteration, Release);
    }

    pub fn is_next(&self, iteration: u32) -> bool {
        self.checked.load(Acquire) == iteration
    }

    /// Takes in one iteration's times. Gives how much longer turns have taken than what came before
    /// them, once there has been time enough to tell.
    pub fn note_times(
        &self,
        before: Duration,
        in_turn: Duration,
        elapsed: Duration,
    ) -> Option<f64> {
        let add = |total: &AtomicU64, time: Duration| {
            let time = time.as_nanos() as u64;
            (total.fetch_add(time, Relaxed) + time) as f64
        };
        let (before, in_turn) = (add(&self.before, before), add(&self.in_turn, in_turn));
        // On busy cores, passing a turn on can take much longer than the turn itself.
        let lost = elapsed.as_nanos() as f64 - before - in_turn;
        let serial = in_turn + lost.max(0.0);
        (serial > TELLING_TIME.as_nanos() as f64).then(|| serial / before)
    }

    /// Returns false if the iteration is no longer wanted.
    pub fn wait(&self, iteration: u32, stop: &Stop) -> Result<bool> {
        let mut looks = 0u32;
        while !self.is_next(iteration) && iteration < self.end() {
            looks = looks.saturating_add(1);
            match looks {
                ..SPINS => std::hint::spin_loop(),
                SPINS..YIELDS => std::thread::yield_now(),
                _ => stop.check().map(|()| std::thread::sleep(NAP))?,
            }
        }
        Ok(iteration < self.end())
    }
}
