//! Brings what a GPU has done in a shared phase to the CPU. Its marks are claimed again among the
//! CPU's, which finds the conflicts between devices. With none, no two have changed the same byte.

use super::lanes::Phase;
use super::tracking::Tracking;
use crate::error::Result;
use crate::gpu::Device;
use crate::machine::Machine;
use crate::machine::heap::{Heap, pages_of, words_of};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::PAGE_WORDS;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// What one core takes at a time.
const PART: usize = 16 * PAGE_WORDS as usize;

/// The mark of a place that two devices have used, or `None` if they conflict.
fn joined(ours: u32, theirs: u32) -> Option<u32> {
    let flags = (ours | theirs) & (MARK_WRITTEN | MARK_MANY_READERS);
    if ours == 0 || ours == theirs {
        Some(theirs)
    } else if flags & MARK_WRITTEN == 0 {
        Some(ours | MARK_MANY_READERS)
    } else {
        (ours ^ theirs == MARK_WRITTEN && flags == MARK_WRITTEN).then_some(ours | theirs)
    }
}

/// A GPU's marks, as they were when the CPU's last took them in.
pub struct KnownMarks {
    marks: Vec<u32>,
    /// How many are in each set. The GPU's second set follows its first.
    count: u32,
}

impl KnownMarks {
    /// The CPU's marks as a phase starts.
    pub fn new(machine: &Machine, tracking: &Tracking, phase: &Phase) -> Self {
        let count = tracking.mark_count;
        let sets = 1 + u32::from(phase.parameters.phase == PHASE_INNER);
        let mut marks = machine.launch_memory.marks[0..count].to_vec();
        marks.resize((count * sets) as usize, 0);
        Self { marks, count }
    }

    pub fn all(&self) -> &[u32] {
        &self.marks
    }

    /// Claims what the GPU's lanes have claimed since the last time. CPU lanes may be running.
    /// Returns false if there is a conflict.
    pub fn publish(&mut self, latest: Vec<u32>, machine: &mut Machine) -> bool {
        let old = std::mem::replace(&mut self.marks, latest);
        let size = self.count.max(1) as usize;
        let mut sets = [0, machine.launch_memory.max_marks]
            .into_iter()
            .zip(self.marks.chunks(size).zip(old.chunks(size)));
        sets.all(|(start, (new, old))| {
            let ours = machine
                .launch_memory
                .marks
                .atomics(start..start + self.count);
            let claim = |(ours, (&new, &old)): (&AtomicU32, (&u32, &u32))| {
                new == old
                    || ours
                        .fetch_update(Relaxed, Relaxed, |it| joined(it, new))
                        .is_ok()
            };
            (ours.par_iter().zip(new.par_iter().zip(old)))
                .with_min_len(PART)
                .all(claim)
        })
    }
}

/// The pages that any device may write in a phase, as they were at its start.
pub struct Snapshot {
    /// In order, each with the place of its words.
    runs: Vec<(Range<u32>, usize)>,
    words: Vec<u64>,
    /// Lanes of any device note there which array a parent's slots are for.
    parents: Range<u32>,
}

impl Snapshot {
    pub fn new(heap: &Heap, tracking: &Tracking, phase: &Phase) -> Self {
        let Parameters {
            parents,
            parent_count,
            slots,
            ..
        } = phase.parameters;
        let parents = parents..parents + parent_count * PARENT_WORDS;
        let mut pages = Vec::from_iter(tracking.runs.iter().map(|it| it.pages.clone()));
        if slots != 0 {
            pages.push(pages_of(&(slots..slots + phase.count)));
            pages.extend(heap.runs_where(pages_of(&parents), |flags| flags & PAGE_TRACKED == 0));
        }
        pages.sort_unstable_by_key(|it| it.start);
        let (mut runs, mut words) = (Vec::new(), Vec::new());
        for pages in pages {
            runs.push((pages.clone(), words.len()));
            words.par_extend(
                heap.words[words_of(&pages)]
                    .par_iter()
                    .with_min_len(PART)
                    .copied(),
            );
        }
        Self {
            runs,
            words,
            parents,
        }
    }

    pub fn pages(&self) -> Vec<Range<u32>> {
        self.runs.iter().map(|it| it.0.clone()).collect()
    }

    fn words_from(&self, address: u32) -> &[u64] {
        let after = (self.runs).partition_point(|it| words_of(&it.0).start <= address);
        let (pages, place) = &self.runs[after - 1];
        &self.words[place + (address - words_of(pages).start) as usize..]
    }

    /// Makes the GPU's changes in the CPU's heap. Returns false if devices have filled one parent's
    /// slots for different arrays.
    pub fn take_changes(&self, gpu: &mut Device, heap: &mut Heap) -> Result<bool> {
        let mut agree = true;
        gpu.visit_pages(&self.pages(), |start, bytes| {
            let (theirs, _) = bytes.as_chunks();
            let ours = &mut heap.words[start..start + theirs.len() as u32];
            let words = (ours.par_iter_mut().zip(theirs).zip(self.words_from(start))).enumerate();
            agree &= words
                .with_min_len(PART)
                .all(|(index, ((ours, theirs), &old))| {
                    let theirs = u64::from_le_bytes(*theirs);
                    if theirs == old || theirs == *ours {
                        return true;
                    }
                    let is_disputed =
                        *ours != old && self.parents.contains(&(start + index as u32));
                    *ours ^= theirs ^ old;
                    !is_disputed
                });
        })?;
        Ok(agree)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_may_both_read_a_place_but_only_one_iteration_may_write_it() {
        let read = |iteration: u32| (iteration + 1) << 2;
        let written = |iteration| read(iteration) | MARK_WRITTEN;
        let crowded = |iteration| read(iteration) | MARK_MANY_READERS;
        for (ours, theirs, expected) in [
            (0, written(4), Some(written(4))),
            (read(3), read(4), Some(crowded(3))),
            (read(3), crowded(4), Some(crowded(3))),
            (read(3), written(3), Some(written(3))),
            (written(3), read(3), Some(written(3))),
            (MARK_APPENDED, MARK_APPENDED, Some(MARK_APPENDED)),
            (read(3), written(4), None),
            (written(3), read(4), None),
            (written(3), written(4), None),
            (crowded(3), written(3), None),
            (written(3), crowded(3), None),
            (read(3), MARK_APPENDED, None),
        ] {
            assert_eq!(joined(ours, theirs), expected, "{ours:#x} {theirs:#x}");
        }
    }
}
