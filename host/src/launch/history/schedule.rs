//! When the spine next stops at a site: backing off, resting, waiting for the budget, and retiring.

use super::budget::Claim;
use super::reason::Reason;
use super::site::Site;
use crate::launch::plan::attempt::{MIN_ITERATIONS, Strategy};
use crate::launch::plan::loop_code::LoopCode;
use crate::launch::plan::sampler::Coverage;
use crate::machine::Machine;
use crate::platform::clock::Instant;
use lateral_vm_shader::lane::{CALL_SITE_ENTRIES, WATCH_IDLE};
use lateral_vm_shader::value::word;
use std::time::Duration;

/// After each failure, the spine runs this many times more turns before the next attempt.
const BACK_OFF_FACTOR: u64 = 8;
/// It also runs this many times as long as they have taken: at first, and once they have gone on.
const REST_FACTORS: [u32; 2] = [8, 32];
/// A site whose waits have grown this long is costing more to watch than it is likely to gain.
const HOPELESS_BACK_OFF: u64 = BACK_OFF_FACTOR.pow(8);
/// A run that is this many times longer than those that failed gets another attempt.
const GROWTH_FACTOR: u32 = 4;
const COSTLY_REFUSAL: Duration = Duration::from_millis(30);
/// A site that has failed this often goes on towards retirement while the budget keeps it waiting.
const DOUBTFUL_BACK_OFF: u64 = BACK_OFF_FACTOR.pow(2);
/// A rest that would take more turns counts as a failure, so that a quick loop is soon retired.
const MOST_PACED_TURNS: u64 = 512;
/// One turn on the spine costs a run of this length little, even if lanes are many.
const LONG_RUN: u32 = 512;
/// In seconds.
const QUICK_TURN: f64 = 3e-8;
pub(super) const TOO_SHORT: &str = "it is too short to gain from a launch";
pub const OVER_BUDGET: &str = "other loops had used up the time for trying";

#[derive(Default)]
pub struct Schedule {
    /// What its loop's record held before [`Site::silence`] changed it.
    usual_entry: Option<u64>,
    back_off: u64,
    /// The largest gap between its counter and its bound at which the spine has stopped.
    pub longest_gap: u32,
    /// If it is retired, the least gap that gets another attempt. Otherwise 0.
    pub retired_below: u32,
    caller_pc: u32,
    has_stopped: bool,
    /// What its attempts have taken since one last succeeded, and when they will have been made up for.
    pub(super) wasted: Duration,
    rests_until: Option<Instant>,
    has_succeeded: bool,
    /// Whether its last attempt could have gone on, but for what it had lost or what the spine must set up.
    pub was_cut_off: bool,
    /// Whether the budget has kept it waiting since its last attempt, and the turns of the latest such wait.
    is_denied: bool,
    denial: u64,
}

impl Schedule {
    pub fn new(caller_pc: u32) -> Self {
        Self {
            back_off: 1,
            caller_pc,
            ..Self::default()
        }
    }

    /// Whether it still had a chance when the budget stopped it.
    pub fn is_denied(&self) -> bool {
        self.is_denied && self.back_off < DOUBTFUL_BACK_OFF
    }
}

impl Site {
    pub fn is_due(&self, machine: &Machine) -> bool {
        self.serial_turns(machine) >= machine.program.words[self.counter + 1]
    }

    /// Lets the spine run this many turns before it stops at the loop again.
    pub fn wait(&self, machine: &mut Machine, turns: u64) {
        machine.program.words[self.counter + 1] = self.serial_turns(machine).saturating_add(turns);
    }

    pub fn wait_at_least(&self, machine: &mut Machine, turns: u64) {
        let due = self.serial_turns(machine) + turns;
        machine.program.words[self.counter + 1] = due.max(machine.program.words[self.counter + 1]);
    }

    /// Waits longer than after the last failure, so that a wrong guess costs little in all.
    pub fn back_off(&mut self, machine: &mut Machine) {
        self.wait(machine, self.schedule.back_off);
        self.schedule.back_off = self.schedule.back_off.saturating_mul(BACK_OFF_FACTOR);
        self.strategy = Strategy::default();
        (self.coverage, self.precedents.latest) = (Coverage::Thorough, None);
    }

