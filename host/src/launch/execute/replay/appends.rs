//! Elements that lanes have added to the ends of shared arrays.

use super::{Record, Slots};
use crate::error::Result;
use crate::machine::Machine;
use crate::machine::heap::Heap;
use indexmap::IndexMap;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::{Value, word};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::ops::Range;

/// An array with a wider gap should be sparse, which is the built-ins' business.
const MAX_GAP: usize = 1 << 24;

/// Everything from an array's old length on, holes included. It uses one field or the other.
#[derive(Default)]
struct Added {
    logged: Vec<Value>,
    /// Words of the heap.
    packed: Vec<Range<u32>>,
}

pub struct Appends(IndexMap<u32, Added, FxBuildHasher>);

/// Gives an array's block room for this many elements.
pub fn reserve_elements(machine: &mut Machine, array: u32, capacity: u32) -> Result<()> {
    let old = machine.heap.value(array + ARRAY_ELEMENTS);
    let old_capacity = machine.heap.length(old);
    if old_capacity < capacity {
        let capacity = capacity.max(old_capacity * 2).min(MAX_BLOCK_LENGTH);
        let kept = old.payload() + 1..old.payload() + 1 + old_capacity;
        machine.bring_here(kept.clone())?;
        let mut values: Vec<Value> = kept.map(|word| machine.heap.value(word)).collect();
        values.resize(capacity as usize, Value::HOLE);
        let block = machine.new_block(&values)?;
        machine.heap.set(array + ARRAY_ELEMENTS, block);
    }
    Ok(())
}

impl Added {
    fn count(&self) -> usize {
        self.logged.len()
            + self
                .packed
                .iter()
                .map(ExactSizeIterator::len)
                .sum::<usize>()
    }
}

impl Appends {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Sorts the records. `None` if an array would not stay dense.
    pub fn gather(
        heap: &mut Heap,
        records: &mut Vec<Record>,
        mut slots: Vec<Slots>,
    ) -> Option<Self> {
        if !slots.is_empty() {
            let pushes = records
                .iter()
                .filter(|record| record.operation == FOLD_PUSH);
            let logged: FxHashSet<u32> = pushes.map(|record| record.target).collect();
            let mixed: Vec<Slots> = slots
                .extract_if(.., |it| logged.contains(&it.array))
                .collect();
            // An iteration fills its slot before it logs any element.
            records.splice(0..0, mixed.iter().flat_map(|it| it.records(heap)));
        }
        super::sort(records);
        let mut arrays = IndexMap::<_, Added, _>::default();
        for (words, it) in Slots::pack(heap, &slots).into_iter().zip(&slots) {
            arrays.entry(it.array).or_default().packed.push(words);
        }
        let length_of = |array: u32| heap.value(array + ARRAY_LENGTH).payload();
        let mut next_index = None;
        let mut holes = 0;
        for record in records.iter() {
            if record.operation == FOLD_PUSH_AT {
                next_index = Some(record.operand.as_int()? as u32);
            } else if record.operation == FOLD_PUSH {
                let added = &mut arrays.entry(record.target).or_default().logged;
                let position = next_index.take().map_or(added.len(), |index| {
                    (index - length_of(record.target)) as usize
                });
                holes += position.saturating_sub(added.len());
                if holes > MAX_GAP {
                    return None;
                }
                added.resize(added.len().max(position + 1), Value::HOLE);
                added[position] = record.operand;
            }
        }
        let fits = |(&array, added): (&u32, &Added)| {
            length_of(array) as usize + added.count() <= MAX_BLOCK_LENGTH as usize
        };
        arrays.iter().all(fits).then_some(Self(arrays))
    }

    /// `allocate` gives room on the CPU for a block of the given length.
    pub fn apply(
        self,
        machine: &mut Machine,
        mut allocate: impl FnMut(&mut Heap, u32) -> Result<u32>,
    ) -> Result<()> {
        let mut moves = Vec::new();
        for (array, added) in self.0 {
            let old_length = machine.heap.value(array + ARRAY_LENGTH).payload();
            let length = old_length + added.count() as u32;
            let old = machine.heap.value(array + ARRAY_ELEMENTS);
            let mut block = old.payload();
            if machine.heap.length(old) < length {
                machine.bring_here(block..block + 1 + old_length)?;
                let capacity = length.max(old_length * 2).min(MAX_BLOCK_LENGTH);
                let kept = block + 1..block + 1 + old_length;
                block = allocate(&mut machine.heap, capacity)?;
                let words = machine.heap.change(block..block + 1 + capacity);
                words[0] = word(KIND_BLOCK, capacity);
                words[1 + length as usize..].fill(Value::HOLE.0);
                moves.push((kept, block + 1));
                machine
                    .heap
                    .set(array + ARRAY_ELEMENTS, Value::tagged(TAG_BLOCK, block));
            }
            let new_part = block + 1 + old_length..block + 1 + length;
            machine.bring_here(new_part.clone())?;
            machine.heap.change(new_part.clone())[..added.logged.len()]
                .copy_from_slice(bytemuck::cast_slice(&added.logged));
            let mut next = new_part.start;
            for words in added.packed {
                moves.push((words.clone(), next));
                next += words.end - words.start;
            }
            machine
                .heap
                .set(array + ARRAY_LENGTH, Value::int(length as i32));
        }
        // SAFETY: each target is a part of its own of an array's present block. The sources are
        // slots, and blocks that have just been replaced.
        unsafe { machine.heap.words.copy_all(&moves) };
        Ok(())
    }
}
