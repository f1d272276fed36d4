//! Launches an attempt that has been placed, and tries again in another way after each failure.

use super::failure::{Cause, Failure, Miss};
use super::gpu_lanes::GpuLanes;
use super::lanes::{Code, PhaseCode};
use super::transaction::{Outcome, transact};
use crate::error::{Error, Result};
use crate::launch::cpu::cpu_lanes::CpuLanes;
use crate::launch::cpu::undo::UndoCopy;
use crate::launch::history::functions::Offer;
use crate::launch::history::reason::Reason;
use crate::launch::history::site::Site;
use crate::launch::history::tiers::Specialising;
use crate::launch::launcher::{End, Launcher};
use crate::launch::plan::attempt::{Attempt, MIN_ITERATIONS};
use crate::launch::plan::cost::{CPU_INSTRUCTION, ROWS_PER_CORE};
use crate::launch::plan::probe::{Forecast, MAX_TRIES};
use crate::machine::Machine;
use crate::options::Tier;
use crate::tier::{Readiness, Tiering};
use lateral_vm_shader::lane::*;
use std::time::Duration;

/// Flattening costs little beside inner iterations this long, and they are quicker to study than rows.
const HEAVY_INSTRUCTIONS: f64 = 2000.0;

/// The interpreter also claims marks, so waiting for code pays even if that takes this much longer.
const WAITING_FACTOR: f64 = 3.0;

/// With `--device auto`, and when the user has named the device.
const PATIENCE_WITH_TURNS: [Duration; 2] = [Duration::from_millis(40), Duration::from_secs(2)];
/// With this many outer iterations, compiled functions on the GPU leave a nest whole.
const ENOUGH_ROWS: u32 = 4096;
const LEAST_MARGIN: u32 = 16;
const MAX_PAGE_MISSES: u32 = 4;
const NEEDS_COPIES: &str = "its iterations share scratch space";

pub struct Launching<'a> {
    pub launcher: &'a mut Launcher,
    pub tiering: &'a mut Tiering,
    pub machine: &'a mut Machine,
    pub site: &'a mut Site,
    pub attempt: &'a mut Attempt,
    pub forecast: Forecast,
    pub on_gpu: bool,
    pub may_compile: bool,
    /// Why the launch has been shortened.
    pub cut_by: Option<Reason>,
    pub last_failure: Failure,
}

