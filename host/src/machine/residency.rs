//! Brings stale pages to the CPU: from the GPU if they are there, and otherwise by filling them.

use super::Machine;
use super::heap::{pages_of, words_of};
use crate::error::{Error, Result};
use crate::gpu::Device;
use crate::native::log;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::PAGE_SHIFT;
use lateral_vm_shader::value::Value;
use rayon::prelude::*;
use std::ops::Range;

/// Below this many words, waking other threads costs more than it saves.
pub const PARALLEL_WORDS: usize = 1 << 18;
const HUGE_PAGE_BYTES: usize = 2 << 20;
const MANY_HUGE_PAGES: usize = 4;
/// It takes as long to fetch fewer pages as to ask the GPU about them.
const LEAST_SEARCHED_PAGES: usize = 32;
/// The pages that a thread gets when it first asks, and at most. A round trip for fewer is no quicker.
const REACHES: (u32, u32) = (16, 1 << 14);
/// A longer array may be used sparsely, so its pages come only as they are touched.
const MAX_WHOLE_PAGES: usize = 1 << 16;

/// Copies the bytes of heap words, with all cores if there are many.
pub fn copy_words(target: &mut [u8], source: &[u8]) {
    if source.len() < PARALLEL_WORDS * 4 {
        return target.copy_from_slice(source);
    }
    // Cores that fault in the same huge page each clear one, and all but the first are thrown away.
    let unit = match source.len() >= MANY_HUGE_PAGES * HUGE_PAGE_BYTES {
        true => HUGE_PAGE_BYTES,
        false => PARALLEL_WORDS,
    };
    let (head, rest) = target.split_at_mut(target.as_ptr().align_offset(unit));
    let (source_head, source_rest) = source.split_at(head.len());
    let parts = rest.par_chunks_mut(unit).zip(source_rest.par_chunks(unit));
    (parts.chain([(head, source_head)]))
        .for_each(|(target, source)| target.copy_from_slice(source));
}

/// Like [`copy_words`], from parts that together are as long as the target.
pub fn join_words(mut target: &mut [u8], parts: &[&[u8]]) {
    let is_short = target.len() < PARALLEL_WORDS * 4;
    let least_a_core = (parts.len() * PARALLEL_WORDS).div_ceil(target.len().max(1));
    let pairs = parts
        .iter()
        .filter_map(|&part| Some((target.split_off_mut(..part.len())?, part)));
    let copy = |(target, part)| copy_words(target, part);
    if is_short {
        return pairs.for_each(copy);
    }
    let pairs = pairs.collect::<Vec<_>>().into_par_iter();
    pairs.with_min_len(least_a_core).for_each(copy);
}

/// Fills heap words, with all cores if there are many.
pub fn fill_words(words: &mut [u64], filler: u64) {
    if words.len() < 4 * PARALLEL_WORDS {
        return words.fill(filler);
    }
    let parts = words.par_chunks_mut(PARALLEL_WORDS);
    parts.for_each(|part| part.fill(filler));
}

/// Whether nothing but the GPU has the page's contents.
pub fn is_remote(flags: u32) -> bool {
    flags & (PAGE_STALE | PAGE_CLEAN) == PAGE_STALE | PAGE_CLEAN
}

/// Whether nothing has been written to the page.
pub fn is_blank(flags: u32) -> bool {
    flags & (PAGE_STALE | PAGE_CLEAN) == PAGE_STALE
}

impl Machine {
    pub fn attach_gpu(&mut self, device: Device) {
        self.gpu = Some(device);
        self.heap.note_mirror();
    }

