//! The pages that a launch may write, and where their marks are.

use crate::launch::cpu::copies::Copied;
use crate::launch::plan::windows::Windows;
use crate::machine::heap::{Heap, pages_of, words_of};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::word;
use std::ops::Range;

pub const WORD_GRANULE: u32 = 3;
/// The page-table bits that a launch sets and clears.
pub const LAUNCH_FLAGS: u32 = PAGE_FRESH
    | PAGE_TRACKED
    | PAGE_OWNED
    | PAGE_COPIED
    | 3 << PAGE_GRANULE_SHIFT
    | u32::MAX << PAGE_MARKS_SHIFT;

/// Consecutive tracked pages, whose marks are consecutive too.
#[derive(Clone)]
pub struct TrackedRun {
    pub pages: Range<u32>,
    pub marks: Range<u32>,
    pub is_copied: bool,
}

/// The tracked pages of a launch in progress.
#[derive(Default)]
pub struct Tracking {
    pub runs: Vec<TrackedRun>,
    pub mark_count: u32,
    pub copied: Copied,
    /// The pages before each run.
    neighbours: Vec<Range<u32>>,
    /// The entries of the table of windows, but for the last.
    pub windows: Vec<[u64; WINDOWS_WORDS as usize]>,
}

impl Tracking {
    /// Gives marks to those of the pages that have none, and returns the runs that this adds.
    pub fn add(&mut self, heap: &mut Heap, pages: Range<u32>, granule: u32) -> &[TrackedRun] {
        let first_new = self.runs.len();
        for pages in heap.runs_where(pages, |flags| flags & PAGE_TRACKED == 0) {
            let first_mark = self.mark_count;
            if let Some(cell) = heap.large_cell_at(pages.start) {
                heap.pages[cell.start] &= !PAGE_UNTRACKED_CELL;
            }
            let is_copied = self.copied.covers(heap, pages.start);
            let (kind, granule) = match is_copied {
                true => (PAGE_TRACKED | PAGE_COPIED, WORD_GRANULE),
                false => (PAGE_TRACKED, granule),
            };
            for flags in &mut heap.pages[pages.clone()] {
                let place = self.mark_count >> PAGE_SHIFT << PAGE_MARKS_SHIFT;
                *flags = *flags & !LAUNCH_FLAGS | kind | granule << PAGE_GRANULE_SHIFT | place;
                self.mark_count = self
                    .mark_count
                    .saturating_add(PAGE_WORDS << (WORD_GRANULE - granule));
            }
            self.runs.push(TrackedRun {
                pages,
                marks: first_mark..self.mark_count,
                is_copied,
            });
        }
        &self.runs[first_new..]
    }

    /// Has a scout copy every word that it uses on these pages. It only ever claims them as a
    /// reader, so they can all have the first page's marks.
    pub fn add_for_scout(&mut self, heap: &mut Heap, pages: Range<u32>) {
        if let Some(cell) = heap.large_cell_at(pages.start) {
            heap.pages[cell.start] &= !PAGE_UNTRACKED_CELL;
        }
        let flags = PAGE_TRACKED | PAGE_COPIED | WORD_GRANULE << PAGE_GRANULE_SHIFT;
        heap.update_flags(pages.clone(), LAUNCH_FLAGS, flags);
        self.runs.push(TrackedRun {
            pages,
            marks: 0..PAGE_WORDS,
            is_copied: true,
        });
    }

    /// Tracks the windows of this many iterations, in the cell that has these pages.
    pub fn add_windows(
        &mut self,
        heap: &mut Heap,
        cell: Range<u32>,
        windows: &Windows,
        count: u32,
    ) {
        let pages = windows.pages(count);
        let pages = pages.start.max(cell.start)..pages.end.min(cell.end);
        if pages.is_empty() {
            return;
        }
        let number = (self.windows.len() as u32) << PAGE_MARKS_SHIFT;
        heap.pages[cell.start] &= !PAGE_UNTRACKED_CELL;
        heap.update_flags(
            pages.clone(),
            LAUNCH_FLAGS,
            PAGE_TRACKED | PAGE_OWNED | number,
        );
        let sizes = word(windows.outer_bytes, windows.inner_bytes);
        self.windows
            .push([words_of(&cell).start.into(), windows.first_byte, sizes]);
        let marks = self.mark_count..self.mark_count;
        self.runs.push(TrackedRun {
            pages,
            marks,
            is_copied: false,
        });
    }

    /// Flags the pages on which a cell could start and reach a tracked page, for native code.
    pub fn flag_neighbours(&mut self, heap: &mut Heap) {
        for run in &self.runs[self.neighbours.len()..] {
            let first = match heap.large_cell_at(run.pages.start) {
                Some(cell) => cell.start,
                None => run
                    .pages
                    .start
                    .saturating_sub(LARGE_CELL_WORDS / PAGE_WORDS),
            };
            for flags in &mut heap.pages[first..run.pages.start] {
                if *flags & (PAGE_TRACKED | PAGE_FREE) == 0 {
                    *flags |= PAGE_NEAR_TRACKED;
                }
            }
            self.neighbours.push(first..run.pages.start);
        }
    }

    /// The words from the first page that is tracked, or near one, to the last.
    pub fn span(&self) -> Range<u32> {
        let tracked = self.runs.iter().map(|run| run.pages.clone());
        let pages = tracked.chain(self.neighbours.iter().cloned());
        words_of(&pages.reduce(hull).unwrap_or(0..0))
    }

    pub fn clear(&self, heap: &mut Heap) {
        for pages in &self.neighbours {
            heap.update_flags(pages.clone(), PAGE_NEAR_TRACKED, 0);
        }
        for run in &self.runs {
            heap.update_flags(run.pages.clone(), LAUNCH_FLAGS, 0);
            if let Some(cell) = heap.large_cell_at(run.pages.start) {
                heap.pages[cell.start] |= PAGE_UNTRACKED_CELL;
            }
        }
    }
}

/// The marks of tracked words, a page at a time.
pub fn marks_of(heap: &Heap, words: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    pages_of(&words).map(move |page| {
        let flags = heap.pages[page];
        let shift = WORD_GRANULE - (flags >> PAGE_GRANULE_SHIFT & 3);
        let mark = |address: u32| {
            (flags >> PAGE_MARKS_SHIFT << PAGE_SHIFT) + ((address - (page << PAGE_SHIFT)) << shift)
        };
        mark(words.start.max(page << PAGE_SHIFT))..mark(words.end.min((page + 1) << PAGE_SHIFT))
    })
}

pub fn hull(a: Range<u32>, b: Range<u32>) -> Range<u32> {
    a.start.min(b.start)..a.end.max(b.end)
}
