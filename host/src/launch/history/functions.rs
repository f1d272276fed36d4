//! Gathers the feedback for a launch's compiled functions on the GPU, and learns from their exits.

use super::tiers::Specialising;
use crate::error::Result;
use crate::launch::execute::failure::{Cause, Failure, Miss};
use crate::launch::execute::transaction::transact;
use crate::launch::plan::sampler::Sampler;
use crate::launch::plan::study::Study;
use crate::tier::functions::{Body, FunctionTier, Functions};
use crate::warning::warn;
use lateral_native::Conditions;
use lateral_vm_shader::lane::WRITES_ANYTHING;
use std::sync::Arc;

/// Each lesson costs the driver seconds, and an exit costs only the rest of one call.
const MAX_LESSONS: u32 = 3;
/// The share of a launch's instructions that its samples may take, and the least and most of them.
const SURVEY_SHARE: f64 = 1.0 / 1000.0;
const SURVEY_INSTRUCTIONS: (f64, f64) = (1e6, 4e6);

#[derive(Default)]
pub struct History {
    tier: Option<FunctionTier>,
    /// Whether the feedback is from a rehearsal with the current guesses.
    has_surveyed: bool,
    lessons: u32,
}

pub enum Offer {
    Code {
        functions: Arc<Functions>,
        is_learning: bool,
    },
    /// The GPU's interpreter must do.
    Refused,
    /// The samples have shown that the launch cannot go to the GPU.
    Failed(Failure),
}

impl History {
    pub fn note_new_guess(&mut self) {
        self.has_surveyed &= self.lessons >= MAX_LESSONS;
    }
}

impl Specialising<'_> {
    /// Whether the loop is worth compiling for the GPU, but not by the specialiser.
    pub fn wants_functions(&self) -> bool {
        self.is_worth_compiling(true)
            && (self.site.tier.needs_functions()
                || self.tiering.prefers_functions
                || self.attempt.has_copies())
    }

    /// Rehearses the iterations that missed, and then some from all over. Gives the failure if one has failed.
    fn survey(&mut self, misses: &[Miss]) -> Result<Option<Failure>> {
        let (least, most) = SURVEY_INSTRUCTIONS;
        let history = &self.site.tier.functions;
        let Some(tier) = &history.tier else {
            return Ok(None);
        };
        let study = Study {
            phase: self.attempt.main_phase(),
            misses,
            is_light: false,
            is_for_gpu: true,
            round: history.lessons,
            budget: (self.work() * SURVEY_SHARE).clamp(least, most) as u64,
        };
        // SAFETY: the tier's feedback has the full size, and the old one is put back just below.
        let usual = unsafe {
            self.worker
                .thread
                .replace_feedback(tier.feedback().pointer())
        };
        let mut sampler = Sampler::studying(self.worker, study, None);
        // Feedback must show which reads the launch will track, though they are never written.
        let tracked = self.forecast.writes.of_small_cells();
        let outcome = transact(self.machine, &mut sampler, self.attempt, &tracked, true);
        let Sampler {
            costs,
            writes,
            written_kinds,
            always_calls_host,
            ..
        } = sampler;
        // SAFETY: it is the machine's own.
        unsafe { self.worker.thread.replace_feedback(usual) };
        let failure = outcome?.result.err();
        self.site.tier.allow_writes(written_kinds);
        if failure.is_none() {
            self.forecast.take_in(&costs);
            self.forecast.writes.take_in(&self.machine.heap, &writes);
        }
        Ok(failure.or(always_calls_host.then(|| Failure::new(Cause::HostCall))))
    }

    /// The functions for the launch's main phase. It waits for the driver.
    pub fn functions(&mut self) -> Result<Offer> {
        let nest = self.attempt.strategy.nest.as_ref();
        let code = nest.map_or(&self.attempt.code, |nest| &nest.code);
        let body = Body {
            pc: code.body_pc,
            watch: code.watch() as u32,
        };
        let history = &mut self.site.tier.functions;
        if history.tier.as_ref().is_none_or(|it| it.body != body) {
            (history.tier, history.has_surveyed) =
                (FunctionTier::new(body, self.machine).ok(), false);
        }
        if history.tier.is_none() {
            warn("there are too few addresses to compile another loop, so it is interpreted");
            return Ok(Offer::Refused);
        }
        if !std::mem::replace(&mut history.has_surveyed, true) {
            // Its many samples may show a wrong guess that the probe's few did not.
            while let Some(failure) = self.survey(&[])? {
                if failure.cause == Cause::HostCall && failure.iteration == 0 {
                    return Ok(Offer::Failed(failure));
                }
                if !self.attempt.adapt(self.machine, &failure)? {
                    break;
                }
            }
        }
        if self.attempt.lookahead.is_some() {
            // A read of what the iterator has written must be checked, whatever its kind.
            self.site.tier.allow_writes(WRITES_ANYTHING);
        }
        let conditions = Conditions {
            on_gpu: true,
            writes: self.site.tier.writes(),
            has_copies: self.attempt.has_copies(),
            stops: self
                .forecast
                .tail
                .map_or_else(Default::default, |it| it.pcs),
            has_mirror: false,
            ..self.machine.conditions(true)
        };
        let history = &mut self.site.tier.functions;
        let is_learning = history.lessons < MAX_LESSONS;
        let Some(tier) = history
            .tier
            .as_mut()
            .filter(|_| self.attempt.may_wait_on_gpu(self.forecast))
        else {
            return Ok(Offer::Refused);
        };
        Ok(
            match tier.code(self.machine, conditions, self.tiering.listing.as_mut())? {
                Ok(functions) => Offer::Code {
                    functions,
                    is_learning,
                },
                Err(why) => {
                    self.site.tier.kept_interpreted = Some(why);
                    Offer::Refused
                }
            },
        )
    }

    pub fn learn_from_functions(&mut self, old: &Functions, misses: &[Miss]) -> Result<()> {
        self.site.tier.functions.lessons += 1;
        self.survey(misses)?;
        if let Some(tier) = &mut self.site.tier.functions.tier {
            tier.learn(self.machine, old, misses.iter().map(|it| it.exit));
        }
        Ok(())
    }
}
