//! The main heap: which pages are in use, and for what.
//!
//! Small cells are bump-allocated in chunks and move in a collection. A large cell has pages of its
//! own, and stays put. Both are young until they survive a collection or meet a launch. Atoms and
//! top-level variables never move or die.

mod address;
mod backing;
mod free_list;
mod large;
mod remembered;
mod schedule;

pub use address::{Address, Page};

use super::extents::Extents;
use super::region::Region;
use crate::error::{Error, Result};
use backing::Backing;
use free_list::FreeList;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use schedule::Schedule;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU16;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::Ordering;

const SCANNED_PAGES: usize = 128;
/// How many words to give [`Heap::has_pointer`] at a time.
pub const SCANNED_WORDS: u32 = 256;
const CHUNK_PAGES: u32 = 32;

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
    pub extents: Extents,
    /// The heap and, far above it, the arenas of the CPU lanes.
    pub words: Region<u64>,
    /// `PAGE_*` flags, and after them the remembered set.
    pub pages: Region<u32>,
    /// No page from here on has ever been used.
    pub end_page: u32,
    /// The free words of the current chunk.
    pub room: Range<u32>,
    /// The pages of old small cells.
    pub small: Vec<Range<u32>>,
    /// The first page of each large cell, and its end.
    pub large: BTreeMap<u32, u32>,
    /// The first pages of the large blocks whose headers `shift` has moved on to a later page.
    /// Headers are read unchecked, so none of their pages may go stale.
    pub trimmed: BTreeSet<u32>,
    /// The words that hold top-level variables.
    pub roots: Vec<Range<u32>>,
    /// For testing the collector: it runs whenever this many words have been allocated.
    pub collects_every: Option<NonZeroU16>,
    pub backing: Backing,
    pub(super) young_small: Vec<Range<u32>>,
    pub(super) young_large: Vec<Range<u32>>,
    pub(super) young_pages: u32,
    /// Where the next survivors go.
    pub(super) old_room: Range<u32>,
    /// The old `WeakMap`s and `WeakSet`s that the collector has met.
    pub(super) weak_collections: Vec<Address>,
    pub(super) schedule: Schedule,
    /// While this is not zero, no page is young.
    tenure_depth: u32,
    atom_room: Range<u32>,
    free: FreeList,
    pages_in_use: u32,
}

impl Heap {
    pub fn new(extents: Extents) -> Result<Self> {
        let words = Region::in_two_parts(extents.heap_words, extents.arenas())?;
        words.commit(0..PAGE_WORDS)?;
        let mut pages = Region::new(extents.page_entries())?;
        pages[REMEMBERED_NEXT] = extents.remembered_list();
        let mut heap = Self::over(extents, words.with_huge_pages(), pages);
        // A full collection needs room for its copies.
        heap.limit_to(u64::from(extents.heap_words) * 8 / 3 * 2);
        Ok(heap)
    }

    #[cfg(test)]
    pub fn for_test() -> Self {
        Self::new(Extents::full(0)).unwrap()
    }

    /// The same words and flags, for reading and writing cells. It must not allocate.
    ///
    /// # Safety
    /// As for [`Region::alias`].
    pub unsafe fn alias(&self) -> Self {
        // SAFETY: the caller vouches for it.
        unsafe { Self::over(self.extents, self.words.alias(), self.pages.alias()) }
    }

    fn over(extents: Extents, words: Region<u64>, pages: Region<u32>) -> Self {
        Self {
            extents,
            words,
            pages,
            end_page: 1,
            room: 0..0,
            small: Vec::new(),
            large: BTreeMap::new(),
            trimmed: BTreeSet::new(),
            roots: Vec::new(),
            collects_every: None,
            backing: Backing::default(),
            young_small: Vec::new(),
            young_large: Vec::new(),
            young_pages: 0,
            old_room: 0..0,
            weak_collections: Vec::new(),
            schedule: Schedule::default(),
            tenure_depth: 0,
            atom_room: 0..0,
            free: FreeList::default(),
            pages_in_use: 1,
        }
    }

    pub fn value(&self, address: u32) -> Value {
        Value(self.words[address])
    }

    pub fn is_young(&self, address: u32) -> bool {
        self.pages[address >> PAGE_SHIFT] & PAGE_YOUNG != 0
    }

