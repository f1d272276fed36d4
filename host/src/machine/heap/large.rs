//! Large cells, which have pages of their own and never move.

use super::{Heap, cell_words, kind_of, pages_for, words_of};
use crate::error::Result;
use crate::machine::residency::fill_words;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::{Value, word};
use std::ops::Range;

/// So many pages may be used sparsely, so the system clears them as they are touched.
const LAZY_ZERO_PAGES: usize = 4096;

impl Heap {
    /// A block of holes or a cell of zero bytes. With a GPU open only its first page is filled,
    /// and the others wait for whichever device first uses them.
    pub fn allocate_large(&mut self, kind: u32, length: u32) -> Result<u32> {
        let header = word(kind, length);
        let count = pages_for(cell_words(header));
        let pages = self.claim_pages(count..=count)?;
        let filled = match self.schedule.is_mirrored {
            true => pages.start..pages.start + 1,
            false => pages.clone(),
        };
        match blank_word(header) {
            0 => self.zero_free_pages(filled.clone()),
            filler => fill_words(&mut self.words[words_of(&filled)], filler),
        }
        let address = self.add_large(pages.clone(), header);
        if filled != pages {
            self.pages[pages.start] |= PAGE_PARTLY_STALE;
            self.update_flags(filled.end..pages.end, 0, PAGE_STALE);
        }
        Ok(address)
    }

    /// Room on the CPU for a block that the caller will fill.
    pub fn allocate_block(&mut self, length: u32) -> Result<u32> {
        if length < LARGE_CELL_WORDS {
            return self.allocate(1 + length);
        }
        let count = pages_for(1 + length);
        let pages = self.claim_pages(count..=count)?;
        let block = self.add_large(pages.clone(), word(KIND_BLOCK, length));
        // The collector reads a large block to the end of its last page.
        self.words[block + 1 + length..words_of(&pages).end].fill(Value::HOLE.0);
        Ok(block)
    }

    fn add_large(&mut self, pages: Range<u32>, header: u64) -> u32 {
        let age = self.age_of_new(&pages);
        self.pages[pages.clone()].fill(age);
        self.pages[pages.start] |= PAGE_UNTRACKED_CELL;
        self.large.insert(pages.start, pages.end);
        if age == PAGE_YOUNG {
            self.young_large.push(pages.clone());
        }
        self.words[pages.start << PAGE_SHIFT] = header;
        pages.start << PAGE_SHIFT
    }

    fn zero_free_pages(&mut self, pages: Range<u32>) {
        for used in self.runs_where(pages, |flags| flags & PAGE_ZEROED == 0) {
            let words = words_of(&used);
            let discarded = match used.len() {
                ..LAZY_ZERO_PAGES => words.end..words.end,
                _ => self.words.discard(words.clone()),
            };
            fill_words(&mut self.words[words.start..discarded.start], 0);
            fill_words(&mut self.words[discarded.end..words.end], 0);
        }
    }

    /// Frees the large cell that starts on this page.
    pub fn release_large(&mut self, first_page: u32) {
        self.trimmed.remove(&first_page);
        if let Some(end) = self.large.remove(&first_page) {
            self.release_pages(first_page..end);
        }
    }

    pub fn large_cell_at(&self, page: u32) -> Option<Range<u32>> {
        let (&start, &end) = self.large.range(..=page).next_back()?;
        (page < end).then_some(start..end)
    }

    /// Forgets what has been written to these pages of a large cell, but for its first.
    pub fn make_blank(&mut self, pages: Range<u32>) {
        if let Some(cell) = self.large_cell_at(pages.start) {
            self.pages[cell.start] |= PAGE_PARTLY_STALE;
            self.update_flags(pages, PAGE_CLEAN, PAGE_STALE);
        }
    }

    /// What a page of a large cell holds until something is written there.
    pub fn blank_word_at(&self, page: u32) -> u64 {
        let cell = self
            .large_cell_at(page)
            .map_or(EMPTY_BLOCK, |cell| cell.start << PAGE_SHIFT);
        blank_word(self.words[cell])
    }
}

/// What a new block or cell of bytes holds.
fn blank_word(header: u64) -> u64 {
    if kind_of(header) == KIND_BLOCK {
        Value::HOLE.0
    } else {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_a_gpu_new_cells_are_blank_on_pages_that_were_used() {
        let mut heap = Heap::for_test();
        for words in [LARGE_CELL_WORDS, LAZY_ZERO_PAGES as u32 * PAGE_WORDS + 5] {
            for (kind, length, blank) in [
                (KIND_BLOCK, words, Value::HOLE.0),
                (KIND_BYTES, words * 8, 0),
            ] {
                let cell = heap.allocate_large(kind, length).unwrap();
                assert!(
                    heap.words[cell + 1..cell + 1 + words]
                        .iter()
                        .all(|&word| word == blank)
                );
                assert!(
                    heap.runs_where(0..heap.end_page, |flags| flags & PAGE_STALE != 0)
                        .is_empty()
                );
                heap.release_large(cell >> PAGE_SHIFT);
            }
        }
    }
}
