//! What a launch needs from whatever runs its iterations.

use super::failure::{Failure, Miss};
use super::gpu_copies::LastWrite;
use super::replay::{Packed, Totals};
use super::tail_lanes::Tails;
use super::tracking::{TrackedRun, Tracking};
use super::workspace::Workspace;
use crate::error::Result;
use crate::gpu::Throttle;
use crate::launch::cpu::copies::Changes;
use crate::launch::plan::loop_code::Stepped;
use crate::launch::plan::prediction::Predictions;
use crate::machine::Machine;
use crate::machine::heap::Heap;
use crate::tier::Compiled;
use crate::tier::functions::Functions;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::value::Value;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// What a phase's sampled iterations used.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PhaseCost {
    /// These eight are averages for one iteration.
    pub instructions: f64,
    pub awaited_instructions: f64,
    /// Those of the launch driver, which the spine does not run.
    pub fold_instructions: f64,
    pub inner_turns: f64,
    pub allocated_words: f64,
    pub escaped_words: f64,
    pub records: f64,
    pub printed_words: f64,
    pub peak_live_words: u32,
    pub stack_slots: u32,
}

impl PhaseCost {
    pub fn max(&self, other: &Self) -> Self {
        self.combine(other, f64::max)
    }

    /// The cost if each iteration also saves its stack.
    pub fn with_parking(&self) -> Self {
        let words = f64::from(self.stack_slots);
        Self {
            allocated_words: self.allocated_words + words,
            escaped_words: self.escaped_words + words,
            records: self.records + 1.0,
            peak_live_words: self.peak_live_words + self.stack_slots,
            ..*self
        }
    }

    /// The cost of this, and then of `times` iterations of the other.
    pub fn followed_by(&self, other: &Self, times: f64) -> Self {
        self.combine(other, |own, other| own + other * times)
    }

    fn combine(&self, other: &Self, join: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            instructions: join(self.instructions, other.instructions),
            awaited_instructions: join(self.awaited_instructions, other.awaited_instructions),
            fold_instructions: join(self.fold_instructions, other.fold_instructions),
            inner_turns: join(self.inner_turns, other.inner_turns),
            allocated_words: join(self.allocated_words, other.allocated_words),
            escaped_words: join(self.escaped_words, other.escaped_words),
            records: join(self.records, other.records),
            printed_words: join(self.printed_words, other.printed_words),
            peak_live_words: self.peak_live_words.max(other.peak_live_words),
            stack_slots: self.stack_slots.max(other.stack_slots),
        }
    }
}

/// Iterations that may all run at once.
pub struct Phase {
    /// Those that say what to run. The lanes fill in those that say where.
    pub parameters: Parameters,
    pub count: u32,
}

impl Phase {
    /// The outer iteration and the first iteration of each parent.
    pub fn parents<'a>(&self, heap: &'a Heap) -> impl Iterator<Item = (u32, u32)> + use<'a> {
        let Parameters {
            parents,
            parent_count,
            ..
        } = self.parameters;
        let entries = (0..parent_count).map(move |index| parents + index * PARENT_WORDS);
        entries.map(|entry| (heap.value(entry + 1).payload(), heap.value(entry).tag()))
    }

    pub fn miss(&self, heap: &Heap, iteration: u32, exit: u32) -> Miss {
        let parent = self
            .parents(heap)
            .take_while(|&(_, first)| first <= iteration)
            .last();
        match parent.filter(|_| self.parameters.phase == PHASE_INNER) {
            Some((outer, first)) => Miss {
                outer,
                turn: iteration - first,
                exit,
            },
            None => Miss {
                outer: iteration,
                turn: 0,
                exit,
            },
        }
    }
}

#[derive(Clone)]
pub enum Code {
    /// The specialiser's, which takes the iterations itself.
    Region(Arc<Compiled>),
    /// On the GPU, what the interpreter enters at each iteration and call.
    Functions(Arc<Functions>),
}

/// The compiled code for one phase of a launch.
#[derive(Clone)]
pub struct PhaseCode {
    pub phase: u32,
    pub code: Code,
    /// The `WRITES_*` kinds that it allows for.
    pub writes: u32,
    /// Whether the launch should fail if it is left often, so that it can be compiled again.
    pub is_learning: bool,
}

impl PhaseCode {
    pub fn uses_slots(&self, phase: u32) -> bool {
        self.phase == phase && self.region().is_some_and(|it| it.uses_slots)
    }

    /// Whether it is right for an inner loop whose registers step so.
    pub fn suits_inner_steps(&self, stepped: &[Stepped]) -> bool {
        let steps = stepped.iter().map(|it| (it.register, it.step));
        self.region()
            .is_none_or(|it| steps.eq(it.stepped.iter().copied()))
    }

    pub fn region(&self) -> Option<&Arc<Compiled>> {
        match &self.code {
            Code::Region(compiled) => Some(compiled),
            Code::Functions(_) => None,
        }
    }

    pub fn functions(&self) -> Option<&Functions> {
        match &self.code {
            Code::Region(_) => None,
            Code::Functions(functions) => Some(functions),
        }
    }

