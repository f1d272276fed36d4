//! Runs a launch on all the CPU's cores.

use super::copies::Turns;
use super::crew::Crew;
use super::queue::Queue;
use super::undo::UndoCopy;
use super::worker::{FUEL, Services, Worker, lock};
use crate::error::Result;
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::execute::lanes::{Checkpoint, Lanes, Ledger, Phase, PhaseCode, PhaseCost};
use crate::launch::history::pace::Deadline;
use crate::machine::Machine;
use crate::platform::clock::Instant;
use crate::progress::Progress;
use lateral_vm_shader::lane::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Each core should get at least this many batches, so that they finish together.
const BATCHES_PER_WORKER: u32 = 16;

/// Handing out a batch costs about as much as interpreting this many instructions.
const LEAST_BATCH_INSTRUCTIONS: f64 = 32.0;

/// Outer iterations are short, and each lane that takes any adds pages for the GPU to be sent.
const CONFINED_BATCH: u32 = 128;

/// How many times more instructions a batch of compiled iterations has.
const COMPILED_BATCH_FACTOR: f64 = 32.0;
const INSTRUCTIONS_TO_COMPILE_ONE: f64 = 10_000.0;

pub struct CpuLanes<'a> {
    pub workers: &'a mut [Worker],
    /// The threads of all workers but the first, once a launch has needed them.
    pub crew: &'a mut Option<Crew>,
    pub costs: [PhaseCost; 3],
    pub undo: UndoCopy,
    pub code: Option<PhaseCode>,
    /// Whether the loop was left to native code on purpose.
    pub is_native: bool,
    /// See [`Worker::is_confined`].
    pub is_confined: bool,
    /// How long iterations may mostly wait for each other before the launch is given up.
    pub patience: Duration,
    pub deadline: Option<Deadline>,
    /// Set if the GPU is to take over once it can.
    pub is_gpu_ready: Option<&'a (dyn Fn() -> bool + Sync)>,
}

/// How many neighbouring iterations a lane takes at a time, if each has this many instructions.
pub fn batch_size(count: u32, lanes: usize, instructions: f64, is_compiled: bool) -> u32 {
    let factor = if is_compiled {
        COMPILED_BATCH_FACTOR
    } else {
        1.0
    };
    let fair_share = count / (lanes as u32 * BATCHES_PER_WORKER);
    let [least, most] = [LEAST_BATCH_INSTRUCTIONS, f64::from(4 * FUEL)]
        .map(|it| (it * factor / instructions) as u32);
    fair_share.clamp(least, most).max(1)
}

impl Lanes for CpuLanes<'_> {
    fn prefers_copies(&self) -> bool {
        self.is_native
    }

    fn checkpoint(&mut self) -> &mut dyn Checkpoint {
        &mut self.undo
    }

    fn code(&self) -> Option<&PhaseCode> {
        self.code.as_ref()
    }

    fn run(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<Option<Failure>> {
        self.run_among((machine, ledger), phase, |_, _, work| work())
    }
}

