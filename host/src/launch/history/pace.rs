//! Checks by the clock that a site's launches pay. An estimate starts them, but a site whose lanes
//! are not clearly quick gives the spine a short trial, and the winner keeps the loop.

/// A site is judged once its launches have taken this many seconds, and again after each such factor.
const FIRST_JUDGEMENT: f64 = 0.1;
const JUDGEMENT_FACTOR: f64 = 4.0;
/// Lanes that take no more than this share of the spine's estimated time need no trial.
const CLEAR_SHARE: f64 = 0.5;
/// A trial lasts about this share of the launches' time. Only its best part counts, since the spine
/// must compile code of its own, and a part may span two runs of the loop.
const TRIAL_SHARE: f64 = 0.12;
const TRIAL_PARTS: u32 = 4;
/// The spine may yet get this much quicker than it was in a trial.
const WARMING_FACTOR: f64 = 2.0;
/// A first part that is shorter than this may have been all compiling.
const TELLING_SECONDS: f64 = 0.05;
/// A spine that has won runs this many times as long as the launches have, or as they have lost.
const REIGN_FACTOR: f64 = 8.0;
const LOSS_FACTOR: f64 = 25.0;

/// About what each function costs lanes until it has been compiled, and the most time that is excused for that.
const SECONDS_TO_COMPILE: f64 = 0.01;
const MOST_WARMING: f64 = 0.15;

/// Seconds and turns.
#[derive(Clone, Copy)]
pub struct Reading {
    pub time: f64,
    pub turns: u64,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Launch,
    /// The spine should run this many turns, to be timed.
    Try(u64),
    /// It has won, and should run this many.
    Stay(u64),
}

/// When a launch that is not clearly quick stops taking iterations.
#[derive(Clone, Copy)]
pub struct Deadline {
    seconds: f64,
    clear_rate: f64,
}

impl Deadline {
    pub fn has_passed(self, seconds: f64, taken: u32, count: u32) -> bool {
        let is_slow = seconds > self.clear_rate * f64::from(taken);
        seconds > self.seconds && is_slow && taken < count / 2
    }
}

struct Trial {
    parts_left: u32,
    start: Reading,
    best: f64,
}

#[derive(Default)]
pub struct Pace {
    /// The seconds of all its launches, and their sum when it was last judged.
    launched: f64,
    judged_at: f64,
    /// Seconds for an iteration on lanes, with the latest launches counting most.
    lanes: Option<f64>,
    /// The seconds of launches that were left out, since they were mostly compiling.
    warming: f64,
    is_clear: bool,
    has_lost: bool,
    /// Seconds for an iteration on the spine in its last trial. It corrects an estimate that is too low.
    spine: f64,
    trial: Option<Trial>,
    /// When the spine won, and the time until which it keeps the loop.
    reign: Option<(Reading, f64)>,
}

impl Pace {
    /// `warming` is the part of the seconds that lanes would have saved at the pace with which they
    /// ended. `on_spine` is the estimate for one iteration there.
    pub fn note_launch(
        &mut self,
        iterations: u32,
        [seconds, warming]: [f64; 2],
        on_spine: f64,
        compilations: u64,
    ) {
        if compilations as f64 * SECONDS_TO_COMPILE > seconds && self.warming < MOST_WARMING {
            self.warming += seconds;
            return;
        }
        let excused = warming.min(MOST_WARMING - self.warming).max(0.0);
        self.warming += excused;
        let seconds = seconds - excused;
        let (rate, weight) = (seconds / f64::from(iterations), seconds / self.slice());
        let blend = |old: f64| old + (rate - old) * (2.0 * weight).min(1.0);
        self.lanes = Some(self.lanes.map_or(rate, blend));
        self.is_clear = self.lanes < Some(self.deadline(on_spine).clear_rate);
        self.launched += seconds;
    }

    /// Whether the spine has won its last trial.
    pub fn has_lost(&self) -> bool {
        self.has_lost
    }

    fn slice(&self) -> f64 {
        self.launched.max(FIRST_JUDGEMENT)
    }

