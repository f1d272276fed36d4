//! Sizes a launch's submissions by how long the last one took. A driver's watchdog ends one that
//! runs for long, and a laptop's GPU may be a hundred times slower than a large card.

use crate::native::log;
use std::time::Duration;

/// Submissions grow towards this time, and shrink once they take twice as long.
const WANTED_TIME: Duration = Duration::from_millis(25);
/// The effort of a launch's first submission, and the least and most of any.
const FIRST_EFFORT: f64 = 1.0 / 16.0;
const EFFORTS: (f64, f64) = (1.0 / 1024.0, 16.0);
const MOST_GROWTH: f64 = 8.0;
/// A cut has helped if the next submission takes at most this share of the time.
const HELPED_SHARE: f64 = 0.8;

/// An **effort** of 1 is one dispatch of each pipeline, with all the fuel that a dispatch may have.
#[derive(Clone, Copy)]
pub struct Throttle {
    effort: f64,
    wanted: Duration,
    /// The time that led to a cut, if the last submission did.
    cut_at: Option<Duration>,
    pub submissions: u32,
}

impl Default for Throttle {
    fn default() -> Self {
        Self {
            effort: FIRST_EFFORT,
            wanted: WANTED_TIME,
            cut_at: None,
            submissions: 0,
        }
    }
}

impl Throttle {
    /// The share of this much fuel that a dispatch gets.
    pub fn fuel(&self, most: u32) -> u32 {
        ((f64::from(most) * self.effort.min(1.0)) as u32).max(1)
    }

    /// The same for what a dispatch may overdraw, which is cut only on a GPU that has been slow.
    pub fn overdraft(&self, most: u32) -> u32 {
        (f64::from(most) * (self.effort / FIRST_EFFORT).min(1.0)) as u32
    }

    /// How often to repeat the pipelines, up to `most`.
    pub fn repeats(&self, most: usize) -> usize {
        (self.effort as usize).clamp(1, most)
    }

    /// Takes in a submission with this many repeats.
    pub fn note(&mut self, took: Duration, repeats: usize) {
        // One lane's collection takes as long with any fuel, and cutting further would only add rounds.
        if (self.cut_at.take()).is_some_and(|before| took > before.mul_f64(HELPED_SHARE)) {
            self.wanted = 2 * took;
        }
        let spent = self.effort.min(1.0) * repeats as f64;
        let mut factor = self.wanted.div_duration_f64(took).min(MOST_GROWTH);
        if took > 2 * self.wanted {
            log::event(format_args!(
                "a submission took {took:.1?}, at an effort of {spent:.3}"
            ));
            self.cut_at = Some(took);
        } else {
            factor = factor.max(1.0);
        }
        self.effort = (spent * factor).clamp(EFFORTS.0, EFFORTS.1);
        self.submissions += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submissions_settle_near_the_wanted_time_on_quick_and_slow_cards() {
        const FUEL: u32 = 1 << 15;
        for turn in [100, 1000, 10_000, 40_000].map(Duration::from_nanos) {
            let (mut throttle, mut took) = (Throttle::default(), Duration::ZERO);
            for _ in 0..5 {
                let repeats = throttle.repeats(16);
                took = turn * throttle.fuel(FUEL) * repeats as u32;
                assert!(took < Duration::from_millis(100), "{turn:?}: {took:?}");
                throttle.note(took, repeats);
            }
            assert!(
                (WANTED_TIME / 2..=WANTED_TIME * 2).contains(&took),
                "{turn:?}: {took:?}"
            );
        }
    }

    #[test]
    fn time_that_no_fuel_causes_does_not_starve_the_lanes() {
        let mut throttle = Throttle::default();
        (0..12).for_each(|_| throttle.note(Duration::from_millis(70), 1));
        assert_eq!(throttle.fuel(1000), 1000);
    }
}