    /// The phase's parameters, and its code if it is the compiled one.
    pub fn for_phase<'a>(code: Option<&'a Self>, phase: &Phase) -> (Parameters, Option<&'a Self>) {
        let writes = code.map_or(phase.parameters.writes, |code| code.writes);
        let code = code.filter(|code| code.phase == phase.parameters.phase);
        (
            Parameters {
                writes,
                is_compiled: code.and_then(Self::region).is_some().into(),
                ..phase.parameters
            },
            code,
        )
    }
}

/// How much of a phase that devices have shared went to GPUs, and how much of all to the first of them.
#[derive(Clone, Copy)]
pub struct Shares {
    pub on_gpus: f64,
    pub on_first_gpu: f64,
}

/// The state of a launch in progress.
#[derive(Default)]
pub struct Ledger {
    pub tracking: Tracking,
    pub workspace: Workspace,
    pub changes: Changes,
    /// What a launch on the GPU leaves in the words that its lanes have copies of.
    pub last_writes: Vec<LastWrite>,
    pub tails: Tails,
    /// The elements of all slots, if the GPU has packed them.
    pub packed: Option<Packed>,
    /// Whether samples must show what a GPU lane keeps in its arena, and what it should copy.
    pub may_go_to_gpu: bool,
    /// Whether iterations may wait for each other.
    pub has_waits: bool,
    pub awaits_clock: bool,
    pub reads_in_place: bool,
    /// Whether lanes may keep the iterations below a failure, and that failure if they have.
    pub may_salvage: bool,
    pub salvaged_from: Option<Failure>,
    pub predictions: Option<Arc<Predictions>>,
    /// Whether what leaves an arena counts as shared at once, as it does for a scout.
    pub shares_results: bool,
    /// How many iterations the lanes took, if they stopped early and those are to be kept.
    pub shortened: Option<u32>,
    /// How much of the last phase ran compiled, and for how long all phases did.
    pub compiled_share: f64,
    pub compiled_time: Duration,
    /// How much longer CPU lanes took than they would have at the pace with which they ended.
    pub warming: Duration,
    /// How long the host has waited for GPU lanes.
    pub dispatching: Duration,
    pub shares: Option<Shares>,
    /// Whether a CPU lane has drawn a random number.
    pub has_drawn: bool,
    /// Set if the main phase could have been that of a step in a series.
    pub throttle_for_steps: Option<Throttle>,
    /// The words of the records that the last phase made. One lane's records are in order.
    pub log: Vec<Range<u32>>,
    pub totals: Vec<Totals>,
    /// No lane collected more often than this in the last phase.
    pub most_collections: u32,
    pub misses: Vec<Miss>,
}

impl Ledger {
    pub fn record_count(&self) -> usize {
        self.log.iter().map(ExactSizeIterator::len).sum::<usize>() / LOG_RECORD_WORDS as usize
    }

    pub fn records<'a>(&'a self, heap: &'a Heap) -> impl Iterator<Item = &'a [u64]> {
        let logs = self.log.iter().map(|words| &heap.words[words.clone()]);
        logs.flat_map(|log| log.chunks_exact(LOG_RECORD_WORDS as usize))
    }

    /// About how much memory the logged output holds until the launch commits.
    pub fn printed_words(&self, heap: &Heap) -> u64 {
        const WORDS_BESIDE_TEXT: u64 = 12;
        let writes = self
            .records(heap)
            .filter(|record| record[0] as u32 & FOLD_MASK == FOLD_WRITE);
        let words = |record: &[u64]| u64::from(heap.length(Value(record[2]))) / 4;
        writes.map(|record| words(record) + WORDS_BESIDE_TEXT).sum()
    }
}

pub trait Lanes {
    fn checkpoint(&mut self) -> &mut dyn Checkpoint;

    /// Whether they are quicker with private copies of small cells than with marks.
    fn prefers_copies(&self) -> bool {
        false
    }

    /// The only words that they copy, if they cannot copy whole pages as they go.
    fn copied_words(&self) -> Option<&[u32]> {
        None
    }

    /// Whether iterations that wait do so by parking, and are finished in a second phase.
    fn parks_tails(&self) -> bool {
        false
    }

    fn code(&self) -> Option<&PhaseCode> {
        None
    }

    /// Whether the iterations of this phase need slots for their elements.
    fn uses_slots(&self, phase: u32) -> bool {
        self.code().is_some_and(|code| code.uses_slots(phase))
    }

    /// Unless it fails, the workspace is on the CPU afterwards.
    fn run(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<Option<Failure>>;
}

/// The marks and the saved pages of one device.
pub trait Checkpoint {
    /// Saves the tracked pages and clears their marks, then gives the `special` words theirs.
    fn begin(
        &mut self,
        machine: &mut Machine,
        tracking: &Tracking,
        special: &[(Range<u32>, u32)],
    ) -> Result<Option<Failure>>;

    /// Clears the marks of pages that the launch has made, and the whole second set of marks.
    /// Returns the distance to that set.
    fn add_inner_marks(
        &mut self,
        machine: &mut Machine,
        tracking: &Tracking,
        added: &[TrackedRun],
    ) -> Result<Option<u32>>;

    /// Keeps or undoes every write to the pages that `begin` saved.
    fn end(&mut self, machine: &mut Machine, commits: bool) -> Result<()>;
}
