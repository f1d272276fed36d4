//! Checks by the clock that a site's launches pay. An estimate starts them, but a site whose lanes
//! are not clearly quick gives the spine a short trial, and the winner keeps the loop.

use crate::launch::plan::attempt::CORES_FOR_CLEAR_GAIN;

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
/// It loses the loop again if it then takes this many times as long as lanes did.
const DEPOSING_FACTOR: f64 = 1.25;

/// About what each function costs lanes until it has been compiled, and the most time that is
/// excused for that: on few cores, and on many.
const SECONDS_TO_COMPILE: f64 = 0.01;
const MOST_WARMING: [f64; 2] = [0.15, 0.5];

/// A launch on CPU lanes, in seconds.
#[derive(Default)]
pub struct Timed {
    pub iterations: u32,
    pub ended_at: f64,
    pub seconds: f64,
    /// The part that lanes would have saved at the pace with which they ended.
    pub warming: f64,
    /// The estimate for one iteration on the spine.
    pub on_spine: f64,
    pub compilations: u64,
    pub cores: u32,
}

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

/// The time for which the spine keeps a loop that it has won.
#[derive(Clone, Copy)]
struct Reign {
    start: Reading,
    end: f64,
    /// What an iteration took while lanes had the loop, with its share of all else that the script did.
    to_beat: f64,
}

/// The launches since the spine last had the loop.
#[derive(Default)]
struct Stint {
    /// When the latest ended, and the seconds that have passed between them.
    left_at: Option<f64>,
    between: f64,
    iterations: u64,
}

#[derive(Default)]
pub struct Pace {
    /// The seconds of all its launches, and their sum when it was last judged.
    launched: f64,
    judged_at: f64,
    /// The seconds and the iterations of its launches, with the latest counting most.
    recent: (f64, f64),
    /// The seconds of launches that were left out, since they were mostly compiling.
    warming: f64,
    is_clear: bool,
    has_lost: bool,
    /// Seconds for an iteration on the spine in its last trial. It corrects an estimate that is too low.
    spine: f64,
    trial: Option<Trial>,
    reign: Option<Reign>,
    stint: Option<Stint>,
}

impl Pace {
    pub fn note_launch(&mut self, launch: Timed) {
        if let Some(stint) = &mut self.stint {
            stint.left_at = Some(launch.ended_at);
            stint.iterations += u64::from(launch.iterations);
        }
        let allowance =
            MOST_WARMING[usize::from(launch.cores >= CORES_FOR_CLEAR_GAIN)] - self.warming;
        if launch.compilations as f64 * SECONDS_TO_COMPILE > launch.seconds && allowance > 0.0 {
            self.warming += launch.seconds;
            return;
        }
        let excused = launch.warming.min(allowance).max(0.0);
        self.warming += excused;
        let seconds = launch.seconds - excused;
        let kept = (1.0 - 2.0 * seconds / self.slice()).max(0.0);
        let (time, iterations) = self.recent;
        self.recent = (
            time * kept + seconds,
            iterations * kept + f64::from(launch.iterations),
        );
        self.is_clear = self.lanes() < Some(self.deadline(launch.on_spine).clear_rate);
        self.launched += seconds;
    }

    /// Seconds for an iteration on lanes.
    fn lanes(&self) -> Option<f64> {
        let (time, iterations) = self.recent;
        (iterations > 0.0).then(|| time / iterations)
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
        if let Some(turns) = self.extend_reign(now) {
            return Verdict::Stay(turns);
        }
        let stint = self.stint.get_or_insert(Stint::default());
        if let Some(left_at) = stint.left_at.take() {
            stint.between += now.time - left_at;
        }
        let between = stint.between / stint.iterations.max(1) as f64;
        let is_due = self.launched >= (self.judged_at * JUDGEMENT_FACTOR).max(FIRST_JUDGEMENT);
        let Some(lanes) = self.lanes().filter(|_| is_due && !self.is_clear) else {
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
        (self.trial, self.stint) = (None, None);
        (self.spine, self.has_lost) = (best, best < lanes);
        if self.has_lost {
            // The next launch is judged as soon as it ends.
            self.judged_at = self.launched / JUDGEMENT_FACTOR * (1.0 + TRIAL_SHARE);
            let seconds = self.launched * REIGN_FACTOR.max(LOSS_FACTOR * (1.0 - best / lanes));
            self.reign = Some(Reign {
                start: now,
                end: now.time + seconds,
                to_beat: lanes + between,
            });
            return Verdict::Stay((self.launched * TRIAL_SHARE / best) as u64);
        }
        self.judged_at = self.launched;
        Verdict::Launch
    }

    /// Gives the turns until the next look at a spine that has won. A trial is too short to meet
    /// collections and the like, so the spine must go on being the quicker.
    fn extend_reign(&mut self, now: Reading) -> Option<u64> {
        let reign = self.reign.take()?;
        let seconds = now.time - reign.start.time;
        let rate = seconds / (now.turns - reign.start.turns).max(1) as f64;
        if seconds > self.launched / 2.0 && rate > reign.to_beat * DEPOSING_FACTOR {
            (self.has_lost, self.judged_at) = (false, self.launched);
            return None;
        }
        let turns = (reign.end - now.time).min(seconds) / rate;
        self.reign = Some(reign).filter(|_| turns >= 1.0);
        self.reign.map(|_| turns as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds that a million iterations take, if one takes these on lanes and on the spine.
    fn total(lanes: f64, [on_trial, spine]: [f64; 2], estimate: f64) -> f64 {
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
                    let seconds = lanes * f64::from(count);
                    pace.note_launch(Timed {
                        iterations: count,
                        ended_at: now.time + seconds,
                        seconds,
                        on_spine: estimate,
                        ..Timed::default()
                    });
                    (count, lanes)
                }
                verdict @ (Verdict::Try(turns) | Verdict::Stay(turns)) => {
                    now.turns += turns;
                    let is_trial = verdict == Verdict::Try(turns);
                    (
                        turns.min(left.into()) as u32,
                        if is_trial { on_trial } else { spine },
                    )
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
            let seconds = total(lanes, [spine; 2], estimate);
            assert!(seconds <= most, "{lanes} against {spine} took {seconds} s");
        }
    }

    #[test]
    fn a_spine_that_wins_its_trial_and_then_slows_down_loses_the_loop() {
        let seconds = total(5e-6, [4e-6, 2e-5], 5e-6);
        assert!(seconds < 7.0, "{seconds}");
    }

    #[test]
    fn one_small_and_slow_launch_does_not_outweigh_many_quick_ones() {
        let mut pace = Pace::default();
        for (iterations, seconds) in [(1 << 24, 0.012); 20].into_iter().chain([(60_000, 0.007)]) {
            pace.note_launch(Timed {
                iterations,
                seconds,
                ..Timed::default()
            });
        }
        assert!(pace.lanes() < Some(1e-9));
    }
}
