//! A guess at the pages that a launch will write.

use super::folded::SharedWord;
use super::gpu_copies::copied_along;
use super::held::elements_of;
use super::windows::Windows;
use crate::launch::cpu::copies::Copied;
use crate::launch::execute::tracking::{Tracking, WORD_GRANULE, hull};
use crate::machine::heap::{Heap, cell_words, pages_of};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// A longer array is not tracked on a mere guess.
const MAX_GUESSED_WORDS: u32 = 1 << 22;
const MAX_CONTENDED_RUNS: usize = 1 << 12;

#[derive(Clone)]
struct Area {
    pages: Range<u32>,
    granule: u32,
}

/// A guess at the pages that a launch will write, from those that some iterations did write.
#[derive(Clone, Default)]
pub struct Writes {
    /// By the first page of a large cell or of top-level variables, or `SMALL_CELLS`.
    areas: BTreeMap<u32, Area>,
    /// By the first page of a large cell.
    pub windows: Vec<(u32, Windows)>,
    /// The pages of small cells that are known to be written, and whether to track only those.
    small_pages: BTreeSet<u32>,
    pub is_sparse: bool,
    /// The start and the end of each run of copied words that samples have written.
    contended: BTreeMap<u32, u32>,
    /// Each of the words themselves, and the same for the runs of those that several have written.
    written: FxHashSet<u32>,
    rewritten: BTreeMap<u32, u32>,
}

/// The writes to one large cell, apart from where that is.
#[derive(Clone, Serialize, Deserialize)]
pub struct CellWrites {
    /// From its first page, or `None` for all of them.
    pages: Option<Range<u32>>,
    granule: u32,
    /// Their first byte is from the cell's start.
    pub windows: Option<Windows>,
}

const SMALL_CELLS: u32 = 0;

fn is_last_present(heap: &Heap, array: u32, block: u32) -> bool {
    let length = heap.value(array + ARRAY_LENGTH).payload();
    (1..=heap.value(block).payload()).contains(&length) && heap.value(block + length) != Value::HOLE
}

/// Whether something has been stored at a few places towards the cell's end.
fn is_filled(heap: &Heap, cell: u32, words: u32) -> bool {
    let is_stored = |address: u32| {
        let is_here = heap.pages[address >> PAGE_SHIFT] & PAGE_STALE == 0;
        is_here && heap.words[address] != 0 && heap.value(address) != Value::HOLE
    };
    [2, 4, 16]
        .into_iter()
        .all(|part| is_stored(cell + words - words / part))
}

fn first_byte_of(cell: &Range<u32>) -> i64 {
    i64::from(cell.start << PAGE_SHIFT) * 8
}

fn is_small(heap: &Heap, page: u32) -> bool {
    heap.small.iter().any(|pages| pages.contains(&page))
}

/// The key and the whole extent of the area that has this page. `None` for a page of atoms.
fn area_of(heap: &Heap, page: u32) -> Option<(u32, Range<u32>)> {
    if is_small(heap, page) {
        return Some((SMALL_CELLS, 0..heap.end_page));
    }
    let roots = heap
        .roots
        .iter()
        .map(pages_of)
        .find(|pages| pages.contains(&page));
    roots
        .or_else(|| heap.large_cell_at(page))
        .map(|pages| (pages.start, pages))
}

/// Whether a launch can track the word. The protectors and the atoms are the exceptions.
pub fn is_trackable(heap: &Heap, address: u32) -> bool {
    area_of(heap, address >> PAGE_SHIFT).is_some()
}

impl Writes {
    /// Takes in a write, and all that lies between it and the others in its area, or with `widely`
    /// the whole of a large cell. Returns whether that changed anything.
    pub fn note(&mut self, heap: &Heap, address: u32, class: u32, widely: bool) -> bool {
        let page = address >> PAGE_SHIFT;
        let Some((key, whole)) = area_of(heap, page) else {
            return false;
        };
        let is_new_page = key == SMALL_CELLS && self.small_pages.insert(page);
        let pages = if widely && key != SMALL_CELLS {
            whole
        } else {
            page..page + 1
        };
        let granule = element_shift(class);
        let old = self.areas.get(&key).cloned();
        let new = old.clone().map_or(
            Area {
                pages: pages.clone(),
                granule,
            },
            |old| Area {
                pages: hull(old.pages, pages),
                granule: old.granule.min(granule),
            },
        );
        let changes = old.is_none_or(|old| old.pages != new.pages || old.granule != new.granule);
        self.areas.insert(key, new);
        changes || (self.is_sparse && is_new_page)
    }

    pub fn are_all_large(&self) -> bool {
        !self.areas.is_empty() && !self.areas.contains_key(&SMALL_CELLS)
    }

    /// Scratch space is often written by one iteration in places where another only reads it.
    pub fn note_contended(&mut self, word: SharedWord, heap: &Heap) {
        if self.contended.len() < MAX_CONTENDED_RUNS {
            let words = word.with_neighbours(heap);
            self.contended.insert(words.start, words.end);
        }
    }

