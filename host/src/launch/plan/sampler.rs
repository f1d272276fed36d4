//! Rehearses a few of a launch's iterations on one CPU lane. That fills the caches and shapes,
//! measures the body, finds the pages that it writes, and catches most wrong guesses cheaply.

use super::attempt::{Nest, Tail};
use super::loop_code::LoopCode;
use super::study::{Study, Watcher};
use super::windows::Windows;
use super::writes::Writes;
use crate::error::Result;
use crate::launch::cpu::copies::Call;
use crate::launch::cpu::undo::UndoCopy;
use crate::launch::cpu::worker::{FUEL, Services, Usage, Worker, lock};
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::execute::lanes::{Checkpoint, Lanes, Ledger, Phase, PhaseCost};
use crate::launch::history::site::SiteKey;
use crate::machine::Machine;
use crate::machine::thread::Frame;
use crate::platform::clock::Instant;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use rustc_hash::FxHashMap;
use std::sync::Mutex;

/// An iteration that runs longer is worth flattening, if it has an inner loop.
pub(super) const LIGHT_INSTRUCTIONS: u64 = FUEL as u64;
pub const MAX_INSTRUCTIONS: u64 = 1_000_000;
/// Once a phase's samples have taken this long, the rest are skipped.
const ENOUGH_INSTRUCTIONS: u64 = 200_000;
/// What an iteration that did not finish is taken to cost, in multiples of what was seen of it.
const UNSEEN_FACTOR: f64 = 4.0;
/// A last iteration that outruns all other samples by this factor says nothing of the rest. It may
/// lie past a `break`, and never end.
const OUTLIER_FACTOR: u64 = 64;
pub(super) const NEIGHBOURS: u32 = 6;
/// The first and last iterations are often special. So the sample after them is seen to its end too,
/// if that comes within this share of the budget.
const TYPICAL_SAMPLE: u32 = 2;
const TYPICAL_SHARE: u64 = 8;
pub(super) const STUDY_FUEL: u32 = 1000;
/// The longest iteration that a study sees to its end.
const MAX_STUDIED_INSTRUCTIONS: u64 = 100_000_000;
/// The longest whose calls of a generator are counted.
const MAX_COUNTED_INSTRUCTIONS: u64 = 4 * MAX_INSTRUCTIONS;
/// A study ends when it has run this many times as long as it took to see its last new thing.
const STUDY_PATIENCE: u64 = 2;
const LEAST_STUDIED_INSTRUCTIONS: u64 = 12_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// Neighbours at the start and in the middle, and the last iteration.
    Thorough,
    /// For a site that has launched before: the first and the last.
    Ends,
    /// For a site that is known to write whole arrays: only the first.
    First,
    /// For counting the calls of a generator: the first three, turns and all.
    Opening,
    /// For an explanation: this one, turn and all.
    Only(u32),
}

/// How far an outer iteration is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// It must be light.
    Light,
    /// Likewise. If the first is not, the start of the second runs too, since long iterations that
    /// depend on each other usually meet early.
    Glance,
    Full,
}

pub struct Sampler<'a> {
    pub(super) study: Option<Study<'a>>,
    pub(super) watcher: Option<Watcher<'a>>,
    /// The instructions that the study has watched, in all and up to the last that was new.
    pub(super) watched_steps: u64,
    pub(super) last_lesson: u64,
    /// The count of instructions from which the running sample may be dropped.
    pub(super) abandons_from: u64,
    /// The `WRITES_*` kinds of shared places that were written.
    pub written_kinds: u32,
    pub(super) worker: &'a mut Worker,
    pub(super) coverage: Coverage,
    depth: Depth,
    pub(super) undo: UndoCopy,
    pub(super) fold_instructions: u64,
    pub costs: [PhaseCost; 3],
    pub writes: Writes,
    /// Whether every phase got as far as its last iteration.
    pub reached_ends: bool,
    /// How many iterations of the first phase it ran.
    pub outer_samples: u32,
    /// The outermost inner loop that an unfinished iteration was in.
    pub inner_loop: Option<Nest>,
    /// The script's pc at which an iteration last waited for its turn.
    pub waited_at: u32,
    /// The call that it was in then.
    pub waiter: Option<Call>,
    pub tail: Option<Tail>,
    /// The words that might be forwarded to spare it that wait.
    pub awaited_state: Vec<u32>,
    /// The most instructions between two changes of forwarded words.
    pub longest_lull: u64,
    /// Whether the last sample was still to pass its registers on, and whether it had.
    pub is_in_head: bool,
    pub has_passed_on: bool,
    /// With [`Coverage::Opening`], the copied words that had been written by the end of each sample.
    pub states: Vec<FxHashMap<u32, u64>>,
    /// Whether every sample of the studied phase has called the host.
    pub always_calls_host: bool,
    /// A sample that runs past this counts as unfinished.
    pub deadline: Option<Instant>,
}

