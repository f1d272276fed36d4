//! One CPU lane's part: where its copies are, what it does at its turn, and how a batch ends.

use super::forwarding::Watch;
use super::turns::Relay;
use super::{Awaited, Batch, Call, Changes, Forwarded, Turns, Use, merged};
use crate::error::Result;
use crate::launch::cpu::worker::{Services, Worker, lock};
use crate::launch::execute::failure::Failure;
use crate::launch::plan::attempt::Tail;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::{ARENA_BASE, TAG_TOKEN};
use lateral_vm_shader::value::Value;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// It lasts for one phase of a launch.
#[derive(Default)]
pub struct Copies {
    /// A rehearsal has none, since it is always its turn.
    pub turns: Option<Arc<Turns>>,
    pub awaited: Vec<Awaited>,
    /// The first iteration of the running batch.
    pub first: u32,
    /// What has ended the batch, if it has read an outdated value.
    pub conflict: Option<Failure>,
    /// How many instructions the lane had run when its turn came, and the script's pc then.
    pub turn_began: (u64, u32),
    /// The call in which it came to its turn, in a rehearsal.
    pub waiter: Option<Call>,
    /// In a rehearsal: where its turn last came, and how many copies it had made by then.
    pub tail: Option<Tail>,
    pub copies_before_turn: Option<usize>,
    /// The word at which it last waited, and in a rehearsal the state that might be forwarded instead.
    pub(super) waited_for: u32,
    pub awaited_state: Vec<u32>,
    pub forwarded: Forwarded,
    pub(super) watch: Option<Watch>,
    /// Each copy that is predicted, in order, with the bits in which it started out different.
    pub(super) drifts: Vec<(u32, u64)>,
    /// From this pc on, an iteration leaves the awaited registers alone.
    pub release_pc: Option<u32>,
    /// Whether this one has their values and has yet to pass them on, and whether it has.
    pub is_in_head: bool,
    pub has_released: bool,
    pub(super) has_had_head: bool,
    /// The values that it was passed.
    assumed: Vec<Value>,
    /// The regions that this batch has filled, the start of the one that it is filling, and others.
    full: Vec<Range<u32>>,
    start: u32,
    spare: Vec<Range<u32>>,
    /// Heap words through which the awaited registers' cells leave the arena.
    handover: Option<u32>,
}

impl Copies {
    /// Takes from the launch what its iterations wait for, and what they pass on.
    pub fn follow(&mut self, changes: &Changes) {
        self.awaited.clone_from(&changes.registers);
        self.forwarded.clone_from(&changes.forwarded);
        self.release_pc = changes.release_pc;
    }
}

impl Worker {
    pub fn has_turn(&self) -> bool {
        self.thread.row(ROW_HAS_TURN) != 0
    }

    /// Gives the lane more room. Its earlier copies stay where they are.
    pub fn add_room_for_copies(&mut self, services: &Mutex<Services>) -> Result<()> {
        let spare = self.copies.spare.pop();
        let region = spare.map_or_else(|| self.new_region(services), Ok)?;
        let used = self.copies.start..self.thread.control[CONTROL_COPIES];
        self.copies
            .full
            .extend(Some(used).filter(|it| !it.is_empty()));
        self.copies.start = region.start;
        self.thread.control[CONTROL_COPIES..CONTROL_COPIES + 2]
            .copy_from_slice(&[region.start, region.end]);
        Ok(())
    }

    fn all_copies(&self) -> impl Iterator<Item = u32> + use<> {
        let last = self.copies.start..self.thread.control[CONTROL_COPIES];
        let regions = self.copies.full.clone().into_iter().chain([last]);
        regions.flat_map(|words| words.step_by(COPY_WORDS as usize))
    }

    /// What the running batch has done so far. Once it has its turn, nothing that it reads is in doubt.
    pub fn uses(&self) -> Vec<Use> {
        let (heap, doubted) = (
            self.calls.heap_to_read(),
            if self.has_turn() { 0 } else { 0xFF },
        );
        let mut drifts = self.copies.drifts.iter().peekable();
        let describe = |copy: u32| {
            let drift = drifts.next_if(|it| it.0 == copy).map_or(0, |it| it.1);
            let [origin, user] = [COPY_ORIGIN, COPY_USER].map(|word| heap.value(copy + word));
            let entry = self.thread.copies[origin.payload()];
            Use {
                address: origin.payload(),
                original: heap.words[origin.payload()],
                value: heap.words[copy],
                drift,
                needed: (entry >> COPY_NEEDED_SHIFT) as u8 & doubted,
                written: (entry >> COPY_WRITTEN_SHIFT) as u8,
                pc: user.payload(),
                cell: origin.tag(),
                class: user.tag(),
            }
        };
        self.all_copies().map(describe).collect()
    }

