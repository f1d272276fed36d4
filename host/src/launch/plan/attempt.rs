//! The plan for one try at splitting a loop: all that it guesses. A transaction only reads it.

use super::cost::Pricing;
use super::folded::{FoldedPlaces, FoldedRange};
use super::forecast::Forecast;
use super::lookahead::Lookahead;
use super::loop_code::{LoopCode, Stepped};
use super::prediction::{Generator, Predictions};
use crate::launch::cpu::copies::{Copied, Forwarded};
use crate::launch::history::site::SiteKey;
use crate::machine::heap::Heap;
use crate::machine::random::StreamKey;
use crate::options::DeviceChoice;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::value::Value;
use std::ops::Range;
use std::sync::Arc;

/// A loop with fewer iterations, counting those of its nest, is never split.
pub const MIN_ITERATIONS: u32 = 64;
/// Fewer lanes seem twice as quick as the spine only when its estimate is too high.
pub const CORES_FOR_CLEAR_GAIN: u32 = 4;

/// What a site has learnt about its loop.
#[derive(Clone, Default)]
pub struct Strategy {
    /// Carried registers that step or stay the same. The others are folded.
    pub stepped: Vec<u32>,
    /// Folds that cannot use accumulators: registers, or 0 for all heap places.
    pub ordered: Vec<u32>,
    pub appends_in_place: bool,
    pub never_folds_places: bool,
    /// What lanes have private copies of.
    pub copied: Copied,
    /// Carried registers that neither step nor fold. An iteration waits for its turn to use them.
    pub awaited: Vec<u32>,
    /// Whether it also waits to read the clock.
    pub awaits_clock: bool,
    pub has_looked_for_nest: bool,
    pub nest: Option<Nest>,
    /// One that the last launch left whole by choice.
    pub nest_for_probes: Option<Nest>,
}

impl Strategy {
    /// Undoes a launch's choice to leave the nest whole.
    pub fn flatten_again(&mut self) {
        self.nest = self.nest.take().or(self.nest_for_probes.take());
    }
}

/// The inner loop at which outer iterations park.
#[derive(Clone)]
pub struct Nest {
    pub code: LoopCode,
    /// The slot of its frame in a lane's stack.
    pub base: u32,
    pub site: SiteKey,
}

/// Where iterations first need their turn, if little of them follows.
#[derive(Clone, Copy)]
pub struct Tail {
    /// The script's instruction, and then each call that leads there. The rest are zeros.
    pub pcs: [u32; 6],
}

pub struct Attempt {
    pub code: LoopCode,
    /// The spine's registers.
    pub frame: Vec<Value>,
    /// See `PLAN_CALLERS`.
    pub callers: Vec<Value>,
    /// Of the first iteration's random numbers.
    pub streams: StreamKey,
    /// How many iterations to launch.
    pub count: u32,
    /// How many before those it has committed already.
    pub skipped: u32,
    pub strategy: Strategy,
    /// The counter first.
    pub stepped: Vec<Stepped>,
    /// Register `n` of this list has accumulator `n`.
    pub folded_registers: Vec<u32>,
    pub folded: FoldedPlaces,
    /// The arrays that have been given room for the elements that iterations add.
    pub grown_arrays: Vec<u32>,
    /// Words of copied pages that several iterations are known to use, and that none may read in place.
    pub contended: Vec<Range<u32>>,
    /// Words of those pages that GPU lanes have met at, for want of copies.
    pub met_on_gpu: Vec<Range<u32>>,
    /// Those whose state is predicted, and that state once they have been run ahead.
    pub generators: Vec<Generator>,
    pub predictions: Option<Arc<Predictions>>,
    /// The steps that an iterator has taken ahead of the loop over it.
    pub lookahead: Option<Lookahead>,
    /// Heap places that an iteration waits for its turn to use.
    pub awaited_words: Vec<Range<u32>>,
    /// Those that it may get sooner, from the iteration before.
    pub forwarded: Forwarded,
    /// For an explanation: a word, and a mark that stops an iteration there.
    pub tripwire: Option<(u32, u32)>,
    /// The line of a long inner loop that could be launched instead. That beats copying or waiting.
    pub wide_inner_loop: Option<u32>,
    /// Whether its failures now come from lanes that race, and not from samples in order.
    pub is_launched: bool,
    pub device: DeviceChoice,
    /// How many CPU lanes there are.
    pub cores: u32,
    /// The estimate for one iteration on the spine, or 0 if the user has named the device.
    pub spine_seconds: f64,
    /// What its estimates went by, if it has any.
    pub pricing: Option<Pricing>,
}