impl Launching<'_> {
    pub fn run(mut self) -> Result<End> {
        for _ in 0..2 * MAX_TRIES {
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
                    self.attempt.count = outcome.count;
                    self.site.compiled_time += outcome.compiled_time;
                    self.site.tier.has_run_fast |= is_specialised && self.is_fast();
                    self.site.tier.add_work(self.instructions());
                    return Ok(End::Launched {
                        frame,
                        inner_iterations: outcome.nest_size.iterations,
                        on_gpu: self.on_gpu,
                        cut_by: self.cut_by,
                    });
                }
                Err(failure) => failure,
            };
            self.last_failure = failure;
            if let (Cause::Missed { is_stranded }, Some(code)) = (failure.cause, &code) {
                self.learn(code, &outcome.misses, is_stranded)?;
            } else if !self.adapt(&failure, is_specialised) {
                break;
            }
        }
        let reason = Reason::of(&self.last_failure, self.machine, &self.attempt.code);
        Ok(End::Refused(reason))
    }

    fn learn(&mut self, code: &PhaseCode, misses: &[Miss], is_stranded: bool) -> Result<()> {
        let on_gpu = self.on_gpu;
        let has_learnt = match &code.code {
            Code::Functions(old) => return self.specialising().learn_from_functions(old, misses),
            Code::Region(old) => {
                code.is_learning && self.specialising().learn(old, misses, on_gpu)?
            }
        };
        if is_stranded && !has_learnt {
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

    fn leave_gpu_for_copies(&mut self) {
        if self.on_gpu && !self.attempt.strategy.copied.is_empty() {
            self.site.kept_off_gpu = Some(NEEDS_COPIES.to_owned());
            self.on_gpu = false;
        }
    }

    /// Gives `None` if choosing the code has left no turns worth launching.
    fn try_once(&mut self) -> Result<Option<(Option<PhaseCode>, Outcome)>> {
        self.leave_gpu_for_copies();
        if let Some(gpu) = self.machine.gpu.as_mut().filter(|_| self.on_gpu) {
            gpu.add_banks(&self.machine.heap)?;
        }
        let code = self.choose_code()?;
        if self.attempt.count == 0 {
            return Ok(None);
        }
        self.attempt.is_launched = true;
        let is_native = self.is_native();
        // Native code is slower at every read of a tracked page, so it tracks as few as it can.
        self.forecast.writes.is_sparse = is_native && self.site.page_misses < MAX_PAGE_MISSES;
        let Forecast { costs, writes, .. } = &self.forecast;
        let (launcher, machine) = (&mut *self.launcher, &mut *self.machine);
        let outcome = if self.on_gpu {
            let mut lanes = GpuLanes::new(*costs, self.site.room, code.clone());
            let outcome = transact(machine, &mut lanes, self.attempt, writes, false)?;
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

    /// Whether CPU lanes should run native code, and not the specialiser's.
    fn is_native(&self) -> bool {
        let folds = self.attempt.fold_count();
        let is_suited = self.tiering.choice == Tier::Auto && self.forecast.suits_native_code(folds);
        let has_copies = !self.attempt.strategy.copied.is_empty();
        !self.on_gpu && (is_suited || has_copies || self.site.tier.is_refused(false))
    }

    /// The compiled code to run, if there is any. It may move the launch to the CPU for that.
    fn choose_code(&mut self) -> Result<Option<PhaseCode>> {
        let (on_gpu, is_native, placer) = (self.on_gpu, self.is_native(), &self.launcher.placer);
        let (strategy, is_forced) = (&mut self.attempt.strategy, placer.is_forced());
        // A few cores need no more iterations than the outer loop has.
        if !on_gpu
            && self.tiering.choice != Tier::Interpreter
            && strategy.nest.is_some()
            && self.attempt.count >= placer.cores as u32 * ROWS_PER_CORE
            && (is_native
                || self.forecast.costs[PHASE_INNER as usize].instructions < HEAVY_INSTRUCTIONS)
        {
            strategy.nest_for_probes = strategy.nest.take();
            self.forecast.unflatten();
        }
        if on_gpu && is_forced && self.specialising().wants_functions() {
            return self.choose_functions();
        }
        if is_native || !self.may_compile || !self.specialising().wants_code(on_gpu) {
            return Ok(None);
        }
        // When a few scattered samples meet, most iterations will.
        if let Some(failure) = self.specialising().prepare(on_gpu)?
            && matches!(failure.cause, Cause::Conflict { .. })
            && self.attempt.strategy.nest.is_none()
            && !is_forced
        {
            self.site.tier.forget_profile();
            (self.attempt.count, self.last_failure) = (0, failure);
            return Ok(None);
        }
        // The study may have found that iterations need private copies.
        if !self.attempt.strategy.copied.is_empty() {
            self.leave_gpu_for_copies();
            return Ok(None);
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
        self.leave_gpu_for_copies();
        match offer {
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
            Offer::Failed(failure) => drop(self.adapt(&failure, false)),
            Offer::Refused => {}
        }
        if self.on_gpu {
            Ok(None)
        } else {
            self.choose_code()
        }
    }

    /// Changes what the failure shows to be wrong. Returns false if nothing is left worth launching.
    fn adapt(&mut self, failure: &Failure, was_compiled: bool) -> bool {
        let has_reordered = was_compiled && self.is_fast() && !self.site.tier.needs_order;
        let Self {
            machine,
            site,
            attempt,
            forecast,
            ..
        } = self;
        let (heap, writes) = (&machine.heap, &mut forecast.writes);
        let distance = match failure.cause {
            Cause::Untracked { address, .. } => writes.distance_to(heap, address),
            _ => 0,
        };
        match failure.cause {
            Cause::Unforeseen(kinds) => site.tier.allow_writes(kinds),
            Cause::Strayed => {
                site.strays = true;
                writes.windows.clear();
            }
            Cause::Unsuited(_)
                if machine.gpu.as_ref().is_some_and(|gpu| gpu.awaits_banks()) && self.on_gpu => {}
            Cause::BadFold(_) | Cause::Unsuited(_) if has_reordered => site.tier.needs_order = true,
            // Compiled code follows fewer folds, so only the interpreter can tell a wrong guess.
            Cause::Token(_) | Cause::BadFold(_) | Cause::Unsuited(_) if was_compiled => {
                self.may_compile = false
            }
            Cause::Untracked { address, class } if writes.note(heap, address, class, true) => {
                // Each miss widens the guess a lot, but to track all small cells is to copy them all.
                site.margin = site
                    .margin
                    .saturating_mul(4)
                    .max(2 * distance)
                    .max(LEAST_MARGIN);
                writes.spread(heap, site.margin);
                // After a miss that came late, or in a long iteration, another is too costly to risk.
                let is_late =
                    !forecast.is_seen || failure.iteration > MIN_ITERATIONS.max(attempt.count / 16);
                site.page_misses += if is_late { MAX_PAGE_MISSES } else { 1 };
            }
            Cause::Conflict { address, class, .. } if writes.refine(heap, address, class) => {}
            Cause::NoStack | Cause::NoArena if self.on_gpu && site.room.grow(failure.cause) => {}
            Cause::HostCall | Cause::NoStack | Cause::NoArena | Cause::Unsuited(_)
                if self.on_gpu =>
            {
                site.kept_off_gpu = Some(failure.explain(machine, &attempt.code));
                (self.on_gpu, self.may_compile) = (false, true);
            }
            _ if attempt.adapt(machine, failure) => site.tier.note_new_guess(),
            // The inner iterations may depend on each other even though the outer ones do not.
            _ if attempt.strategy.nest.is_some()
                && (failure.phase == PHASE_INNER || failure.cause == Cause::NotFlat) =>
            {
                attempt.strategy.nest = None;
                forecast.unflatten();
                site.costs = forecast.costs;
            }
            _ => {
                self.cut_by = Some(Reason::of(failure, machine, &attempt.code));
                attempt.count = failure.iteration;
                return attempt.count >= 2
                    && forecast.nest_iterations(attempt.count) >= MIN_ITERATIONS.into();
            }
        }
        true
    }
}
