//! Lays out the GPU lanes' private copies, and finds the value that each word ends with.

use super::failure::{Cause, Failure};
use super::lanes::Ledger;
use crate::error::Result;
use crate::gpu::Device;
use crate::launch::plan::folded::SharedWord;
use crate::machine::Machine;
use crate::machine::heap::{Heap, pages_of};
use lateral_vm_shader::kernel::Binding;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::PAGE_WORDS;
use std::ops::Range;

/// What the copies of all lanes may take together.
const MAX_WORDS: u32 = 1 << 25;

/// Some bytes that a committed launch leaves in a word. The mask has all their bits.
pub struct LastWrite {
    address: u32,
    mask: u64,
    value: u64,
}

impl LastWrite {
    pub fn apply(&self, machine: &mut Machine) -> Result<()> {
        let words = self.address..self.address + 1;
        machine.bring_here(words.clone())?;
        let word = &mut machine.heap.change(words)[0];
        *word ^= (*word ^ self.value) & self.mask;
        Ok(())
    }
}

/// The marks that the tallies of this many copied words take.
pub fn tally_marks(words: usize) -> u32 {
    (words as u32 * TALLY_ENTRIES).next_multiple_of(PAGE_WORDS)
}

fn run_length(ledger: &Ledger) -> u32 {
    ledger.predictions.as_ref().map_or(1, |it| it.batch)
}

/// The most lanes that this many iterations can use.
pub fn most_lanes(ledger: &Ledger, copied_words: &[u32], count: u32) -> u32 {
    match copied_words.len() as u32 {
        0 => count,
        words => count
            .div_ceil(run_length(ledger))
            .min(MAX_WORDS / (2 * words)),
    }
}

/// Makes room for the copies, writes their tables, and tells the lanes of them.
pub fn lay_out(
    heap: &mut Heap,
    ledger: &mut Ledger,
    (copied_words, count): (&[u32], u32),
    parameters: &mut Parameters,
) -> Result<()> {
    let (copy_count, run_length) = (copied_words.len() as u32, run_length(ledger));
    if copy_count == 0 {
        return Ok(());
    }
    let runs = count.div_ceil(run_length);
    let mut table: Vec<u64> = copied_words.iter().map(|&it| it.into()).collect();
    if let Some(predictions) = &ledger.predictions {
        for first in (0..count).step_by(run_length as usize) {
            let words = predictions.words.iter().zip(predictions.drifts(first));
            table.extend(words.map(|(&address, drift)| heap.words[address] ^ drift));
        }
    }
    let start = ledger.workspace.log_region(heap, table.len() as u32)?.start;
    (heap.change(start..start + table.len() as u32)).copy_from_slice(&table);
    let words = parameters.lane_count.next_multiple_of(COPY_GROUP) * copy_count * 2;
    *parameters = Parameters {
        copies: ledger.workspace.blank_words(heap, words)?,
        copy_count,
        copied_words: start,
        predictions: start + copy_count,
        predicted_count: (table.len() as u32 - copy_count) / runs,
        predicted_runs: runs,
        run_length,
        ..*parameters
    };
    Ok(())
}

/// The kernel's `copy_address`, for the lane that ran the iteration.
fn copy_address(parameters: &Parameters, number: u32, iteration: u32) -> u32 {
    let lane = iteration / parameters.run_length % parameters.lane_count;
    let row = lane / COPY_GROUP * parameters.copy_count + number;
    parameters.copies + row * 2 * COPY_GROUP + lane % COPY_GROUP
}

/// Each iteration that was the last to write some bytes of a word, with the mask of those.
fn last_writers(tally: &[u32]) -> Vec<(u32, u64)> {
    let mut writers: Vec<(u32, u64)> = Vec::new();
    // Even a byte that was the same counts, since a reference changes as its cell leaves the arena.
    let has_changed = tally[TALLY_BYTES as usize] >> TALLY_CHANGED_SHIFT != 0;
    for byte in (0..8).filter(|_| has_changed) {
        let [of_word, of_byte] = [TALLY_WORD_WRITER, TALLY_BYTE_WRITERS + byte];
        let latest = tally[of_word as usize].max(tally[of_byte as usize]);
        let Some(iteration) = latest.checked_sub(1) else {
            continue;
        };
        match writers.last_mut().filter(|it| it.0 == iteration) {
            Some((_, mask)) => *mask |= 0xFF << (8 * byte),
            None => writers.push((iteration, 0xFF << (8 * byte))),
        }
    }
    writers
}

