//! Chooses the compiled code that a launch runs, and learns from the exits of that.

use super::failure::{Cause, Failure, Miss};
use super::lanes::{Code, PhaseCode};
use super::launching::Launching;
use crate::error::Result;
use crate::gpu::Device;
use crate::launch::history::functions::Offer;
use crate::launch::history::tiers::Specialising;
use crate::launch::plan::cost::{CPU_INSTRUCTION, ROWS_PER_CORE};
use crate::launch::plan::placement::waiting_slice;
use crate::options::Tier;
use crate::platform::clock::Instant;
use crate::tier::{Compiled, Readiness};
use lateral_vm_shader::lane::*;
use std::sync::Arc;

/// Flattening costs little beside inner iterations this long, and they are quicker to study than rows.
const HEAVY_INSTRUCTIONS: f64 = 2000.0;
/// The interpreter also claims marks, so waiting for code pays even if that takes this much longer.
const WAITING_FACTOR: f64 = 3.0;
/// With this many outer iterations, compiled functions on the GPU leave a nest whole.
const ENOUGH_ROWS: u32 = 4096;
const NEEDS_FUNCTIONS: &str = "only `--device gpu` compiles such a loop for it";

impl Launching<'_> {
    fn suits_native_code(&self) -> bool {
        let folds = self.attempt.fold_count();
        self.tiering.choice == Tier::Auto && self.forecast.suits_native_code(folds)
    }

    /// Whether CPU lanes should run native code, and not the specialiser's.
    pub(super) fn is_native(&self) -> bool {
        let is_suited = self.suits_native_code();
        let has_copies = self.attempt.has_copies();
        let has_grown = !self.attempt.grown_arrays.is_empty();
        !self.on_gpu && (is_suited || has_copies || has_grown || self.site.tier.is_refused(false))
    }

    /// Makes the GPU's profile while that opens. Its samples then come from the whole loop, wherever
    /// CPU lanes have got to when the GPU is ready. Gives the failure if the first of them has failed.
    pub(super) fn study_ahead(&mut self) -> Result<Option<Failure>> {
        let is_awaited = self.site.awaits_gpu && !self.on_gpu;
        if !is_awaited || self.site.tier.has_studied(true) || !self.specialising().wants_code(true)
        {
            return Ok(None);
        }
        let started = Instant::now();
        let failure = self.specialising().prepare(true)?;
        self.progress.preparing += started.elapsed();
        self.site.awaits_gpu = !self.site.tier.needs_functions();
        Ok(failure.filter(|it| it.iteration == 0 && it.cause != Cause::Unfinished))
    }

    /// The compiled code to run, if there is any. It may move the launch to the CPU for that.
    pub(super) fn choose_code(&mut self) -> Result<Option<PhaseCode>> {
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
        // Lanes cannot hand a flattened nest over half way.
        if !on_gpu && self.site.awaits_gpu && self.attempt.strategy.nest.is_some() {
            self.attempt.count = waiting_slice(self.site, self.attempt, &self.forecast);
        }
        if on_gpu && self.specialising().wants_functions() {
            if !is_forced {
                self.leave_gpu(NEEDS_FUNCTIONS.to_owned());
                return self.choose_code();
            }
            return self.choose_functions();
        }
        if self.is_native()
            || self.attempt.has_copies()
            || !self.may_compile
            || !self.specialising().wants_code(on_gpu)
        {
            return match self.must_wait_for_interpreter() {
                true => self.take_slice_on_cpu(),
                false => Ok(None),
            };
        }
        // When a few scattered samples meet, most iterations will.
        if let Some(failure) = self.specialising().prepare(on_gpu)?
            && matches!(failure.cause, Cause::Conflict(_))
            && self.attempt.strategy.nest.is_none()
            && !is_forced
        {
            self.site.tier.forget_profile(on_gpu);
            (self.attempt.count, self.last_failure) = (0, failure);
            return Ok(None);
        }
        // The study may have found that iterations need private copies, or that the loop is too large.
        if self.attempt.has_copies() || self.site.tier.is_refused(on_gpu) {
            self.suit_gpu();
            return self.choose_code();
        }
        let patience = match self.tiering.choice == Tier::Compiled || (on_gpu && is_forced) {
            true => f64::INFINITY,
            false if on_gpu => 0.0,
            false => self.instructions() * CPU_INSTRUCTION * WAITING_FACTOR,
        };
        let readiness = self.specialising().code(on_gpu, patience)?;
        Ok(match readiness {
            Some(Readiness::Ready(_))
                if self.must_wait_for_interpreter() && !self.may_do_without_interpreter() =>
            {
                return self.take_slice_on_cpu();
            }
            Some(Readiness::Ready(compiled)) => {
                Some(self.region_code(compiled, self.site.tier.is_learning(on_gpu)))
            }
            Some(Readiness::Pending(Some(older))) if is_forced => {
                Some(self.region_code(older, false))
            }
            // Compiled CPU lanes are about as fast as the GPU's interpreter, and can do with a slice.
            Some(Readiness::Pending(_)) if on_gpu && !is_forced => {
                return self.take_slice_on_cpu();
            }
            Some(Readiness::Refused(_)) => return self.choose_code(),
            Some(Readiness::Pending(_)) => {
                self.site.tier.kept_interpreted = Some("it was still being compiled".to_owned());
                None
            }
            _ => None,
        })
    }

    /// Whether the driver is still compiling it.
    pub(super) fn lacks_interpreter(&self) -> bool {
        self.machine
            .gpu
            .as_ref()
            .is_some_and(|gpu| !gpu.has_kernel())
    }

    /// A GPU that was chosen for its speed is not waited for.
    fn must_wait_for_interpreter(&self) -> bool {
        self.on_gpu && self.lacks_interpreter() && !self.launcher.placer.is_forced()
    }

    fn may_do_without_interpreter(&self) -> bool {
        !self.site.needs_interpreter && (self.is_shareable() || !self.lacks_interpreter_for_nest())
    }

    fn region_code(&self, compiled: Arc<Compiled>, is_learning: bool) -> PhaseCode {
        PhaseCode {
            phase: self.attempt.main_phase(),
            code: Code::Region(compiled),
            writes: self.site.tier.writes(),
            is_learning,
        }
    }

    /// The specialiser's code, if it is ready within this many seconds.
    fn ready_code(&mut self, on_gpu: bool, patience: f64) -> Result<Option<PhaseCode>> {
        Ok(match self.specialising().code(on_gpu, patience)? {
            Some(Readiness::Ready(it)) => {
                Some(self.region_code(it, self.site.tier.is_learning(on_gpu)))
            }
            _ => None,
        })
    }

    /// For CPU lanes that work beside GPUs. Without it they run native code.
    pub(super) fn code_for_cpu_guests(&mut self) -> Result<Option<PhaseCode>> {
        if self.suits_native_code() || !self.may_compile || !self.specialising().wants_code(false) {
            return Ok(None);
        }
        self.specialising().prepare(false)?;
        if self.specialising().wants_code(true) && !self.specialising().wants_functions() {
            self.specialising().prepare(true)?;
        }
        match self.site.tier.is_refused(false) {
            true => Ok(None),
            false => self.ready_code(false, f64::INFINITY),
        }
    }

    /// For another GPU, which stands in the machine meanwhile: code of the same kind as the first one's, once that is ready.
    pub(super) fn code_like(
        &mut self,
        first: Option<&PhaseCode>,
    ) -> Result<Option<Option<PhaseCode>>> {
        Device::still_open(&mut self.machine.gpu)?.add_banks(&self.machine.heap)?;
        let patience = if self.launcher.placer.is_forced() {
            f64::INFINITY
        } else {
            0.0
        };
        let Some(first) = first else {
            return Ok(Some(None));
        };
        let code = match first.code {
            Code::Region(_) => self.ready_code(true, patience)?.map(|it| it.code),
            Code::Functions(_) => match self.specialising().functions()? {
                Offer::Code { functions, .. } => Some(Code::Functions(functions)),
                _ => None,
            },
        };
        Ok(code.map(|code| {
            Some(PhaseCode {
                code,
                ..first.clone()
            })
        }))
    }

    /// For a launch whose code for the GPU is not ready.
    fn take_slice_on_cpu(&mut self) -> Result<Option<PhaseCode>> {
        (self.on_gpu, self.site.awaits_gpu) = (false, true);
        self.choose_code()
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

    pub(super) fn learn(
        &mut self,
        code: &PhaseCode,
        misses: &[Miss],
        failure: Failure,
    ) -> Result<()> {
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

    pub(super) fn is_fast(&self) -> bool {
        self.tiering.is_fast && self.on_gpu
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
}