    /// Takes in one sample's write of a copied word.
    pub fn note_for_gpu(&mut self, word: SharedWord, heap: &Heap) {
        if !self.written.insert(word.address) {
            let words = copied_along(word.address, word.with_neighbours(heap));
            self.rewritten.insert(words.start, words.end);
        }
    }

    pub fn rewritten(&self) -> impl Iterator<Item = Range<u32>> {
        self.rewritten.iter().map(|(&start, &end)| start..end)
    }

    pub fn contended(&self) -> impl Iterator<Item = Range<u32>> {
        self.contended.iter().map(|(&start, &end)| start..end)
    }

    /// Returns whether that changed anything.
    pub fn take_in(&mut self, heap: &Heap, other: &Self) -> bool {
        let mut has_changed = false;
        self.rewritten.extend(&other.rewritten);
        for area in other.areas.values().filter(|area| !area.pages.is_empty()) {
            let class =
                [CLASS_UINT8, CLASS_UINT16, CLASS_UINT32, CLASS_FLOAT64][area.granule as usize];
            for page in [area.pages.start, area.pages.end - 1] {
                has_changed |= self.note(heap, page << PAGE_SHIFT, class, false);
            }
        }
        has_changed
    }

    pub fn is_empty(&self) -> bool {
        self.areas.is_empty() && self.contended.is_empty()
    }

    /// The pages of each large cell that is written.
    pub fn large_cells(&self, heap: &Heap) -> Vec<Range<u32>> {
        let pages = self.areas.keys().filter(|&&key| key != SMALL_CELLS);
        pages.filter_map(|&key| heap.large_cell_at(key)).collect()
    }

    /// Takes out the writes to one of those.
    pub fn detach(&mut self, cell: &Range<u32>) -> Option<CellWrites> {
        let Area { pages, granule } = self.areas.remove(&cell.start)?;
        let windows = self.windows.extract_if(.., |it| it.0 == cell.start).next();
        let from_start = |page: u32| page.saturating_sub(cell.start);
        Some(CellWrites {
            pages: (pages != *cell).then(|| from_start(pages.start)..from_start(pages.end)),
            granule,
            windows: windows.and_then(|it| it.1.moved(-first_byte_of(cell))),
        })
    }

    /// Takes in the same writes to this cell.
    pub fn attach(&mut self, cell: &Range<u32>, writes: &CellWrites) {
        let within = |page: u32| cell.start.saturating_add(page).min(cell.end);
        let pages =
            (writes.pages.as_ref()).map_or(cell.clone(), |it| within(it.start)..within(it.end));
        let granule = writes.granule;
        // Two sets of windows in one cell could overlap.
        self.windows.retain(|it| it.0 != cell.start);
        if self
            .areas
            .insert(cell.start, Area { pages, granule })
            .is_none()
        {
            let windows = writes.windows.and_then(|it| it.moved(first_byte_of(cell)));
            self.windows.extend(windows.map(|it| (cell.start, it)));
        }
    }

    /// Leaves out the large cells, which are dear to save for a rehearsal.
    pub fn of_small_cells(&self) -> Self {
        let mut small = self.clone();
        small.areas.retain(|&key, _| key == SMALL_CELLS);
        small.windows.clear();
        small
    }

    /// Whether the cell, or others like it, may be tracked. A free page was a rehearsal's own.
    pub fn may_cover(&self, heap: &Heap, cell: u32) -> bool {
        let page = cell >> PAGE_SHIFT;
        heap.pages[page] & PAGE_FREE != 0
            || area_of(heap, page).is_some_and(|(key, _)| self.areas.contains_key(&key))
    }

    pub fn has_windows(&self, cell: u32) -> bool {
        self.windows
            .iter()
            .any(|&(page, _)| page == cell >> PAGE_SHIFT)
    }

    /// Gives neighbouring elements of this class marks of their own. Returns false if they had them.
    pub fn refine(&mut self, heap: &Heap, address: u32, class: u32) -> bool {
        // A page that the launch made is in no area, and takes the granule of the small cells.
        let key = area_of(heap, address >> PAGE_SHIFT).map_or(SMALL_CELLS, |(key, _)| key);
        let area = self.areas.entry(key).or_insert(Area {
            pages: 0..0,
            granule: WORD_GRANULE,
        });
        let granule = area.granule.min(element_shift(class));
        std::mem::replace(&mut area.granule, granule) != granule
    }

    /// Takes in the whole of each area that is written, or with `large_only` each large cell.
    pub fn widen(&mut self, heap: &Heap, large_only: bool) {
        for (&key, area) in &mut self.areas {
            match key {
                SMALL_CELLS if large_only => {}
                SMALL_CELLS => area.pages = 0..heap.end_page,
                _ => area.pages = area_of(heap, key).map_or(area.pages.clone(), |it| it.1),
            }
        }
    }

    /// How many pages lie between the address and the small cells that are known to be written.
    pub fn distance_to(&self, heap: &Heap, address: u32) -> u32 {
        let page = address >> PAGE_SHIFT;
        let area = self
            .areas
            .get(&SMALL_CELLS)
            .filter(|_| is_small(heap, page));
        area.map_or(0, |it| {
            it.pages
                .start
                .saturating_sub(page)
                .max(page.saturating_sub(it.pages.end))
        })
    }

