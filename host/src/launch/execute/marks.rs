//! Tracks the pages that a launch may write, and finds the words that start with marks of their own.

use super::gpu_copies::tally_marks;
use super::lanes::{Lanes, Ledger};
use crate::error::Result;
use crate::launch::plan::attempt::Attempt;
use crate::launch::plan::writes::Writes;
use crate::machine::Machine;
use crate::machine::heap::{Heap, pages_of};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use std::ops::Range;

/// Of two marks for the same word, the later wins.
type Marks = Vec<(Range<u32>, u32)>;

fn alone(address: u32) -> Range<u32> {
    address..address + 1
}

/// A CPU lane needs a copy of such a word even to read it.
fn marks_for_copied_pages(
    heap: &Heap,
    ledger: &Ledger,
    attempt: &Attempt,
    writes: &Writes,
) -> Marks {
    let reserved = attempt.lookahead.iter().flat_map(|it| it.written_words());
    let contended = writes.contended().chain(attempt.contended.iter().cloned());
    let is_covered = |words: &Range<u32>| {
        let page = words.start >> PAGE_SHIFT;
        heap.pages[page] & PAGE_FREE == 0 && ledger.tracking.copied.covers(heap, page)
    };
    let copied = reserved.map(alone).chain(contended.filter(is_covered));
    let predicted = ledger.predictions.iter().flat_map(|it| &it.words);
    let single = predicted
        .chain(&attempt.forwarded.words)
        .copied()
        .map(alone);
    let awaited = attempt.awaited_words.iter().cloned().chain(single);
    (copied.map(|words| (words, MARK_COPIED)))
        .chain(awaited.map(|words| (words, MARK_AWAITED)))
        .collect()
}

/// A GPU lane may not use what is awaited, or what an iterator has written in running ahead.
fn marks_for_copied_words(words: &[u32], attempt: &Attempt) -> Marks {
    let copied = (words.iter().copied().map(alone)).zip((MARK_FIRST_COPY..).step_by(4));
    let reserved = attempt.lookahead.iter().flat_map(|it| it.written_words());
    let reserved = reserved.map(|it| (alone(it), MARK_FOREIGN));
    let awaited = attempt
        .awaited_words
        .iter()
        .map(|it| (it.clone(), MARK_AWAITED));
    copied.chain(awaited).chain(reserved).collect()
}

/// Nor may it write what the iterator has read. No page without marks can be written anyway.
fn marks_for_words_read_ahead(heap: &Heap, attempt: &Attempt) -> Marks {
    let mut read: Vec<u32> = (attempt.lookahead.iter().flat_map(|it| it.read_words()))
        .filter(|&it| heap.pages[it >> PAGE_SHIFT] & PAGE_TRACKED != 0)
        .collect();
    read.sort_unstable();
    let runs = read.chunk_by(|a, b| a + 1 == *b);
    runs.map(|run| (run[0]..run[0] + run.len() as u32, MARK_MANY_READERS))
        .collect()
}

pub fn track(
    machine: &mut Machine,
    lanes: &dyn Lanes,
    ledger: &mut Ledger,
    attempt: &Attempt,
    writes: &Writes,
) -> Result<Marks> {
    let (heap, granule) = (&mut machine.heap, writes.small_granule());
    let mut marks = if let Some(words) = lanes.copied_words() {
        ledger.tracking.mark_count = tally_marks(words.len());
        marks_for_copied_words(words, attempt)
    } else {
        ledger.tracking.copied = attempt.strategy.copied.clone();
        ledger.tracking.copied.small_cells |=
            lanes.prefers_copies() && attempt.strategy.nest.is_none();
        marks_for_copied_pages(heap, ledger, attempt, writes)
    };
    // A folded place needs its mark, and a tail needs those of all places.
    let owners = if attempt.folded.is_empty() && !lanes.parks_tails() {
        attempt.count
    } else {
        0
    };
    writes.track(heap, &mut ledger.tracking, owners, &attempt.strategy.copied);
    for &array in &attempt.grown_arrays {
        marks.push((alone(array + ARRAY_ELEMENTS), MARK_MANY_READERS));
        marks.push((alone(array + ARRAY_LENGTH), MARK_APPENDED));
    }
    marks.extend(
        attempt
            .tripwire
            .map(|(address, mark)| (alone(address), mark)),
    );
    for (words, _) in &marks {
        ledger.tracking.add(heap, pages_of(words), granule);
    }
    for range in &attempt.folded.ranges {
        // Their old values are needed before it is known whether the launch will commit.
        machine.bring_here(range.words.clone())?;
        let granule = element_shift(range.class).min(granule);
        ledger
            .tracking
            .add(&mut machine.heap, pages_of(&range.words), granule);
        marks.push((range.words.clone(), MARK_FOLDED));
    }
    if lanes.copied_words().is_some() {
        marks.extend(marks_for_words_read_ahead(&machine.heap, attempt));
    }
    Ok(marks)
}
