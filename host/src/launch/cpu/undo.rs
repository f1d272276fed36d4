//! The checkpoint of a launch on the CPU.

use crate::error::Result;
use crate::launch::execute::failure::Failure;
use crate::launch::execute::lanes::Checkpoint;
use crate::launch::execute::tracking::{TrackedRun, Tracking, marks_of};
use crate::machine::Machine;
use crate::machine::heap::words_of;
use crate::machine::residency::{PARALLEL_WORDS, copy_words, is_blank};
use bytemuck::{cast_slice, cast_slice_mut};
use lateral_vm_shader::lane::{PAGE_MARKS_SHIFT, PAGE_OWNED};
use lateral_vm_shader::layout::PAGE_SHIFT;
use rayon::prelude::*;
use std::ops::Range;

/// The old contents of tracked pages that are on the CPU.
#[derive(Default)]
pub struct UndoCopy {
    /// Their copies follow each other in the machine's spare words.
    copied: Vec<Range<u32>>,
    spare_used: u32,
    /// Nothing had been written to these, so they need no copy.
    blank: Vec<Range<u32>>,
}

impl UndoCopy {
    /// Saves the pages and clears their marks.
    pub fn protect(&mut self, machine: &mut Machine, runs: &[TrackedRun]) -> Result<()> {
        for run in runs {
            if run.is_copied {
                machine.bring_here(words_of(&run.pages))?;
                continue;
            }
            self.blank
                .extend(machine.heap.runs_where(run.pages.clone(), is_blank));
            let filled = machine
                .heap
                .runs_where(run.pages.clone(), |flags| !is_blank(flags));
            machine.bring_here(words_of(&run.pages))?;
            for words in filled.iter().map(words_of) {
                let copy = self.spare_used..self.spare_used + words.len() as u32;
                self.spare_used = copy.end;
                copy_words(
                    cast_slice_mut(&mut machine.launch_memory.spare[copy]),
                    cast_slice(&machine.heap.words[words.clone()]),
                );
                self.copied.push(words);
            }
        }
        clear_marks(machine, runs, 0);
        Ok(())
    }

    pub fn can_undo_part(&self) -> bool {
        self.blank.is_empty()
    }

    /// Undoes what the iterations from this one on have written. The marks say who wrote each place.
    pub fn undo_from(&self, machine: &mut Machine, tracking: &Tracking, first: u32) {
        let (heap, memory) = (&mut machine.heap, &machine.launch_memory);
        let saved = self.copied.iter().flat_map(Range::clone).zip(0..);
        for (address, spare) in saved {
            let changed = heap.words[address] ^ memory.spare[spare];
            if changed == 0 {
                continue;
            }
            let flags = heap.pages[address >> PAGE_SHIFT];
            let late_bits = if flags & PAGE_OWNED != 0 {
                let [_, start, sizes] = tracking.windows[(flags >> PAGE_MARKS_SHIFT) as usize];
                let start = start + u64::from(first) * (sizes >> 32);
                let early_bytes = start.saturating_sub(u64::from(address) * 8).min(8);
                u64::MAX.unbounded_shl(early_bytes as u32 * 8)
            } else {
                let marks = marks_of(heap, address..address + 1)
                    .next()
                    .unwrap_or_default();
                late_bits(&memory.marks[marks], first)
            };
            heap.words[address] ^= changed & late_bits;
        }
    }
}

/// The bits of a word, which has these marks, that belong to iterations from `first` on.
fn late_bits(marks: &[u32], first: u32) -> u64 {
    let width = 64 / marks.len() as u32;
    // A value has only the mark of its first byte.
    let is_late = |mark: u32| (if mark == 0 { marks[0] } else { mark }) >> 2 > first;
    let late = (0..).zip(marks).filter(|(_, mark)| is_late(**mark));
    late.fold(0, |bits, (index, _)| {
        bits | u64::MAX >> (64 - width) << (index * width)
    })
}

pub fn clear_marks(machine: &mut Machine, runs: &[TrackedRun], offset: u32) {
    for run in runs {
        match &mut machine.launch_memory.marks[run.marks.start + offset..run.marks.end + offset] {
            few if few.len() < PARALLEL_WORDS => few.fill(0),
            many => many
                .par_chunks_mut(PARALLEL_WORDS / 4)
                .for_each(|part| part.fill(0)),
        }
    }
}

impl Checkpoint for UndoCopy {
    fn begin(
        &mut self,
        machine: &mut Machine,
        tracking: &Tracking,
        special: &[(Range<u32>, u32)],
    ) -> Result<Option<Failure>> {
        self.protect(machine, &tracking.runs)?;
        for (words, mark) in special {
            for marks in marks_of(&machine.heap, words.clone()) {
                machine.launch_memory.marks[marks].fill(*mark);
            }
        }
        Ok(None)
    }

    fn add_inner_marks(
        &mut self,
        machine: &mut Machine,
        tracking: &Tracking,
        added: &[TrackedRun],
    ) -> Result<Option<u32>> {
        Ok(
            (tracking.mark_count <= machine.launch_memory.max_marks).then(|| {
                clear_marks(machine, added, 0);
                clear_marks(machine, &tracking.runs, machine.launch_memory.max_marks);
                machine.launch_memory.max_marks
            }),
        )
    }

    fn end(&mut self, machine: &mut Machine, commits: bool) -> Result<()> {
        let Self { copied, blank, .. } = std::mem::take(self);
        let mut start = 0;
        for words in copied {
            let copy = start..start + words.len() as u32;
            start = copy.end;
            if commits {
                machine.heap.change(words);
            } else {
                machine.heap.words[words].copy_from_slice(&machine.launch_memory.spare[copy]);
            }
        }
        for pages in blank.into_iter().filter(|_| !commits) {
            machine.heap.make_blank(pages);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_is_undone_only_if_a_late_iteration_owns_it() {
        let by = |iteration: u32| (iteration + 1) << 2 | 1;
        assert_eq!(late_bits(&[by(4)], 5), 0);
        assert_eq!(late_bits(&[by(5)], 5), u64::MAX);
        assert_eq!(late_bits(&[by(4), by(5)], 5), u64::MAX << 32);
        assert_eq!(late_bits(&[by(5), 0, 0, 0], 5), u64::MAX);
        assert_eq!(late_bits(&[by(4), 0, 0, by(9)], 5), u64::MAX << 48);
    }
}
