//! An iteration that adds at most one element to a shared array leaves it in a slot of its own,
//! which spares the log and its sort. A slot that is not used keeps its hole.

use super::Record;
use crate::launch::execute::lanes::Phase;
use crate::machine::heap::Heap;
use bytemuck::cast_slice_mut;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::{ARRAY_ELEMENTS, ARRAY_LENGTH, TAG_BLOCK};
use lateral_vm_shader::value::{Value, word};
use rayon::prelude::*;
use std::ops::Range;

/// What one core takes at a time.
const PART_WORDS: u32 = 1 << 16;

/// The slots of consecutive iterations that add to one array.
#[derive(Clone)]
pub struct Slots {
    pub array: u32,
    words: Range<u32>,
    /// The order of the first slot's record, and what each later one adds to that.
    order: (u64, u64),
}

/// A block with all the elements that iterations have added to an empty array.
#[derive(Clone, Copy)]
pub struct Packed {
    pub array: u32,
    pub block: u32,
    pub length: u32,
}

impl Packed {
    pub fn install(self, heap: &mut Heap) {
        heap.set(
            self.array + ARRAY_ELEMENTS,
            Value::tagged(TAG_BLOCK, self.block),
        );
        heap.set(self.array + ARRAY_LENGTH, Value::int(self.length as i32));
    }
}

impl Slots {
    /// Those of a phase that has run.
    pub fn of(heap: &Heap, phase: &Phase) -> Vec<Self> {
        let Parameters { parents, slots, .. } = phase.parameters;
        let ends = phase
            .parents(heap)
            .skip(1)
            .map(|(_, first)| first)
            .chain([phase.count]);
        let mut found = Vec::new();
        for (index, ((outer, first), end)) in (0..).zip(phase.parents(heap).zip(ends)) {
            let array = heap.value(parents + index * PARENT_WORDS + 1).tag();
            for start in (first..end)
                .step_by(PART_WORDS as usize)
                .filter(|_| array != 0)
            {
                let order = match phase.parameters.phase {
                    PHASE_INNER => (word(outer, start + 1), 1),
                    _ => (word(start, 0), word(1, 0)),
                };
                let words = slots + start..slots + end.min(start + PART_WORDS);
                found.push(Self {
                    array,
                    words,
                    order,
                });
            }
        }
        found
    }

    pub fn records<'a>(&'a self, heap: &'a Heap) -> impl Iterator<Item = Record> + use<'a> {
        let slots = (0..).zip(&heap.words[self.words.clone()]);
        slots
            .filter(|&(_, &word)| word != Value::HOLE.0)
            .map(|(index, &word)| Record {
                order: self.order.0 + index * self.order.1,
                operation: FOLD_PUSH,
                target: self.array,
                operand: Value(word),
            })
    }

    /// Closes the gaps in each of them, which must be in order. Returns the words of their elements.
    pub fn pack(heap: &mut Heap, all: &[Self]) -> Vec<Range<u32>> {
        let (Some(first), Some(last)) = (all.first(), all.last()) else {
            return Vec::new();
        };
        let mut rest: &mut [Value] =
            cast_slice_mut(&mut heap.words[first.words.start..last.words.end]);
        let mut position = first.words.start;
        let mut parts = Vec::new();
        for Self { words, .. } in all {
            let (taken, after) = rest.split_at_mut((words.end - position) as usize);
            parts.push((words.start, &mut taken[(words.start - position) as usize..]));
            (rest, position) = (after, words.end);
        }
        let pack = |(start, part): (u32, &mut [Value])| {
            let mut kept = 0;
            for index in 0..part.len() {
                part[kept] = part[index];
                kept += usize::from(part[kept] != Value::HOLE);
            }
            start..start + kept as u32
        };
        match position - first.words.start {
            ..=PART_WORDS => parts.into_iter().map(pack).collect(),
            _ => parts.into_par_iter().map(pack).collect(),
        }
    }
}