    /// `on_spine` is the estimate for one iteration there.
    pub fn deadline(&self, on_spine: f64) -> Deadline {
        Deadline {
            seconds: self.slice(),
            clear_rate: CLEAR_SHARE * on_spine.max(self.spine / WARMING_FACTOR),
        }
    }

    /// For each stop at which the site could launch.
    pub fn judge(&mut self, now: Reading) -> Verdict {
        // The spine gets quicker as it warms up, so its turns can run out before its time has.
        if let Some((start, end)) = self.reign.take().filter(|&(_, end)| now.time < end) {
            let turns =
                (now.turns - start.turns) as f64 * (end - now.time) / (now.time - start.time);
            if turns >= 1.0 {
                self.reign = Some((now, end));
                return Verdict::Stay(turns as u64);
            }
        }
        let is_due = self.launched >= (self.judged_at * JUDGEMENT_FACTOR).max(FIRST_JUDGEMENT);
        let Some(lanes) = self.lanes.filter(|_| is_due && !self.is_clear) else {
            return Verdict::Launch;
        };
        let trial = self.trial.get_or_insert(Trial {
            parts_left: TRIAL_PARTS,
            start: now,
            best: f64::INFINITY,
        });
        if now.turns > trial.start.turns {
            let rate = (now.time - trial.start.time) / (now.turns - trial.start.turns) as f64;
            (trial.best, trial.parts_left) = (trial.best.min(rate), trial.parts_left - 1);
        }
        let is_telling =
            trial.parts_left + 1 < TRIAL_PARTS || now.time - trial.start.time > TELLING_SECONDS;
        trial.start = now;
        let best = trial.best;
        let part = self.launched * TRIAL_SHARE / f64::from(TRIAL_PARTS);
        // A spine that is far behind would make the trial itself a loss.
        if trial.parts_left > 0 && (best.is_infinite() || best < 4.0 * lanes || !is_telling) {
            return Verdict::Try(((part / lanes) as u64).max(1));
        }
        (self.trial, self.spine, self.has_lost) = (None, best, best < lanes);
        if self.has_lost {
            // The next launch is judged as soon as it ends.
            self.judged_at = self.launched / JUDGEMENT_FACTOR * (1.0 + TRIAL_SHARE);
            let seconds = self.launched * REIGN_FACTOR.max(LOSS_FACTOR * (1.0 - best / lanes));
            self.reign = Some((now, now.time + seconds));
            return Verdict::Stay((seconds / best) as u64);
        }
        self.judged_at = self.launched;
        Verdict::Launch
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds that a million iterations take, if one takes these on lanes and on the spine.
    fn total(lanes: f64, spine: f64, estimate: f64) -> f64 {
        let (mut pace, mut now) = (
            Pace::default(),
            Reading {
                time: 0.0,
                turns: 0,
            },
        );
        let mut left: u32 = 1_000_000;
        while left > 0 {
            let (count, rate) = match pace.judge(now) {
                Verdict::Launch => {
                    let count = (1..left).find(|&taken| {
                        let deadline = pace.deadline(estimate);
                        deadline.has_passed(f64::from(taken) * lanes, taken, left)
                    });
                    let count = count.unwrap_or(left);
                    pace.note_launch(count, [lanes * f64::from(count), 0.0], estimate, 0);
                    (count, lanes)
                }
                Verdict::Try(turns) | Verdict::Stay(turns) => {
                    now.turns += turns;
                    (turns.min(left.into()) as u32, spine)
                }
            };
            now.time += f64::from(count) * rate;
            left -= count;
        }
        now.time
    }

    #[test]
    fn a_loop_takes_little_more_than_its_better_place_needs() {
        for (lanes, spine, estimate, most) in [
            (1e-6, 1e-5, 1e-5, 1.01),
            (1e-6, 1e-5, 1e-6, 1.3),
            (6e-6, 1e-5, 5e-6, 6.5),
            (3e-5, 1e-5, 1e-5, 11.0),
            (2e-4, 1e-5, 1e-5, 11.0),
        ] {
            let seconds = total(lanes, spine, estimate);
            assert!(seconds <= most, "{lanes} against {spine} took {seconds} s");
        }
    }
}
