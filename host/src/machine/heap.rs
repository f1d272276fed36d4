//! The main heap: which pages are in use, and for what.
//!
//! Small cells are bump-allocated in chunks and move in a collection. A large cell has pages of its
//! own, and stays put. Atoms and top-level variables never move or die.

use super::region::Region;
use crate::error::{Error, Result};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::{Value, word};
use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::ops::Range;
use std::sync::atomic::Ordering;

/// The heap and, above it, the arenas of the CPU lanes.
const ADDRESS_SPACE: u32 = 1 << 30;
/// A collection may need as much again for its copies, but large cells are never copied.
const MAX_PAGES_IN_USE: u32 = 1 << 19;
const SCANNED_PAGES: usize = 128;
const CHUNK_PAGES: u32 = 32;
/// Less allocation than this never starts a collection.
const MIN_PAGES_BETWEEN_COLLECTIONS: u32 = 2048;

pub fn pages_for(words: u32) -> u32 {
    words.div_ceil(PAGE_WORDS)
}

pub fn words_of(pages: &Range<u32>) -> Range<u32> {
    pages.start << PAGE_SHIFT..pages.end << PAGE_SHIFT
}

pub fn pages_of(words: &Range<u32>) -> Range<u32> {
    words.start >> PAGE_SHIFT..pages_for(words.end)
}

pub struct Heap {
    pub words: Region<u64>,
    /// `PAGE_*` flags.
    pub pages: Region<u32>,
    /// No page from here on has ever been used.
    pub end_page: u32,
    /// The free words of the current chunk.
    pub room: Range<u32>,
    /// The pages of small cells.
    pub small: Vec<Range<u32>>,
    /// The first page of each large cell, and its end.
    pub large: BTreeMap<u32, u32>,
    /// The words that hold top-level variables.
    pub roots: Vec<Range<u32>>,
    /// For testing the collector: it runs whenever this many words have been allocated.
    pub collects_every: Option<NonZeroU16>,
    atom_room: Range<u32>,
    free: BTreeMap<u32, u32>,
    pages_in_use: u32,
    max_pages_in_use: u32,
    collect_at: u32,
}

impl Heap {
    pub fn new() -> Result<Self> {
        Ok(Self::over(
            Region::new(ADDRESS_SPACE as usize)?.with_huge_pages(),
            Region::new((ADDRESS_SPACE >> PAGE_SHIFT) as usize)?,
        ))
    }

    /// The same words and flags, for reading and writing cells. It must not allocate.
    ///
    /// # Safety
    /// As for [`Region::alias`].
    pub unsafe fn alias(&self) -> Self {
        // SAFETY: the caller vouches for it.
        unsafe { Self::over(self.words.alias(), self.pages.alias()) }
    }

    fn over(words: Region<u64>, pages: Region<u32>) -> Self {
        Self {
            words,
            pages,
            end_page: 1,
            room: 0..0,
            small: Vec::new(),
            large: BTreeMap::new(),
            roots: Vec::new(),
            collects_every: None,
            atom_room: 0..0,
            free: BTreeMap::new(),
            pages_in_use: 1,
            max_pages_in_use: MAX_PAGES_IN_USE,
            collect_at: MIN_PAGES_BETWEEN_COLLECTIONS,
        }
    }

    pub fn value(&self, address: u32) -> Value {
        Value(self.words[address])
    }

    /// Writes a word that is on the CPU, and notes that the GPU's copy is out of date.
    pub fn set(&mut self, address: u32, value: Value) {
        self.pages[address >> PAGE_SHIFT] &= !PAGE_CLEAN;
        self.words[address] = value.0;
    }

    /// Like [`Self::set`], for many words.
    pub fn change(&mut self, words: Range<u32>) -> &mut [u64] {
        for page in &mut self.pages[pages_of(&words)] {
            *page &= !PAGE_CLEAN;
        }
        &mut self.words[words]
    }

    /// The lowest free run that fits, so that the GPU's copy of the heap stays short.
    pub fn take_pages(&mut self, count: u32) -> Result<Range<u32>> {
        let fitting = self.free.iter().find(|&(start, end)| end - start >= count);
        let start = match fitting.map(|(&start, &end)| (start, end)) {
            Some((start, end)) => {
                self.free.remove(&start);
                if start + count < end {
                    self.free.insert(start + count, end);
                }
                start
            }
            None if self.end_page + count <= ARENA_BASE >> PAGE_SHIFT => {
                self.end_page += count;
                self.end_page - count
            }
            None => return Err(Error::Limit("the heap is full".to_owned())),
        };
        self.pages_in_use += count;
        self.pages[start..start + count].fill(0);
        Ok(start..start + count)
    }

