//! Shares out the iterations of a phase among CPU lanes.

use super::copies::Turns;
use super::lane_host;
use super::worker::{Services, Worker, lock};
use crate::error::Result;
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::history::pace::Deadline;
use crate::launch::plan::prediction::Predictions;
use crate::native::Native;
use crate::platform::clock::Instant;
use crate::progress::Progress;
use lateral_native::Conditions;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::PAGE_SHIFT;
use lateral_vm_shader::value::Value;
use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// A launch that is still learning stops once exits have cost a lane this many instructions, and
/// at least this many for each iteration so far.
const EXIT_INSTRUCTIONS: u64 = 200_000;
const INSTRUCTIONS_OF_AN_EXIT: u64 = 60;

/// After this long, the batches below any failure are run to their ends, to be salvaged.
const WORTH_FINISHING: Duration = Duration::from_millis(20);
/// A launch with waits must keep this many at work: of two lanes, and of more.
const LEAST_BUSY_LANES: [f64; 2] = [1.3, 1.8];
/// Lanes work at least this long before they make way for the GPU.
const LEAST_SLICE: Duration = Duration::from_millis(5);
const BRIEF_BATCH: Duration = Duration::from_millis(2);
/// A batch is at most one of this many that are left for each lane.
const BATCHES_LEFT: u32 = 3;
const FIRST_CHECK_PAUSES: u32 = 8;

/// Hands out batches in order, until a failure cuts the loop short.
pub struct Queue<'a> {
    pub next: AtomicU32,
    pub turns: Arc<Turns>,
    /// The least that a lane takes at a time, and whether it is also the most.
    pub batch: u32,
    pub is_batch_fixed: bool,
    pub lanes: u32,
    pub has_copies: bool,
    pub predictions: Option<Arc<Predictions>>,
    /// Whether it may stop handing out iterations, and still commit those that have run.
    pub may_shorten: bool,
    pub may_salvage: bool,
    pub patience: Duration,
    pub deadline: Option<Deadline>,
    pub is_gpu_ready: Option<&'a (dyn Fn() -> bool + Sync)>,
    pub started: Instant,
    /// The first iteration that was not handed out, if it has been shortened.
    pub shortened: AtomicU32,
    pub progress: Progress,
    /// Set while exits may end the launch: what an iteration and a new compilation would cost, in
    /// instructions.
    pub learns_at: Option<(f64, f64)>,
    /// Unless iterations park, which needs all their frames in the stack.
    pub native: Option<(Arc<Native>, Conditions)>,
}