    /// Backs off, unless a run comes whose gap is much larger than this.
    pub fn find_too_short(&mut self, machine: &mut Machine, gap: u32) {
        if self.launches == 0 {
            self.reason.take_if(|it| it.text == OVER_BUDGET);
            self.reason.get_or_insert_with(|| TOO_SHORT.into());
        }
        (self.too_short_at, self.schedule.is_denied) = (Some(gap.max(1)), false);
        self.back_off(machine);
    }

    /// `launched` is what all sites' launches have taken so far.
    pub fn refuse(&mut self, machine: &mut Machine, reason: Reason, launched: Duration) {
        (self.reason, self.refused_at) = (Some(reason), Some((Instant::now(), launched)));
        self.awaits_gpu = false;
        self.back_off(machine);
    }

    /// Waits out its rest. That may take fewer turns than a failure would earn, if they are long.
    pub fn rest(&mut self, machine: &mut Machine) {
        let left =
            (self.schedule.rests_until).map(|end| end.saturating_duration_since(Instant::now()));
        let turns = left
            .zip(self.on_spine.longest_turn)
            .map(|(left, turn)| left.as_secs_f64() / turn);
        match turns.filter(|&it| it < self.schedule.back_off.min(MOST_PACED_TURNS) as f64) {
            Some(turns) => self.wait(machine, turns as u64 + 1),
            None => self.back_off(machine),
        }
    }

    /// What it has to say to the budget.
    pub fn claim(&self, machine: &Machine) -> Claim {
        Claim {
            prospect: self.on_spine.prospect(self.serial_turns(machine)),
            lost: self.schedule.wasted.as_secs_f64(),
            earned: self.earned_seconds(),
        }
    }

    /// What it may lose on the strength of having been split in an earlier run.
    pub fn earned_seconds(&self) -> f64 {
        self.hint.split_seconds * f64::from(self.hint.has_split())
    }

    /// Waits for the budget. That is no failure, so the waits grow more slowly.
    pub fn defer(&mut self, machine: &mut Machine) {
        self.reason.get_or_insert_with(|| OVER_BUDGET.into());
        (self.too_short_at, self.schedule.is_denied) = (None, true);
        if self.schedule.back_off >= DOUBTFUL_BACK_OFF {
            return self.back_off(machine);
        }
        self.schedule.denial = self.schedule.denial.saturating_mul(2).max(1);
        self.wait(machine, self.schedule.denial);
    }

    /// Whether its last attempt was not worth making.
    pub fn has_failed(&self) -> bool {
        !self.schedule.wasted.is_zero()
    }

    /// Whether its last attempt launched all that it set out to.
    pub fn is_trusted(&self) -> bool {
        self.launches > 0 && self.schedule.back_off == 1
    }

    /// Lets the spine enter the loop without a stop while the site waits.
    pub fn silence(&mut self, machine: &mut Machine, code: &LoopCode) {
        if !self.is_due(machine) {
            let least = self
                .too_short_at
                .map_or(u32::MAX, |gap| gap.saturating_mul(GROWTH_FACTOR));
            self.replace_entry(machine, code, self.counter, least);
        }
    }

    /// Its count of turns is in the report, and names the random streams of the spine's turns.
    fn may_retire(&self, machine: &Machine) -> bool {
        machine.watching.is_some_and(|it| it.is_unreported) && !self.draws
    }

    /// At its first stop, gives up a loop that earlier runs have tried in vain, unless it has grown.
    /// A long one leaves its first turn to the spine, since that often sets up what the others share.
    pub fn begin(&mut self, machine: &mut Machine) {
        if std::mem::replace(&mut self.schedule.has_stopped, true) {
            return;
        }
        let is_no_longer = self.schedule.longest_gap / GROWTH_FACTOR < self.hint.longest_gap.max(1);
        if is_no_longer && self.hint.is_hopeless() && self.may_retire(machine) {
            self.schedule.longest_gap = self.schedule.longest_gap.max(self.hint.longest_gap);
            self.schedule.back_off = HOPELESS_BACK_OFF;
            self.wait(machine, HOPELESS_BACK_OFF);
        } else if self.schedule.longest_gap >= LONG_RUN {
            self.wait(machine, 1);
        }
    }