    pub fn release_pages(&mut self, mut pages: Range<u32>) {
        if pages.is_empty() {
            return;
        }
        self.pages_in_use -= pages.end - pages.start;
        self.pages[pages.clone()].fill(PAGE_FREE);
        if let Some(end) = self.free.remove(&pages.end) {
            pages.end = end;
        }
        match self.free.range_mut(..pages.start).next_back() {
            Some((_, end)) if *end == pages.start => *end = pages.end,
            _ => drop(self.free.insert(pages.start, pages.end)),
        }
    }

    /// A new chunk of at least this many words for small cells.
    pub fn take_chunk(&mut self, words: u32) -> Result<Range<u32>> {
        let pages = self.take_pages(pages_for(words).max(CHUNK_PAGES))?;
        let chunk = words_of(&pages);
        self.adopt(pages);
        Ok(chunk)
    }

    /// Counts pages that were taken earlier among those of small cells.
    pub fn adopt(&mut self, pages: Range<u32>) {
        match self.small.last_mut() {
            Some(last) if last.end == pages.start => last.end = pages.end,
            _ if pages.is_empty() => {}
            _ => self.small.push(pages),
        }
    }

    /// Room for small cells. It never collects, so addresses that the caller holds stay good.
    pub fn allocate(&mut self, words: u32) -> Result<u32> {
        if self.room.end - self.room.start < words {
            self.room = self.take_chunk(words)?;
        }
        self.room.start += words;
        Ok(self.room.start - words)
    }

    /// A block of holes or a cell of zero bytes. Only its first page is filled. The others wait
    /// for whichever device first uses them.
    pub fn allocate_large(&mut self, kind: u32, length: u32) -> Result<u32> {
        let header = word(kind, length);
        let pages = self.take_pages(pages_for(cell_words(header)))?;
        self.pages[pages.start + 1..pages.end].fill(PAGE_STALE);
        self.pages[pages.start] |= PAGE_UNTRACKED_CELL | PAGE_PARTLY_STALE;
        self.large.insert(pages.start, pages.end);
        let address = pages.start << PAGE_SHIFT;
        self.words[address..address + PAGE_WORDS].fill(blank_word(header));
        self.words[address] = header;
        Ok(address)
    }

    /// Room on the CPU for a block that the caller will fill.
    pub fn allocate_block(&mut self, length: u32) -> Result<u32> {
        if length < LARGE_CELL_WORDS {
            return self.allocate(1 + length);
        }
        let block = self.allocate_large(KIND_BLOCK, length)?;
        self.update_flags(
            pages_of(&(block..block + 1 + length)),
            PAGE_STALE | PAGE_PARTLY_STALE,
            0,
        );
        Ok(block)
    }

    /// Moves on to the next page, since new cells do not mark their page as changed.
    pub fn retire_page(&mut self) {
        self.room.start = self.room.start.next_multiple_of(PAGE_WORDS);
    }

    pub fn pages_in_use(&self) -> u32 {
        self.pages_in_use
    }

    pub fn bytes_in_use(&self) -> u64 {
        u64::from(self.pages_in_use) * u64::from(PAGE_WORDS) * 8
    }

