//! Names a large cell by the way to it from a loop's variables. Each run of the loop, and each run
//! of the script, may have another cell at the end of the same way.

use super::attempt::Attempt;
use crate::machine::heap::{Heap, cell_words, kind_of};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::ops::Range;

/// A search looks into this many small cells from the frame, and as many from top-level variables.
const MAX_SEARCHED_CELLS: usize = 256;
const MAX_SEARCHED_WORDS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Path {
    /// Its place among [`Attempt::variables`].
    variable: usize,
    /// The word to follow in each small cell on the way.
    steps: Vec<u32>,
}

/// The words of a small cell that may lead on. Prototypes lead only to the built-ins.
fn links(heap: &Heap, value: Value) -> Range<u32> {
    let cell = value.payload();
    if ![TAG_OBJECT, TAG_BLOCK].contains(&value.tag()) || large_pages(heap, value).is_some() {
        return 0..0;
    }
    match kind_of(heap.words[cell]) {
        KIND_OBJECT => OBJECT_PROTOTYPE + 1..cell_words(heap.words[cell]),
        KIND_BLOCK => 1..cell_words(heap.words[cell]),
        _ => 0..0,
    }
}

fn large_pages(heap: &Heap, value: Value) -> Option<Range<u32>> {
    let page = (value.tag() == TAG_BLOCK).then(|| value.payload() >> PAGE_SHIFT);
    heap.large_cell_at(page?)
}

impl Path {
    /// The pages of the large cell that it leads to now.
    pub fn follow(&self, heap: &Heap, frame: &[Value]) -> Option<Range<u32>> {
        let step = |value: Value, word: &u32| {
            (links(heap, value).contains(word)).then(|| heap.value(value.payload() + word))
        };
        let start = Attempt::variables(frame, heap).nth(self.variable)?;
        large_pages(heap, self.steps.iter().try_fold(start, step)?)
    }

    /// The shortest to the large cell that starts on this page, but for those that have misled before.
    pub fn find(heap: &Heap, frame: &[Value], page: u32, misleading: &[Self]) -> Option<Self> {
        let start = |(variable, value): (usize, Value)| {
            let steps = Vec::new();
            value
                .is_pointer()
                .then_some((Self { variable, steps }, value))
        };
        let mut variables = Attempt::variables(frame, heap).enumerate();
        let own = variables
            .by_ref()
            .take(frame.len())
            .filter_map(start)
            .collect();
        search(heap, own, page, misleading).or_else(|| {
            search(
                heap,
                variables.filter_map(start).collect(),
                page,
                misleading,
            )
        })
    }
}

fn search(
    heap: &Heap,
    mut queue: VecDeque<(Path, Value)>,
    page: u32,
    misleading: &[Path],
) -> Option<Path> {
    // A cell is looked into again by each other way to it, since the first may have misled.
    for _ in 0..MAX_SEARCHED_CELLS {
        let (path, value) = queue.pop_front()?;
        for word in links(heap, value).take(MAX_SEARCHED_WORDS) {
            let next = heap.value(value.payload() + word);
            let longer = || Path {
                steps: [&path.steps[..], &[word]].concat(),
                ..path
            };
            match large_pages(heap, next) {
                Some(pages) if pages.start == page && !misleading.contains(&longer()) => {
                    return Some(longer());
                }
                None if next.is_pointer() && queue.len() < MAX_SEARCHED_CELLS => {
                    queue.push_back((longer(), next))
                }
                _ => {}
            }
        }
    }
    None
}