    /// The running batch, as far as it has got.
    pub fn batch_so_far(&self) -> Batch {
        Batch {
            uses: self.uses(),
            assumed: self.copies.assumed.clone(),
            ..Batch::default()
        }
    }

    pub fn copy_count(&self) -> usize {
        let full: usize = self.copies.full.iter().map(Range::len).sum();
        full / COPY_WORDS as usize
    }

    /// Checks what the running batch has read. All earlier ones must have been taken in.
    pub fn check_reads(&self, services: &Mutex<Services>) -> std::result::Result<(), Failure> {
        let batch = self.batch_so_far();
        lock(services).check(&batch, self.copies.first)
    }

    /// Waits until all earlier iterations are done. Returns false if the lane cannot go on.
    pub fn take_turn(&mut self, services: &Mutex<Services>) -> Result<bool> {
        if self.has_turn() {
            return Ok(true);
        }
        let batch = self.batch_so_far();
        let was_compiled = self.thread.stopwatch.switch(false);
        if let Some(turns) = &self.copies.turns
            && !turns.wait(self.copies.first, &self.stop, None)?
        {
            self.thread.set_row(ROW_STATUS, STATUS_RUNNING);
            return Ok(false);
        }
        self.thread.stopwatch.switch(was_compiled);
        self.copies.has_released = false;
        let mut services = lock(services);
        let checked = services.check(&batch, self.copies.first);
        self.copies.conflict = checked.err();
        let Services { machine, ledger } = &mut *services;
        for (copy, it) in self.all_copies().zip(batch.uses) {
            let latest = it.original ^ machine.launch_memory.changes[it.address];
            machine.heap.words[copy] = merged(latest, it.value, it.written);
        }
        self.skip_to_epoch(ledger.changes.next_epoch);
        self.copies.awaited.clone_from(&ledger.changes.registers);
        self.copies.turn_began.0 = self.usage.instructions;
        if self.thread.row(ROW_IS_STEPPING) == 0 {
            self.copies.turn_began.1 = self.thread.script_pc();
            self.copies.waiter = self.running_call();
        }
        if self.copies.turns.is_none() {
            self.copies.tail = self.tail_from_here();
            self.copies.copies_before_turn = Some(self.all_copies().count());
        }
        self.thread.set_row(ROW_HAS_TURN, 1);
        Ok(checked.is_ok())
    }

    /// Waits for the awaited registers alone. Returns false unless they came before the lane's turn.
    fn take_passed_values(&mut self) -> Result<bool> {
        let copies = &self.copies;
        let Some(turns) = copies
            .turns
            .as_ref()
            .filter(|_| copies.release_pc.is_some())
        else {
            return Ok(false);
        };
        if self.has_turn() || !copies.assumed.is_empty() {
            return Ok(!copies.assumed.is_empty());
        }
        let was_compiled = self.thread.stopwatch.switch(false);
        turns.wait(copies.first, &self.stop, Some(Relay::Registers))?;
        self.thread.stopwatch.switch(was_compiled);
        let Some(values) = turns.passed_to(Relay::Registers, copies.first) else {
            return Ok(false);
        };
        for (awaited, &value) in self.copies.awaited.iter_mut().zip(&values) {
            awaited.value = value;
        }
        self.copies.assumed = values;
        self.copies.turn_began = (self.usage.instructions, self.thread.script_pc());
        Ok(true)
    }

