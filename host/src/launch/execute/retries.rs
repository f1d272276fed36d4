//! Launches an attempt that has been placed, and tries again in another way after each failure.

use super::failure::{Cause, Failure, Miss};
use super::gpu_lanes::GpuLanes;
use super::lanes::{Code, PhaseCode};
use super::tail_lanes::{MAX_PARKED, TailLanes};
use super::transaction::{Outcome, transact};
use crate::error::{Error, Result};
use crate::gpu::ENOUGH_LANES;
use crate::launch::cpu::cpu_lanes::{CpuLanes, batch_size};
use crate::launch::cpu::undo::UndoCopy;
use crate::launch::history::functions::Offer;
use crate::launch::history::reason::Reason;
use crate::launch::history::site::Site;
use crate::launch::history::tiers::Specialising;
use crate::launch::launcher::{End, Launcher, Progress};
use crate::launch::plan::attempt::{Attempt, MIN_ITERATIONS};
use crate::launch::plan::cost::{CPU_INSTRUCTION, ROWS_PER_CORE};
use crate::launch::plan::decision::{Retry, Run, retries};
use crate::launch::plan::folded::SharedWord;
use crate::launch::plan::gpu_copies::copied_along;
use crate::launch::plan::prediction::predict;
use crate::launch::plan::probe::{Forecast, MAX_TRIES};
use crate::machine::Machine;
use crate::options::Tier;
use crate::tier::{Readiness, Tiering};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::PAGE_SHIFT;
use lateral_vm_shader::value::Value;
use std::time::{Duration, Instant};

/// Flattening costs little beside inner iterations this long, and they are quicker to study than rows.
const HEAVY_INSTRUCTIONS: f64 = 2000.0;

/// The interpreter also claims marks, so waiting for code pays even if that takes this much longer.
const WAITING_FACTOR: f64 = 3.0;

/// With `--device auto`, and when the user has named the device.
const PATIENCE_WITH_TURNS: [Duration; 2] = [Duration::from_millis(40), Duration::from_secs(2)];
/// With this many outer iterations, compiled functions on the GPU leave a nest whole.
const ENOUGH_ROWS: u32 = 4096;
/// An iteration that was not seen to its end may be this much longer than its estimate.
const UNSEEN_DOUBT: f64 = 4.0;
const LEAST_MARGIN: u32 = 16;
/// After this many conflicts with readers in place, every read gets a copy.
const MAX_CONTENDED: usize = 2;
/// Native code tracks this many pages around the first that it misses, and then ever more.
const FIRST_REACH: u32 = 16;
const MAX_PAGE_MISSES: u32 = 5;
/// GPU lanes that have met at this many places without copies would probably find more.
const MAX_MEETINGS_ON_GPU: usize = 8;
const NEEDS_COPIES: &str = "its iterations share scratch space";
const NEEDS_TURNS: &str = "its iterations start by waiting for each other";

pub struct Launching<'a> {
    pub launcher: &'a mut Launcher,
    pub tiering: &'a mut Tiering,
    pub machine: &'a mut Machine,
    pub site: &'a mut Site,
    pub attempt: &'a mut Attempt,
    pub progress: &'a mut Progress,
    pub forecast: Forecast,
    pub on_gpu: bool,
    pub may_compile: bool,
    /// Why the launch has been shortened.
    pub cut_by: Option<Reason>,
    pub last_failure: Failure,
    /// Whether its forecast is that of an earlier launch. Any failure then calls for a probe.
    pub is_unprobed: bool,
}

