//! A browser's clocks. They move in steps of 0.1 ms or more, and the planner divides by the times
//! that it measures, so here no two readings are equal.

use std::cell::Cell;
use std::ops::{Add, AddAssign, Sub};
use std::time::Duration;
use wasm_bindgen::prelude::wasm_bindgen;

/// About what a reading takes.
const LEAST_STEP: Duration = Duration::from_nanos(100);

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

pub fn wall_clock() -> f64 {
    js_sys::Date::now()
}

/// The part of [`std::time::Instant`] that the engine uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        thread_local!(static LAST: Cell<Duration> = const { Cell::new(Duration::ZERO) });
        LAST.set(Duration::from_secs_f64(now() / 1e3).max(LAST.get() + LEAST_STEP));
        Self(LAST.get())
    }

    pub fn elapsed(&self) -> Duration {
        Self::now() - *self
    }

    pub fn saturating_duration_since(&self, earlier: Self) -> Duration {
        *self - earlier
    }

    pub fn checked_add(&self, span: Duration) -> Option<Self> {
        self.0.checked_add(span).map(Self)
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0 + span)
    }
}

impl AddAssign<Duration> for Instant {
    fn add_assign(&mut self, span: Duration) {
        self.0 += span;
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}
