//! The history of one loop, or of one call of a built-in that has a loop.

use super::budget::Claim;
use super::pace::Pace;
use super::reason::Reason;
use super::tiers::History;
use crate::error::Result;
use crate::launch::execute::lanes::PhaseCost;
use crate::launch::execute::room::Room;
use crate::launch::plan::attempt::{Attempt, MIN_ITERATIONS, Strategy};
use crate::launch::plan::forecast::Forecast;
use crate::launch::plan::loop_code::LoopCode;
use crate::launch::plan::sampler::Coverage;
use crate::machine::Machine;
use crate::machine::random::StreamKey;
use crate::machine::thread::Frame;
use crate::report::Iterations;
use lateral_vm_shader::lane::{CALL_SITE_ENTRIES, WATCH_IDLE};
use lateral_vm_shader::value::word;
use std::time::{Duration, Instant};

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
/// How long a scout may run for a site's first launch: with `--device auto`, and otherwise.
const SCOUTING_TIMES: [Duration; 2] = [Duration::from_millis(4), Duration::from_secs(1)];
/// The most steps that an iterator takes ahead.
const MAX_LOOKAHEAD: u32 = 1 << 14;

/// A forecast that the next launch may use in place of a probe, if no old cell has moved since.
pub struct Precedent {
    pub forecast: Forecast,
    pub count: u32,
    pub full_epoch: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SiteKey {
    pub test_pc: u32,
    /// For a loop in a built-in, the script's call that led to it. Otherwise 0.
    pub caller_pc: u32,
}

impl SiteKey {
    /// `frames` starts with the loop's own.
    pub fn new(machine: &Machine, code: &LoopCode, frames: impl Iterator<Item = Frame>) -> Self {
        let is_in_script = |frame: &Frame| {
            machine
                .place(frame.pc)
                .is_some_and(|place| place.linked.source.is_some())
        };
        let mut callers = frames.take_while(|_| code.path().is_none());
        Self {
            test_pc: code.test_pc,
            caller_pc: callers.find(is_in_script).map_or(0, |frame| frame.pc),
        }
    }

    /// The file and line to report it at.
    pub fn place(self, machine: &Machine) -> Option<(String, u32)> {
        let code = LoopCode::at(machine, self.test_pc)?;
        if let Some(path) = code.path() {
            return Some((path.to_owned(), code.info().line));
        }
        let caller = machine.place(self.caller_pc)?;
        caller
            .position()
            .map(|(source, line, _)| (source.path.clone(), line))
    }
}

pub struct Site {
    /// In program memory: the turns that the spine has run, and the turn of the next attempt.
    pub counter: u32,
    pub strategy: Strategy,
    pub coverage: Coverage,
    /// From its last thorough probe.
    pub costs: [PhaseCost; 3],
    pub precedent: Option<Precedent>,
    pub failed_precedents: u64,
    /// The pages of small cells to track on each side of those that its samples span. It is 0 until
    /// a launch has written outside them.
    pub margin: u32,
    /// How often one has written a page that was not tracked.
    pub page_misses: u32,
    /// The small cells among those, and how many pages were tracked around each.
    pub missed_cells: Vec<(u32, u32)>,
    /// Whether an iteration has used another's window.
    pub strays: bool,
    pub room: Room,
    pub tier: History,
    pub pace: Pace,
    /// Why its launches cannot run on the GPU.
    pub kept_off_gpu: Option<String>,
    /// Why the spine last had to run it.
    pub reason: Option<Reason>,
    /// If it was too short to launch, the gap between its counter and its bound then.
    pub too_short_at: Option<u32>,
    pub launched: Iterations,
    pub launches: u64,
    /// The key of the random numbers before its first turn, moved on by what launches have taken.
    pub streams: StreamKey,
    /// Whether a rehearsal has drawn any.
    pub draws: bool,
    /// When it was last refused, and what all sites' launches had taken by then.
    pub refused_at: Option<(Instant, Duration)>,
    /// Whether it has left the work to a loop inside it, and whether that turned out to do little.
    pub has_deferred: bool,
    pub stays_whole: bool,
    /// Spent on probes and launches, kept or not.
    pub time: Duration,
    /// The part of that in which committed launches ran compiled code.
    pub compiled_time: Duration,
    /// The step of its counter in its last launch.
    pub last_step: Option<i32>,
    /// What its loop's record held before [`Self::silence`] changed it.
    usual_entry: Option<u64>,
    back_off: u64,
    /// The largest gap between its counter and its bound at which the spine has stopped.
    longest_gap: u32,
    /// If it is retired, the least gap that gets another attempt. Otherwise 0.
    pub retired_below: u32,
    caller_pc: u32,
    /// What its attempts have taken since one last succeeded, and when they will have been made up for.
    wasted: Duration,
    rests_until: Option<Instant>,
    has_succeeded: bool,
    /// The time, the turns and the gap when the budget last kept it waiting, and the turns of that wait.
    denied: Option<(Instant, u64, u32)>,
    denial: u64,
    /// What a turn took on the spine during such a wait, or 0.
    turn_seconds: f64,
    /// The time and the turns when the spine last left a stop at it.
    pub last_stop: Option<(Instant, u64)>,
}

impl Site {
    pub fn new(machine: &mut Machine, key: SiteKey) -> Result<Self> {
        Ok(Self {
            counter: machine.program.allocate_counter()?,
            strategy: Strategy::default(),
            coverage: Coverage::Thorough,
            costs: Default::default(),
            precedent: None,
            failed_precedents: 0,
            margin: 0,
            page_misses: 0,
            missed_cells: Vec::new(),
            strays: false,
            room: Room::default(),
            tier: History::default(),
            pace: Pace::default(),
            kept_off_gpu: None,
            reason: None,
            too_short_at: None,
            launched: Iterations::default(),
            launches: 0,
            streams: StreamKey::new(machine.seed, word(key.test_pc, key.caller_pc)),
            draws: false,
            refused_at: None,
            has_deferred: false,
            stays_whole: false,
            time: Duration::ZERO,
            compiled_time: Duration::ZERO,
            last_step: None,
            usual_entry: None,
            back_off: 1,
            longest_gap: 0,
            retired_below: 0,
            caller_pc: key.caller_pc,
            wasted: Duration::ZERO,
            rests_until: None,
            has_succeeded: false,
            denied: None,
            denial: 0,
            turn_seconds: 0.0,
            last_stop: None,
        })
    }

