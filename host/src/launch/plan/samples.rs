//! Runs one sample of a rehearsal.

use super::sampler::{Coverage, LIGHT_INSTRUCTIONS, Sampler};
use super::writes::is_trackable;
use crate::error::Result;
use crate::launch::cpu::copies::Turns;
use crate::launch::cpu::undo::clear_marks;
use crate::launch::cpu::worker::{Services, Worker, lock};
use crate::launch::execute::failure::{Cause, Failure};
use crate::platform::clock::Instant;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::runtime::Runtime;
use std::sync::{Arc, Mutex};

/// What folds cost is found by stopping after each instruction at first, and then after every so many.
const EXACT_INSTRUCTIONS: u64 = 1500;
const COUNTING_FUEL: [u32; 2] = [1, 499];
const DRIVER_ROUTINES: [Runtime; 5] = [
    Runtime::FoldOperation,
    Runtime::FoldSelect,
    Runtime::FoldLoad,
    Runtime::FoldStore,
    Runtime::FlushFolds,
];
const MAX_TRACKED_PAGES: usize = 2048;
fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|it| Instant::now() > it)
}

impl Sampler<'_> {
    /// Like [`Worker::run`], up to this count of instructions.
    fn advance(&mut self, services: &Mutex<Services>, limit: u64) -> Result<bool> {
        let phase = self.worker.thread.parameters.phase;
        let is_studied = self.studies(phase);
        if let Some(mut watcher) = self.watcher.take_if(|_| is_studied) {
            let outcome = self.watch(&mut watcher, services, limit);
            self.watcher = Some(watcher);
            return outcome;
        }
        let worker = &mut *self.worker;
        let start = worker.usage.instructions;
        // A turn that outlasts all before it has shown enough.
        let follows_turns = matches!(self.coverage, Coverage::Opening | Coverage::Only(_));
        let is_overlong = |worker: &Worker| {
            let copies = &worker.copies;
            let began = copies.turn_began.0;
            worker.has_turn()
                && !(follows_turns || copies.is_in_head || copies.has_released)
                && worker.usage.instructions - began
                    > LIGHT_INSTRUCTIONS.max(2 * began.saturating_sub(start))
        };
        let deadline = self.deadline;
        let goes_on = |worker: &Worker| {
            worker.usage.instructions < limit && !is_overlong(worker) && !has_passed(deadline)
        };
        let has_folds = worker.thread.parameters.has_folds != 0;
        if !has_folds || self.study.is_some() || self.coverage != Coverage::Thorough {
            return worker.run(services, goes_on);
        }
        let driver = DRIVER_ROUTINES.map(|it| lock(services).machine.runtime(it).0);
        loop {
            let before = worker.usage.instructions;
            worker.thread.pace(
                COUNTING_FUEL[usize::from(before > EXACT_INSTRUCTIONS)],
                0,
                false,
            );
            let is_done = worker.run(services, |_| false)?;
            let thread = &worker.thread;
            if (thread.frames()).any(|it| driver.contains(&thread.stack[it.base + FRAME_CALLEE])) {
                self.fold_instructions += worker.usage.instructions - before;
            }
            let has_failed =
                thread.row(ROW_STATUS) != STATUS_RUNNING || worker.copies.conflict.is_some();
            if is_done || has_failed || !goes_on(worker) {
                return Ok(is_done);
            }
        }
    }

    /// Runs one iteration, and tracks each page as it is first written.
    pub(super) fn run_sample(
        &mut self,
        services: &Mutex<Services>,
        sample: u32,
        budget: u64,
    ) -> Result<bool> {
        let limit = self.worker.usage.instructions + budget;
        self.worker.assign(sample..sample + 1);
        while !self.advance(services, limit)? {
            let Services { machine, ledger } = &mut *lock(services);
            let Cause::Untracked { address, class } =
                Failure::of_lane(|row| self.worker.thread.row(row)).cause
            else {
                return Ok(false);
            };
            if !is_trackable(&machine.heap, address) {
                return Ok(false);
            }
            self.writes.note(&machine.heap, address, class, false);
            if ledger.tracking.runs.len() > MAX_TRACKED_PAGES
                || ledger.tracking.mark_count + PAGE_WORDS * 8 > machine.launch_memory.max_marks
                || self.worker.usage.instructions >= limit
                || has_passed(self.deadline)
            {
                self.worker.thread.set_row(ROW_STATUS, STATUS_RUNNING);
                return Ok(false);
            }
            let page = address >> PAGE_SHIFT;
            let runs = ledger.tracking.add(&mut machine.heap, page..page + 1, 0);
            self.undo.protect(machine, runs)?;
            clear_marks(machine, runs, machine.launch_memory.max_marks);
        }
        Ok(true)
    }

    /// Runs the start of the second iteration. The first keeps its claims, as if it were a lane that
    /// is still at work.
    pub(super) fn glance_at_second(
        &mut self,
        services: &Mutex<Services>,
        parameters: &Parameters,
    ) -> Result<Failure> {
        let first = self.worker.batch_so_far();
        self.worker.clear_copies();
        let accumulators = {
            let Services { machine, ledger } = &mut *lock(services);
            ledger
                .changes
                .take(&first, &mut machine.launch_memory.changes);
            ledger.totals.len()
        };
        let awaited = std::mem::take(&mut self.worker.copies.awaited);
        self.worker.drop_copies();
        self.worker
            .begin_phase(parameters, accumulators, true, None);
        // Half of an iteration is no state to go on from, so this one must not take its turn.
        self.worker.copies.turns = Some(Arc::new(Turns::new(0)));
        self.worker.copies.awaited = awaited;
        let has_ended = self.run_sample(services, 1, LIGHT_INSTRUCTIONS)?;
        self.worker.note_draws();
        Ok(match self.worker.check_reads(services) {
            Err(conflict) if !first.may_restore(conflict.pc) => conflict,
            _ if has_ended => Failure::new(Cause::Unfinished),
            _ => self.worker.failure(),
        })
    }

    /// Checks the sample that has just ended, as if it followed the one before.
    pub(super) fn hand_in(&mut self, services: &Mutex<Services>) -> Result<bool> {
        let Some(batch) = self.worker.end_batch(services)? else {
            return Ok(false);
        };
        let (mut services, copies) = (lock(services), &mut self.worker.copies);
        copies.conflict = services.check(&batch, copies.first).err();
        let before_turn = copies.copies_before_turn.take().unwrap_or(usize::MAX);
        for (index, it) in batch.uses.iter().enumerate().filter(|it| it.1.is_written()) {
            self.writes
                .note_contended(it.word(), &services.machine.heap);
            if services.ledger.may_go_to_gpu && index < before_turn {
                self.writes.note_for_gpu(it.word(), &services.machine.heap);
            }
        }
        if self.coverage == Coverage::Opening {
            let mut state = self.states.last().cloned().unwrap_or_default();
            let written = batch.uses.iter().filter(|it| it.is_written());
            state.extend(written.map(|it| (it.address, it.value)));
            self.states.push(state);
        }
        let Services { machine, ledger } = &mut *services;
        ledger
            .changes
            .take(&batch, &mut machine.launch_memory.changes);
        Ok(copies.conflict.is_none())
    }
}