/// Gives the tallies of these copied words, unless they show a conflict.
pub fn check_tallies(
    gpu: &mut Device,
    words: &[u32],
) -> Result<std::result::Result<Vec<u32>, Failure>> {
    let tallies = match words.len() as u32 {
        0 => Vec::new(),
        count => gpu.read(Binding::Marks, count * TALLY_ENTRIES)?,
    };
    Ok(first_conflict(&tallies, words).map_or(Ok(tallies), Err))
}

/// The first iteration that may have read an outdated value.
fn first_conflict(tallies: &[u32], words: &[u32]) -> Option<Failure> {
    let conflict = |(tally, &address): (&[u32], &u32)| {
        let [bytes, needer, changer] =
            [TALLY_BYTES, TALLY_LAST_NEEDER, TALLY_FIRST_CHANGER].map(|it| tally[it as usize]);
        let word = SharedWord {
            address,
            cell: 0,
            class: 0,
        };
        (bytes & bytes >> TALLY_CHANGED_SHIFT != 0 && needer > !changer).then(|| Failure {
            iteration: !changer + 1,
            ..Failure::new(Cause::Conflict(word))
        })
    };
    let conflicts = tallies
        .chunks(TALLY_ENTRIES as usize)
        .zip(words)
        .filter_map(conflict);
    conflicts.min_by_key(|it| it.iteration)
}

/// To be called once `count` iterations have succeeded.
pub fn last_writes(
    gpu: &mut Device,
    heap: &mut Heap,
    (words, tallies, count): (&[u32], &[u32], u32),
    parameters: &Parameters,
) -> Result<Vec<LastWrite>> {
    if words.is_empty() {
        return Ok(Vec::new());
    }
    let mut sources = Vec::new();
    for (number, tally) in (0..).zip(tallies.chunks(TALLY_ENTRIES as usize)) {
        let writers = match number < parameters.predicted_count {
            true => vec![(count - 1, u64::MAX)],
            false => last_writers(tally),
        };
        for (iteration, mask) in writers {
            let copy = copy_address(parameters, number, iteration);
            sources.push((copy, words[number as usize], mask));
        }
    }
    sources.sort_unstable();
    let mut pages: Vec<Range<u32>> = Vec::new();
    for page in sources.iter().map(|it| pages_of(&(it.0..it.0 + 1))) {
        match pages.last_mut().filter(|it| it.end >= page.start) {
            Some(run) => run.end = page.end,
            None => pages.push(page),
        }
    }
    gpu.download(heap, &pages)?;
    let write = |(copy, address, mask): (u32, u32, u64)| LastWrite {
        address,
        mask,
        value: heap.words[copy],
    };
    Ok(sources.into_iter().map(write).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_may_be_changed_once_no_later_iteration_needs_it() {
        for (needed, needer, changer, conflict) in [
            (1, 9, 5, Some(6)),
            (1, 5, 5, None),
            (1, 4, 5, None),
            (2, 9, 5, None),
        ] {
            let mut tally = [0; TALLY_ENTRIES as usize];
            tally[..3].copy_from_slice(&[needed | 1 << TALLY_CHANGED_SHIFT, needer, !changer]);
            assert_eq!(
                first_conflict(&tally, &[7]).map(|it| it.iteration),
                conflict
            );
        }
    }

    #[test]
    fn a_byte_comes_from_the_later_of_its_own_writer_and_the_word_s() {
        let changed = |bytes: u32| bytes << TALLY_CHANGED_SHIFT;
        let tally = [changed(0xFF), 0, 0, 6, 9, 9, 2, 2, 0, 0, 0, 0];
        assert_eq!(last_writers(&tally), [(8, 0xFFFF), (5, !0xFFFF)]);
        let tally = [changed(0x10), 0, 0, 0, 0, 0, 0, 0, 4, 4, 0, 0];
        assert_eq!(last_writers(&tally), [(3, 0xFFFF << 32)]);
        assert_eq!(last_writers(&[0xFF, 0, 0, 6, 0, 0, 0, 0, 0, 0, 0, 0]), []);
    }
}
