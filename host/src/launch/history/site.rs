//! The history of one loop, or of one call of a built-in that has a loop.

use super::corrections::Corrections;
use super::hints::SiteHint;
use super::pace::Pace;
use super::precedent::Precedents;
use super::reason::Reason;
use super::routine::Routine;
use super::schedule::Schedule;
use super::spine_time::SpineTime;
use super::tiers::History;
use crate::error::Result;
use crate::launch::execute::lanes::PhaseCost;
use crate::launch::execute::room::Room;
use crate::launch::plan::attempt::{Attempt, MIN_ITERATIONS, Strategy};
use crate::launch::plan::held::Held;
use crate::launch::plan::loop_code::LoopCode;
use crate::launch::plan::sampler::Coverage;
use crate::machine::Machine;
use crate::machine::heap::Heap;
use crate::machine::random::StreamKey;
use crate::machine::thread::Frame;
use crate::platform::clock::Instant;
use crate::report::Iterations;
use lateral_vm_shader::value::word;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::time::Duration;

/// How long a scout may run for a site's first launch: with `--device auto`, and otherwise.
const SCOUTING_TIMES: [Duration; 2] = [Duration::from_millis(4), Duration::from_secs(1)];
/// The most steps that an iterator takes ahead.
const MAX_LOOKAHEAD: u32 = 1 << 14;

const MAX_FAILED_SHARES: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    pub precedents: Precedents,
    pub routine: Option<Routine>,
    /// The pages of small cells to track on each side of those that its samples span. It is 0 until
    /// a launch has written outside them.
    pub margin: u32,
    /// How often one has written a page that was not tracked.
    pub page_misses: u32,
    /// The small cells among those, and how many pages were tracked around each.
    pub missed_cells: Vec<(u32, u32)>,
    /// Those that its variables held, which count for none of that.
    pub held: Vec<Held>,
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
    /// Whether one of them has ended a run of its loop.
    pub has_ended_run: bool,
    pub gpu_launches: u32,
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
    pub schedule: Schedule,
    pub on_spine: SpineTime,
    /// What earlier runs of the script have learnt of it.
    pub hint: SiteHint,
    pub corrections: Corrections,
    /// What CPU lanes took for its launches, or would have taken.
    pub cpu_seconds: f64,
    pub has_tried_lanes: bool,
    /// Whether the GPU would have had its last attempt, had it been ready.
    pub awaits_gpu: bool,
    /// Whether its lanes on the GPU have needed the interpreter before that was ready.
    pub needs_interpreter: bool,
    /// How many of its launches on several devices have failed.
    pub failed_shares: u32,
    /// How often the spine has been given a head start.
    pub head_starts: u32,
    /// How many operations had been compiled before the first of them.
    pub operations_before_head_start: u64,
}

impl Site {
    pub fn new(machine: &mut Machine, key: SiteKey, hint: SiteHint) -> Result<Self> {
        Ok(Self {
            counter: machine.program.allocate_counter()?,
            strategy: Strategy::default(),
            coverage: Coverage::Thorough,
            costs: Default::default(),
            precedents: Precedents::default(),
            routine: None,
            margin: 0,
            page_misses: 0,
            missed_cells: Vec::new(),
            held: Vec::new(),
            strays: hint.strays,
            room: hint.room,
            tier: History::new(hint.needs_functions),
            pace: Pace::default(),
            kept_off_gpu: None,
            reason: None,
            too_short_at: None,
            launched: Iterations::default(),
            launches: 0,
            has_ended_run: false,
            gpu_launches: 0,
            streams: StreamKey::new(machine.seed, word(key.test_pc, key.caller_pc)),
            draws: false,
            refused_at: None,
            has_deferred: false,
            stays_whole: false,
            time: Duration::ZERO,
            compiled_time: Duration::ZERO,
            last_step: None,
            schedule: Schedule::new(key.caller_pc),
            on_spine: SpineTime::default(),
            corrections: hint.corrections,
            cpu_seconds: 0.0,
            has_tried_lanes: false,
            awaits_gpu: false,
            needs_interpreter: false,
            failed_shares: 0,
            head_starts: 0,
            operations_before_head_start: 0,
            hint,
        })
    }

    /// Where the cells that it is known to write through its variables are now.
    pub fn held_words(&self, heap: &Heap, attempt: &Attempt) -> Vec<Range<u32>> {
        let words = |it: &Held| it.words(heap, Attempt::variables(&attempt.frame, heap));
        self.held.iter().map(words).collect()
    }

    pub fn serial_turns(&self, machine: &Machine) -> u64 {
        machine.program.words[self.counter]
    }

    /// It grows as launches succeed.
    pub fn scouting_time(&self, is_forced: bool) -> Duration {
        let earned = self.time.saturating_sub(self.schedule.wasted) / 2;
        SCOUTING_TIMES[usize::from(is_forced)].max(earned)
    }

    /// How many steps its iterator should take ahead.
    pub fn lookahead(&self, is_forced: bool) -> u32 {
        let earned = 4 * self.launched.total().min(MAX_LOOKAHEAD.into()) as u32;
        let least = 2 * MIN_ITERATIONS * if is_forced { 16 } else { 1 };
        earned.clamp(least, MAX_LOOKAHEAD)
    }

    /// How many launches of this many seconds are likely to share the cost of a move to the GPU. A site
    /// will probably work as long again as it has, or as long as it did in the script's last run.
    pub fn sharers(&self, seconds: f64) -> f64 {
        let ahead = self
            .cpu_seconds
            .max(self.earned_seconds() - self.cpu_seconds);
        match self.launched.gpu == 0 && self.has_ended_run {
            true => (ahead / seconds).max(1.0),
            false => 1.0,
        }
    }

    /// Whether several devices could run the attempt. Private copies are checked in order, on one.
    pub fn is_shareable(&self, attempt: &Attempt) -> bool {
        let is_ordered = attempt.has_copies() || attempt.has_waits() || attempt.lookahead.is_some();
        !is_ordered && attempt.generators.is_empty() && self.failed_shares < MAX_FAILED_SHARES
    }

    pub fn has_other_steps(&self, attempt: &Attempt) -> bool {
        self.last_step
            .is_some_and(|step| step != attempt.stepped[0].step)
    }
}