    pub fn bytes_not_on_gpu(&self) -> u64 {
        let is_only_here = |flags: &&u32| **flags & (PAGE_CLEAN | PAGE_STALE | PAGE_FREE) == 0;
        self.pages[0..self.end_page]
            .iter()
            .filter(is_only_here)
            .count() as u64
            * u64::from(PAGE_WORDS)
            * 8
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

    pub fn allocate_atom(&mut self, words: u32) -> Result<u32> {
        if self.atom_room.end - self.atom_room.start < words {
            self.atom_room = words_of(&self.take_pages(pages_for(words).max(4))?);
        }
        self.atom_room.start += words;
        Ok(self.atom_room.start - words)
    }

    /// Top-level variables, which start as holes.
    pub fn allocate_roots(&mut self, count: u32) -> Result<u32> {
        let start = self.take_pages(pages_for(count.max(1)))?.start << PAGE_SHIFT;
        self.words[start..start + count].fill(Value::HOLE.0);
        self.roots.push(start..start + count);
        Ok(start)
    }

    pub fn wants_collection(&self, words: u32) -> bool {
        self.collects_every.is_some() || self.pages_in_use + pages_for(words) >= self.collect_at
    }

    /// The most that the spine may allocate before it asks again, having asked for `words`.
    pub fn ration(&self, words: u32) -> u32 {
        self.collects_every
            .map_or(u32::MAX, |every| words + u32::from(every.get()) - 1)
    }

    pub fn has_space_for(&self, words: u32) -> bool {
        self.pages_in_use + pages_for(words) <= self.max_pages_in_use
    }

    pub fn limit_to(&mut self, bytes: u64) {
        let pages = bytes / (u64::from(PAGE_WORDS) * 8);
        self.max_pages_in_use = pages.min(MAX_PAGES_IN_USE.into()) as u32;
        self.plan_next_collection(false);
    }

    /// Lets the heap double before the next collection.
    pub fn plan_next_collection(&mut self, is_mirrored: bool) {
        self.collect_at = self.due_with(self.pages_in_use, is_mirrored);
    }

    /// Puts the next collection no sooner than if one had just found this much alive.
    pub fn expect_survivors(&mut self, pages: u32, is_mirrored: bool) {
        self.collect_at = self.collect_at.max(self.due_with(pages, is_mirrored));
    }

    fn due_with(&self, live_pages: u32, is_mirrored: bool) -> u32 {
        // The GPU then needs every small cell again.
        let least = MIN_PAGES_BETWEEN_COLLECTIONS * if is_mirrored { 6 } else { 1 };
        (live_pages + live_pages.max(least)).min(self.max_pages_in_use)
    }

    /// The runs of consecutive pages in the range whose flags pass the test.
    pub fn runs_where(&self, pages: Range<u32>, test: impl Fn(u32) -> bool) -> Vec<Range<u32>> {
        let mut runs: Vec<Range<u32>> = Vec::new();
        let mut add = |pages: Range<u32>| match runs.last_mut() {
            Some(run) if run.end == pages.start => run.end = pages.end,
            _ => runs.push(pages),
        };
        for (first, chunk) in pages
            .clone()
            .step_by(SCANNED_PAGES)
            .zip(self.pages[pages].chunks(SCANNED_PAGES))
        {
            // Most chunks are all alike, and counting is done in vectors.
            match chunk.iter().map(|&flags| u32::from(test(flags))).sum() {
                0 => {}
                count if count == chunk.len() as u32 => add(first..first + count),
                _ => (first..)
                    .zip(chunk)
                    .filter(|&(_, &flags)| test(flags))
                    .for_each(|(page, _)| add(page..page + 1)),
            }
        }
        runs
    }

    /// Lanes may be using the same flags. One that sees the change also sees the pages' contents.
    pub fn update_flags(&mut self, pages: Range<u32>, clear: u32, set: u32) {
        let changed = |flags| Some(flags & !clear | set).filter(|&new| new != flags);
        for flags in self.pages.atomics(pages) {
            let _ = flags.fetch_update(Ordering::Release, Ordering::Relaxed, changed);
        }
    }
}

pub fn kind_of(header: u64) -> u32 {
    Value(header).tag() & KIND_MASK
}

/// The size of a block, bytes or a flat string.
pub fn cell_words(header: u64) -> u32 {
    let length = header as u32;
    match kind_of(header) {
        KIND_BLOCK => 1 + length,
        KIND_BYTES => 1 + length.div_ceil(8),
        _ => STRING_UNITS + length.div_ceil(4),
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
    fn survivors_put_off_a_collection_once_and_not_past_the_limit() {
        let mut heap = Heap::new().unwrap();
        let pages = 2 * MIN_PAGES_BETWEEN_COLLECTIONS;
        for is_due in [false, true] {
            heap.take_pages(pages).unwrap();
            heap.expect_survivors(pages, false);
            assert_eq!(heap.wants_collection(0), is_due);
        }
        heap.limit_to(heap.bytes_in_use());
        heap.expect_survivors(2 * pages, false);
        assert!(heap.wants_collection(0));
    }
}
