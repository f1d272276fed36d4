//! Runs a launch on all the CPU's cores.

use super::failure::{Cause, Failure};
use super::lane_host;
use super::lanes::{Checkpoint, Lanes, Ledger, Phase, PhaseCode, PhaseCost};
use super::undo::UndoCopy;
use super::worker::{FUEL, Services, Worker, lock};
use crate::error::Result;
use crate::machine::Machine;
use crate::native::Native;
use crate::progress::Progress;
use lateral_native::Conditions;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::PAGE_SHIFT;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

/// Each core should get at least this many batches, so that they finish together.
const BATCHES_PER_WORKER: u32 = 16;

/// How many times more instructions a batch of compiled iterations has.
const COMPILED_BATCH_FACTOR: f64 = 32.0;
/// A launch that is still learning stops once exits have cost a lane this many instructions, and
/// at least this many for each iteration so far.
const EXIT_INSTRUCTIONS: u64 = 200_000;
const INSTRUCTIONS_OF_AN_EXIT: u64 = 60;

const INSTRUCTIONS_TO_COMPILE_ONE: f64 = 10_000.0;

pub struct CpuLanes<'a> {
    pub workers: &'a mut [Worker],
    /// The threads of all workers but the first, if they can be had.
    pub pool: &'a OnceLock<Option<ThreadPool>>,
    pub costs: [PhaseCost; 3],
    pub undo: UndoCopy,
    pub code: Option<PhaseCode>,
    /// Whether the loop was left to native code on purpose.
    pub is_native: bool,
}

/// Hands out batches in order, until a failure cuts the loop short.
struct Queue {
    next: AtomicU32,
    end: AtomicU32,
    batch: u32,
    lanes: u32,
    has_copies: bool,
    progress: Progress,
    /// Set while exits may end the launch: what an iteration and a new compilation would cost, in
    /// instructions.
    learns_at: Option<(f64, f64)>,
    /// Unless iterations park, which needs all their frames in the stack.
    native: Option<(Arc<Native>, Conditions)>,
}

impl Queue {
    fn work(&self, worker: &mut Worker, services: &Mutex<Services>) -> Result<Option<Failure>> {
        // The running batch, how often it has asked whether to go on, and what has ended it.
        let (first, pauses, conflict) = (Cell::new(0), Cell::new(0u32), Cell::new(None));
        let is_wanted = |worker: &Worker| {
            self.show_progress();
            // An iteration that has read an outdated value may never end.
            pauses.set(pauses.get() + 1);
            if self.has_copies && pauses.get() % 8 == 0 {
                conflict.set(early_conflict(worker, services, first.get(), pauses.get()));
            }
            // Between iterations, compiled code has already counted past the last one.
            let is_between = worker.thread.row(ROW_SEGMENT) == FIRST_SEGMENT;
            (is_between || worker.thread.row(ROW_ITERATION) < self.end.load(Relaxed))
                && !self.has_missed(worker)
                && conflict.get().is_none()
        };
        loop {
            let start = self.next.fetch_add(self.batch, Relaxed);
            let end = self.end.load(Relaxed);
            if start >= end {
                break;
            }
            self.show_progress();
            let batch = start..end.min(start + self.batch);
            worker.assign(batch.clone());
            first.set(start);
            pauses.set(0);
            let is_done = match &self.native {
                Some(native) => lane_host::run(native, worker, services, &is_wanted)?,
                None => worker.run(services, is_wanted)?,
            };
            if !is_done {
                if worker.thread.row(ROW_STATUS) == STATUS_RUNNING && self.has_missed(worker) {
                    self.end.store(0, Relaxed);
                    return Ok(Some(Failure::new(Cause::Missed { is_stranded: false })));
                }
                return Ok(conflict
                    .get()
                    .map(|it| self.cut(it))
                    .or_else(|| self.fail(worker)));
            }
            if self.has_copies {
                let Some(uses) = worker.end_batch(services)? else {
                    return Ok(self.fail(worker));
                };
                if let Err(failure) = lock(services).ledger.changes.take_in_turn(uses, batch) {
                    return Ok(Some(self.cut(failure)));
                }
            }
        }
        Ok(if worker.finish(services)? {
            None
        } else {
            self.fail(worker)
        })
    }

    fn cut(&self, failure: Failure) -> Failure {
        self.end.fetch_min(failure.iteration, Relaxed);
        failure
    }

    fn show_progress(&self) {
        let taken = self.next.load(Relaxed) / self.batch;
        self.progress.show(taken, self.lanes, self.batch);
    }

    /// Whether the interpreter has done so much of the work that compiling again will pay.
    fn has_missed(&self, worker: &Worker) -> bool {
        let lost = worker.usage.instructions + worker.misses.len() as u64 * INSTRUCTIONS_OF_AN_EXIT;
        let done = f64::from(worker.thread.row(ROW_ITERATION));
        let to_come = lost as f64 * f64::from(self.end.load(Relaxed)) / (done + 1.0);
        let is_costly = |(each, lesson): (f64, f64)| {
            lost > EXIT_INSTRUCTIONS && lost as f64 > done * each / 50.0 && to_come > lesson
        };
        !worker.misses.is_empty() && self.learns_at.is_some_and(is_costly)
    }