    /// Serves a lane that has stopped at a token. Returns false unless that is an awaited register's.
    pub fn await_token(&mut self, services: &Mutex<Services>) -> Result<bool> {
        let register = self.thread.row(ROW_DETAIL).wrapping_neg();
        let is_awaited = self.copies.awaited.iter().any(|it| it.register == register);
        if !is_awaited || !(self.take_passed_values()? || self.take_turn(services)?) {
            return Ok(false);
        }
        self.begin_head();
        let (end, mut was_in_stack) = (self.thread.row(ROW_HIGH_WATER), false);
        for slot in &mut self.thread.stack[0..end] {
            if let Some(awaited) = self.copies.awaited.iter().find(|it| it.token.0 == *slot) {
                was_in_stack |= awaited.register == register;
                *slot = awaited.value.0;
            }
        }
        Ok(was_in_stack)
    }

    /// Puts the awaited registers where a collection will move their cells out of the arena.
    fn hand_over_registers(&mut self, services: &Mutex<Services>) -> Result<Range<u32>> {
        let count = self.copies.awaited.len() as u32;
        if count > 0 && self.copies.handover.is_none() {
            self.copies.handover = Some(self.new_region(services)?.start);
        }
        let start = self.copies.handover.unwrap_or(0);
        for (word, awaited) in (start..).zip(self.copies.awaited.clone()) {
            let value = Value(self.thread.stack[LANE_FRAME + awaited.register]);
            self.calls.heap().words[word] = value.0;
            let is_awaited = self.copies.awaited.iter().any(|it| it.token == value);
            // The collector refuses any other token.
            let is_foreign = value.tag() == TAG_TOKEN && !is_awaited;
            if is_foreign || (value.is_pointer() && value.payload() >= ARENA_BASE) {
                self.remember(word);
            }
        }
        Ok(start..start + count)
    }

    /// Ends a batch that is done. Gives `None` if the lane has failed after all.
    pub fn end_batch(&mut self, services: &Mutex<Services>) -> Result<Option<Batch>> {
        let room = self.thread.row(ROW_LIMIT) - self.thread.row(ROW_TOP);
        if (room as usize) < self.copies.awaited.len()
            && !self.collect_now(services, self.copies.awaited.len() as u32)?
        {
            return Ok(None);
        }
        let registers = self.hand_over_registers(services)?;
        let is_shared = !registers.is_empty() || self.all_copies().next().is_some();
        let has_results = self.thread.row(ROW_LIMIT) != self.thread.row(ROW_REMEMBERED_END);
        // Nothing that a later iteration can reach may be left pointing into the arena.
        if is_shared && has_results && !self.collect_now(services, 0)? {
            return Ok(None);
        }
        if !registers.is_empty() {
            // The next iteration gets its tokens back with a new copy of the frame.
            self.thread.set_row(ROW_ORIGIN, 0);
        }
        let batch = Batch {
            registers: registers
                .map(|word| self.calls.heap().value(word))
                .collect(),
            next_epoch: self.epoch() + 1,
            ..self.batch_so_far()
        };
        self.clear_copies();
        Ok(Some(batch))
    }

    /// Drops all copies, and keeps their regions for the next batch.
    pub fn clear_copies(&mut self) {
        let was_watching =
            std::mem::take(&mut self.copies.is_in_head) || self.copies.watch.is_some();
        self.end_watch();
        if was_watching {
            self.pace_head();
        }
        if self.copies.turns.is_none() && self.copies.waited_for != 0 {
            self.copies.awaited_state = self.state_at_wait();
        }
        (self.copies.waited_for, self.copies.has_had_head) = (0, false);
        for copy in self.all_copies() {
            let address = self.calls.heap().value(copy + COPY_ORIGIN).payload();
            self.thread.copies[address] = 0;
        }
        self.copies.spare.append(&mut self.copies.full);
        self.thread.control[CONTROL_COPIES] = self.copies.start;
        if self.has_turn() && !self.copies.has_released {
            self.usage.awaited_instructions += self.usage.instructions - self.copies.turn_began.0;
        }
        if self.has_turn() {
            self.usage.tail_instructions += self.usage.instructions - self.copies.turn_began.0;
        }
        self.thread.set_row(ROW_HAS_TURN, 0);
        self.copies.drifts.clear();
        self.copies.assumed.clear();
    }

    /// To be called before the launch's pages are given back.
    pub fn drop_copies(&mut self) {
        self.clear_copies();
        self.copies = Copies::default();
        self.thread.control[CONTROL_COPIES..CONTROL_COPIES + 2].fill(0);
    }
}