    /// Counts this many pages of small cells near the address as written. If it lies just past some
    /// that are known, the writes are probably moving on in that direction.
    pub fn note_nearby(&mut self, heap: &Heap, address: u32, pages: u32) {
        let page = address >> PAGE_SHIFT;
        if !is_small(heap, page) {
            return;
        }
        self.note(heap, address, 0, false);
        let reach = |from: u32| {
            if self.small_pages.contains(&from) {
                0
            } else {
                pages
            }
        };
        let near =
            page.saturating_sub(reach(page - 1))..(page + 1 + reach(page + 1)).min(heap.end_page);
        if let Some(area) = self.areas.get_mut(&SMALL_CELLS) {
            area.pages = hull(area.pages.clone(), near.clone());
        }
        self.small_pages.extend(near);
    }

    /// Takes in this many more pages of small cells on each side.
    pub fn spread(&mut self, heap: &Heap, margin: u32) {
        if let Some(Area { pages, .. }) = self.areas.get_mut(&SMALL_CELLS) {
            *pages = pages.start.saturating_sub(margin)
                ..pages.end.saturating_add(margin).min(heap.end_page);
        }
    }

    /// Whether every large cell that is written is mostly written.
    pub fn fills_large_cells(&self, heap: &Heap) -> bool {
        self.areas.iter().all(|(&key, area)| {
            key != SMALL_CELLS
                && heap
                    .large_cell_at(key)
                    .is_some_and(|cell| area.pages.len() * 2 > cell.len())
        })
    }

    /// For when an iteration was not seen to its end: takes in the arrays among these values,
    /// since results usually go to one that the loop names.
    pub fn note_arrays(&mut self, heap: &Heap, values: impl Iterator<Item = Value>) {
        for object in values
            .filter(|value| value.tag() == TAG_OBJECT)
            .map(Value::payload)
        {
            let class = heap.value(object).tag() >> OBJECT_CLASS_SHIFT & OBJECT_CLASS_MASK;
            let Some(cell) = elements_of(heap, object) else {
                continue;
            };
            let words = cell_words(heap.words[cell]);
            // A long one that holds values is more likely to be read, and marks would slow that down.
            let is_input = words >= LARGE_CELL_WORDS && is_filled(heap, cell, words);
            if words < MAX_GUESSED_WORDS && !is_input {
                // An empty array is probably there to be pushed to.
                let ends = if words == 1 {
                    [object, object + ARRAY_LENGTH]
                } else {
                    [cell, cell + words - 1]
                };
                // An array that is full of values is more likely to be read.
                let is_full =
                    class == CLASS_ARRAY && words > 1 && is_last_present(heap, object, cell);
                let known = is_full.then(|| self.small_pages.clone());
                for address in ends {
                    self.note(heap, address, class, false);
                }
                match known {
                    Some(known) => self.small_pages = known,
                    None => self.small_pages.extend(pages_of(&(ends[0]..ends[1] + 1))),
                }
            }
        }
    }

    /// About how much it tracks.
    pub fn bytes(&self) -> u64 {
        let pages = self.areas.values().map(|it| it.pages.len() as u64);
        pages.sum::<u64>() * u64::from(PAGE_WORDS) * 8
    }

    /// The granule for pages that the launch itself makes.
    pub fn small_granule(&self) -> u32 {
        self.areas
            .get(&SMALL_CELLS)
            .map_or(WORD_GRANULE, |area| area.granule)
    }

    /// With `owners`, that many iterations own their windows of the cells that are not `copied`.
    pub fn track(&self, heap: &mut Heap, tracking: &mut Tracking, owners: u32, copied: &Copied) {
        for (page, windows) in self.windows.iter().filter(|_| owners > 0) {
            if let Some(cell) = heap
                .large_cell_at(*page)
                .filter(|_| !copied.covers(heap, *page))
            {
                tracking.add_windows(heap, cell, windows, owners);
            }
        }
        for (&key, area) in &self.areas {
            let runs = if key == SMALL_CELLS && self.is_sparse {
                let mut runs: Vec<Range<u32>> = Vec::new();
                for chunk in &heap.small {
                    for &page in self.small_pages.range(chunk.clone()) {
                        match runs
                            .last_mut()
                            .filter(|it| it.end == page && page != chunk.start)
                        {
                            Some(run) => run.end += 1,
                            None => runs.push(page..page + 1),
                        }
                    }
                }
                runs
            } else if key == SMALL_CELLS {
                heap.small.clone()
            } else {
                vec![area.pages.clone()]
            };
            for pages in runs {
                // The unused end of the spine's chunk is on neither device.
                let unused = pages_of(&heap.room);
                let end = if pages.end == unused.end && pages.contains(&unused.start) {
                    unused.start
                } else {
                    pages.end
                };
                let pages = pages.start.max(area.pages.start)..end.min(area.pages.end);
                if !pages.is_empty() {
                    tracking.add(heap, pages, area.granule);
                }
            }
        }
    }
}