    /// Stops counting the turns of a loop that keeps failing, so that native code compiled from now on
    /// does not watch it. The spine then stops only for a much longer run. Returns whether it did.
    pub fn retire(&mut self, machine: &mut Machine, code: &LoopCode) -> bool {
        if self.schedule.back_off < HOPELESS_BACK_OFF || !self.may_retire(machine) {
            return false;
        }
        self.schedule.retired_below =
            (self.schedule.longest_gap.saturating_mul(GROWTH_FACTOR)).max(MIN_ITERATIONS);
        self.replace_entry(machine, code, WATCH_IDLE, self.schedule.retired_below);
        self.wait(machine, 0);
        self.schedule.rests_until = None;
        // New code takes a while, and only the quickest turns notice that they are watched.
        if code.path().is_some() && self.on_spine.longest_turn.is_none_or(|it| it < QUICK_TURN) {
            machine.native.forget_loop(code.test_pc);
        }
        true
    }

    /// A built-in's loop has many sites, so each writes its entry in a table. Only native code reads that.
    fn replace_entry(&mut self, machine: &mut Machine, code: &LoopCode, watch: u32, least: u32) {
        let mut address = code.loop_record(machine);
        let usual = *self
            .schedule
            .usual_entry
            .insert(machine.program.words[address]);
        if code.path().is_none() {
            address = self.place_in_table(machine, code) + 1;
            machine.program.words[address - 1] = self.schedule.caller_pc.into();
        }
        machine.program.words[address] = word(watch, least.max(usual as u32));
    }

    fn place_in_table(&self, machine: &Machine, code: &LoopCode) -> u32 {
        machine.program.low(code.loop_record(machine) + 1)
            + 2 * (self.schedule.caller_pc % CALL_SITE_ENTRIES)
    }

    /// Undoes [`Self::silence`] and [`Self::retire`]. Returns false if the spine would not otherwise
    /// have stopped for a run of this length.
    pub fn listen(&mut self, machine: &mut Machine, code: &LoopCode, gap: u32) -> bool {
        // The gap to an infinite bound is as large as any can be, and so never grows.
        if gap.min(u32::MAX - 1) < self.schedule.retired_below {
            return false;
        }
        self.schedule.longest_gap = self.schedule.longest_gap.max(gap);
        if std::mem::take(&mut self.schedule.retired_below) != 0 && code.path().is_some() {
            machine.native.forget_loop(code.test_pc);
        }
        self.schedule.usual_entry.take().is_none_or(|usual| {
            let (address, restored) = match code.path() {
                Some(_) => (code.loop_record(machine), usual),
                None => (self.place_in_table(machine, code), 0),
            };
            machine.program.words[address] = restored;
            gap >= usual as u32
        })
    }

    pub fn trust_again(&mut self) {
        (
            self.schedule.back_off,
            self.schedule.wasted,
            self.schedule.rests_until,
        ) = (1, Duration::ZERO, None);
        self.schedule.has_succeeded = true;
    }

    /// A first failure earns no rest unless it was costly, since it often only finds that something
    /// is set up on first use.
    pub fn note_attempt(&mut self, took: Duration) {
        self.time += took;
        self.schedule.is_denied = false;
        if !std::mem::take(&mut self.schedule.has_succeeded) {
            self.schedule.wasted += took;
        }
        // Leaving the work to an inner loop is no failure, and the next turn shows whether it was right.
        let was_costly = self.refused_at.is_some() && !self.has_deferred && took > COSTLY_REFUSAL;
        if self.schedule.back_off > BACK_OFF_FACTOR || was_costly {
            let factor = REST_FACTORS[usize::from(self.schedule.back_off > BACK_OFF_FACTOR.pow(2))];
            self.schedule.rests_until = Some(Instant::now() + self.schedule.wasted * factor);
        }
    }

    pub fn is_resting(&self) -> bool {
        self.schedule
            .rests_until
            .is_some_and(|end| Instant::now() < end)
    }
}
