//! Private copies, checked by value. A CPU lane runs a batch of neighbouring iterations on copies of
//! the shared words that they use. The batch is good if each byte that it read before writing it
//! is, after all earlier batches, what it was when the launch began.

use super::failure::{Cause, Failure};
use crate::machine::heap::Heap;
use crate::machine::thread::Thread;
use lateral_vm_shader::lane::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;

/// Which of a launch's tracked pages are copied.
#[derive(Clone, Default)]
pub struct Copied {
    /// Those of small cells and of top-level variables.
    pub small_cells: bool,
    /// The first page of each large cell.
    pub large_cells: Vec<u32>,
}

impl Copied {
    pub fn is_empty(&self) -> bool {
        !self.small_cells && self.large_cells.is_empty()
    }

    pub fn covers(&self, heap: &Heap, page: u32) -> bool {
        let large = heap.large_cell_at(page);
        large.map_or(self.small_cells, |it| self.large_cells.contains(&it.start))
    }

    /// Returns false if it had the page already.
    pub fn add(&mut self, heap: &Heap, page: u32) -> bool {
        let is_new = !self.covers(heap, page);
        let large = heap.large_cell_at(page).filter(|_| is_new);
        self.large_cells.extend(large.map(|it| it.start));
        self.small_cells = true;
        is_new
    }
}

/// What a batch has done with one word. The masks have a bit for each byte.
#[derive(Clone, Copy, Default)]
pub struct Use {
    address: u32,
    original: u64,
    value: u64,
    needed: u8,
    written: u8,
    /// For the explanation, and for a fold.
    pc: u32,
    cell: u32,
    class: u32,
}

fn bits_of(bytes: u8) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|byte| (bytes >> byte & 1) * 0xFF))
}

/// The words that hold one lane's copies.
#[derive(Default)]
pub struct Shelves {
    full: Vec<Range<u32>>,
    /// Of the region that is being filled.
    start: u32,
    spare: Vec<Range<u32>>,
}

impl Shelves {
    pub fn take_spare(&mut self) -> Option<Range<u32>> {
        self.spare.pop()
    }

    /// Gives the lane more room. Its earlier copies stay where they are.
    pub fn add(&mut self, lane: &mut Thread, region: Range<u32>) {
        let used = self.start..lane.control[CONTROL_COPIES];
        self.full.extend(Some(used).filter(|it| !it.is_empty()));
        self.start = region.start;
        lane.control[CONTROL_COPIES..CONTROL_COPIES + 2]
            .copy_from_slice(&[region.start, region.end]);
    }

    fn copies(&self, lane: &Thread) -> impl Iterator<Item = u32> + use<'_> {
        let last = self.start..lane.control[CONTROL_COPIES];
        let regions = self.full.iter().cloned().chain([last]);
        regions.flat_map(|words| words.step_by(COPY_WORDS as usize))
    }

    pub fn is_empty(&self, lane: &Thread) -> bool {
        self.copies(lane).next().is_none()
    }

    pub fn uses(&self, lane: &Thread, heap: &Heap) -> Vec<Use> {
        let describe = |copy| {
            let [origin, user] = [COPY_ORIGIN, COPY_USER].map(|word| heap.value(copy + word));
            let entry = lane.copies[origin.payload()];
            Use {
                address: origin.payload(),
                original: heap.words[origin.payload()],
                value: heap.words[copy],
                needed: (entry >> COPY_NEEDED_SHIFT) as u8,
                written: (entry >> COPY_WRITTEN_SHIFT) as u8,
                pc: user.payload(),
                cell: origin.tag(),
                class: user.tag(),
            }
        };
        self.copies(lane).map(describe).collect()
    }

    /// Drops all copies, and keeps the regions for the next batch.
    pub fn clear(&mut self, lane: &mut Thread, heap: &Heap) {
        for copy in self.copies(lane) {
            lane.copies[heap.value(copy + COPY_ORIGIN).payload()] = 0;
        }
        self.spare.append(&mut self.full);
        lane.control[CONTROL_COPIES] = self.start;
    }
}

