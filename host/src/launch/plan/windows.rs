//! Arrays that are written at affine indexes. Each iteration owns a window of such an array, and
//! windows never overlap, so an access needs no mark: only a test that it is in its own window.

use crate::launch::execute::lanes::Phase;
use crate::launch::execute::tracking::Tracking;
use crate::machine::Machine;
use crate::machine::heap::kind_of;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;

/// A rehearsal that has written more is not worth searching.
const MAX_SEARCHED_PAGES: usize = 96;
const PAGE_BYTES: u64 = PAGE_WORDS as u64 * 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Windows {
    /// The heap byte at which the first iteration's starts.
    pub first_byte: u64,
    /// The size of an outer iteration's, and of the part of it that an inner iteration owns.
    pub outer_bytes: u32,
    pub inner_bytes: u32,
}

/// The bytes of one array that one iteration has used.
#[derive(Clone)]
struct Touch {
    outer: u64,
    turn: u64,
    bytes: Range<u64>,
}

impl Windows {
    pub fn moved(self, bytes: i64) -> Option<Self> {
        let first_byte = self.first_byte.checked_add_signed(bytes)?;
        Some(Self { first_byte, ..self })
    }

    /// Those of a run that starts this many outer iterations later.
    pub fn after(self, turns: i64) -> Option<Self> {
        self.moved(turns.checked_mul(self.outer_bytes.into())?)
    }

    /// The pages of this many outer iterations' windows.
    pub fn pages(&self, count: u32) -> Range<u32> {
        let end = self.first_byte + u64::from(count) * u64::from(self.outer_bytes);
        (self.first_byte / PAGE_BYTES) as u32
            ..u32::try_from(end.div_ceil(PAGE_BYTES)).unwrap_or(u32::MAX)
    }

    /// `touches` are in order, and an outer iteration has about `trips` inner ones.
    fn fitting(touches: &[Touch], trips: u64) -> Option<Self> {
        let first = touches.first()?;
        let distance = |to: &Touch| to.bytes.start.checked_sub(first.bytes.start);
        let inner = match touches.get(1).filter(|next| next.outer == first.outer) {
            Some(next) => distance(next)? / (next.turn - first.turn),
            None => touches
                .iter()
                .map(|it| it.bytes.end - it.bytes.start)
                .max()?,
        };
        let outer = match touches.last().filter(|last| last.outer != first.outer) {
            Some(last) => {
                (distance(last)? + first.turn * inner).checked_sub(last.turn * inner)?
                    / (last.outer - first.outer)
            }
            None => inner * trips,
        };
        let first_byte = first
            .bytes
            .start
            .checked_sub(first.outer * outer + first.turn * inner)?;
        let fits = |it: &Touch| {
            let start = first_byte + it.outer * outer + it.turn * inner;
            (it.turn + 1) * inner <= outer
                && start <= it.bytes.start
                && it.bytes.end <= start + inner
        };
        touches.iter().all(fits).then_some(Self {
            first_byte,
            outer_bytes: outer.try_into().ok()?,
            inner_bytes: inner.try_into().ok()?,
        })
    }

    /// Reads a rehearsal's marks, which are one to a byte. Gives the first page of each large cell
    /// whose uses fit windows.
    pub fn find(machine: &Machine, tracking: &Tracking, phase: &Phase) -> Vec<(u32, Self)> {
        let is_inner = phase.parameters.phase == PHASE_INNER;
        let offset = if is_inner {
            machine.launch_memory.max_marks
        } else {
            0
        };
        let mut cells: BTreeMap<u32, BTreeMap<u32, Range<u64>>> = BTreeMap::new();
        let runs = tracking
            .runs
            .iter()
            .filter(|run| !run.is_copied)
            .filter_map(|run| Some((machine.heap.large_cell_at(run.pages.start)?.start, run)));
        for (cell, run) in runs.take(MAX_SEARCHED_PAGES) {
            let mut byte = u64::from(run.pages.start) * PAGE_BYTES;
            let marks =
                &machine.launch_memory.marks[run.marks.start + offset..run.marks.end + offset];
            for alike in marks.chunk_by(|a, b| a == b) {
                let end = byte + alike.len() as u64;
                if alike[0] != 0 {
                    let user = if alike[0] & MARK_MANY_READERS == 0 {
                        (alike[0] >> 2) - 1
                    } else {
                        u32::MAX
                    };
                    let bytes = cells
                        .entry(cell)
                        .or_default()
                        .entry(user)
                        .or_insert(byte..end);
                    *bytes = bytes.start.min(byte)..bytes.end.max(end);
                }
                byte = end;
            }
        }
        let trips = if is_inner {
            phase.count / phase.parameters.parent_count
        } else {
            1
        };
        let windows_of = |(cell, users): (u32, BTreeMap<u32, Range<u64>>)| {
            let has_values = kind_of(machine.heap.words[cell << PAGE_SHIFT]) == KIND_BLOCK;
            let touch = |(iteration, bytes)| {
                let Range { start, end }: Range<u64> = bytes;
                // A value's claim is for its first byte.
                let bytes = start..if has_values {
                    end.next_multiple_of(8)
                } else {
                    end
                };
                let miss = phase.miss(&machine.heap, iteration, 0);
                (iteration < phase.count).then(|| Touch {
                    outer: miss.outer.into(),
                    turn: miss.turn.into(),
                    bytes,
                })
            };
            let touches: Vec<Touch> = users.into_iter().map(touch).collect::<Option<_>>()?;
            Some((cell, Self::fitting(&touches, trips.into())?))
        };
        cells.into_iter().filter_map(windows_of).collect()
    }
}
