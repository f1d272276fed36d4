//! The heap places that a launch folds, such as a captured sum or the bins of a histogram.

use crate::machine::heap::{Heap, cell_words, words_of};
use lateral_vm_shader::lane::PAGE_FREE;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::ops::Range;

pub const MAX_ACCUMULATORS: u32 = 1 << 14;
/// How many conflicts may each add a fold.
const MAX_FOLDS: usize = 8;
/// The most rows of a table that are folded together, and the most words in all of them.
const MAX_ROWS: u32 = 1024;
const MAX_TABLE_WORDS: usize = 1 << 16;
/// Marking a longer array as folded takes longer than a rehearsal.
const MAX_WORDS_FOLDED_AT_ONCE: u32 = 16 * PAGE_WORDS;

#[derive(Clone)]
pub struct FoldedRange {
    pub words: Range<u32>,
    /// The typed array's class, or 0 if the words are values.
    pub class: u32,
    pub first_accumulator: Option<u32>,
}

impl FoldedRange {
    pub fn element_count(&self) -> u32 {
        (self.words.end - self.words.start) << (3 - element_shift(self.class))
    }
}

/// A word that iterations have met at. `cell` holds it if it is an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SharedWord {
    pub address: u32,
    pub cell: u32,
    pub class: u32,
}

impl SharedWord {
    /// All the elements of its cell if it is one of them, or else the word itself.
    pub fn with_neighbours(self, heap: &Heap) -> Range<u32> {
        let elements = elements_of(heap, self.cell);
        match elements.contains(&self.address) {
            true => elements,
            false => self.address..self.address + 1,
        }
    }

    /// Likewise, but a property or a variable comes with those that may be in the same cell.
    pub fn with_likely_company(self, heap: &Heap) -> Range<u32> {
        const REACH: u32 = 8;
        let (words, page) = (self.with_neighbours(heap), self.address >> PAGE_SHIFT);
        let page = words_of(&(page..page + 1));
        match words.len() {
            1 => {
                words.start.saturating_sub(REACH).max(page.start)..(words.end + REACH).min(page.end)
            }
            _ => words,
        }
    }
}

fn elements_of(heap: &Heap, cell: u32) -> Range<u32> {
    cell + 1..cell + cell_words(heap.words[cell])
}

#[derive(Default)]
pub struct FoldedPlaces {
    /// The one that was added last is at the end.
    pub ranges: Vec<FoldedRange>,
    /// How many times it has been added to.
    pub folds: usize,
    /// All the words of the last range, while it has only some.
    whole: Option<Range<u32>>,
    /// The last words that were folded in vain.
    unfolded: Range<u32>,
}

impl FoldedPlaces {
    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    pub fn contains(&self, address: u32) -> bool {
        self.ranges.iter().any(|it| it.words.contains(&address))
    }

    /// Folds the word's array, and the other rows of any of the `tables` that has it as a row.
    pub fn add(
        &mut self,
        heap: &Heap,
        word: SharedWord,
        tables: impl Iterator<Item = Value>,
    ) -> bool {
        // What the launch itself made is gone once it is undone.
        let is_gone = word.address == 0 || heap.pages[word.address >> PAGE_SHIFT] & PAGE_FREE != 0;
        let is_known = self.unfolded.contains(&word.address) || self.contains(word.address);
        if is_gone || is_known || self.folds == MAX_FOLDS {
            return false;
        }
        let own = word.with_neighbours(heap);
        let mut rows = (tables.filter_map(|table| rows_of(heap, table, word.class)))
            .find(|rows| rows.contains(&own))
            .unwrap_or_default();
        rows.retain(|row| *row != own && !row.is_empty() && !self.contains(row.start));
        rows.sort_by_key(|row| row.start);
        rows.dedup();
        let range = |words| FoldedRange {
            words,
            class: word.class,
            first_accumulator: None,
        };
        self.ranges.extend(rows.into_iter().chain([own]).map(range));
        self.folds += 1;
        true
    }

    pub fn clear(&mut self) {
        (self.ranges, self.folds, self.whole) = (Vec::new(), 0, None);
    }

    /// Drops all of them, since one is no fold. Gives a word of the likeliest.
    pub fn give_up(&mut self) -> u32 {
        let last = self.ranges.pop().map(|range| range.words);
        self.unfolded = self.whole.take().or(last).unwrap_or_default();
        self.clear();
        self.unfolded.start
    }

    /// Gives accumulators, from `next` on, to the ranges whose terms may come in any order.
    pub fn number_accumulators(&mut self, mut next: u32, keeps_order: bool) {
        for range in &mut self.ranges {
            // Rounding and clamping depend on the order.
            let is_exact = !matches!(range.class, CLASS_UINT8_CLAMPED | CLASS_FLOAT32);
            let fits = next + range.element_count() <= MAX_ACCUMULATORS;
            range.first_accumulator = (is_exact && fits && !keeps_order).then_some(next);
            next += range.first_accumulator.map_or(0, |_| range.element_count());
        }
    }

    /// If the last range is long and has this address, keeps only its page. That is enough to show
    /// that most such guesses are wrong.
    pub fn narrow(&mut self, address: u32) {
        if let Some(FoldedRange { words, .. }) = self.ranges.last_mut()
            && words.contains(&address)
            && words.end - words.start > MAX_WORDS_FOLDED_AT_ONCE
        {
            let page = words_of(&(address >> PAGE_SHIFT..(address >> PAGE_SHIFT) + 1));
            let part = page.start.max(words.start)..page.end.min(words.end);
            self.whole = Some(std::mem::replace(words, part));
        }
    }

    /// Undoes [`Self::narrow`]. Returns whether there was anything to undo.
    pub fn widen(&mut self) -> bool {
        let narrowed = self.whole.take().zip(self.ranges.last_mut());
        narrowed.map(|(whole, range)| range.words = whole).is_some()
    }
}

/// The elements of an array that has this class, where 0 stands for a plain one.
fn elements_in(heap: &Heap, array: Value, class: u32) -> Option<Range<u32>> {
    let object = (array.tag() == TAG_OBJECT).then_some(array.payload())?;
    let actual = heap.value(object).tag() >> OBJECT_CLASS_SHIFT & OBJECT_CLASS_MASK;
    // A typed array has its data in the same word.
    (actual == if class == 0 { CLASS_ARRAY } else { class })
        .then(|| elements_of(heap, heap.value(object + ARRAY_ELEMENTS).payload()))
}

/// The elements of each row, if the value is a small array of such arrays.
fn rows_of(heap: &Heap, table: Value, class: u32) -> Option<Vec<Range<u32>>> {
    let words = elements_in(heap, table, 0).filter(|it| it.len() <= 2 * MAX_ROWS as usize)?;
    let rows: Vec<_> = words
        .filter_map(|word| elements_in(heap, heap.value(word), class))
        .collect();
    (rows.iter().map(Range::len).sum::<usize>() <= MAX_TABLE_WORDS).then_some(rows)
}