impl Launching<'_> {
    pub fn run(mut self) -> Result<End> {
        let mut is_finished = false;
        for _ in 0..2 * MAX_TRIES {
            let (started, kept_before) = (Instant::now(), self.progress.count);
            let tried = match self.try_once() {
                Err(Error::Gpu(why)) if self.on_gpu => {
                    self.machine.lose_gpu(&why)?;
                    self.on_gpu = false;
                    continue;
                }
                tried => tried?,
            };
            let Some((code, outcome)) = tried else {
                break;
            };
            let is_specialised = code.as_ref().is_some_and(|it| it.region().is_some());
            let failure = match outcome.result {
                Ok(frame) => {
                    self.site.tier.has_run_compiled |= code.is_some();
                    self.site.tier.has_run_fast |= is_specialised && self.is_fast();
                    self.site.compiled_time += outcome.compiled_time;
                    self.progress.inner_iterations += outcome.nest_size.iterations;
                    self.progress.warming += outcome.warming;
                    self.keep(outcome.count, frame);
                    outcome.salvaged_from.map(|failure| Failure {
                        iteration: failure.iteration.saturating_sub(outcome.count),
                        ..failure
                    })
                }
                Err(failure) => Some(failure),
            };
            if let Some(failure) = failure
                && !self.can_afford_retry(started.elapsed(), self.progress.count - kept_before)
            {
                self.last_failure = failure;
                break;
            }
            let (had_waits, is_unprobed) = (self.attempt.has_waits(), self.is_unprobed);
            let goes_on = match (failure, &code) {
                (None, _) => false,
                _ if is_unprobed => false,
                (Some(failure), Some(code)) if matches!(failure.cause, Cause::Missed { .. }) => {
                    self.learn(code, &outcome.misses, failure).map(|()| true)?
                }
                (Some(failure), _) => self.adapt(&failure, is_specialised)?,
            };
            is_finished = failure.is_none();
            // Only a rehearsal can tell whether a new wait is short, or can be predicted away.
            let has_new_waits = !had_waits && self.attempt.has_waits();
            if !is_finished && (is_unprobed || has_new_waits) {
                return Ok(End::NeedsProbe(failure.filter(|_| has_new_waits)));
            }
            if !goes_on || (self.attempt.count < 2 && self.progress.count > 0) {
                is_finished |= goes_on;
                break;
            }
        }
        let reason = || Reason::of(&self.last_failure, self.machine, &self.attempt.code);
        Ok(match is_finished {
            true => End::Launched {
                cut_by: self.cut_by,
                writes: self.forecast.writes,
            },
            false => End::Refused(reason()),
        })
    }

    /// Takes in a launch that has failed after keeping this many iterations.
    fn can_afford_retry(&mut self, took: Duration, kept: u32) -> bool {
        if self.on_gpu || self.launcher.placer.is_forced() {
            return true;
        }
        let doubt = if self.forecast.is_seen {
            1.0
        } else {
            UNSEEN_DOUBT
        };
        let each = (self.attempt.spine_seconds * doubt).min(self.site.longest_turn(self.machine));
        let losses = &mut self.progress.losses;
        losses.note(took.as_secs_f64(), each * f64::from(kept));
        // A site that has run for a while will probably run as long again.
        let turns = self.site.serial_turns(self.machine) + self.site.launched.total();
        let prospect = each * (f64::from(self.attempt.count) + turns as f64);
        losses.allow_retry(prospect, self.attempt.cores)
    }

    /// Moves on past iterations that have been committed.
    fn keep(&mut self, count: u32, frame: Vec<Value>) {
        let instructions = self.forecast.total(count, |cost| cost.instructions);
        self.site.tier.add_work(instructions);
        self.site.launched.add(self.on_gpu, count.into());
        self.progress.count += count;
        self.progress.on_gpu = self.on_gpu;
        self.attempt.skip(count, frame);
        for (_, windows) in &mut self.forecast.writes.windows {
            windows.first_byte += u64::from(count) * u64::from(windows.outer_bytes);
        }
    }

    fn learn(&mut self, code: &PhaseCode, misses: &[Miss], failure: Failure) -> Result<()> {
        let on_gpu = self.on_gpu;
        self.last_failure = failure;
        let has_learnt = match &code.code {
            Code::Functions(old) => return self.specialising().learn_from_functions(old, misses),
            Code::Region(old) => {
                code.is_learning && self.specialising().learn(old, misses, on_gpu)?
            }
        };
        // CPU lanes have native code to fall back on.
        if (failure.cause == Cause::Missed { is_stranded: true } || !on_gpu) && !has_learnt {
            let why = self.last_failure.explain(self.machine, &self.attempt.code);
            self.site.tier.refuse(on_gpu, why);
        }
        Ok(())
    }

    fn is_fast(&self) -> bool {
        self.tiering.is_fast && self.on_gpu
    }

    fn instructions(&self) -> f64 {
        self.forecast
            .total(self.attempt.count, |cost| cost.instructions)
    }

    fn specialising(&mut self) -> Specialising<'_> {
        Specialising {
            tiering: self.tiering,
            machine: self.machine,
            worker: &mut self.launcher.workers[0],
            site: self.site,
            attempt: self.attempt,
            forecast: &mut self.forecast,
        }
    }

    fn has_copies(&self) -> bool {
        !self.attempt.strategy.copied.is_empty()
    }

    fn leave_gpu(&mut self, why: String) {
        self.site.kept_off_gpu = Some(why);
        (self.on_gpu, self.may_compile) = (false, true);
        // CPU lanes take longer batches.
        self.attempt.predictions = None;
    }

    /// Gives the words that GPU lanes must copy, or moves the launch to CPU lanes.
    fn suit_gpu(&mut self) -> Vec<u32> {
        let words = match self.on_gpu && self.has_copies() {
            false => Ok(Vec::new()),
            true if !self.attempt.may_wait_on_gpu() => Err(NEEDS_TURNS),
            true if !self.launcher.placer.is_forced() => Err(NEEDS_COPIES),
            true => (self.attempt).gpu_copies(&self.machine.heap, &self.forecast.writes),
        };
        words.unwrap_or_else(|why| {
            self.leave_gpu(why.to_owned());
            Vec::new()
        })
    }

    /// Gives `None` if choosing the code has left no turns worth launching.
    fn try_once(&mut self) -> Result<Option<(Option<PhaseCode>, Outcome)>> {
        self.predict()?;
        self.suit_gpu();
        if let Some(gpu) = self.machine.gpu.as_mut().filter(|_| self.on_gpu) {
            gpu.add_banks(&self.machine.heap)?;
        }
        let code = self.choose_code()?;
        if self.attempt.count == 0 {
            return Ok(None);
        }
        self.attempt.is_launched = true;
        // Choosing the code may have changed the guesses, or the device.
        self.predict()?;
        let (copied_words, is_native) = (self.suit_gpu(), self.is_native());
        // Native code is slower at every read of a tracked page, so it tracks as few as it can.
        self.forecast.writes.is_sparse = is_native && self.site.page_misses < MAX_PAGE_MISSES;
        let Forecast { costs, writes, .. } = &self.forecast;
        let (launcher, machine) = (&mut *self.launcher, &mut *self.machine);
        let outcome = if self.on_gpu {
            let tail = self.attempt.tail.filter(|_| self.attempt.has_waits());
            let mut costs = *costs;
            if tail.is_some() {
                costs[0] = costs[0].with_parking();
            }
            let mut gpu = GpuLanes::new(costs, self.site.room, code.clone(), copied_words);
            let outcome = if let Some(tail) = tail {
                machine.expect_effects()?;
                self.attempt.count = self.attempt.count.min(MAX_PARKED);
                let mut lanes = TailLanes {
                    gpu,
                    worker: &mut launcher.workers[0],
                    undo: UndoCopy::default(),
                    tail_pc: tail.pcs[0],
                };
                transact(machine, &mut lanes, self.attempt, writes, false)?
            } else {
                transact(machine, &mut gpu, self.attempt, writes, false)?
            };
            // A device that is lost also refuses memory, which must not pass for a want of room.
            machine
                .gpu
                .iter()
                .try_for_each(|gpu| match outcome.result {
                    Ok(_) => Ok(()),
                    Err(_) => gpu.check(),
                })?;
            outcome
        } else {
            machine.expect_effects()?;
            launcher.add_workers(machine, launcher.placer.cores)?;
            let mut lanes = CpuLanes {
                pool: &launcher.pool,
                workers: &mut launcher.workers,
                costs: *costs,
                undo: UndoCopy::default(),
                is_native,
                deadline: (self.attempt.spine_seconds > 0.0)
                    .then(|| self.site.pace.deadline(self.attempt.spine_seconds)),
                patience: PATIENCE_WITH_TURNS[usize::from(launcher.placer.is_forced())],
                code: code.clone(),
            };
            transact(machine, &mut lanes, self.attempt, writes, false)?
        };
        Ok(Some((code, outcome)))
    }

    /// Runs the attempt's generators ahead, unless that has been done for batches that still suit it.
    fn predict(&mut self) -> Result<()> {
        let (attempt, launcher) = (&mut *self.attempt, &mut *self.launcher);
        let in_order = attempt.has_waits() || attempt.lookahead.is_some();
        let is_done = (attempt.predictions.as_ref())
            .is_some_and(|it| it.batch == 1 || !in_order || self.on_gpu);
        if attempt.generators.is_empty() || is_done {
            return Ok(());
        }
        let instructions = self.forecast.total(1, |cost| cost.instructions);
        let batch = match in_order {
            _ if self.on_gpu => attempt.count.div_ceil(ENOUGH_LANES),
            true => 1,
            false => batch_size(attempt.count, launcher.placer.cores, instructions, true),
        };
        let patience = self.site.scouting_time(launcher.placer.is_forced());
        predict(
            self.machine,
            &mut launcher.workers[0],
            attempt,
            (batch, patience),
        )
    }

    /// Whether CPU lanes should run native code, and not the specialiser's.
    fn is_native(&self) -> bool {
        let folds = self.attempt.fold_count();
        let is_suited = self.tiering.choice == Tier::Auto && self.forecast.suits_native_code(folds);
        let has_copies = self.has_copies();
        let has_grown = !self.attempt.grown_arrays.is_empty();
        !self.on_gpu && (is_suited || has_copies || has_grown || self.site.tier.is_refused(false))
    }

    /// The compiled code to run, if there is any. It may move the launch to the CPU for that.
    fn choose_code(&mut self) -> Result<Option<PhaseCode>> {
        let (on_gpu, is_native, placer) = (self.on_gpu, self.is_native(), &self.launcher.placer);
        let (strategy, is_forced) = (&mut self.attempt.strategy, placer.is_forced());
        // A few cores need no more iterations than the outer loop has.
        if !on_gpu
            && self.tiering.choice != Tier::Interpreter
            && strategy.nest.is_some()
            && self.attempt.count >= placer.cores as u32 * if is_native { 2 } else { ROWS_PER_CORE }
            && (is_native
                || self.forecast.costs[PHASE_INNER as usize].instructions < HEAVY_INSTRUCTIONS)
        {
            strategy.nest_for_probes = strategy.nest.take();
            self.forecast.unflatten();
        }
        if on_gpu && is_forced && self.specialising().wants_functions() {
            return self.choose_functions();
        }
        if self.is_native()
            || self.has_copies()
            || !self.may_compile
            || !self.specialising().wants_code(on_gpu)
        {
            return Ok(None);
        }
        // When a few scattered samples meet, most iterations will.
        if let Some(failure) = self.specialising().prepare(on_gpu)?
            && matches!(failure.cause, Cause::Conflict(_))
            && self.attempt.strategy.nest.is_none()
            && !is_forced
        {
            self.site.tier.forget_profile();
            (self.attempt.count, self.last_failure) = (0, failure);
            return Ok(None);
        }
        // The study may have found that iterations need private copies.
        if self.has_copies() {
            self.suit_gpu();
            return self.choose_code();
        }
        let patience = match self.tiering.choice == Tier::Compiled || (on_gpu && is_forced) {
            true => f64::INFINITY,
            false if on_gpu => 0.0,
            false => self.instructions() * CPU_INSTRUCTION * WAITING_FACTOR,
        };
        let readiness = self.specialising().code(on_gpu, patience)?;
        let code = |compiled, is_learning| PhaseCode {
            phase: self.attempt.main_phase(),
            code: Code::Region(compiled),
            writes: self.site.tier.writes(),
            is_learning,
        };
        Ok(match readiness {
            Some(Readiness::Ready(compiled)) => Some(code(compiled, self.site.tier.is_learning())),
            Some(Readiness::Pending(Some(older))) if is_forced => Some(code(older, false)),
            // Compiled CPU lanes are about as fast as the GPU's interpreter, and can do with a slice.
            Some(Readiness::Pending(_) | Readiness::Refused(_)) if on_gpu && !is_forced => {
                self.on_gpu = false;
                self.attempt.count = self
                    .launcher
                    .placer
                    .slice(self.attempt.count, &self.forecast);
                return self.choose_code();
            }
            Some(Readiness::Refused(_)) => {
                if on_gpu {
                    self.specialising().note_refusal();
                }
                return self.choose_code();
            }
            Some(Readiness::Pending(_)) => {
                self.site.tier.kept_interpreted = Some("it was still being compiled".to_owned());
                None
            }
            _ => None,
        })
    }

    /// The GPU's code for a loop that the specialiser has refused.
    fn choose_functions(&mut self) -> Result<Option<PhaseCode>> {
        // Only one phase is compiled, and these iterations are long enough to do most of their work elsewhere.
        if self.attempt.count >= ENOUGH_ROWS && self.attempt.strategy.nest.is_some() {
            self.attempt.strategy.nest = None;
            self.forecast.unflatten();
            self.site.costs = self.forecast.costs;
        }
        let offer = self.specialising().functions()?;
        self.predict()?;
        self.suit_gpu();
        match offer {
            _ if !self.on_gpu => {}
            Offer::Code {
                functions,
                is_learning,
            } => {
                return Ok(Some(PhaseCode {
                    phase: self.attempt.main_phase(),
                    code: Code::Functions(functions),
                    writes: self.site.tier.writes(),
                    is_learning,
                }));
            }
            Offer::Failed(failure) => drop(self.adapt(&failure, false)?),
            Offer::Refused => {}
        }
        if self.on_gpu {
            Ok(None)
        } else {
            self.choose_code()
        }
    }

    /// Changes what the failure shows to be wrong. Returns false if nothing is left worth launching.
    fn adapt(&mut self, failure: &Failure, was_specialised: bool) -> Result<bool> {
        self.last_failure = *failure;
        let copied = &self.attempt.strategy.copied;
        let is_copied = |word: SharedWord| {
            let is_native = self.is_native() && self.attempt.strategy.nest.is_none();
            let (heap, page) = (&self.machine.heap, word.address >> PAGE_SHIFT);
            copied.covers(heap, page) || (is_native && heap.large_cell_at(page).is_none())
        };
        let is_scratch = matches!(failure.cause, Cause::Conflict(it) if self.on_gpu && is_copied(it) && failure.phase == PHASE_PLAIN);
        let is_early = self.attempt.skipped + failure.iteration < MIN_ITERATIONS;
        let is_in_place = !copied.copies_reads
            && !self.on_gpu
            && matches!(failure.cause, Cause::Conflict(it) if is_copied(it) && !self.attempt.is_assumed(it.address));
        let run = Run {
            met_reading_in_place: is_in_place.then_some(failure.holder != 0),
            met_at_scratch: is_scratch.then_some(is_early),
            on_gpu: self.on_gpu,
            parked_tails: self.on_gpu && self.attempt.has_waits(),
            was_specialised,
            reordered_sums: was_specialised && self.is_fast() && !self.site.tier.needs_order,
            awaits_banks: self
                .machine
                .gpu
                .as_ref()
                .is_some_and(|it| it.awaits_banks()),
            failed_in_inner_phase: failure.phase == PHASE_INNER,
        };
        for retry in retries(failure.cause, run) {
            if self.apply(retry, failure)? {
                return Ok(true);
            }
        }
        self.cut_by = Some(Reason::of(failure, self.machine, &self.attempt.code));
        let count = failure.iteration;
        self.attempt.count = count;
        let in_all = self.forecast.nest_iterations(self.attempt.skipped + count);
        Ok(count >= 2 && in_all >= MIN_ITERATIONS.into())
    }

    /// Returns false if it has been tried already, or cannot be.
    fn apply(&mut self, retry: Retry, failure: &Failure) -> Result<bool> {
        let (site, attempt, forecast) = (&mut *self.site, &mut *self.attempt, &mut self.forecast);
        let (heap, writes) = (&self.machine.heap, &mut forecast.writes);
        match retry {
            Retry::AllowWrites(kinds) => site.tier.allow_writes(kinds),
            Retry::DropWindows => {
                site.strays = true;
                writes.windows.clear();
            }
            Retry::AwaitBanks => {}
            Retry::KeepSumsInOrder => site.tier.needs_order = true,
            Retry::Interpret => self.may_compile = false,
            Retry::TrackMore { address, class } => {
                let distance = writes.distance_to(heap, address);
                if !writes.note(heap, address, class, true) {
                    return Ok(false);
                }
                // Each miss widens the guess a lot, but to track all small cells is to copy them all.
                site.margin = (site.margin.saturating_mul(4).max(2 * distance)).max(LEAST_MARGIN);
                writes.spread(heap, site.margin);
                if site.page_misses < MAX_PAGE_MISSES {
                    let reach = FIRST_REACH << (2 * site.page_misses);
                    writes.note_nearby(heap, address, reach);
                    site.missed_cells.push((address, reach));
                }
                // After a miss that came late, or in a long iteration, few more can be risked.
                let is_late =
                    !forecast.is_seen || failure.iteration > MIN_ITERATIONS.max(attempt.count / 16);
                site.page_misses += 1 + u32::from(is_late);
            }
            Retry::RefineMarks { address, class } => return Ok(writes.refine(heap, address, class)),
            Retry::CopyReads(Some(word)) => {
                if attempt.contended.len() >= MAX_CONTENDED || word.address == 0 {
                    return Ok(false);
                }
                attempt.contended.push(word.with_likely_company(heap));
            }
            Retry::CopyReads(None) => attempt.strategy.copied.copies_reads = true,
            Retry::CopyOnGpu(word) => {
                let copied = attempt.gpu_copies(heap, writes).unwrap_or_default();
                let is_known = copied.contains(&word.address)
                    || attempt
                        .met_on_gpu
                        .iter()
                        .any(|it| it.contains(&word.address));
                if is_known || attempt.met_on_gpu.len() == MAX_MEETINGS_ON_GPU {
                    return Ok(false);
                }
                (attempt.met_on_gpu).push(copied_along(word.address, word.with_neighbours(heap)));
            }
            Retry::GrowRoom => return Ok(site.room.grow(failure.cause)),
            Retry::LeaveGpu => {
                let why = failure.explain(self.machine, &attempt.code);
                self.leave_gpu(why);
            }
            Retry::GuessAgain => {
                if !attempt.adapt(self.machine, failure)? {
                    return Ok(false);
                }
                site.tier.note_new_guess();
            }
            Retry::LeaveNestWhole => {
                if attempt.strategy.nest.take().is_none() {
                    return Ok(false);
                }
                forecast.unflatten();
                site.costs = forecast.costs;
            }
        }
        Ok(true)
    }
}
