//! Runs a launch on all the CPU's cores.

use super::failure::Failure;
use super::lanes::{Lanes, Ledger, Phase, PhaseCost};
use super::tracking::{TrackedRun, Tracking, marks_of};
use super::worker::{FUEL, Services, Worker, lock};
use crate::error::Result;
use crate::machine::heap::words_of;
use crate::machine::residency::PARALLEL_WORDS;
use crate::machine::{MAX_MARKS, Machine};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::PAGE_SHIFT;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Each core should get at least this many batches, so that they finish together.
const BATCHES_PER_WORKER: u32 = 16;

/// The old contents of tracked pages that are on the CPU.
#[derive(Default)]
pub struct UndoCopy(Vec<(Range<u32>, Vec<u64>)>);

impl UndoCopy {
    /// Saves the pages and clears their marks.
    pub fn protect(&mut self, machine: &mut Machine, runs: &[TrackedRun]) -> Result<()> {
        for run in runs {
            let words = words_of(&run.pages);
            machine.bring_here(words.clone())?;
            let copy = match &machine.heap.words[words.clone()] {
                few if few.len() < PARALLEL_WORDS => few.to_vec(),
                many => many.par_iter().copied().collect(),
            };
            self.0.push((words, copy));
        }
        clear_marks(machine, runs, 0);
        Ok(())
    }

    pub fn end(&mut self, machine: &mut Machine, commits: bool) {
        for (words, copy) in self.0.drain(..) {
            if commits {
                machine.heap.change(words);
            } else {
                machine.heap.words[words].copy_from_slice(&copy);
            }
        }
    }
}

pub fn clear_marks(machine: &mut Machine, runs: &[TrackedRun], offset: u32) {
    for run in runs {
        match &mut machine.marks[run.marks.start + offset..run.marks.end + offset] {
            few if few.len() < PARALLEL_WORDS => few.fill(0),
            many => many
                .par_chunks_mut(PARALLEL_WORDS / 4)
                .for_each(|part| part.fill(0)),
        }
    }
}

/// The part of `Lanes::begin` that the probe shares.
pub fn begin_on_cpu(
    undo: &mut UndoCopy,
    machine: &mut Machine,
    tracking: &Tracking,
    folded: &[Range<u32>],
) -> Result<Option<Failure>> {
    if tracking.mark_count > MAX_MARKS {
        return Ok(Some(Failure::new(super::failure::Cause::Unsuited(
            "it writes too much memory to check",
        ))));
    }
    undo.protect(machine, &tracking.runs)?;
    for marks in folded
        .iter()
        .flat_map(|words| marks_of(&machine.heap, words.clone()))
    {
        machine.marks[marks].fill(MARK_FOLDED);
    }
    Ok(None)
}

/// The part of `Lanes::add_inner_marks` that the probe shares.
pub fn add_inner_marks_on_cpu(
    machine: &mut Machine,
    tracking: &Tracking,
    added: &[TrackedRun],
) -> Option<u32> {
    (tracking.mark_count <= MAX_MARKS).then(|| {
        clear_marks(machine, added, 0);
        clear_marks(machine, &tracking.runs, MAX_MARKS);
        MAX_MARKS
    })
}

pub struct CpuLanes<'a> {
    pub workers: &'a mut [Worker],
    pub costs: [PhaseCost; 3],
    pub undo: UndoCopy,
}

/// Hands out batches in order, until a failure cuts the loop short.
struct Queue {
    next: AtomicU32,
    end: AtomicU32,
    batch: u32,
}

impl Queue {
    fn work(&self, worker: &mut Worker, services: &Mutex<Services>) -> Result<Option<Failure>> {
        let is_wanted = |worker: &Worker| worker.thread.row(ROW_ITERATION) < self.end.load(Relaxed);
        loop {
            let start = self.next.fetch_add(self.batch, Relaxed);
            let end = self.end.load(Relaxed);
            if start >= end {
                break;
            }
            worker.assign(start..end.min(start + self.batch));
            if !worker.run(services, is_wanted)? {
                return Ok(self.fail(worker));
            }
        }
        Ok(if worker.finish(services)? {
            None
        } else {
            self.fail(worker)
        })
    }

    fn fail(&self, worker: &Worker) -> Option<Failure> {
        let status = worker.thread.row(ROW_STATUS);
        (status != STATUS_RUNNING).then(|| {
            let failure = Failure::of_lane(|row| worker.thread.row(row));
            // The whole launch will be tried again with more pages tracked.
            let is_retried =
                status == STATUS_UNTRACKED && worker.thread.row(ROW_DETAIL) >> PAGE_SHIFT != 0;
            self.end
                .fetch_min(if is_retried { 0 } else { failure.iteration }, Relaxed);
            failure
        })
    }
}

impl Lanes for CpuLanes<'_> {
    fn begin(
        &mut self,
        machine: &mut Machine,
        tracking: &Tracking,
        folded: &[Range<u32>],
    ) -> Result<Option<Failure>> {
        begin_on_cpu(&mut self.undo, machine, tracking, folded)
    }

    fn add_inner_marks(
        &mut self,
        machine: &mut Machine,
        tracking: &Tracking,
        added: &[TrackedRun],
    ) -> Result<Option<u32>> {
        Ok(add_inner_marks_on_cpu(machine, tracking, added))
    }

    fn run(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<Option<Failure>> {
        let instructions = self.costs[phase.parameters.phase as usize]
            .instructions
            .max(1.0);
        let fair_share = phase.count / (self.workers.len() as u32 * BATCHES_PER_WORKER);
        let batch = fair_share
            .min((f64::from(4 * FUEL) / instructions) as u32)
            .max(1);
        let queue = Queue {
            next: AtomicU32::new(0),
            end: AtomicU32::new(phase.count),
            batch,
        };
        let accumulators = ledger.totals.len();
        let services = Mutex::new(Services { machine, ledger });
        let ends = Mutex::new(Vec::new());
        let work = |worker: &mut Worker| {
            worker.begin_phase(&phase.parameters, accumulators, false);
            let end = queue.work(worker, &services);
            if end.is_err() {
                queue.end.store(0, Relaxed);
            }
            lock(&ends).push(end);
        };
        // Not on rayon's pool: a lane that holds the lock may use the pool to fill pages.
        std::thread::scope(|scope| {
            let mut workers = self.workers.iter_mut();
            let own = workers.next();
            for worker in workers.take(phase.count.div_ceil(batch) as usize - 1) {
                scope.spawn(|| work(worker));
            }
            own.map(work);
        });
        let failures: Vec<Option<Failure>> = std::mem::take(&mut *lock(&ends))
            .into_iter()
            .collect::<Result<_>>()?;
        let is_cut =
            |failure: &Failure| !matches!(failure.cause, super::failure::Cause::Untracked { .. });
        Ok(failures
            .into_iter()
            .flatten()
            .min_by_key(|failure| (is_cut(failure), failure.iteration)))
    }

    fn end(&mut self, machine: &mut Machine, commits: bool) -> Result<()> {
        self.undo.end(machine, commits);
        Ok(())
    }
}
