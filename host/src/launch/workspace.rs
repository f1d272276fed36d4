//! The pages that a launch owns: its plans, its lanes' results, and its log.

use crate::error::Result;
use crate::machine::heap::{Heap, pages_for, words_of};
use lateral_vm_shader::lane::PAGE_FRESH;
use lateral_vm_shader::layout::PAGE_SHIFT;
use lateral_vm_shader::value::Value;
use std::ops::Range;

#[derive(Default)]
pub struct Workspace {
    /// Pages of cells, which join the heap if the launch commits with results.
    pub pages: Vec<Range<u32>>,
    log_pages: Vec<Range<u32>>,
    /// What is left of the pages that the host allocates from.
    room: Range<u32>,
    has_results: bool,
}

impl Workspace {
    /// Room for cells that the host makes.
    pub fn allocate(&mut self, heap: &mut Heap, words: u32) -> Result<u32> {
        if self.room.len() < words as usize {
            self.room = self.take(heap, words)?;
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

    pub fn has_results(&self) -> bool {
        self.has_results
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

    pub fn close(self, heap: &mut Heap, commits: bool) {
        for pages in self.pages {
            if commits && self.has_results {
                heap.update_flags(pages.clone(), super::tracking::LAUNCH_FLAGS, 0);
                heap.adopt(pages);
            } else {
                heap.release_pages(pages);
            }
        }
        for pages in self.log_pages {
            heap.release_pages(pages);
        }
    }
}
