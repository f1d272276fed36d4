//! A CPU lane's memory: its arena, and the regions that it takes for its results and its log.

use super::worker::{Services, Worker, lock};
use crate::error::Result;
use crate::machine::Machine;
use crate::machine::heap::pages_of;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use std::ops::Range;
use std::sync::Mutex;

/// A lane collects after at least this much allocation, which is little enough to stay in cache.
pub(super) const NURSERY_WORDS: u32 = 1 << 16;
/// A lane that is measuring collects this often, to see how much it keeps.
const MEASURING_WORDS: u32 = 512;
const MAX_REGION_WORDS: u32 = 96 * PAGE_WORDS;

impl Worker {
    /// Lists a heap word that points into the arena. There must be room for that.
    pub fn remember(&mut self, address: u32) {
        let limit = self.thread.row(ROW_LIMIT) - 1;
        self.thread.set_row(ROW_LIMIT, limit);
        self.calls.heap().words[limit] = address.into();
    }

    /// Collects between two iterations, and leaves this many words free. Returns whether it can go on.
    pub fn collect_now(&mut self, services: &Mutex<Services>, words: u32) -> Result<bool> {
        self.thread.set_row(ROW_STATUS, STATUS_NEEDS_ROOM);
        self.thread.set_row(ROW_DETAIL, words);
        self.collect(services)
    }

    /// Takes the page faults of the memory that a first rehearsal uses.
    pub fn touch_memory(&self, machine: &mut Machine) {
        for start in [
            self.arena.start,
            self.arena.start + self.arena.len() as u32 / 2,
        ] {
            machine.heap.words[start] = 0;
        }
        machine.launch_memory.spare[0] = 0;
        for first in [0, machine.launch_memory.max_marks] {
            machine.launch_memory.marks[first] = 0;
        }
    }

    /// Puts off the next collection by this many words, if the arena has them.
    pub fn widen_room(&mut self, words: u32) {
        let half = self.arena.len() as u32 / 2;
        let half_end = self.arena.start + (1 + self.thread.row(ROW_COLLECTIONS) % 2) * half;
        let [limit, end] = [ROW_LIMIT, ROW_REMEMBERED_END].map(|row| self.thread.row(row));
        if limit - self.thread.row(ROW_TOP) < words && end + words <= half_end {
            let remembered = &mut self.calls.heap().words[limit..end + words];
            remembered.copy_within(..(end - limit) as usize, words as usize);
            self.thread.set_row(ROW_LIMIT, limit + words);
            self.thread.set_row(ROW_REMEMBERED_END, end + words);
        }
    }

    /// Moves its results out of the arena. Returns false if one turns out to hold a token.
    pub fn move_results(&mut self, services: &Mutex<Services>) -> Result<bool> {
        if self.thread.row(ROW_LIMIT) == self.thread.row(ROW_REMEMBERED_END) {
            return Ok(true);
        }
        self.thread.set_row(ROW_STATUS, STATUS_FINISHING);
        self.collect(services)
    }

    /// Sets when the next collection comes.
    pub(super) fn limit_room(&mut self, live: u32, wanted: u32) {
        let words = wanted
            + match self.collects_every {
                Some(every) => u32::from(every.get()) - 1,
                None if self.is_measuring => MEASURING_WORDS.max(live / 2),
                None => NURSERY_WORDS.max(live * 4),
            };
        let limit = self
            .thread
            .row(ROW_LIMIT)
            .min(self.thread.row(ROW_TOP).saturating_add(words));
        self.thread.set_row(ROW_LIMIT, limit);
        self.thread.set_row(ROW_REMEMBERED_END, limit);
    }

    fn next_region_words(&mut self) -> u32 {
        self.has_taken_region = true;
        self.region_words = (self.region_words * 2).min(MAX_REGION_WORDS);
        self.region_words
    }

    /// Returns whether the lane can go on.
    pub(super) fn collect(&mut self, services: &Mutex<Services>) -> Result<bool> {
        while !self.thread.collect() {
            if self.thread.row(ROW_STATUS) == STATUS_TOKEN {
                return Ok(false);
            }
            let words = std::mem::take(&mut self.thread.control[CONTROL_WANTED])
                .max(self.next_region_words());
            let Services { machine, ledger } = &mut *lock(services);
            let region = ledger.workspace.fresh_region(&mut machine.heap, words)?;
            if ledger.shares_results {
                (ledger.tracking).add_for_scout(&mut machine.heap, pages_of(&region));
            }
            self.usage.escaped_words += region.len() as u64;
            self.thread.control[CONTROL_FRESH..CONTROL_FRESH + 2]
                .copy_from_slice(&[region.start, region.end]);
        }
        let live = (self.thread.row(ROW_TOP) - self.arena.start) % (self.arena.len() as u32 / 2);
        let wanted = if self.thread.row(ROW_STATUS) == STATUS_DONE {
            0
        } else {
            self.thread.row(ROW_DETAIL)
        };
        self.usage.peak_live_words = self.usage.peak_live_words.max(live + wanted);
        self.limit_room(live, wanted);
        Ok(self.thread.row(ROW_STATUS) != STATUS_NO_ARENA)
    }

    pub(super) fn close_log_region(&mut self) {
        self.log
            .push(self.log_start..self.thread.control[CONTROL_LOG]);
    }

    /// Words that last until the launch ends.
    pub fn new_region(&mut self, services: &Mutex<Services>) -> Result<Range<u32>> {
        let words = self.next_region_words();
        let Services { machine, ledger } = &mut *lock(services);
        ledger.workspace.log_region(&mut machine.heap, words)
    }

    pub(super) fn replace_log_region(&mut self, services: &Mutex<Services>) -> Result<()> {
        self.close_log_region();
        let region = self.new_region(services)?;
        self.log_start = region.start;
        self.thread.control[CONTROL_LOG..CONTROL_LOG + 2]
            .copy_from_slice(&[region.start, region.end]);
        Ok(())
    }
}