    /// Takes the GPU out while some work uses both. That must need no stale page.
    pub fn without_gpu<T>(
        &mut self,
        work: impl FnOnce(&mut Device, &mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut gpu = self.gpu.take();
        let outcome = Device::still_open(&mut gpu).and_then(|gpu| work(gpu, self));
        self.gpu = gpu;
        outcome
    }

    /// For a block whose header is about to move on to its next page.
    pub(super) fn keep_here(&mut self, block: Value) -> Result<()> {
        match self.heap.large_cell_at(block.payload() >> PAGE_SHIFT) {
            Some(pages) if self.heap.trimmed.insert(pages.start) => {
                self.bring_here(words_of(&pages))
            }
            _ => Ok(()),
        }
    }

    pub fn bring_here(&mut self, words: Range<u32>) -> Result<()> {
        let pages = pages_of(&words);
        let remote = self.heap.runs_where(pages.clone(), is_remote);
        if !remote.is_empty() {
            self.check_data()?;
            let no_gpu = || Error::Internal("a page is on a GPU that is not open".to_owned());
            let gpu = self.gpu.as_mut().ok_or_else(no_gpu)?;
            if let Err(error) = gpu.download(&mut self.heap, &remote) {
                self.lose_gpu(&error.to_string())?;
            }
        }
        for blank in self.heap.runs_where(pages.clone(), is_blank) {
            let filler = self.heap.blank_word_at(blank.start);
            fill_words(&mut self.heap.words[words_of(&blank)], filler);
        }
        self.heap.update_flags(pages, PAGE_STALE, 0);
        Ok(())
    }

    /// Brings the pages of a block that hold pointers, and may leave the others where they are.
    /// Gives the runs that are here.
    pub(super) fn bring_pointers(&mut self, block: Range<u32>) -> Result<Vec<Range<u32>>> {
        for pages in self.heap.runs_where(block.clone(), is_remote) {
            let gpu = self
                .gpu
                .as_mut()
                .filter(|_| pages.len() >= LEAST_SEARCHED_PAGES);
            let counts = match gpu.map(|it| it.count_pointers(words_of(&pages))) {
                None => vec![1; pages.len()],
                Some(Ok(counts)) => {
                    let found: u32 = counts.iter().sum();
                    log::event(format_args!("the GPU found {found} pointers in a block"));
                    counts
                }
                Some(Err(error)) => {
                    return self
                        .lose_gpu(&error.to_string())
                        .and_then(|()| self.bring_pointers(block));
                }
            };
            // One fetch is quicker than many, and pointers seldom lie far apart.
            let [first, last] = [
                counts.iter().position(|&it| it > 0),
                counts.iter().rposition(|&it| it > 0),
            ];
            if let Some((first, last)) = first.zip(last) {
                self.bring_here(words_of(
                    &(pages.start + first as u32..pages.start + last as u32 + 1),
                ))?;
            }
        }
        Ok(self.heap.runs_where(block, |flags| flags & PAGE_STALE == 0))
    }

    /// Serves compiled code that wants all of a cell. Unless it `insists`, pages on the GPU stay
    /// there. Returns whether the cell has just become whole.
    pub fn bring_whole(&mut self, cell: u32, insists: bool) -> Result<bool> {
        let is_partial = |pages: &Range<u32>| self.heap.pages[pages.start] & PAGE_PARTLY_STALE != 0;
        let Some(pages) = self
            .heap
            .large_cell_at(cell >> PAGE_SHIFT)
            .filter(is_partial)
        else {
            return Ok(false);
        };
        if pages.len() > MAX_WHOLE_PAGES
            || (!insists
                && self.heap.pages[pages.clone()]
                    .iter()
                    .copied()
                    .any(is_remote))
        {
            return Ok(false);
        }
        self.bring_here(words_of(&pages))?;
        self.heap
            .update_flags(pages.start..pages.start + 1, PAGE_PARTLY_STALE, 0);
        Ok(true)
    }

    /// Serves `STATUS_STALE`. A thread that keeps asking gets more each time, so a scan takes few
    /// round trips and a glance moves little.
    pub fn bring_nearby(&mut self, words: Range<u32>) -> Result<()> {
        let wanted = pages_of(&words);
        let Some(cell) = self.heap.large_cell_at(wanted.start) else {
            return self.bring_here(words);
        };
        let here = self.heap.pages[cell.clone()]
            .iter()
            .filter(|&flags| flags & PAGE_STALE == 0)
            .count();
        let reach = (3 * here as u32).clamp(REACHES.0, REACHES.1);
        let start = wanted.start.saturating_sub(reach / 4).max(cell.start);
        self.bring_here(words_of(&(start..(wanted.end + reach).min(cell.end))))
    }
}
