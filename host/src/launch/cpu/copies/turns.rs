//! How far the lanes of a launch have got, for those that wait.

use crate::error::Result;
use crate::launch::cpu::worker::lock;
use crate::platform::clock::Instant;
use crate::stop::Stop;
use lateral_vm_shader::value::Value;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::*};
use std::time::Duration;

/// A wait is usually shorter than it takes to wake a thread, and every later lane waits for that too.
const SPINS: u32 = 1 << 7;
const YIELDS: u32 = 1 << 14;
const NAP: Duration = Duration::from_micros(50);

/// What an iteration can pass on to the next ahead of its turn.
#[derive(Clone, Copy)]
pub enum Relay {
    Registers,
    Words,
}

pub struct Turns {
    /// The first iteration that has not been checked.
    checked: AtomicU32,
    /// For each relay, the last iteration that has been passed its values, and those.
    passed: [Mutex<(u32, Vec<Value>)>; 2],
    passed_to: [AtomicU32; 2],
    /// No iteration from here on is wanted.
    end: AtomicU32,
    /// The nanoseconds that all lanes together have spent waiting, up to about now.
    waited: AtomicU64,
}

impl Turns {
    pub fn new(count: u32) -> Self {
        Self {
            checked: AtomicU32::new(0),
            passed: Default::default(),
            passed_to: Default::default(),
            end: AtomicU32::new(count),
            waited: AtomicU64::new(0),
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

    pub fn pass_on(&self, relay: Relay, iteration: u32, values: Vec<Value>) {
        *lock(&self.passed[relay as usize]) = (iteration, values);
        self.passed_to[relay as usize].store(iteration, Release);
    }

    pub fn passed_to(&self, relay: Relay, iteration: u32) -> Option<Vec<Value>> {
        let (receiver, values) = &*lock(&self.passed[relay as usize]);
        (*receiver == iteration && !values.is_empty()).then(|| values.clone())
    }

    /// How many lanes have been waiting, on average over this time.
    pub fn idle_lanes(&self, elapsed: Duration) -> f64 {
        Duration::from_nanos(self.waited.load(Relaxed)).div_duration_f64(elapsed)
    }

    /// Waits for the iteration's turn, or for the values of a relay. Returns false if it is no longer wanted.
    pub fn wait(&self, iteration: u32, stop: &Stop, relay: Option<Relay>) -> Result<bool> {
        let (mut looks, mut since) = (0u32, Instant::now());
        let mut count_time = || {
            let then = std::mem::replace(&mut since, Instant::now());
            self.waited
                .fetch_add((since - then).as_nanos() as u64, Relaxed);
        };
        let has_values =
            || relay.is_some_and(|it| self.passed_to[it as usize].load(Acquire) == iteration);
        while !self.is_next(iteration) && !has_values() && iteration < self.end() {
            looks = looks.saturating_add(1);
            match looks {
                ..SPINS => std::hint::spin_loop(),
                SPINS..YIELDS => std::thread::yield_now(),
                _ => stop.check().map(|()| std::thread::sleep(NAP))?,
            }
            if looks % SPINS == 0 {
                count_time();
            }
        }
        count_time();
        Ok(iteration < self.end())
    }
}