    pub fn serial_turns(&self, machine: &Machine) -> u64 {
        machine.program.words[self.counter]
    }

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
        self.wait(machine, self.back_off);
        self.back_off = self.back_off.saturating_mul(BACK_OFF_FACTOR);
        self.strategy = Strategy::default();
        (self.coverage, self.precedent) = (Coverage::Thorough, None);
    }

    /// `launched` is what all sites' launches have taken so far.
    pub fn refuse(&mut self, machine: &mut Machine, reason: Reason, launched: Duration) {
        (self.reason, self.refused_at) = (Some(reason), Some((Instant::now(), launched)));
        self.back_off(machine);
    }

    /// Waits out its rest. That may take fewer turns than a failure would earn, if they are long.
    pub fn rest(&mut self, machine: &mut Machine) {
        let (turns, now) = (self.serial_turns(machine), Instant::now());
        let pace = self
            .last_stop
            .zip(self.rests_until)
            .map(|((then, before), end)| {
                (turns - before) as f64 * (end - now).div_duration_f64(now - then)
            });
        match pace.filter(|&it| it < self.back_off.min(MOST_PACED_TURNS) as f64) {
            Some(turns) => self.wait(machine, turns as u64 + 1),
            None => self.back_off(machine),
        }
    }

    /// What it has to say to the budget. Its pace is known once it has waited within one run of its loop.
    pub fn claim(&mut self, machine: &Machine, gap: u32) -> Claim {
        let (turns, mut rest_of_run) = (self.serial_turns(machine), 0.0);
        if let Some((then, old_turns, old_gap)) = self.denied
            && (1..=old_gap.saturating_sub(gap).into()).contains(&(turns - old_turns))
        {
            let seconds = then.elapsed().as_secs_f64();
            rest_of_run = seconds * f64::from(gap) / f64::from(old_gap - gap);
            self.turn_seconds = seconds / (turns - old_turns) as f64;
        }
        Claim {
            // A loop with many short runs will probably run as long again as it has so far.
            prospect: rest_of_run.max(self.turn_seconds * turns as f64),
            lost: self.wasted.as_secs_f64(),
        }
    }

    /// The most seconds that its turns since the last stop can have taken on average.
    pub fn longest_turn(&self, machine: &Machine) -> f64 {
        self.last_stop.map_or(f64::INFINITY, |(then, turns)| {
            then.elapsed().as_secs_f64() / (self.serial_turns(machine) - turns) as f64
        })
    }

    /// Waits for the budget. That is no failure, so the waits grow more slowly.
    pub fn defer(&mut self, machine: &mut Machine, gap: u32) {
        self.denied = Some((Instant::now(), self.serial_turns(machine), gap));
        if self.back_off >= DOUBTFUL_BACK_OFF {
            return self.back_off(machine);
        }
        self.denial = self.denial.saturating_mul(2).max(1);
        self.wait(machine, self.denial);
    }