    /// Writes a word that is on the CPU, with the write barrier, and notes that the GPU's copy is
    /// out of date.
    pub fn set(&mut self, address: u32, value: Value) {
        self.pages[address >> PAGE_SHIFT] &= !PAGE_CLEAN;
        self.words[address] = value.0;
        if value.is_pointer() && self.is_young(value.payload()) && !self.is_young(address) {
            self.remember(address);
        }
    }

    /// With no early exit this becomes vector code, and numbers cost next to nothing.
    pub fn has_pointer(&self, words: Range<u32>) -> bool {
        (self.words[words].iter()).fold(false, |found, &word| found | Value(word).is_pointer())
    }

    /// Does the rest of [`Self::set`] for words of an old cell that have been written in bulk.
    pub fn run_barrier(&mut self, words: Range<u32>) {
        self.update_flags(pages_of(&words), PAGE_CLEAN, 0);
        for start in words.clone().step_by(SCANNED_WORDS as usize) {
            let run = start..words.end.min(start + SCANNED_WORDS);
            if !self.has_pointer(run.clone()) {
                continue;
            }
            for address in run {
                let value = self.value(address);
                if value.is_pointer() && self.is_young(value.payload()) {
                    self.remember(address);
                }
            }
        }
    }

    /// Like [`Self::set`], for many words and with no barrier. So they must be of a new cell, or
    /// get no young pointers.
    pub fn change(&mut self, words: Range<u32>) -> &mut [u64] {
        self.update_flags(pages_of(&words), PAGE_CLEAN, 0);
        &mut self.words[words]
    }

    /// Pages that still have the flags of free ones.
    fn claim_pages(&mut self, count: RangeInclusive<u32>) -> Result<Range<u32>> {
        loop {
            if let Some(pages) = self.free.take(count.clone()) {
                if let Err(error) = self.words.commit(words_of(&pages)) {
                    self.free.add(pages);
                    return Err(Error::Limit(format!("the heap cannot grow: {error}")));
                }
                self.pages_in_use += pages.end - pages.start;
                return Ok(pages);
            }
            let unused = self.end_page..self.end_page + count.end();
            if unused.end > self.extents.heap_words >> PAGE_SHIFT {
                return Err(Error::Limit("the heap is full".to_owned()));
            }
            self.end_page = unused.end;
            self.pages[unused.clone()].fill(PAGE_FREE | PAGE_ZEROED);
            self.free.add(unused);
        }
    }

    pub fn take_pages(&mut self, count: u32) -> Result<Range<u32>> {
        let pages = self.claim_pages(count..=count)?;
        self.pages[pages.clone()].fill(0);
        Ok(pages)
    }

    pub fn release_pages(&mut self, pages: Range<u32>) {
        if !pages.is_empty() {
            self.pages_in_use -= pages.end - pages.start;
            self.pages[pages.clone()].fill(PAGE_FREE);
            self.free.add(pages);
        }
    }

    /// Gives the system the free pages that will not be needed before the next full collection ends.
    pub(super) fn give_back_memory(&mut self) {
        let mut kept = self.schedule.full_at + self.schedule.nursery;
        for run in self.free.runs().collect::<Vec<_>>() {
            let start = run.end.min(run.start + kept);
            kept -= start - run.start;
            for used in self.runs_where(start..run.end, |flags| flags & PAGE_ZEROED == 0) {
                let discarded = self.words.discard(words_of(&used));
                self.update_flags(pages_of(&discarded), 0, PAGE_ZEROED);
            }
        }
    }

    /// Counts the pages of new cells, and gives their flags.
    fn age_of_new(&mut self, pages: &Range<u32>) -> u32 {
        if self.tenure_depth > 0 {
            return 0;
        }
        self.young_pages += pages.end - pages.start;
        PAGE_YOUNG
    }

    /// A chunk may be short, so that it uses up a gap between large cells.
    fn claim_chunk(&mut self, words: u32) -> Result<Range<u32>> {
        let least = pages_for(words).max(1);
        self.claim_pages(least..=least.max(CHUNK_PAGES))
    }