    fn fail(&self, worker: &Worker) -> Option<Failure> {
        let status = worker.thread.row(ROW_STATUS);
        (status != STATUS_RUNNING).then(|| {
            let failure = Failure::of_thread(&worker.thread);
            // The whole launch will be tried again with more pages tracked.
            let is_retried = status == STATUS_UNFORESEEN
                || (status == STATUS_UNTRACKED && worker.thread.row(ROW_DETAIL) >> PAGE_SHIFT != 0);
            self.end
                .fetch_min(if is_retried { 0 } else { failure.iteration }, Relaxed);
            failure
        })
    }
}

/// Checks a batch that is still running, if all before it are done. It does so ever more seldom.
fn early_conflict(
    worker: &Worker,
    services: &Mutex<Services>,
    first: u32,
    pauses: u32,
) -> Option<Failure> {
    let is_due = pauses.trailing_zeros() + 2 >= pauses.ilog2();
    let is_next = is_due && first > 0 && lock(services).ledger.changes.has_reached(first);
    let uses = is_next.then(|| worker.uses())?;
    lock(services).ledger.changes.conflict(&uses, first)
}

impl Lanes for CpuLanes<'_> {
    fn prefers_copies(&self) -> bool {
        self.is_native
    }

    fn checkpoint(&mut self) -> &mut dyn Checkpoint {
        &mut self.undo
    }

    fn uses_slots(&self, phase: u32) -> bool {
        self.code
            .as_ref()
            .is_some_and(|code| code.uses_slots(phase))
    }

    fn run(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<Option<Failure>> {
        let cost = &self.costs[phase.parameters.phase as usize];
        let instructions = cost.instructions.max(1.0);
        let (mut parameters, code) = PhaseCode::for_phase(self.code.as_ref(), phase);
        // Compiled code that finds no room for a large cell leaves the iteration to the interpreter.
        parameters.low_water = cost.peak_live_words.saturating_mul(2);
        let is_compiled = code.is_some() || self.is_native;
        let batch_instructions = f64::from(4 * FUEL)
            * if is_compiled {
                COMPILED_BATCH_FACTOR
            } else {
                1.0
            };
        let fair_share = phase.count / (self.workers.len() as u32 * BATCHES_PER_WORKER);
        let batch = fair_share
            .min((batch_instructions / instructions) as u32)
            .max(1);
        let queue = Queue {
            next: AtomicU32::new(0),
            end: AtomicU32::new(phase.count),
            batch,
            lanes: self.workers.len() as u32,
            has_copies: ledger.tracking.runs.iter().any(|run| run.is_copied),
            progress: Progress::new(machine.shows_progress, "CPU", phase.count),
            native: (parameters.park_pc == 0 || parameters.phase == PHASE_INNER)
                .then(|| (Arc::clone(&machine.native), machine.conditions(true))),
            learns_at: code.filter(|code| code.is_learning).map(|code| {
                (
                    instructions,
                    code.compiled.size as f64 * INSTRUCTIONS_TO_COMPILE_ONE,
                )
            }),
        };
        if parameters.slots != 0 {
            machine.bring_here(parameters.slots..parameters.slots + phase.count)?;
        }
        let accumulators = ledger.totals.len();
        let services = Mutex::new(Services { machine, ledger });
        let ends = Mutex::new(Vec::new());
        let work = |worker: &mut Worker| {
            worker.begin_phase(
                &parameters,
                accumulators,
                false,
                code.map(|code| &code.compiled),
            );
            let end = queue.work(worker, &services);
            worker.drop_copies();
            let Services { machine, ledger } = &mut *lock(&services);
            worker
                .misses
                .sort_by_key(|&(iteration, exit)| (exit, iteration));
            worker.misses.dedup_by_key(|&mut (_, exit)| exit);
            ledger.misses.extend(
                worker
                    .misses
                    .iter()
                    .map(|&(iteration, exit)| phase.miss(&machine.heap, iteration, exit)),
            );
            if end.is_err() {
                queue.end.store(0, Relaxed);
            }
            lock(&ends).push(end);
        };
        let is_shared_out = phase.count > batch && self.workers.len() > 1;
        let builder = ThreadPoolBuilder::new().num_threads(self.workers.len() - 1);
        let workers: Vec<Mutex<&mut Worker>> = self.workers.iter_mut().map(Mutex::new).collect();
        match is_shared_out.then(|| self.pool.get_or_init(|| builder.build().ok())) {
            // A job that any thread could take might start inside another, which holds the lock.
            Some(Some(pool)) => pool.in_place_scope(|scope| {
                scope.spawn_broadcast(|_, thread| work(&mut lock(&workers[1 + thread.index()])));
                work(&mut lock(&workers[0]));
            }),
            _ => work(&mut lock(&workers[0])),
        }
        let failures: Vec<Option<Failure>> = std::mem::take(&mut *lock(&ends))
            .into_iter()
            .collect::<Result<_>>()?;
        let is_cut = |failure: &Failure| {
            !matches!(
                failure.cause,
                Cause::Untracked { .. }
                    | Cause::Unforeseen(_)
                    | Cause::Strayed
                    | Cause::Missed { .. }
            )
        };
        Ok(failures
            .into_iter()
            .flatten()
            .min_by_key(|failure| (is_cut(failure), failure.iteration)))
    }
}