impl CpuLanes<'_> {
    /// `among` may let others draw from the queue too. It sets the lanes to work with its last argument.
    pub fn run_among(
        &mut self,
        (machine, ledger): (&mut Machine, &mut Ledger),
        phase: &Phase,
        among: impl FnOnce(&Queue, &Mutex<Services>, &mut dyn FnMut()),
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
            None if self.is_confined => CONFINED_BATCH,
            None => batch_size(phase.count, self.workers.len(), instructions, is_compiled),
        };
        let queue = Queue {
            next: AtomicU32::new(0),
            turns: Arc::new(Turns::new(phase.count)),
            batch,
            is_batch_fixed: in_order || self.is_confined || ledger.predictions.is_some(),
            lanes: self.workers.len() as u32,
            patience: self.patience,
            deadline: self.deadline,
            is_gpu_ready: self.is_gpu_ready,
            predictions: ledger.predictions.clone(),
            // The specialiser's code keeps results of many batches in its registers.
            may_salvage: ledger.may_salvage && code.is_none() && self.undo.can_undo_part(),
            may_shorten: parameters.park_pc == 0 && parameters.phase == PHASE_PLAIN,
            started: Instant::now(),
            shortened: AtomicU32::new(phase.count),
            has_copies: ledger.has_waits || ledger.tracking.runs.iter().any(|run| run.is_copied),
            progress: Progress::new(machine.shows_progress, "CPU", phase.count),
            native: (parameters.park_pc == 0 || parameters.phase == PHASE_INNER)
                .then(|| machine.native_code(true)),
            learns_at: (code.filter(|it| it.is_learning).and_then(PhaseCode::region))
                .map(|it| (instructions, it.size as f64 * INSTRUCTIONS_TO_COMPILE_ONE)),
        };
        if parameters.slots != 0 {
            machine.bring_here(parameters.slots..parameters.slots + phase.count)?;
        }
        let accumulators = ledger.totals.len();
        (self.workers.iter_mut()).for_each(|it| it.copies.follow(&ledger.changes));
        let services = Mutex::new(Services { machine, ledger });
        let work = |worker: &mut Worker| {
            let region = code.and_then(PhaseCode::region);
            worker.begin_phase(&parameters, accumulators, false, region);
            worker.is_confined = self.is_confined;
            worker.copies.turns = Some(Arc::clone(&queue.turns));
            let started = Instant::now();
            worker.thread.stopwatch.total = Duration::ZERO;
            let end = queue.work(worker, &services);
            if end.is_err() {
                queue.turns.cut(0);
            }
            (end, started.elapsed())
        };
        let members = self.workers.len() - 1;
        let places: Vec<_> = (self.workers.iter_mut().map(|it| Mutex::new((it, None)))).collect();
        let job = |number: usize| {
            // A lane that came for nothing would still have to be set up and heard.
            if number == 0 || queue.next.load(Relaxed) < phase.count {
                let (worker, shift) = &mut *lock(&places[number]);
                *shift = Some(work(worker));
            }
        };
        among(
            &queue,
            &services,
            &mut || match phase.count > batch && members > 0 {
                true => (self.crew.get_or_insert_with(|| Crew::new(members))).run(&job),
                false => job(0),
            },
        );
        let elapsed = queue.started.elapsed();
        let attended = places.into_iter().filter_map(|place| {
            let (worker, shift) = place.into_inner().ok()?;
            shift.map(|(end, busy)| (worker, end, busy))
        });
        let (mut workers, ends, busy): (Vec<_>, Vec<_>, Vec<Duration>) = attended.collect();
        report_on_code(&mut workers, busy.iter().sum(), phase, &mut lock(&services));
        let outcome = (ends.into_iter().collect::<Result<Vec<_>>>()).and_then(|failures| {
            let failure = first_failure(failures.into_iter().flatten());
            conclude(&mut workers, &queue, &self.undo, &services, failure)
        });
        workers.iter_mut().for_each(|it| it.drop_copies());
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

/// Tells the ledger how much of the lanes' `busy` time was in compiled code, and where they left it.
fn report_on_code(
    workers: &mut [&mut Worker],
    busy: Duration,
    phase: &Phase,
    Services { machine, ledger }: &mut Services,
) {
    let compiled: Duration = workers.iter().map(|it| it.thread.stopwatch.total).sum();
    ledger.compiled_share = compiled.div_duration_f64(busy.max(Duration::from_nanos(1)));
    for Worker { misses, .. } in workers {
        misses.sort_by_key(|&(iteration, exit)| (exit, iteration));
        misses.dedup_by_key(|&mut (_, exit)| exit);
        let place = |&(iteration, exit): &(u32, u32)| phase.miss(&machine.heap, iteration, exit);
        ledger.misses.extend(misses.iter().map(place));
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
    workers: &mut [&mut Worker],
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