    /// Whether its last attempt was not worth making.
    pub fn has_failed(&self) -> bool {
        !self.wasted.is_zero()
    }

    /// Whether its last attempt launched all that it set out to.
    pub fn is_trusted(&self) -> bool {
        self.launches > 0 && self.back_off == 1
    }

    /// It grows as launches succeed.
    pub fn scouting_time(&self, is_forced: bool) -> Duration {
        let earned = self.time.saturating_sub(self.wasted) / 2;
        SCOUTING_TIMES[usize::from(is_forced)].max(earned)
    }

    /// How many steps its iterator should take ahead.
    pub fn lookahead(&self, is_forced: bool) -> u32 {
        let earned = 4 * self.launched.total().min(MAX_LOOKAHEAD.into()) as u32;
        let least = 2 * MIN_ITERATIONS * if is_forced { 16 } else { 1 };
        earned.clamp(least, MAX_LOOKAHEAD)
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

    /// Stops counting the turns of a loop that keeps failing, so that its native code is as quick as
    /// in a serial run. The spine then stops only for a much longer run. Returns whether it did.
    pub fn retire(&mut self, machine: &mut Machine, code: &LoopCode) -> bool {
        let is_reported = machine.watching.is_some_and(|it| !it.is_unreported);
        // The count also names the random streams of the spine's turns.
        if self.back_off < HOPELESS_BACK_OFF || is_reported || self.draws {
            return false;
        }
        self.retired_below = (self.longest_gap.saturating_mul(GROWTH_FACTOR)).max(MIN_ITERATIONS);
        self.replace_entry(machine, code, WATCH_IDLE, self.retired_below);
        self.wait(machine, 0);
        self.rests_until = None;
        if code.path().is_some() {
            machine.native.forget_loop(code.test_pc);
        }
        true
    }

    /// A built-in's loop has many sites, so each writes its entry in a table. Only native code reads that.
    fn replace_entry(&mut self, machine: &mut Machine, code: &LoopCode, watch: u32, least: u32) {
        let mut address = code.loop_record(machine);
        let usual = *self.usual_entry.insert(machine.program.words[address]);
        if code.path().is_none() {
            address = self.place_in_table(machine, code) + 1;
            machine.program.words[address - 1] = self.caller_pc.into();
        }
        machine.program.words[address] = word(watch, least.max(usual as u32));
    }

    fn place_in_table(&self, machine: &Machine, code: &LoopCode) -> u32 {
        machine.program.low(code.loop_record(machine) + 1)
            + 2 * (self.caller_pc % CALL_SITE_ENTRIES)
    }

    /// Undoes [`Self::silence`] and [`Self::retire`]. Returns false if the spine would not otherwise
    /// have stopped for a run of this length.
    pub fn listen(&mut self, machine: &mut Machine, code: &LoopCode, gap: u32) -> bool {
        if gap < self.retired_below {
            return false;
        }
        self.longest_gap = self.longest_gap.max(gap);
        if std::mem::take(&mut self.retired_below) != 0 && code.path().is_some() {
            machine.native.forget_loop(code.test_pc);
        }
        self.usual_entry.take().is_none_or(|usual| {
            let (address, restored) = match code.path() {
                Some(_) => (code.loop_record(machine), usual),
                None => (self.place_in_table(machine, code), 0),
            };
            machine.program.words[address] = restored;
            gap >= usual as u32
        })
    }

    pub fn trust_again(&mut self) {
        (self.back_off, self.wasted, self.rests_until) = (1, Duration::ZERO, None);
        self.has_succeeded = true;
    }

    /// A first failure earns no rest unless it was costly, since it often only finds that something
    /// is set up on first use.
    pub fn note_attempt(&mut self, took: Duration) {
        self.time += took;
        if !std::mem::take(&mut self.has_succeeded) {
            self.wasted += took;
        }
        // Leaving the work to an inner loop is no failure, and the next turn shows whether it was right.
        let was_costly = self.refused_at.is_some() && !self.has_deferred && took > COSTLY_REFUSAL;
        if self.back_off > BACK_OFF_FACTOR || was_costly {
            let factor = REST_FACTORS[usize::from(self.back_off > BACK_OFF_FACTOR.pow(2))];
            self.rests_until = Some(Instant::now() + self.wasted * factor);
        }
    }

    pub fn is_resting(&self) -> bool {
        self.rests_until.is_some_and(|end| Instant::now() < end)
    }

    pub fn has_other_steps(&self, attempt: &Attempt) -> bool {
        self.last_step
            .is_some_and(|step| step != attempt.stepped[0].step)
    }
}
