//! Writes to what a variable holds. Each run of a loop may have a new array to fill, and samples
//! miss a rare write, so a site remembers the variable and not the address.

use super::writes::Writes;
use crate::machine::heap::{Heap, cell_words, pages_of};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Held {
    /// Its place among [`Attempt::variables`](super::attempt::Attempt::variables).
    variable: usize,
    /// Whether the write was to an array's elements, and not to the object itself.
    is_of_elements: bool,
    class: u32,
}

/// The cell that has an array's elements, or a typed array's data.
pub fn elements_of(heap: &Heap, object: u32) -> Option<u32> {
    let class = heap.value(object).tag() >> OBJECT_CLASS_SHIFT & OBJECT_CLASS_MASK;
    let has_them = class == CLASS_ARRAY || (CLASS_INT8..=CLASS_FLOAT64).contains(&class);
    has_them.then(|| heap.value(object + ARRAY_ELEMENTS).payload())
}

impl Held {
    /// The first of the variables that leads to this word.
    pub fn find(
        heap: &Heap,
        variables: impl Iterator<Item = Value>,
        (address, class): (u32, u32),
    ) -> Option<Self> {
        variables.enumerate().find_map(|(variable, value)| {
            let both = [false, true].map(|is_of_elements| Self {
                variable,
                is_of_elements,
                class,
            });
            both.into_iter()
                .find(|it| it.words_of(heap, value).contains(&address))
        })
    }

    /// Its words while the variables have these values.
    pub fn words(self, heap: &Heap, mut variables: impl Iterator<Item = Value>) -> Range<u32> {
        (variables.nth(self.variable)).map_or(0..0, |value| self.words_of(heap, value))
    }

    fn words_of(self, heap: &Heap, value: Value) -> Range<u32> {
        let cell = match value.tag() {
            TAG_OBJECT if self.is_of_elements => elements_of(heap, value.payload()),
            TAG_OBJECT => Some(value.payload()),
            _ => None,
        };
        cell.map_or(0..0, |cell| cell..cell + cell_words(heap.words[cell]))
    }

    /// Takes it that all these words of it are written. Returns whether that changed anything.
    pub fn note(self, heap: &Heap, words: Range<u32>, writes: &mut Writes) -> bool {
        // One write stands for the whole of a large cell.
        let words = words.start..words.end.min(words.start + LARGE_CELL_WORDS);
        let mut has_changed = false;
        for page in pages_of(&words).filter(|_| !words.is_empty()) {
            has_changed |= writes.note(heap, page << PAGE_SHIFT, self.class, true);
        }
        has_changed
    }
}