impl Attempt {
    /// `None` if the loop's counter does not step evenly towards its bound.
    pub fn new(code: LoopCode, mut frame: Vec<Value>, mut strategy: Strategy) -> Option<Self> {
        strategy.flatten_again();
        let stepped = code.test_registers(&mut frame);
        let count = code.trips(stepped[0], &frame)?.min(MAX_LAUNCH_ITERATIONS);
        let is_tested = |register: &u32| stepped.iter().any(|it| it.register == *register);
        let is_folded = |it: &u32| !is_tested(it) && !strategy.awaited.contains(it);
        let folded_registers = code.carried().filter(is_folded).collect();
        let mut attempt = Self {
            code,
            frame,
            callers: Vec::new(),
            streams: StreamKey::default(),
            count,
            skipped: 0,
            strategy,
            stepped,
            folded_registers,
            folded: FoldedPlaces::default(),
            grown_arrays: Vec::new(),
            contended: Vec::new(),
            met_on_gpu: Vec::new(),
            generators: Vec::new(),
            predictions: None,
            lookahead: None,
            awaited_words: Vec::new(),
            forwarded: Forwarded::default(),
            tripwire: None,
            wide_inner_loop: None,
            is_launched: false,
            device: DeviceChoice::Auto,
            cores: 1,
            spine_seconds: 0.0,
            pricing: None,
        };
        for register in std::mem::take(&mut attempt.strategy.stepped) {
            attempt.step_instead_of_folding(register);
        }
        Some(attempt)
    }

    /// The phase that does most of the work, and so is the one that is compiled.
    pub fn main_phase(&self) -> u32 {
        self.strategy
            .nest
            .as_ref()
            .map_or(PHASE_PLAIN, |_| PHASE_INNER)
    }

    /// The estimate of an iteration by which lanes may skip a trial against the spine, or else 0.
    pub fn spine_seconds_to_beat(&self) -> f64 {
        self.spine_seconds * f64::from(self.cores >= CORES_FOR_CLEAR_GAIN)
    }

    pub fn fold_count(&self) -> usize {
        self.folded_registers.len() + self.folded.folds
    }

    pub fn accumulator_count(&self) -> u32 {
        let in_ranges = self
            .folded
            .ranges
            .iter()
            .filter(|range| range.first_accumulator.is_some());
        self.folded_registers.len() as u32 + in_ranges.map(FoldedRange::element_count).sum::<u32>()
    }

    /// Whether the nest's inner loop carries nothing but what the outer loop folds.
    pub fn can_flatten(&self, nest: &Nest) -> bool {
        let is_outer_fold =
            |register| nest.base == LANE_FRAME && self.folded_registers.contains(&register);
        nest.code.carried().all(is_outer_fold)
    }

    pub(super) fn step_instead_of_folding(&mut self, register: u32) -> bool {
        let Some(position) = self.folded_registers.iter().position(|&it| it == register) else {
            return false;
        };
        self.folded_registers.remove(position);
        self.strategy.stepped.push(register);
        let stepped = self.code.guess_step(register, &mut self.frame);
        self.count = self.count.min(stepped.max_turns(&self.frame));
        self.stepped.push(stepped);
        self.number_accumulators();
        true
    }

    pub(super) fn number_accumulators(&mut self) {
        let keeps_order = self.strategy.ordered.contains(&0);
        (self.folded).number_accumulators(self.folded_registers.len() as u32, keeps_order);
    }

    /// Those that are needed will be found again.
    pub fn unfold_places(&mut self) {
        self.folded.clear();
        self.strategy.never_folds_places = false;
    }

    /// Undoes [`FoldedPlaces::narrow`]. Returns whether there was anything to undo.
    pub fn widen_fold(&mut self) -> bool {
        let has_widened = self.folded.widen();
        self.number_accumulators();
        has_widened
    }

    pub fn has_copies(&self) -> bool {
        !self.strategy.copied.is_empty()
    }

    pub fn has_waits(&self) -> bool {
        let strategy = &self.strategy;
        !strategy.awaited.is_empty() || strategy.awaits_clock || !self.awaited_words.is_empty()
    }

    /// Whether GPU lanes can do all the waiting that it has, by leaving its tail to the CPU.
    pub fn may_wait_on_gpu(&self, forecast: &Forecast) -> bool {
        let has_head = self.strategy.awaits_clock || !self.forwarded.words.is_empty();
        !self.has_waits() || (forecast.tail.is_some() && !has_head)
    }

    pub fn is_predicted(&self, address: u32) -> bool {
        let has_it = |words: &[u32]| words.binary_search(&address).is_ok();
        self.generators.iter().any(|it| has_it(&it.words))
            || self.predictions.iter().any(|it| has_it(&it.words))
    }

    pub fn is_assumed(&self, address: u32) -> bool {
        self.is_predicted(address) || self.forwarded.words.contains(&address)
    }

    /// Makes it the attempt at what follows its first iterations, which have left this frame.
    pub fn skip(&mut self, iterations: u32, frame: Vec<Value>) {
        self.count = self.count.saturating_sub(iterations);
        self.skipped += iterations;
        self.streams = self.streams.after(iterations.into());
        (self.frame, self.predictions) = (frame, None);
    }

    /// Whether any guess from its probe names a cell. Those hold only for this attempt, since cells move.
    pub fn names_cells(&self) -> bool {
        !self.folded.is_empty()
            || !self.awaited_words.is_empty()
            || !self.grown_arrays.is_empty()
            || !self.generators.is_empty()
    }

    /// The values of the loop's frame and of the script's top-level variables.
    pub fn variables<'a>(frame: &'a [Value], heap: &'a Heap) -> impl Iterator<Item = Value> {
        // The first roots are the built-ins'.
        let cells = heap.roots.iter().skip(1).flat_map(Range::clone);
        (frame.iter().copied()).chain(cells.map(|address| heap.value(address)))
    }
}
