//! One try at splitting a loop: what it guesses, and how the guesses change when it fails.

use super::loop_code::{LoopCode, Stepped};
use crate::launch::cpu::copies::Copied;
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::history::site::SiteKey;
use crate::machine::Machine;
use crate::machine::heap::{Heap, cell_words, words_of};
use crate::machine::random::StreamKey;
use crate::options::DeviceChoice;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::ops::Range;

/// A loop with fewer iterations, counting those of its nest, is never split.
pub const MIN_ITERATIONS: u32 = 64;
pub const MAX_ACCUMULATORS: u32 = 1 << 14;
const MAX_AWAITED: usize = 16;
const MAX_FOLDED_RANGES: usize = 8;
/// A nest that keeps updating a longer array is a series of time steps, and not a histogram.
const MAX_FOLDED_WORDS_IN_NEST: u32 = 4096;
/// Marking a longer array as folded takes longer than a rehearsal.
const MAX_WORDS_FOLDED_AT_ONCE: u32 = 16 * PAGE_WORDS;

/// What a site has learnt about its loop.
#[derive(Clone, Default)]
pub struct Strategy {
    /// Carried registers that step or stay the same. The others are folded.
    pub stepped: Vec<u32>,
    /// Folds that cannot use accumulators: registers, or 0 for all heap places.
    pub ordered: Vec<u32>,
    pub appends_in_place: bool,
    pub never_folds_places: bool,
    /// What only CPU lanes with private copies can share.
    pub copied: Copied,
    /// Carried registers that neither step nor fold. An iteration waits for its turn to use them.
    pub awaited: Vec<u32>,
    pub has_looked_for_nest: bool,
    pub nest: Option<Nest>,
    /// One that the last launch left whole by choice.
    pub nest_for_probes: Option<Nest>,
}

/// The inner loop at which outer iterations park.
#[derive(Clone)]
pub struct Nest {
    pub code: LoopCode,
    /// The slot of its frame in a lane's stack.
    pub base: u32,
    pub site: SiteKey,
}

/// Heap places that iterations fold into, such as a captured sum or the bins of a histogram.
#[derive(Clone)]
pub struct FoldedRange {
    pub words: Range<u32>,
    /// The typed array's class, or 0 if the words are values.
    pub class: u32,
    pub first_accumulator: Option<u32>,
}

impl FoldedRange {
    pub fn element_count(&self) -> u32 {
        (self.words.end - self.words.start) << (3 - element_shift(self.class))
    }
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
    pub strategy: Strategy,
    /// The counter first.
    pub stepped: Vec<Stepped>,
    /// Register `n` of this list has accumulator `n`.
    pub folded_registers: Vec<u32>,
    pub folded_ranges: Vec<FoldedRange>,
    /// All the words of the last of those, while it has only some.
    whole_fold: Option<Range<u32>>,
    /// The last words that it tried to fold in vain.
    unfolded: Range<u32>,
    /// Heap places that an iteration waits for its turn to use.
    pub awaited_words: Vec<Range<u32>>,
    /// The line of a long inner loop that could be launched instead. That beats copying or waiting.
    pub wide_inner_loop: Option<u32>,
    /// Whether its failures now come from lanes that race, and not from samples in order.
    pub is_launched: bool,
    /// The GPU can fold a place, but cannot copy it or wait for it.
    pub device: DeviceChoice,
    /// The estimate for one iteration on the spine, or 0 if the user has named the device.
    pub spine_seconds: f64,
}

/// All the elements of the cell if the address is one of them, or else that word.
fn words_around(heap: &Heap, address: u32, cell: u32) -> Range<u32> {
    let elements = cell + 1..cell + cell_words(heap.words[cell]);
    match elements.contains(&address) {
        true => elements,
        false => address..address + 1,
    }
}