    /// A new chunk of at least this many words for small cells.
    pub fn take_chunk(&mut self, words: u32) -> Result<Range<u32>> {
        let pages = self.claim_chunk(words)?;
        let age = self.age_of_new(&pages);
        self.pages[pages.clone()].fill(age);
        match age {
            PAGE_YOUNG => append_run(&mut self.young_small, pages.clone()),
            _ => self.adopt(pages.clone()),
        }
        Ok(words_of(&pages))
    }

    /// The same for the cells that survive a collection.
    pub(super) fn take_old_chunk(&mut self, words: u32) -> Result<Range<u32>> {
        let pages = self.claim_chunk(words)?;
        self.pages[pages.clone()].fill(0);
        self.adopt(pages.clone());
        Ok(words_of(&pages))
    }

    /// Counts pages that were taken earlier among those of old small cells.
    pub fn adopt(&mut self, pages: Range<u32>) {
        append_run(&mut self.small, pages);
    }

    /// Room for small cells. It never collects, so addresses that the caller holds stay good.
    pub fn allocate(&mut self, words: u32) -> Result<u32> {
        if self.room.end - self.room.start < words {
            self.room = self.take_chunk(words)?;
        }
        self.room.start += words;
        Ok(self.room.start - words)
    }

    /// Frees the whole pages of both rooms, so that later cells start on new pages.
    pub(super) fn close_rooms(&mut self) {
        for room in [&mut self.room, &mut self.old_room].map(std::mem::take) {
            let unused = pages_for(room.start)..room.end >> PAGE_SHIFT;
            if unused.is_empty() {
                continue;
            }
            if self.is_young(room.end - 1) {
                self.young_pages -= unused.end - unused.start;
                remove_run(&mut self.young_small, &unused);
            } else {
                remove_run(&mut self.small, &unused);
            }
            self.release_pages(unused);
        }
    }

    /// Makes every cell old where it is, and all new ones until [`Self::end_tenure`]. Lanes and the
    /// GPU then need no write barrier.
    pub fn begin_tenure(&mut self) {
        self.close_rooms();
        self.tenure_depth += 1;
        self.young_pages = 0;
        self.forget_remembered();
        for pages in std::mem::take(&mut self.young_small) {
            self.update_flags(pages.clone(), PAGE_YOUNG, 0);
            self.adopt(pages);
        }
        for pages in std::mem::take(&mut self.young_large) {
            self.update_flags(pages, PAGE_YOUNG, 0);
        }
    }

    pub fn end_tenure(&mut self) {
        self.close_rooms();
        self.tenure_depth -= 1;
    }

    /// To be called before a GPU is used. Large cells may then be left blank.
    pub fn note_mirror(&mut self) {
        self.schedule.is_mirrored = true;
    }

    /// Whether pages may be stale, or have a copy on a GPU. Native code must then check each access.
    pub fn is_mirrored(&self) -> bool {
        self.schedule.is_mirrored
    }

    pub fn pages_in_use(&self) -> u32 {
        self.pages_in_use
    }

    pub fn bytes_in_use(&self) -> u64 {
        u64::from(self.pages_in_use) * u64::from(PAGE_WORDS) * 8
    }

    fn bytes_where(&self, test: impl Fn(u32) -> bool) -> u64 {
        let pages: u32 = self.pages[0..self.end_page]
            .iter()
            .map(|&it| u32::from(test(it)))
            .sum();
        u64::from(pages) * u64::from(PAGE_WORDS) * 8
    }

    pub fn bytes_not_on_gpu(&self) -> u64 {
        self.bytes_where(|flags| flags & (PAGE_CLEAN | PAGE_STALE | PAGE_FREE) == 0)
    }

