//! Runs a launch on all the CPU's cores.

use super::copies::Turns;
use super::failure::{Cause, Failure};
use super::lane_host;
use super::lanes::{Checkpoint, Lanes, Ledger, Phase, PhaseCode, PhaseCost};
use super::pace::Deadline;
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
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

/// Each core should get at least this many batches, so that they finish together.
const BATCHES_PER_WORKER: u32 = 16;

/// How many times more instructions a batch of compiled iterations has.
const COMPILED_BATCH_FACTOR: f64 = 32.0;
/// A launch that is still learning stops once exits have cost a lane this many instructions, and
/// at least this many for each iteration so far.
const EXIT_INSTRUCTIONS: u64 = 200_000;
const INSTRUCTIONS_OF_AN_EXIT: u64 = 60;

const FIRST_CHECK_PAUSES: u32 = 8;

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
    /// How long iterations may mostly wait for each other before the launch is given up.
    pub patience: Duration,
    pub deadline: Option<Deadline>,
}

/// Hands out batches in order, until a failure cuts the loop short.
struct Queue {
    next: AtomicU32,
    turns: Arc<Turns>,
    batch: u32,
    lanes: u32,
    has_copies: bool,
    patience: Duration,
    deadline: Option<Deadline>,
    started: Instant,
    /// The first iteration that was not handed out, if the deadline has passed.
    shortened: AtomicU32,
    progress: Progress,
    /// Set while exits may end the launch: what an iteration and a new compilation would cost, in
    /// instructions.
    learns_at: Option<(f64, f64)>,
    /// Unless iterations park, which needs all their frames in the stack.
    native: Option<(Arc<Native>, Conditions)>,
}

impl Queue {
    fn work(&self, worker: &mut Worker, services: &Mutex<Services>) -> Result<Option<Failure>> {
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
            let start = self.next.fetch_add(self.batch, Relaxed);
            let end = self.turns.end();
            if start >= end {
                break;
            }
            self.show_progress();
            let batch = start..end.min(start + self.batch);
            worker.assign(batch.clone());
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
            let waited = worker.copies.waited.take();
            let times = waited
                .map(|(asked, began)| [asked - started, began.elapsed(), self.started.elapsed()]);
            if times.is_some_and(|times| self.turns.note_times(times, self.patience)) {
                self.turns.cut(0);
                let script_pc = worker.copies.turn_began.1;
                return Ok(Some(Failure {
                    script_pc,
                    ..Failure::new(Cause::Waits)
                }));
            }
        }
        Ok(if worker.finish(services)? {
            None
        } else {
            self.fail(worker)
        })
    }

    /// Hands out no more batches once the deadline has passed. Those that are running are kept.
    fn keep_deadline(&self) {
        let Some(deadline) = self.deadline else {
            return;
        };
        let (taken, count) = (self.next.load(Relaxed), self.shortened.load(Relaxed));
        // Each lane should have had a few, or the slice would end with most of them idle.
        if taken / self.batch > 4 * self.lanes
            && deadline.has_passed(self.started.elapsed().as_secs_f64(), taken, count)
        {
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
        let taken =
            (ledger.changes).take_in_turn(batch, iterations, &mut machine.changes, &machine.heap);
        worker.copies.conflict = taken.err();
        match taken {
            Ok(()) => self.turns.pass_to(ledger.changes.next),
            Err(failure) => self.turns.cut(failure.iteration),
        }
        Ok(taken.is_ok())
    }

    fn show_progress(&self) {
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
            // The whole launch will be tried again with more pages tracked.
            let is_retried = status == STATUS_UNFORESEEN
                || (status == STATUS_UNTRACKED && worker.thread.row(ROW_DETAIL) >> PAGE_SHIFT != 0);
            self.turns
                .cut(if is_retried { 0 } else { failure.iteration });
            failure
        })
    }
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
        ledger.tracking.flag_neighbours(&mut machine.heap);
        let span = ledger.tracking.span();
        (parameters.tracked_start, parameters.tracked_span) = (span.start, span.end - span.start);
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
        let batch = match ledger.has_waits {
            true => 1,
            false => (fair_share.min((batch_instructions / instructions) as u32)).max(1),
        };
        let queue = Queue {
            next: AtomicU32::new(0),
            turns: Arc::new(Turns::new(phase.count)),
            batch,
            lanes: self.workers.len() as u32,
            patience: self.patience,
            deadline: self
                .deadline
                .filter(|_| parameters.park_pc == 0 && parameters.phase == PHASE_PLAIN),
            started: Instant::now(),
            shortened: AtomicU32::new(phase.count),
            has_copies: ledger.has_waits || ledger.tracking.runs.iter().any(|run| run.is_copied),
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
        let (accumulators, awaited) = (ledger.totals.len(), ledger.changes.registers.clone());
        let services = Mutex::new(Services { machine, ledger });
        let ends = Mutex::new(Vec::new());
        let work = |worker: &mut Worker| {
            worker.begin_phase(
                &parameters,
                accumulators,
                false,
                code.map(|code| &code.compiled),
            );
            worker.copies.turns = Some(Arc::clone(&queue.turns));
            worker.copies.awaited.clone_from(&awaited);
            let started = Instant::now();
            worker.thread.stopwatch.total = Duration::ZERO;
            let end = queue.work(worker, &services);
            let times = (worker.thread.stopwatch.total, started.elapsed());
            if end.is_err() {
                queue.turns.cut(0);
            }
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
            lock(&ends).push((end, times));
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
        let (ends, (compiled, busy)): (Vec<_>, (Vec<_>, Vec<_>)) = lock(&ends).drain(..).unzip();
        let [compiled, busy] = [compiled, busy].map(|times| times.iter().sum::<Duration>());
        lock(&services).ledger.compiled_share =
            compiled.div_duration_f64(busy.max(Duration::from_nanos(1)));
        lock(&services).ledger.shortened =
            Some(queue.shortened.into_inner()).filter(|&it| it < phase.count);
        let failures: Vec<Option<Failure>> = ends.into_iter().collect::<Result<_>>()?;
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
