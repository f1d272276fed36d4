//! Works out what a launch's log and accumulators do. Nothing changes until all of it is known to
//! be possible.

mod appends;
mod folds;
mod slots;
mod sums;
mod totals;

pub use appends::{Appends, reserve_elements};
pub use slots::{Packed, Slots};
pub use sums::add_up;
pub use totals::Totals;

use super::failure::{Cause, Failure};
use crate::error::Result;
use crate::launch::plan::attempt::Attempt;
use crate::machine::Machine;
use crate::machine::heap::Heap;
use folds::{Running, Target};
use indexmap::IndexMap;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::element_shift;
use lateral_vm_shader::value::Value;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// One entry of the log.
#[derive(Clone, Copy)]
pub struct Record {
    /// The outer iteration (high), and the place within it.
    pub order: u64,
    pub operation: u32,
    pub target: u32,
    pub operand: Value,
}

impl Record {
    pub fn iteration(&self) -> u32 {
        (self.order >> 32) as u32
    }

    fn fold(&self) -> u32 {
        self.operation & FOLD_MASK
    }

    fn number(&self) -> u32 {
        self.operation >> FOLD_NUMBER_SHIFT
    }
}

/// Keeps the records of one iteration in the order in which they were made.
fn sort(records: &mut [Record]) {
    if records.len() < 1 << 16 {
        records.sort_by_key(|record| record.order);
    } else {
        records.par_sort_by_key(|record| record.order);
    }
}

type Results = IndexMap<Target, Running, FxBuildHasher>;

pub struct Effects {
    results: Results,
    appends: Appends,
    /// Streams and flat strings.
    writes: Vec<(u32, Value)>,
}

pub fn evaluate(
    heap: &mut Heap,
    attempt: &Attempt,
    records: &mut Vec<Record>,
    slots: Vec<Slots>,
    totals: &[Totals],
) -> std::result::Result<Effects, Failure> {
    let appends = Appends::gather(heap, records, slots).ok_or(Failure::new(Cause::Appended(0)))?;
    records.retain(|record| !matches!(record.operation, FOLD_PUSH | FOLD_PUSH_AT));
    settle_loose_sums(heap, attempt, records)?;
    let mut results = Results::default();
    let mut writes = Vec::new();
    let mut decisions = Vec::new();
    for iteration in records.chunk_by(|a, b| a.order == b.order) {
        decisions.clear();
        // A variable that follows a selection may have been flushed before the selection was.
        let follows = |record: &&Record| record.fold() == FOLD_FOLLOW;
        let followers: Vec<u32> = iteration
            .iter()
            .filter(follows)
            .map(|record| record.target)
            .collect();
        let (late, early) = (
            |it: &&Record| followers.contains(&it.target),
            |it: &&Record| !followers.contains(&it.target),
        );
        for record in iteration
            .iter()
            .filter(early)
            .chain(iteration.iter().filter(late))
        {
            match record.fold() {
                FOLD_WRITE => writes.push((record.number(), record.operand)),
                _ => {
                    let target = Target::of(record);
                    let running = results
                        .entry(target)
                        .or_insert_with(|| Running::new(target.read(heap, &attempt.frame)));
                    if !running.fold(heap, target, record, &mut decisions) {
                        let is_merged = record.fold() == FOLD_ADD_MERGED;
                        let cause = if is_merged {
                            Cause::NeedsOrder
                        } else {
                            Cause::BadFold
                        }(target.register());
                        return Err(Failure {
                            iteration: record.iteration(),
                            ..Failure::new(cause)
                        });
                    }
                }
            }
        }
    }
    for (target, total) in accumulator_targets(attempt)
        .zip(totals)
        .filter(|(_, total)| total.is_used())
    {
        let value = total.apply_to(target.read(heap, &attempt.frame), target.class());
        if value.is_none_or(|value| results.insert(target, Running::new(value)).is_some()) {
            return Err(Failure::new(Cause::NeedsOrder(target.register())));
        }
    }
    Ok(Effects {
        results,
        appends,
        writes,
    })
}

/// Makes plain terms of lanes' own sums, unless their variables do more than add up numbers.
fn settle_loose_sums(
    heap: &Heap,
    attempt: &Attempt,
    records: &mut [Record],
) -> std::result::Result<(), Failure> {
    let loose = records
        .iter()
        .filter(|record| record.fold() == FOLD_ADD_LOOSE);
    let targets: FxHashSet<u32> = loose.map(|record| record.target).collect();
    for record in records.iter_mut().filter(|it| targets.contains(&it.target)) {
        let target = Target::of(record);
        let values = [record.operand, target.read(heap, &attempt.frame)];
        let is_sum = matches!(
            record.fold(),
            FOLD_ADD | FOLD_ADD_NUMBER | FOLD_ADD_MERGED | FOLD_ADD_LOOSE
        );
        if !is_sum || values.iter().any(|value| value.as_number().is_none()) {
            return Err(Failure::new(Cause::BadFold(target.register())));
        }
        record.operation = FOLD_ADD_NUMBER;
    }
    Ok(())
}

/// The target of each accumulator, in order.
fn accumulator_targets(attempt: &Attempt) -> impl Iterator<Item = Target> {
    let ranges = attempt
        .folded
        .ranges
        .iter()
        .filter(|range| range.first_accumulator.is_some());
    let places = ranges.flat_map(|range| {
        (0..range.element_count()).map(|index| {
            let byte = index << element_shift(range.class);
            Target::Place {
                address: range.words.start + byte / 8,
                element: (range.class << 3) | (byte % 8),
            }
        })
    });
    attempt
        .folded_registers
        .iter()
        .map(|&register| Target::Register(register))
        .chain(places)
}

impl Effects {
    pub fn prints_or_appends(&self) -> bool {
        !self.writes.is_empty() || !self.appends.is_empty()
    }

    pub fn apply(self, machine: &mut Machine, frame: &mut [Value]) -> Result<()> {
        for (target, running) in self.results {
            let value = running.finish(&mut machine.heap)?;
            match target {
                Target::Register(register) => frame[register as usize] = value,
                Target::Place { address, element } => {
                    machine.bring_here(address..address + 1)?;
                    let old = machine.heap.words[address];
                    machine
                        .heap
                        .set(address, folds::stored(old, element, value));
                }
            }
        }
        self.appends.apply(machine, Heap::allocate_block)?;
        machine.write_all_output(&self.writes)
    }
}
