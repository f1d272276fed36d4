//! The pages that a launch owns: its plans, its lanes' results, and its log.

use crate::error::Result;
use crate::machine::heap::{Heap, pages_for, words_of};
use lateral_vm_shader::lane::PAGE_FRESH;
use lateral_vm_shader::layout::{KIND_BLOCK, KIND_BYTES, LARGE_CELL_WORDS, PAGE_SHIFT, PAGE_WORDS};
use lateral_vm_shader::value::Value;
use std::ops::Range;

const CELLS_AT_A_TIME: u32 = 16;
const MAX_RESULT_WORDS: usize = 1 << 26;
/// Private copies count towards this too.
const MAX_LOG_WORDS: usize = 1 << 24;

#[derive(Default)]
pub struct Workspace {
    /// Pages of cells, which join the heap if the launch commits with results.
    pub pages: Vec<Range<u32>>,
    log_pages: Vec<Range<u32>>,
    /// What is left of the pages that the host allocates from.
    room: Range<u32>,
    has_results: bool,
    /// The block of slots. Lanes note in the table of parents which array they are for.
    slots: Option<u32>,
    /// The block that the GPU packs their elements into.
    packed: Option<u32>,
    /// The cell that holds the GPU lanes' copies.
    blank: Option<u32>,
}

impl Workspace {
    /// Room for cells that the host makes.
    pub fn allocate(&mut self, heap: &mut Heap, words: u32) -> Result<u32> {
        if self.room.len() < words as usize {
            // What follows is usually more of the same size.
            let more = if words < LARGE_CELL_WORDS {
                words * CELLS_AT_A_TIME
            } else {
                words
            };
            self.room = self.take(heap, if self.pages.len() > 4 { more } else { words })?;
        }
        self.room.start += words;
        Ok(self.room.start - words)
    }

    pub fn block(&mut self, heap: &mut Heap, values: &[Value]) -> Result<Value> {
        let address = self.allocate(heap, 1 + values.len() as u32)?;
        Ok(heap.write_block(address, values))
    }

    /// Room for what lanes move out of their arenas.
    pub fn fresh_region(&mut self, heap: &mut Heap, words: u32) -> Result<Range<u32>> {
        self.has_results = true;
        self.take(heap, words)
    }

    /// For when nothing can lead to them, so that their pages are freed even if the launch commits.
    pub fn forget_results(&mut self) {
        self.has_results = false;
    }

    /// Whether the launch should take no more iterations.
    pub fn is_full(&self) -> bool {
        let words = |pages: &[Range<u32>]| pages.iter().map(|it| words_of(it).len()).sum::<usize>();
        words(&self.pages) > MAX_RESULT_WORDS || words(&self.log_pages) > MAX_LOG_WORDS
    }

    /// What lanes of this phase or an earlier one may have written. Plans alone do not change.
    pub fn result_pages(&self) -> Vec<Range<u32>> {
        let has_changed = self.has_results || self.slots.is_some();
        self.pages.iter().filter(|_| has_changed).cloned().collect()
    }

    /// The first of this many slots for elements.
    pub fn slots(&mut self, heap: &mut Heap, count: u32) -> Result<u32> {
        let block = heap.allocate_large(KIND_BLOCK, count.max(LARGE_CELL_WORDS))?;
        self.slots = Some(block);
        Ok(block + 1)
    }

    /// A large block of holes, which stays if the launch commits.
    pub fn packed_block(&mut self, heap: &mut Heap, length: u32) -> Result<u32> {
        let block = heap.allocate_large(KIND_BLOCK, length.max(LARGE_CELL_WORDS))?;
        Ok(*self.packed.insert(block))
    }

    /// The first of this many zeros, which only the GPU will use.
    pub fn blank_words(&mut self, heap: &mut Heap, words: u32) -> Result<u32> {
        let cell =
            heap.allocate_large(KIND_BYTES, 8 * (words + PAGE_WORDS).max(LARGE_CELL_WORDS))?;
        self.blank = Some(cell);
        Ok(cell + PAGE_WORDS)
    }

    pub fn log_region(&mut self, heap: &mut Heap, words: u32) -> Result<Range<u32>> {
        let pages = heap.take_pages(pages_for(words))?;
        self.log_pages.push(pages.clone());
        Ok(words_of(&pages))
    }

    fn take(&mut self, heap: &mut Heap, words: u32) -> Result<Range<u32>> {
        let pages = heap.take_pages(pages_for(words))?;
        heap.update_flags(pages.clone(), 0, PAGE_FRESH);
        self.pages.push(pages.clone());
        Ok(words_of(&pages))
    }

    /// Gives back the whole pages in the unused end of a fresh region.
    pub fn trim(&mut self, heap: &mut Heap, unused: Range<u32>) {
        let spare = pages_for(unused.start)..unused.end >> PAGE_SHIFT;
        if let Some(pages) = self
            .pages
            .iter_mut()
            .find(|pages| pages.end == spare.end && pages.contains(&spare.start))
        {
            pages.end = spare.start;
            heap.release_pages(spare);
        }
    }

    /// To be called once their elements have been moved.
    pub fn release_slots(&mut self, heap: &mut Heap) {
        if let Some(block) = self.slots.take() {
            heap.release_large(block >> PAGE_SHIFT);
        }
    }

    pub fn close(&mut self, heap: &mut Heap, commits: bool) {
        for pages in self.pages.drain(..) {
            if commits && self.has_results {
                heap.update_flags(pages.clone(), super::tracking::LAUNCH_FLAGS, 0);
                heap.adopt(pages);
            } else {
                heap.release_pages(pages);
            }
        }
        for cell in self
            .blank
            .take()
            .into_iter()
            .chain(self.packed.take().filter(|_| !commits))
        {
            heap.release_large(cell >> PAGE_SHIFT);
        }
        for pages in self.log_pages.drain(..) {
            heap.release_pages(pages);
        }
    }
}