impl Attempt {
    /// `None` if the loop's counter does not step evenly towards its bound.
    pub fn new(code: LoopCode, mut frame: Vec<Value>, mut strategy: Strategy) -> Option<Self> {
        strategy.nest = strategy.nest.or(strategy.nest_for_probes.take());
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
            strategy,
            stepped,
            folded_registers,
            folded_ranges: Vec::new(),
            whole_fold: None,
            unfolded: 0..0,
            awaited_words: Vec::new(),
            wide_inner_loop: None,
            is_launched: false,
            device: DeviceChoice::Auto,
            spine_seconds: 0.0,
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

    pub fn fold_count(&self) -> usize {
        self.folded_registers.len() + self.folded_ranges.len()
    }

    pub fn accumulator_count(&self) -> u32 {
        let in_ranges = self
            .folded_ranges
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

    fn step_instead_of_folding(&mut self, register: u32) -> bool {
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

    fn number_accumulators(&mut self) {
        let mut next = self.folded_registers.len() as u32;
        for range in &mut self.folded_ranges {
            // Rounding and clamping depend on the order.
            let is_exact = !matches!(range.class, CLASS_UINT8_CLAMPED | CLASS_FLOAT32);
            let fits = next + range.element_count() <= MAX_ACCUMULATORS;
            range.first_accumulator =
                (is_exact && fits && !self.strategy.ordered.contains(&0)).then_some(next);
            next += range.first_accumulator.map_or(0, |_| range.element_count());
        }
    }

    /// Changes a guess that the failure has shown to be wrong. Returns false if there is none.
    pub fn adapt(&mut self, machine: &Machine, failure: &Failure) -> bool {
        // A guess that held this long is better kept, with the spine running the odd iteration.
        let is_early = failure.iteration < MIN_ITERATIONS.max(self.count / 64);
        match failure.cause {
            Cause::NeedsOrder(target) if !self.strategy.ordered.contains(&target) => {
                self.strategy.ordered.push(target);
                self.number_accumulators();
                true
            }
            Cause::Token(register @ 1..) | Cause::BadFold(register @ 1..) => {
                is_early && self.step_instead_of_folding(register)
            }
            Cause::Token(_) | Cause::BadFold(_) if !self.folded_ranges.is_empty() => {
                let last = self.folded_ranges.pop().map(|range| range.words);
                self.unfolded = self.whole_fold.take().or(last).unwrap_or_default();
                self.folded_ranges.clear();
                self.strategy.never_folds_places = true;
                self.copy_place(machine, self.unfolded.start);
                true
            }
            // The token went somewhere that it cannot go, and it is not known whose it was.
            Cause::Token(_) if is_early => self
                .folded_registers
                .first()
                .copied()
                .is_some_and(|register| self.step_instead_of_folding(register)),
            Cause::Appended if !self.strategy.appends_in_place => {
                self.strategy.appends_in_place = true;
                true
            }
            Cause::Conflict {
                address,
                cell,
                class,
            } if failure.iteration <= self.count / 4 * 3 => {
                // An iteration that writes a place before it reads it is using it as scratch space.
                // Lanes that race can both read first, so there a write shows nothing.
                let is_scratch = !self.is_launched
                    && failure.is_of_write(machine)
                    && self.device != DeviceChoice::Gpu;
                (!is_scratch && self.fold_place(machine, address, cell, class))
                    || self.copy_place(machine, address)
                    || self.await_place(machine, failure.holder, address, cell)
            }
            Cause::Misguessed(register) if is_early => self.await_register(register),
            _ => false,
        }
    }

    pub fn has_waits(&self) -> bool {
        !self.strategy.awaited.is_empty() || !self.awaited_words.is_empty()
    }

    fn may_copy(&self) -> bool {
        self.strategy.nest.is_none() && self.wide_inner_loop.is_none()
    }

    fn may_wait(&self) -> bool {
        self.device != DeviceChoice::Gpu && self.may_copy()
    }

    fn await_register(&mut self, register: u32) -> bool {
        let has_room = self.strategy.awaited.len() < MAX_AWAITED;
        if !self.may_wait() || !has_room || !self.strategy.stepped.contains(&register) {
            return false;
        }
        self.stepped.retain(|it| it.register != register);
        self.strategy.stepped.retain(|&it| it != register);
        self.strategy.awaited.push(register);
        (
            self.strategy.copied.small_cells,
            self.strategy.has_looked_for_nest,
        ) = (true, true);
        true
    }

    /// Waiting at the word that leads to a table serves for all its entries, and for its next block.
    fn await_place(&mut self, machine: &Machine, holder: u32, address: u32, cell: u32) -> bool {
        if !self.may_wait() || holder == 0 || self.awaited_words.len() == MAX_AWAITED {
            return false;
        }
        self.awaited_words.push(match holder == address {
            true => words_around(&machine.heap, address, cell),
            false => holder..holder + 1,
        });
        true
    }

    /// Gives lanes private copies of the place, and of others like it. Returns false if they have them.
    fn copy_place(&mut self, machine: &Machine, address: u32) -> bool {
        let is_possible = address != 0 && self.may_copy();
        let (heap, strategy) = (&machine.heap, &mut self.strategy);
        let is_first = strategy.copied.is_empty();
        if !is_possible || !strategy.copied.add(heap, address >> PAGE_SHIFT) {
            return false;
        }
        if is_first {
            // Some of those may only have been standing in for copies.
            self.folded_ranges.clear();
            (strategy.never_folds_places, strategy.has_looked_for_nest) = (false, true);
        }
        true
    }

    /// If the failure has just led to a fold of a long array, keeps only the page of the conflict.
    /// That is enough to show that most such guesses are wrong.
    pub fn narrow_fold(&mut self, failure: &Failure) {
        if let Cause::Conflict { address, .. } = failure.cause
            && let Some(FoldedRange { words, .. }) = self.folded_ranges.last_mut()
            && words.contains(&address)
            && words.end - words.start > MAX_WORDS_FOLDED_AT_ONCE
        {
            let page = words_of(&(address >> PAGE_SHIFT..(address >> PAGE_SHIFT) + 1));
            let part = page.start.max(words.start)..page.end.min(words.end);
            self.whole_fold = Some(std::mem::replace(words, part));
        }
    }

    /// Undoes [`Self::narrow_fold`]. Returns whether there was anything to undo.
    pub fn widen_fold(&mut self) -> bool {
        let Some((whole, range)) = self.whole_fold.take().zip(self.folded_ranges.last_mut()) else {
            return false;
        };
        range.words = whole;
        self.number_accumulators();
        true
    }

    fn fold_place(&mut self, machine: &Machine, address: u32, cell: u32, class: u32) -> bool {
        let heap = &machine.heap;
        // What the launch itself made is gone once it is undone.
        if address == 0 || heap.pages[address >> PAGE_SHIFT] & PAGE_FREE != 0 {
            return false;
        }
        let words = words_around(heap, address, cell);
        let is_time_step =
            self.strategy.nest.is_some() && words.end - words.start > MAX_FOLDED_WORDS_IN_NEST;
        if self.strategy.never_folds_places
            || self.unfolded.contains(&address)
            || self.folded_ranges.len() == MAX_FOLDED_RANGES
            || is_time_step
        {
            return false;
        }
        self.folded_ranges.push(FoldedRange {
            words,
            class,
            first_accumulator: None,
        });
        self.number_accumulators();
        true
    }
}