/// An uneven one, so that a grid's samples are not all on its edge.
pub(super) fn middle_of(count: u32) -> u32 {
    count / 2 + count / 19
}

impl<'a> Sampler<'a> {
    pub fn new(worker: &'a mut Worker, coverage: Coverage, depth: Depth) -> Self {
        Self {
            study: None,
            watcher: None,
            watched_steps: 0,
            last_lesson: 0,
            abandons_from: u64::MAX,
            written_kinds: 0,
            worker,
            coverage,
            depth,
            undo: UndoCopy::default(),
            fold_instructions: 0,
            costs: Default::default(),
            writes: Writes::default(),
            reached_ends: coverage != Coverage::First,
            outer_samples: 0,
            inner_loop: None,
            waited_at: 0,
            waiter: None,
            tail: None,
            awaited_state: Vec::new(),
            longest_lull: 0,
            is_in_head: false,
            has_passed_on: false,
            deadline: None,
            states: Vec::new(),
            always_calls_host: false,
        }
    }

    /// With no watcher, the interpreter's own notes are the feedback, and they are for the GPU.
    pub fn studying(
        worker: &'a mut Worker,
        study: Study<'a>,
        watcher: Option<Watcher<'a>>,
    ) -> Self {
        Self {
            study: Some(study),
            watcher,
            ..Self::new(worker, Coverage::Thorough, Depth::Full)
        }
    }

    pub(super) fn studies(&self, phase: u32) -> bool {
        self.study.is_some_and(|it| it.phase == phase)
    }

    fn samples(&self, machine: &Machine, phase: &Phase) -> Vec<u32> {
        if let Some(study) = &self.study {
            return self.studied_samples(study, machine, phase);
        }
        let count = phase.count;
        let middle = middle_of(count);
        let mut samples = match self.coverage {
            Coverage::Thorough => vec![0, 1, middle, middle + 1, count - 1],
            Coverage::Ends => vec![0, count - 1],
            Coverage::First => vec![0],
            Coverage::Opening => vec![0, 1, 2],
            Coverage::Only(sample) => vec![sample],
        };
        samples.retain(|&sample| sample < count);
        samples.sort_unstable();
        samples.dedup();
        samples
    }

    fn find_inner_loop(&self, machine: &Machine, launched_test: u32) -> Option<Nest> {
        let frames: Vec<Frame> = self.worker.thread.frames().collect();
        (0..frames.len()).rev().find_map(|depth| {
            let Frame { base, pc } = frames[depth];
            let mut loops = LoopCode::around(&machine.place(pc)?).into_iter();
            let code = loops.find(|code| base != LANE_FRAME || code.test_pc < launched_test)?;
            let site = SiteKey::new(machine, &code, frames[depth..].iter().copied());
            Some(Nest { code, base, site })
        })
    }
}

impl Lanes for Sampler<'_> {
    fn checkpoint(&mut self) -> &mut dyn Checkpoint {
        &mut self.undo
    }

    fn run(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<Option<Failure>> {
        // Samples out of order meet values that the program never has. Their feedback would make all
        // later code more generic, so only a survey's is kept.
        let is_survey = self.study.is_some() && self.watcher.is_none();
        let usual = (!is_survey)
            .then(|| self.worker.discard_feedback())
            .transpose()?;
        let outcome = self.rehearse(machine, ledger, phase);
        self.worker.drop_copies();
        if let Some(usual) = usual {
            // SAFETY: it is the machine's own.
            unsafe { self.worker.thread.replace_feedback(usual) };
        }
        outcome
    }
}

