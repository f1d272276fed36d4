//! The checkpoint of a launch on the CPU.

use super::failure::{Cause, Failure};
use super::lanes::Checkpoint;
use super::tracking::{TrackedRun, Tracking, marks_of};
use crate::error::Result;
use crate::machine::heap::words_of;
use crate::machine::residency::PARALLEL_WORDS;
use crate::machine::{MAX_MARKS, Machine};
use lateral_vm_shader::lane::MARK_FOLDED;
use rayon::prelude::*;
use std::ops::Range;

/// The old contents of tracked pages that are on the CPU.
#[derive(Default)]
pub struct UndoCopy(Vec<(Range<u32>, Vec<u64>)>);

impl UndoCopy {
    /// Saves the pages and clears their marks.
    pub fn protect(&mut self, machine: &mut Machine, runs: &[TrackedRun]) -> Result<()> {
        for run in runs {
            let words = words_of(&run.pages);
            machine.bring_here(words.clone())?;
            let copy = match &machine.heap.words[words.clone()] {
                few if few.len() < PARALLEL_WORDS => few.to_vec(),
                many => many.par_iter().copied().collect(),
            };
            self.0.push((words, copy));
        }
        clear_marks(machine, runs, 0);
        Ok(())
    }
}

pub fn clear_marks(machine: &mut Machine, runs: &[TrackedRun], offset: u32) {
    for run in runs {
        match &mut machine.marks[run.marks.start + offset..run.marks.end + offset] {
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
        folded: &[Range<u32>],
    ) -> Result<Option<Failure>> {
        if tracking.mark_count > MAX_MARKS {
            return Ok(Some(Failure::new(Cause::Unsuited(
                "it writes too much memory to check",
            ))));
        }
        self.protect(machine, &tracking.runs)?;
        for marks in folded
            .iter()
            .flat_map(|words| marks_of(&machine.heap, words.clone()))
        {
            machine.marks[marks].fill(MARK_FOLDED);
        }
        Ok(None)
    }

    fn add_inner_marks(
        &mut self,
        machine: &mut Machine,
        tracking: &Tracking,
        added: &[TrackedRun],
    ) -> Result<Option<u32>> {
        Ok((tracking.mark_count <= MAX_MARKS).then(|| {
            clear_marks(machine, added, 0);
            clear_marks(machine, &tracking.runs, MAX_MARKS);
            MAX_MARKS
        }))
    }

    fn end(&mut self, machine: &mut Machine, commits: bool) -> Result<()> {
        for (words, copy) in self.0.drain(..) {
            if commits {
                machine.heap.change(words);
            } else {
                machine.heap.words[words].copy_from_slice(&copy);
            }
        }
        Ok(())
    }
}
