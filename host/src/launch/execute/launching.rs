//! Launches an attempt that has been placed, and tries again in another way after each failure.

use super::failure::{Cause, Failure};
use super::gpu_lanes::GpuLanes;
use super::gpu_run::GpuWork;
use super::lanes::PhaseCode;
use super::retries::MAX_PAGE_MISSES;
use super::tail_lanes::{MAX_PARKED, TailLanes};
use super::transaction::{Outcome, transact};
use crate::error::{Error, Result};
use crate::gpu::ENOUGH_LANES;
use crate::launch::cpu::cpu_lanes::{CpuLanes, batch_size};
use crate::launch::cpu::crew::Crew;
use crate::launch::cpu::undo::UndoCopy;
use crate::launch::cpu::worker::Worker;
use crate::launch::ending::{End, Progress};
use crate::launch::history::reason::Reason;
use crate::launch::history::site::Site;
use crate::launch::launcher::Launcher;
use crate::launch::plan::attempt::Attempt;
use crate::launch::plan::forecast::Forecast;
use crate::launch::plan::prediction::predict;
use crate::launch::plan::probe::MAX_TRIES;
use crate::machine::Machine;
use crate::platform::clock::Instant;
use crate::tier::Tiering;
use lateral_vm_shader::value::Value;
use std::time::Duration;

/// With `--device auto`, and when the user has named the device.
const PATIENCE_WITH_TURNS: [Duration; 2] = [Duration::from_millis(40), Duration::from_secs(2)];
/// Each retry scouts again. So after a conflict a scout goes only this many times as far as launches have got.
const SCOUTED_FACTOR: u32 = 8;
const LEAST_SCOUTED: u32 = 4096;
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
    pub may_share: bool,
    /// Why the launch has been shortened.
    pub cut_by: Option<Reason>,
    pub last_failure: Failure,
    /// Whether its forecast is that of an earlier launch. Most failures then call for a probe.
    pub is_unprobed: bool,
}

/// Lanes that never stop early.
pub fn cpu_lanes<'a>(
    (workers, crew): (&'a mut [Worker], &'a mut Option<Crew>),
    forecast: &Forecast,
    code: Option<PhaseCode>,
) -> CpuLanes<'a> {
    CpuLanes {
        workers,
        crew,
        costs: forecast.costs,
        undo: UndoCopy::default(),
        code,
        is_native: false,
        is_confined: false,
        patience: Duration::MAX,
        deadline: None,
        is_gpu_ready: None,
    }
}