/// What the batches that have been checked leave in the copied pages.
#[derive(Default)]
pub struct Changes {
    /// Only the words that differ from their originals.
    words: FxHashMap<u32, u64>,
    /// The first iteration that has not been checked, and the later batches by their first.
    next: u32,
    waiting: BTreeMap<u32, (u32, Vec<Use>)>,
}

impl Changes {
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether all iterations before this one have been checked.
    pub fn has_reached(&self, iteration: u32) -> bool {
        self.next == iteration
    }

    /// The failure of the batch that starts at `iteration`, if it has read what is now different.
    pub fn conflict(&self, uses: &[Use], iteration: u32) -> Option<Failure> {
        let is_stale = |it: &&Use| {
            let now = self.words.get(&it.address);
            now.is_some_and(|now| (now ^ it.original) & bits_of(it.needed) != 0)
        };
        let stale = uses.iter().filter(|it| it.needed != 0).find(is_stale)?;
        let cause = Cause::Conflict {
            address: stale.address,
            cell: stale.cell,
            class: stale.class,
        };
        Some(Failure {
            iteration,
            pc: stale.pc,
            script_pc: stale.pc,
            ..Failure::new(cause)
        })
    }

    /// Takes in the next batch.
    pub fn take(&mut self, uses: &[Use], iteration: u32) -> Result<(), Failure> {
        self.conflict(uses, iteration).map_or(Ok(()), Err)?;
        for it in uses.iter().filter(|it| it.written != 0) {
            let old = self.words.get(&it.address).copied().unwrap_or(it.original);
            match old ^ (old ^ it.value) & bits_of(it.written) {
                new if new == it.original => self.words.remove(&it.address),
                new => self.words.insert(it.address, new),
            };
        }
        Ok(())
    }

    /// Takes in a batch once all before it have come.
    pub fn take_in_turn(&mut self, uses: Vec<Use>, batch: Range<u32>) -> Result<(), Failure> {
        self.waiting.insert(batch.start, (batch.end, uses));
        while let Some((end, uses)) = self.waiting.remove(&self.next) {
            self.take(&uses, self.next)?;
            self.next = end;
        }
        Ok(())
    }

    pub fn commit(&self, heap: &mut Heap) {
        for (&address, &word) in &self.words {
            heap.change(address..address + 1)[0] = word;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORIGINAL: u64 = 0x1111_2222_3333_4444;

    fn word(needed: u8, written: u8, value: u64) -> Vec<Use> {
        vec![Use {
            address: 7,
            original: ORIGINAL,
            value,
            needed,
            written,
            ..Use::default()
        }]
    }

    /// The word at the end, or the batch that fails. The batches arrive last first.
    fn outcome(batches: &[Vec<Use>]) -> Result<u64, u32> {
        let mut changes = Changes::default();
        for (index, uses) in (0..batches.len() as u32).zip(batches).rev() {
            let taken = changes.take_in_turn(uses.clone(), index..index + 1);
            taken.map_err(|failure| failure.iteration)?;
        }
        Ok(changes.words.get(&7).copied().unwrap_or(ORIGINAL))
    }

    #[test]
    fn the_last_write_wins_even_if_it_is_of_the_original() {
        assert_eq!(outcome(&[word(0, 0xFF, 1), word(0, 0xFF, 2)]), Ok(2));
        let restored = [word(0, 0xFF, 1), word(0, 0xFF, ORIGINAL), word(0xFF, 0, 0)];
        assert_eq!(outcome(&restored), Ok(ORIGINAL));
    }

    #[test]
    fn a_read_fails_only_after_a_change_of_its_own_bytes() {
        assert_eq!(outcome(&[word(0xFF, 0, 0), word(0xFF, 0xFF, 1)]), Ok(1));
        assert_eq!(outcome(&[word(0, 0xFF, 1), vec![], word(1, 0, 0)]), Err(2));
        let halves = [word(0, 0x0F, 5), word(0xF0, 0xF0, 6 << 32)];
        assert_eq!(outcome(&halves), Ok(6 << 32 | 5));
    }
}
