//! Runs a launch on all the CPU's cores.

use super::copies::Turns;
use super::queue::Queue;
use super::undo::UndoCopy;
use super::worker::{FUEL, Services, Worker, lock};
use crate::error::Result;
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::execute::lanes::{Checkpoint, Lanes, Ledger, Phase, PhaseCode, PhaseCost};
use crate::launch::history::pace::Deadline;
use crate::machine::Machine;
use crate::progress::Progress;
use lateral_vm_shader::lane::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

/// Each core should get at least this many batches, so that they finish together.
const BATCHES_PER_WORKER: u32 = 16;

/// How many times more instructions a batch of compiled iterations has.
const COMPILED_BATCH_FACTOR: f64 = 32.0;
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

/// How many neighbouring iterations a lane takes at a time, if each has this many instructions.
pub fn batch_size(count: u32, lanes: usize, instructions: f64, is_compiled: bool) -> u32 {
    let factor = if is_compiled {
        COMPILED_BATCH_FACTOR
    } else {
        1.0
    };
    let fair_share = count / (lanes as u32 * BATCHES_PER_WORKER);
    (fair_share.min((f64::from(4 * FUEL) * factor / instructions) as u32)).max(1)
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
        let in_order = ledger.has_waits || ledger.changes.reserved.is_some();
        let batch = match &ledger.predictions {
            Some(predictions) => predictions.batch,
            None if in_order => 1,
            None => batch_size(phase.count, self.workers.len(), instructions, is_compiled),
        };
        let queue = Queue {
            next: AtomicU32::new(0),
            turns: Arc::new(Turns::new(phase.count)),
            batch,
            is_batch_fixed: in_order || ledger.predictions.is_some(),
            lanes: self.workers.len() as u32,
            patience: self.patience,
            deadline: self.deadline,
            predictions: ledger.predictions.clone(),
            // The specialiser's code keeps results of many batches in its registers.
            may_salvage: ledger.may_salvage && code.is_none() && self.undo.can_undo_part(),
            may_shorten: parameters.park_pc == 0 && parameters.phase == PHASE_PLAIN,
            started: Instant::now(),
            shortened: AtomicU32::new(phase.count),
            has_copies: ledger.has_waits || ledger.tracking.runs.iter().any(|run| run.is_copied),
            progress: Progress::new(machine.shows_progress, "CPU", phase.count),
            native: (parameters.park_pc == 0 || parameters.phase == PHASE_INNER)
                .then(|| (Arc::clone(&machine.native), machine.conditions(true))),
            learns_at: (code.filter(|it| it.is_learning).and_then(PhaseCode::region))
                .map(|it| (instructions, it.size as f64 * INSTRUCTIONS_TO_COMPILE_ONE)),
        };
        if parameters.slots != 0 {
            machine.bring_here(parameters.slots..parameters.slots + phase.count)?;
        }
        let (accumulators, awaited) = (ledger.totals.len(), ledger.changes.registers.clone());
        let (release_pc, forwarded) = (ledger.changes.release_pc, ledger.changes.forwarded.clone());
        let services = Mutex::new(Services { machine, ledger });
        let ends = Mutex::new(Vec::new());
        let work = |worker: &mut Worker| {
            worker.begin_phase(
                &parameters,
                accumulators,
                false,
                code.and_then(PhaseCode::region),
            );
            worker.copies.turns = Some(Arc::clone(&queue.turns));
            worker.copies.awaited.clone_from(&awaited);
            worker.copies.release_pc = release_pc;
            worker.copies.forwarded.clone_from(&forwarded);
            let started = Instant::now();
            worker.thread.stopwatch.total = Duration::ZERO;
            let end = queue.work(worker, &services);
            let times = (worker.thread.stopwatch.total, started.elapsed());
            if end.is_err() {
                queue.turns.cut(0);
            }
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
        drop(workers);
        let workers = &mut self.workers[..ends.len()];
        let elapsed = queue.started.elapsed();
        let outcome = (ends.into_iter().collect::<Result<Vec<_>>>()).and_then(|failures| {
            let failure = first_failure(failures.into_iter().flatten());
            conclude(workers, &queue, &self.undo, &services, failure)
        });
        workers.iter_mut().for_each(Worker::drop_copies);
        let ledger = &mut lock(&services).ledger;
        let count = queue
            .shortened
            .load(Relaxed)
            .min(ledger.shortened.unwrap_or(phase.count));
        ledger.shortened = Some(count).filter(|&it| it < phase.count);
        let rates = workers.iter().map(|it| it.last_batch).filter(|it| it.1 > 0);
        let rate: f64 = rates
            .map(|(time, count)| f64::from(count) / time.as_secs_f64())
            .sum();
        let at_that_rate = Duration::try_from_secs_f64(f64::from(count) / rate);
        ledger.warming += elapsed.saturating_sub(at_that_rate.unwrap_or(elapsed));
        outcome
    }
}

/// One that calls for another try at all iterations comes before any that only cuts them short.
fn first_failure(failures: impl Iterator<Item = Failure>) -> Option<Failure> {
    let is_cut = |failure: &Failure| {
        !matches!(
            failure.cause,
            Cause::Untracked { .. } | Cause::Unforeseen(_) | Cause::Strayed | Cause::Missed { .. }
        )
    };
    failures.min_by_key(|failure| (is_cut(failure), failure.iteration))
}

/// Has the lanes hand in all that is to be kept. Gives the failure if that is nothing.
fn conclude(
    workers: &mut [Worker],
    queue: &Queue,
    undo: &UndoCopy,
    services: &Mutex<Services>,
    failure: Option<Failure>,
) -> Result<Option<Failure>> {
    let Some(failure) = failure else {
        for worker in workers {
            worker.finish(services)?;
        }
        return Ok(None);
    };
    let unfinished = workers.iter().filter_map(|it| it.waypoints.unfinished);
    let end = match queue.has_copies {
        true => lock(services).ledger.changes.next,
        false => unfinished.min().unwrap_or(0),
    };
    if !queue.may_salvage || end == 0 || end >= queue.shortened.load(Relaxed) {
        return Ok(Some(failure));
    }
    for worker in workers {
        if !worker.finish_below(end, services)? {
            return Ok(Some(failure));
        }
    }
    let Services { machine, ledger } = &mut *lock(services);
    undo.undo_from(machine, &ledger.tracking, end);
    (ledger.shortened, ledger.salvaged_from) = (Some(end), Some(failure));
    Ok(None)
}