impl Launching<'_> {
    pub fn run(mut self) -> Result<End> {
        if let Some(failure) = self.study_ahead()? {
            self.site.tier.forget_profile(true);
            return Ok(End::Refused(Reason::of(
                &failure,
                self.machine,
                &self.attempt.code,
            )));
        }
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
            self.note_time(&outcome);
            let is_specialised = code.as_ref().is_some_and(|it| it.region().is_some());
            let failure = match outcome.result {
                Ok(frame) => {
                    self.site.tier.has_run_compiled |= code.is_some();
                    self.site.tier.has_run_fast |= is_specialised && self.is_fast();
                    self.site.compiled_time += outcome.compiled_time;
                    let on_gpus = outcome.shares.map_or(self.on_gpu.into(), |it| it.on_gpus);
                    (self.progress.inner_iterations).add(on_gpus, outcome.nest_size.iterations);
                    self.site.launched.add(on_gpus, outcome.count.into());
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
                && !self.can_afford_retry(
                    failure.cause,
                    started.elapsed(),
                    self.progress.count - kept_before,
                )
            {
                self.last_failure = failure;
                break;
            }
            let had_waits = self.attempt.has_waits();
            let is_unprobed =
                self.is_unprobed && failure.is_some_and(|it| it.cause.calls_for_probe());
            let goes_on = match (failure, &code) {
                (None, _) => false,
                _ if is_unprobed => false,
                (Some(failure), Some(code)) if matches!(failure.cause, Cause::Missed { .. }) => {
                    let learning = Instant::now();
                    self.learn(code, &outcome.misses, failure)?;
                    self.progress.preparing += outcome.time + learning.elapsed();
                    true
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
        self.progress.has_met_set_up = !is_finished && self.last_failure.cause == Cause::HostCall;
        let reason = || Reason::of(&self.last_failure, self.machine, &self.attempt.code);
        Ok(match is_finished {
            true => End::Launched {
                cut_by: self.cut_by,
                forecast: Box::new(self.forecast),
            },
            false => End::Refused(reason()),
        })
    }

    /// Moves on past iterations that have been committed.
    fn keep(&mut self, count: u32, frame: Vec<Value>) {
        let instructions = self.forecast.total(count, |cost| cost.instructions);
        self.site.tier.add_work(instructions);
        self.progress.count += count;
        self.progress.on_gpu = self.on_gpu;
        self.attempt.skip(count, frame);
        for (_, windows) in &mut self.forecast.writes.windows {
            windows.first_byte += u64::from(count) * u64::from(windows.outer_bytes);
        }
    }

    pub(super) fn instructions(&self) -> f64 {
        self.forecast
            .total(self.attempt.count, |cost| cost.instructions)
    }

    pub(super) fn leave_gpu(&mut self, why: String) {
        self.site.kept_off_gpu = Some(why);
        (self.on_gpu, self.may_compile) = (false, true);
        // CPU lanes take longer batches.
        self.attempt.predictions = None;
    }

    /// Gives the words that GPU lanes must copy, or moves the launch to CPU lanes.
    pub(super) fn suit_gpu(&mut self) -> Vec<u32> {
        let words = match self.on_gpu && self.attempt.has_copies() {
            false => Ok(Vec::new()),
            true if !self.attempt.may_wait_on_gpu(&self.forecast) => Err(NEEDS_TURNS),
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
        let started = Instant::now();
        let on_cpu_too = self.invite_cpu()?;
        let code = self.choose_code()?;
        if self.attempt.count == 0 {
            return Ok(None);
        }
        self.attempt.is_launched = true;
        // Choosing the code may have changed the guesses, or the device.
        self.predict()?;
        let copied_words = self.suit_gpu();
        let company = self.find_company(on_cpu_too, code.as_ref())?;
        self.progress.preparing += started.elapsed();
        // Native code is slower at every read of a tracked page, so it tracks as few as it can.
        self.forecast.writes.is_sparse =
            self.is_native() && self.site.page_misses < MAX_PAGE_MISSES;
        let work = GpuWork {
            costs: self.forecast.costs,
            room: self.site.room,
            code: code.clone(),
            copied_words,
            may_wait: self.launcher.placer.is_forced(),
        };
        if self.on_gpu {
            self.machine.heap.note_mirror();
        }
        let outcome = match company {
            Some(company) => self.run_shared(work, company)?,
            None if self.on_gpu => self.run_on_gpu(work)?,
            None => self.run_on_cpu(work.code)?,
        };
        Ok(Some((code, outcome)))
    }

    fn run_on_gpu(&mut self, mut work: GpuWork) -> Result<Outcome> {
        let tail = self.forecast.tail.filter(|_| self.attempt.has_waits());
        if tail.is_some() {
            work.costs[0] = work.costs[0].with_parking();
        }
        let mut gpu = GpuLanes::new(work.clone(), self.patience_with_gpu());
        let (machine, writes) = (&mut *self.machine, &self.forecast.writes);
        let outcome = if let Some(tail) = tail {
            machine.expect_effects()?;
            self.attempt.count = self.attempt.count.min(MAX_PARKED);
            let mut lanes = TailLanes {
                gpu,
                worker: &mut self.launcher.workers[0],
                undo: UndoCopy::default(),
                tail_pc: tail.pcs[0],
            };
            transact(machine, &mut lanes, self.attempt, writes, false)?
        } else {
            transact(machine, &mut gpu, self.attempt, writes, false)?
        };
        // A device that is lost also refuses memory, which must not pass for a want of room.
        if let Some(gpu) = machine.gpu.as_ref().filter(|_| outcome.result.is_err()) {
            gpu.check()?;
        }
        self.progress.routine = self.routine(work, &outcome);
        Ok(outcome)
    }

    fn run_on_cpu(&mut self, code: Option<PhaseCode>) -> Result<Outcome> {
        let (is_native, attempt, launcher) =
            (self.is_native(), &*self.attempt, &mut *self.launcher);
        self.machine.expect_effects()?;
        launcher.add_workers(self.machine, launcher.placer.cores)?;
        let is_gpu_ready = launcher.placer.opener.readiness();
        let deadline = || self.site.pace.deadline(attempt.spine_seconds_to_beat());
        let mut lanes = CpuLanes {
            is_gpu_ready: self.site.awaits_gpu.then_some(&is_gpu_ready),
            is_native,
            deadline: (attempt.spine_seconds > 0.0).then(deadline),
            patience: PATIENCE_WITH_TURNS[usize::from(launcher.placer.is_forced())],
            ..cpu_lanes(
                (&mut launcher.workers, &mut launcher.crew),
                &self.forecast,
                code,
            )
        };
        transact(
            self.machine,
            &mut lanes,
            attempt,
            &self.forecast.writes,
            false,
        )
    }

    /// Runs the attempt's generators ahead, unless that has been done for batches that still suit it.
    pub(super) fn predict(&mut self) -> Result<()> {
        let (attempt, launcher) = (&mut *self.attempt, &mut *self.launcher);
        let in_order = attempt.has_waits() || attempt.lookahead.is_some();
        let is_done = (attempt.predictions.as_ref())
            .is_some_and(|it| it.batch == 1 || !in_order || self.on_gpu);
        if attempt.generators.is_empty() || is_done {
            return Ok(());
        }
        if !self.on_gpu && (self.progress.losses.conflicts > 0 || self.site.has_failed()) {
            let earned = self.progress.count.saturating_mul(SCOUTED_FACTOR);
            attempt.count = attempt.count.min(earned.max(LEAST_SCOUTED));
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
}
