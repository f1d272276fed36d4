//! Makes the changes to an attempt's guesses that [`decision`](super::decision) asks for.

use super::attempt::Attempt;
use super::decision::{Evidence, Remedy, remedies};
use super::folded::SharedWord;
use crate::error::Result;
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::execute::replay::reserve_elements;
use crate::machine::Machine;
use crate::machine::heap::Heap;
use crate::options::DeviceChoice;
use lateral_vm_shader::lane::PAGE_FREE;
use lateral_vm_shader::layout::*;

const MAX_AWAITED: usize = 16;
/// A nest that keeps updating a longer array is a series of time steps, and not a histogram.
const MAX_FOLDED_WORDS_IN_NEST: usize = 4096;
/// After forwarded words have changed again, lanes hold them this many times longer, up to a limit.
const QUIET_FACTOR: u64 = 8;
const MAX_QUIET: u64 = 1 << 20;
const MAX_GROWN_ARRAYS: usize = 8;
const MAX_GROWTH: u32 = 1 << 24;
/// The first new element may lie this far past the end.
const GROWTH_SLACK: u32 = 16;

impl Attempt {
    /// Changes a guess that the failure has shown to be wrong. Returns false if there is none.
    pub fn adapt(&mut self, machine: &mut Machine, failure: &Failure) -> Result<bool> {
        let evidence = Evidence {
            iteration: self.skipped + failure.iteration,
            count: self.skipped + self.count,
            folds_places: !self.folded.is_empty(),
            // Lanes that race can both read first, so there a write shows nothing.
            is_scratch: !self.is_launched
                && failure.is_of_write(machine)
                && self.device != DeviceChoice::Gpu,
            reads_back: failure.pc == failure.script_pc,
            is_predicted: matches!(failure.cause, Cause::Conflict(it) if self.is_predicted(it.address)),
            is_forwarded: matches!(failure.cause, Cause::Conflict(it) if self.forwarded.words.contains(&it.address)),
        };
        for remedy in remedies(failure.cause, evidence) {
            if self.apply(machine, remedy, failure)? {
                self.number_accumulators();
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns false if it has been tried already, or cannot be.
    fn apply(&mut self, machine: &mut Machine, remedy: Remedy, failure: &Failure) -> Result<bool> {
        let heap = &machine.heap;
        Ok(match remedy {
            Remedy::KeepOrder(target) => {
                let is_new = !self.strategy.ordered.contains(&target);
                self.strategy.ordered.extend(is_new.then_some(target));
                is_new
            }
            Remedy::Step(register) => self.step_instead_of_folding(register),
            Remedy::StepFirstFold => (self.folded_registers.first().copied())
                .is_some_and(|register| self.step_instead_of_folding(register)),
            Remedy::Unfold => {
                let address = self.folded.give_up();
                self.strategy.never_folds_places = true;
                self.copy_place(heap, address);
                true
            }
            Remedy::GrowAhead(word) => self.grow_ahead(machine, word)?,
            Remedy::AppendInPlace => {
                self.grown_arrays.clear();
                !std::mem::replace(&mut self.strategy.appends_in_place, true)
            }
            Remedy::Fold(word) => self.fold_place(heap, word),
            Remedy::Copy(word) => self.copy_place(heap, word.address),
            Remedy::Await(word) => self.await_place(heap, failure.holder, word),
            Remedy::AwaitRegister(register) => self.await_register(register),
            Remedy::ForwardLater => {
                self.forwarded.quiet *= QUIET_FACTOR;
                self.is_launched && self.forwarded.quiet <= MAX_QUIET
            }
            Remedy::AwaitClock => {
                let is_new = self.may_copy() && !self.strategy.awaits_clock;
                if is_new {
                    self.strategy.awaits_clock = true;
                    self.use_copies();
                }
                is_new
            }
        })
    }

    fn may_copy(&self) -> bool {
        self.strategy.nest.is_none() && self.wide_inner_loop.is_none()
    }

    /// Only lanes with private copies check their batches in order, and they leave nests whole.
    pub fn use_copies(&mut self) {
        self.strategy.copied.small_cells = true;
        self.strategy.has_looked_for_nest = true;
    }

    fn await_register(&mut self, register: u32) -> bool {
        let has_room = self.strategy.awaited.len() < MAX_AWAITED;
        if !self.may_copy() || !has_room || !self.strategy.stepped.contains(&register) {
            return false;
        }
        self.stepped.retain(|it| it.register != register);
        self.strategy.stepped.retain(|&it| it != register);
        self.strategy.awaited.push(register);
        self.use_copies();
        true
    }

    /// Waiting at the word that leads to a table serves for all its entries, and for its next block.
    fn await_place(&mut self, heap: &Heap, holder: u32, word: SharedWord) -> bool {
        if !self.may_copy() || holder == 0 || self.awaited_words.len() == MAX_AWAITED {
            return false;
        }
        self.awaited_words.push(match holder == word.address {
            true => word.with_neighbours(heap),
            false => holder..holder + 1,
        });
        true
    }

    /// Gives lanes private copies of the place, and of others like it. Returns false if they have them.
    fn copy_place(&mut self, heap: &Heap, address: u32) -> bool {
        let is_possible = address != 0 && self.may_copy();
        let is_first = !self.has_copies();
        if !is_possible || !self.strategy.copied.add(heap, address >> PAGE_SHIFT) {
            return false;
        }
        if is_first {
            // Some of those may only have been standing in for copies.
            self.unfold_places();
            self.use_copies();
        }
        true
    }

    fn fold_place(&mut self, heap: &Heap, word: SharedWord) -> bool {
        let is_time_step = || {
            let is_there = heap.pages[word.address >> PAGE_SHIFT] & PAGE_FREE == 0;
            is_there && word.with_neighbours(heap).len() > MAX_FOLDED_WORDS_IN_NEST
        };
        let is_ruled_out =
            self.strategy.never_folds_places || (self.strategy.nest.is_some() && is_time_step());
        !is_ruled_out && (self.folded).add(heap, word, Self::variables(&self.frame, heap))
    }

    /// Gives an array room for an element from each iteration, which no script can tell.
    fn grow_ahead(&mut self, machine: &mut Machine, word: u32) -> Result<bool> {
        let heap = &machine.heap;
        let is_there = word != 0 && heap.pages[word >> PAGE_SHIFT] & PAGE_FREE == 0;
        // The other word that can be meant is its length, which no such iteration may read.
        if !is_there || heap.value(word).tag() != TAG_BLOCK || self.strategy.appends_in_place {
            return Ok(false);
        }
        let array = word - ARRAY_ELEMENTS;
        let length = heap.value(array + ARRAY_LENGTH).payload();
        let capacity = length + self.count + GROWTH_SLACK;
        let is_possible = !self.grown_arrays.contains(&array)
            && self.grown_arrays.len() < MAX_GROWN_ARRAYS
            && self.count <= MAX_GROWTH
            && capacity <= MAX_BLOCK_LENGTH;
        if is_possible {
            reserve_elements(machine, array, capacity)?;
            self.grown_arrays.push(array);
        }
        Ok(is_possible)
    }
}
