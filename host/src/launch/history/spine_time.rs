//! Times a loop on the spine, between two stops at it.

use crate::launch::plan::cost::CPU_LAUNCH;

/// Over a shorter time, the stop itself would be most of what is measured.
const LEAST_SECONDS: f64 = 2e-4;

/// The spine at a loop's test.
#[derive(Clone, Copy)]
pub struct Stop {
    pub seconds: f64,
    /// All that it has run of the loop.
    pub turns: u64,
    /// How far the counter is from its bound.
    pub gap: u32,
}

/// All in seconds, or 0 if they are not known.
#[derive(Default)]
pub struct SpineTime {
    left: Option<Stop>,
    pub turn: f64,
    rest_of_run: f64,
    /// The most that the turns since the last stop can have taken on average.
    pub longest_turn: Option<f64>,
}

impl SpineTime {
    pub fn leave(&mut self, stop: Stop) {
        self.left = Some(stop);
    }

    /// Turns can be timed only within one run of the loop.
    pub fn arrive(&mut self, stop: Stop) {
        (self.rest_of_run, self.longest_turn) = (0.0, None);
        let Some(left) = self.left.filter(|it| it.turns < stop.turns) else {
            return;
        };
        let (seconds, turns) = (stop.seconds - left.seconds, stop.turns - left.turns);
        let covered = left.gap.saturating_sub(stop.gap);
        self.longest_turn = Some(seconds / turns as f64);
        if turns <= covered.into() && seconds >= LEAST_SECONDS {
            self.turn = seconds / turns as f64;
            self.rest_of_run = seconds * f64::from(stop.gap) / f64::from(covered);
        }
    }

    /// Makes do with an estimate, if no turn has been timed.
    pub fn assume_turn(&mut self, seconds: f64) {
        if self.turn == 0.0 {
            self.turn = seconds;
        }
    }

    /// Whether a run with this gap would be over before lanes had started, going by the latest turns.
    pub fn is_brief(&self, gap: u32) -> bool {
        (self.longest_turn).is_some_and(|turn| turn * f64::from(gap) < CPU_LAUNCH)
    }

    /// What the loop is likely to take from now on, after this many turns. One with many short runs
    /// will probably run as long again as it has so far.
    pub fn prospect(&self, turns: u64) -> f64 {
        self.rest_of_run.max(self.turn * turns as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_turns_of_one_run_that_take_a_while_are_timed() {
        for (seconds, turns, gap, prospect) in [
            (0.5, 10, 90, 4.5),
            (0.5, 10, 80, 2.0),
            (0.5, 100, 100, 0.0),
            (1e-5, 10, 90, 0.0),
            (0.5, 0, 100, 0.0),
        ] {
            let stop = |seconds, turns, gap| Stop {
                seconds,
                turns,
                gap,
            };
            let mut time = SpineTime::default();
            time.leave(stop(0.0, 0, 100));
            time.arrive(stop(seconds, turns, gap));
            assert_eq!(time.prospect(turns), prospect, "{seconds} {turns} {gap}");
        }
    }
}