impl Sampler<'_> {
    fn rehearse(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<Option<Failure>> {
        let parameters = Parameters {
            tracked_start: 0,
            tracked_span: ARENA_BASE,
            stands_in_for_gpu: (self.study.is_some() && self.watcher.is_none()).into(),
            ..phase.parameters
        };
        let accumulators = ledger.totals.len();
        let measures = ledger.may_go_to_gpu;
        self.worker
            .begin_phase(&parameters, accumulators, measures, None);
        self.worker.copies.follow(&ledger.changes);
        if self.studies(parameters.phase) && self.watcher.is_some() {
            self.worker.thread.forget_sightings();
            self.worker.studies += 1;
            self.worker
                .thread
                .pace(STUDY_FUEL, self.worker.studies, true);
        }
        let budget = if self.study.is_some() {
            MAX_STUDIED_INSTRUCTIONS
        } else if self.coverage == Coverage::Opening {
            MAX_COUNTED_INSTRUCTIONS
        } else if self.depth != Depth::Full && parameters.phase != PHASE_INNER {
            LIGHT_INSTRUCTIONS
        } else {
            MAX_INSTRUCTIONS
        };
        let least_samples = match self.coverage {
            Coverage::Thorough | Coverage::Opening => 2,
            Coverage::Ends | Coverage::First | Coverage::Only(_) => 1,
        };
        let samples = self.samples(machine, phase);
        let (least_samples, enough) = match &self.study {
            Some(study) => (study.misses.len().max(1) as u32, study.budget),
            None => (least_samples, ENOUGH_INSTRUCTIONS),
        };
        let services = Mutex::new(Services { machine, ledger });
        let (mut taken, mut is_fine, mut before_outlier) = (0, true, None);
        let mut host_callers = 0;
        for sample in samples {
            let enough = match self.last_lesson {
                last @ 1.. if taken >= 2 * NEIGHBOURS => {
                    enough.min(last * STUDY_PATIENCE + LEAST_STUDIED_INSTRUCTIONS)
                }
                _ => enough,
            };
            let spent = if self.last_lesson == 0 {
                self.worker.usage.instructions
            } else {
                self.watched_steps
            };
            if !is_fine || (taken >= least_samples && spent > enough) {
                self.reached_ends = false;
                break;
            }
            self.abandons_from = match &self.study {
                _ if taken < least_samples => u64::MAX,
                Some(study) if taken == TYPICAL_SAMPLE && study.misses.is_empty() => {
                    study.budget / TYPICAL_SHARE
                }
                _ => 0,
            };
            let outlying = (spent * OUTLIER_FACTOR).max(2 * LIGHT_INSTRUCTIONS);
            let may_outlie =
                self.study.is_none() && taken >= least_samples && sample + 1 == phase.count;
            before_outlier = (may_outlie && outlying < budget).then_some(self.worker.usage);
            taken += 1;
            let budget = before_outlier.map_or(budget, |_| outlying);
            let host_calls = self.worker.usage.host_calls;
            is_fine = self.run_sample(&services, sample, budget)?;
            host_callers += u32::from(self.worker.usage.host_calls != host_calls);
            is_fine = is_fine && self.hand_in(&services)?;
        }
        self.always_calls_host |=
            self.studies(parameters.phase) && taken > 1 && host_callers == taken;
        is_fine = is_fine && self.worker.finish(&services)?;
        self.worker.note_draws();
        (self.waited_at, self.waiter) =
            (self.worker.copies.turn_began.1, self.worker.copies.waiter);
        let copies = &self.worker.copies;
        (self.is_in_head, self.has_passed_on) = (copies.is_in_head, copies.has_released);
        let is_first_long = !is_fine
            && taken == 1
            && self.worker.thread.row(ROW_STATUS) == STATUS_RUNNING
            && (!self.worker.has_turn() || self.worker.copies.has_released);
        if self.depth == Depth::Glance && is_first_long && phase.count > 1 {
            return self.glance_at_second(&services, &parameters).map(Some);
        }
        let failure = (!is_fine).then(|| self.worker.failure());
        self.worker.clear_copies();
        self.awaited_state = std::mem::take(&mut self.worker.copies.awaited_state);
        let Usage {
            instructions,
            tail_instructions,
            ..
        } = self.worker.usage;
        self.tail = self
            .worker
            .copies
            .tail
            .filter(|_| 2 * tail_instructions <= instructions);
        self.longest_lull = self.worker.usage.longest_lull;
        let thread = &self.worker.thread;
        let is_unfinished = failure.is_some_and(|failure| failure.cause == Cause::Unfinished);

        let Services { machine, ledger } = &mut *lock(&services);
        if parameters.phase == PHASE_PLAIN {
            self.outer_samples = taken;
            if is_unfinished {
                let launched_test = machine.heap.value(parameters.plan + PLAN_TEST_PC).payload();
                self.inner_loop = self.find_inner_loop(machine, launched_test);
            }
        }
        if is_fine && self.study.is_none() && parameters.phase != PHASE_RESUME {
            self.writes.windows = Windows::find(machine, &ledger.tracking, phase);
        }
        self.written_kinds |= thread.row(ROW_WRITES);
        let (usage, factor) = match before_outlier {
            _ if !is_unfinished => (self.worker.usage, 1.0),
            Some(usage) => (usage, 1.0),
            None => (self.worker.usage, UNSEEN_FACTOR),
        };
        let average = |total: u64| total as f64 / f64::from(taken.max(1)) * factor;
        self.costs[parameters.phase as usize] = PhaseCost {
            instructions: average(usage.instructions),
            awaited_instructions: average(usage.awaited_instructions),
            fold_instructions: average(std::mem::take(&mut self.fold_instructions)),
            inner_turns: average(thread.row(ROW_INNER_TURNS).into()),
            allocated_words: average(usage.allocated_words),
            escaped_words: average(usage.escaped_words),
            records: average(ledger.record_count() as u64),
            printed_words: average(ledger.printed_words(&machine.heap)),
            peak_live_words: usage.peak_live_words,
            stack_slots: thread.row(ROW_HIGH_WATER),
        };
        Ok(failure)
    }
}
