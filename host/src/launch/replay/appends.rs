//! Elements that lanes have added to the ends of shared arrays.

use super::Record;
use crate::error::Result;
use crate::machine::Machine;
use crate::machine::heap::Heap;
use indexmap::IndexMap;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::{Value, word};
use rustc_hash::FxBuildHasher;

/// An array with a wider gap should be sparse, which is the built-ins' business.
const MAX_GAP: usize = 1 << 24;

/// By array: everything from its old length on, holes included.
pub struct Appends(IndexMap<u32, Vec<Value>, FxBuildHasher>);

impl Appends {
    /// Sorts the records. `None` if an array would not stay dense.
    pub fn gather(heap: &Heap, records: &mut [Record]) -> Option<Self> {
        super::sort(records);
        let mut arrays = IndexMap::<_, Vec<Value>, _>::default();
        let mut next_index = None;
        let mut holes = 0;
        for record in records.iter() {
            if record.operation == FOLD_PUSH_AT {
                next_index = Some(record.operand.as_int()? as u32);
            } else if record.operation == FOLD_PUSH {
                let length = heap.value(record.target + ARRAY_LENGTH).payload();
                let added = arrays.entry(record.target).or_default();
                let position = next_index
                    .take()
                    .map_or(added.len(), |index| (index - length) as usize);
                holes += position.saturating_sub(added.len());
                if holes > MAX_GAP || length as usize + position >= MAX_BLOCK_LENGTH as usize {
                    return None;
                }
                added.resize(added.len().max(position + 1), Value::HOLE);
                added[position] = record.operand;
            }
        }
        Some(Self(arrays))
    }

    /// `allocate` gives room on the CPU for a block of the given length.
    pub fn apply(
        self,
        machine: &mut Machine,
        mut allocate: impl FnMut(&mut Heap, u32) -> Result<u32>,
    ) -> Result<()> {
        for (array, added) in self.0 {
            let old_length = machine.heap.value(array + ARRAY_LENGTH).payload();
            let length = old_length + added.len() as u32;
            let old = machine.heap.value(array + ARRAY_ELEMENTS);
            let mut block = old.payload();
            if machine.heap.length(old) < length {
                machine.bring_here(block..block + 1 + old_length)?;
                let capacity = length.max(old_length * 2).min(MAX_BLOCK_LENGTH);
                let kept = machine.heap.words[block + 1..block + 1 + old_length].to_vec();
                block = allocate(&mut machine.heap, capacity)?;
                let words = machine.heap.change(block..block + 1 + capacity);
                words[0] = word(KIND_BLOCK, capacity);
                words[1..=kept.len()].copy_from_slice(&kept);
                words[1 + length as usize..].fill(Value::HOLE.0);
                machine
                    .heap
                    .set(array + ARRAY_ELEMENTS, Value::tagged(TAG_BLOCK, block));
            }
            let new_part = block + 1 + old_length..block + 1 + length;
            machine.bring_here(new_part.clone())?;
            machine
                .heap
                .change(new_part)
                .copy_from_slice(bytemuck::cast_slice(&added));
            machine
                .heap
                .set(array + ARRAY_LENGTH, Value::int(length as i32));
        }
        Ok(())
    }
}