impl Queue<'_> {
    pub fn work(&self, worker: &mut Worker, services: &Mutex<Services>) -> Result<Option<Failure>> {
        // How often the running batch has asked whether to go on, and what has ended it.
        let (pauses, conflict) = (Cell::new(0u32), Cell::new(None));
        let is_wanted = |worker: &Worker| {
            self.show_progress();
            // An iteration that has read an outdated value may never end, so it is checked early,
            // though ever more seldom.
            let count = pauses.replace(pauses.get().saturating_add(1));
            let is_due = count >= FIRST_CHECK_PAUSES && count.trailing_zeros() + 2 >= count.ilog2();
            if self.has_copies && is_due && self.turns.is_next(worker.copies.first) {
                conflict.set(worker.check_reads(services).err());
            }
            // Between iterations, compiled code has already counted past the last one.
            let is_between = worker.thread.row(ROW_SEGMENT) == FIRST_SEGMENT;
            (is_between || worker.thread.row(ROW_ITERATION) < self.turns.end())
                && !self.has_missed(worker)
                && conflict.get().is_none()
        };
        loop {
            self.keep_deadline();
            self.yield_to_gpu();
            let size = self.next_batch_size(worker.last_batch);
            let start = self.next.fetch_add(size, Relaxed);
            let end = self.turns.end();
            worker.waypoints.unfinished = Some(start);
            if start >= end {
                break;
            }
            worker.note_waypoint(start);
            self.show_progress();
            let batch = start..end.min(start + size);
            worker.assign(batch.clone());
            if let Some(predictions) = &self.predictions {
                worker.assume(predictions, services)?;
            }
            pauses.set(0);
            let started = Instant::now();
            let is_done = match &self.native {
                Some(native) => lane_host::run(native, worker, services, &is_wanted)?,
                None => worker.run(services, is_wanted)?,
            };
            if !is_done {
                if worker.thread.row(ROW_STATUS) == STATUS_RUNNING && self.has_missed(worker) {
                    self.turns.cut(0);
                    return Ok(Some(Failure::new(Cause::Missed { is_stranded: false })));
                }
                worker.copies.conflict = worker.copies.conflict.or(conflict.get());
                return Ok(self.fail(worker));
            }
            if self.has_copies && !self.hand_in(worker, batch.clone(), services)? {
                // The lane has already counted past its batch.
                worker.thread.set_row(ROW_ITERATION, batch.start);
                return Ok(self.fail(worker));
            }
            worker.waypoints.unfinished = None;
            worker.last_batch = (started.elapsed(), batch.len() as u32);
            let is_overdue = worker.thread.stack[LANE_IS_OVERDUE] == Value::boolean(true).0;
            let has_grown = std::mem::take(&mut worker.has_taken_region);
            if is_overdue || (has_grown && lock(services).ledger.workspace.is_full()) {
                self.shorten();
            }
            if self.is_mostly_serial() {
                self.turns.cut(0);
                let script_pc = worker.copies.turn_began.1;
                return Ok(Some(Failure {
                    script_pc,
                    ..Failure::new(Cause::Waits)
                }));
            }
        }
        Ok(if worker.move_results(services)? {
            None
        } else {
            self.fail(worker)
        })
    }

    /// Whether it has been so for longer than its patience.
    fn is_mostly_serial(&self) -> bool {
        let (elapsed, lanes) = (self.started.elapsed(), self.lanes.min(self.turns.end()));
        let least = LEAST_BUSY_LANES[usize::from(lanes > 2)];
        let idle = self.turns.idle_lanes(elapsed);
        elapsed > self.patience && idle > 0.0 && f64::from(lanes) - idle < least && lanes > 1
    }

    /// A batch has a cost of its own, and neighbouring iterations often share cache lines. So a
    /// lane takes more at a time while its batches are brief, and there is plenty left.
    fn next_batch_size(&self, (took, size): (Duration, u32)) -> u32 {
        if self.is_batch_fixed {
            return self.batch;
        }
        let left = self.turns.end().saturating_sub(self.next.load(Relaxed));
        let wanted = if took < BRIEF_BATCH { 2 * size } else { size };
        wanted
            .min(left / (self.lanes * BATCHES_LEFT))
            .max(self.batch)
    }

    fn keep_deadline(&self) {
        let Some(deadline) = self.deadline else {
            return;
        };
        let (taken, count) = (self.next.load(Relaxed), self.shortened.load(Relaxed));
        // Each lane should have had a few, or the slice would end with most of them idle.
        // Copies can make an iteration many times slower, so then one is enough to tell.
        let rounds = if self.has_copies { 1 } else { 4 };
        if taken / self.batch >= rounds * self.lanes
            && deadline.has_passed(self.started.elapsed().as_secs_f64(), taken, count)
        {
            self.shorten();
        }
    }

    fn yield_to_gpu(&self) {
        if let Some(is_ready) = self.is_gpu_ready
            && self.next.load(Relaxed) / self.batch >= self.lanes
            && self.started.elapsed() > LEAST_SLICE
            && is_ready()
        {
            self.shorten();
        }
    }

    /// Hands out no more batches. Those that are running are kept.
    fn shorten(&self) {
        if self.may_shorten {
            let taken = self.next.fetch_max(MAX_LAUNCH_ITERATIONS, Relaxed);
            self.shortened.fetch_min(taken, Relaxed);
        }
    }

    /// Returns false if the batch, or a later one that was waiting for it, has failed.
    fn hand_in(
        &self,
        worker: &mut Worker,
        iterations: Range<u32>,
        services: &Mutex<Services>,
    ) -> Result<bool> {
        let Some(batch) = worker.end_batch(services)? else {
            return Ok(false);
        };
        let Services { machine, ledger } = &mut *lock(services);
        let taken = (ledger.changes).take_in_turn(
            batch,
            iterations,
            &mut machine.launch_memory.changes,
            &machine.heap,
        );
        worker.copies.conflict = taken.err();
        match taken {
            Ok(()) => self.turns.pass_to(ledger.changes.next),
            Err(failure) => self.turns.cut(failure.iteration),
        }
        Ok(taken.is_ok())
    }

    pub fn show_progress(&self) {
        let taken = self.next.load(Relaxed) / self.batch;
        self.progress.show(taken, self.lanes, self.batch);
    }

    /// Whether the interpreter has done so much of the work that compiling again will pay.
    fn has_missed(&self, worker: &Worker) -> bool {
        let lost = worker.usage.instructions + worker.misses.len() as u64 * INSTRUCTIONS_OF_AN_EXIT;
        let done = f64::from(worker.thread.row(ROW_ITERATION));
        let to_come = lost as f64 * f64::from(self.turns.end()) / (done + 1.0);
        let is_costly = |(each, lesson): (f64, f64)| {
            lost > EXIT_INSTRUCTIONS && lost as f64 > done * each / 50.0 && to_come > lesson
        };
        !worker.misses.is_empty() && self.learns_at.is_some_and(is_costly)
    }

    fn fail(&self, worker: &Worker) -> Option<Failure> {
        let status = worker.thread.row(ROW_STATUS);
        (status != STATUS_RUNNING || worker.copies.conflict.is_some()).then(|| {
            let failure = worker.failure();
            // The launch will be tried again with more pages tracked, so little is lost by ending it soon.
            let is_retried = status == STATUS_UNFORESEEN
                || (status == STATUS_UNTRACKED && worker.thread.row(ROW_DETAIL) >> PAGE_SHIFT != 0);
            let is_young = self.started.elapsed() < WORTH_FINISHING || !self.may_salvage;
            let end = if is_retried && is_young {
                0
            } else {
                failure.iteration
            };
            self.turns.cut(end);
            failure
        })
    }
}