    pub fn stale_bytes(&self) -> u64 {
        self.bytes_where(|flags| flags & PAGE_STALE != 0)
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

    /// Whether to collect before allocating this many words.
    pub fn wants_collection(&self, words: u32) -> bool {
        self.collects_every.is_some()
            || self.young_pages + pages_for(words) > self.schedule.nursery
            || self.wants_full_collection(words)
            || !self.has_space_for_chunk(words)
    }

    pub(super) fn wants_full_collection(&self, words: u32) -> bool {
        // What does not fit in the nursery is as good as old.
        let pages = Some(pages_for(words)).filter(|&pages| pages > self.schedule.nursery);
        self.pages_in_use - self.young_pages + pages.unwrap_or(0) >= self.schedule.full_at
    }

    /// The most that the spine may allocate before it asks again, having asked for `words`.
    pub fn ration(&self, words: u32) -> u32 {
        self.collects_every
            .map_or(u32::MAX, |every| words + u32::from(every.get()) - 1)
    }

    pub fn has_space_for(&self, words: u32) -> bool {
        self.pages_in_use + pages_for(words) <= self.schedule.max_in_use
    }

    pub(super) fn has_space_for_chunk(&self, words: u32) -> bool {
        self.has_space_for(words.max(CHUNK_PAGES * PAGE_WORDS))
    }

    pub fn limit_to(&mut self, bytes: u64) {
        self.schedule.limit_to(bytes / (u64::from(PAGE_WORDS) * 8));
    }

    /// Puts the next full collection no sooner than if one had just found this much alive.
    pub fn expect_survivors(&mut self, pages: u32) {
        self.schedule.expect_survivors(pages);
    }

    /// The runs of consecutive pages in the range whose flags pass the test.
    pub fn runs_where(&self, pages: Range<u32>, test: impl Fn(u32) -> bool) -> Vec<Range<u32>> {
        let mut runs: Vec<Range<u32>> = Vec::new();
        let mut add = |pages| append_run(&mut runs, pages);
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
        // Lanes only read them, so a plain store will do.
        for flags in self.pages.atomics(pages) {
            let old = flags.load(Ordering::Relaxed);
            if old & !clear | set != old {
                flags.store(old & !clear | set, Ordering::Release);
            }
        }
    }
}

fn append_run(runs: &mut Vec<Range<u32>>, pages: Range<u32>) {
    match runs.last_mut() {
        Some(last) if last.end == pages.start => last.end = pages.end,
        _ if pages.is_empty() => {}
        _ => runs.push(pages),
    }
}

/// Cuts the pages out of the run that has them, which is one of the latest.
fn remove_run(runs: &mut Vec<Range<u32>>, pages: &Range<u32>) {
    if let Some(index) = runs.iter().rposition(|run| run.contains(&pages.start)) {
        let parts = [runs[index].start..pages.start, pages.end..runs[index].end];
        runs.splice(
            index..=index,
            parts.into_iter().filter(|part| !part.is_empty()),
        );
    }
}

pub fn kind_of(header: u64) -> u32 {
    Value(header).tag() & KIND_MASK
}

/// The size of the cell that has this header.
#[inline]
pub fn cell_words(header: u64) -> u32 {
    let length = header as u32;
    match kind_of(header) {
        KIND_BLOCK => 1 + length,
        KIND_BYTES => 1 + length.div_ceil(8),
        KIND_STRING => STRING_UNITS + length.div_ceil(4),
        KIND_PAIR => ROPE_RIGHT + 1,
        _ => Value(header).tag() >> OBJECT_SIZE_SHIFT & MAX_OBJECT_WORDS,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_young_during_a_tenure_and_new_cells_are_after_it() {
        let mut heap = Heap::for_test();
        let new_cells = |heap: &mut Heap| {
            [10, LARGE_CELL_WORDS].map(|length| heap.allocate_block(length).unwrap())
        };
        let before = new_cells(&mut heap);
        assert!(before.iter().all(|&cell| heap.is_young(cell)));
        heap.begin_tenure();
        let during = new_cells(&mut heap);
        heap.end_tenure();
        let after = new_cells(&mut heap);
        assert!(
            before
                .iter()
                .chain(&during)
                .all(|&cell| !heap.is_young(cell))
        );
        assert!(after.iter().all(|&cell| heap.is_young(cell)));
        assert_eq!(heap.small.iter().map(Range::len).sum::<usize>(), 2);
    }

    #[test]
    fn free_pages_beyond_the_next_collection_go_back_to_the_system() {
        let mut heap = Heap::for_test();
        let pages = heap.take_pages(2 * heap.schedule.full_at).unwrap();
        let [near, far] = [pages.start, pages.end - 300].map(|page| page << PAGE_SHIFT);
        (heap.words[near], heap.words[far]) = (1, 1);
        heap.release_pages(pages);
        heap.give_back_memory();
        assert_eq!((heap.words[near], heap.words[far]), (1, 0));
    }
}
