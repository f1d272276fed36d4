//! Sets what a launch took beside its estimate, so that the next is placed by what was measured.

use super::failure::Cause;
use super::gpu_run::GpuWork;
use super::launching::Launching;
use super::transaction::Outcome;
use crate::launch::history::routine::Routine;
use crate::launch::plan::cost::Estimate;
use std::time::Duration;

/// A site's first launches on the GPU also upload the heap and grow buffers. So only their dispatches
/// count, and only if those are too long to be mostly waiting for that.
const SETTLING_LAUNCHES: u32 = 3;
const TELLING_DISPATCHES: Duration = Duration::from_millis(30);
const MOST_WARMING: Duration = Duration::from_millis(100);
/// The GPU is given at least this long, and this many times the CPU's estimate if that is only a guess.
const LEAST_PATIENCE: f64 = 0.05;
const DOUBT_FACTOR: f64 = 2.0;
/// A launch that was given up is taken to have needed this many times what it had.
const UNFINISHED_FACTOR: f64 = 2.0;

impl Launching<'_> {
    fn estimate(&self, count: u32) -> Option<Estimate> {
        (self.attempt.pricing).map(|it| it.estimate(&self.forecast, count))
    }

    fn seconds_on_cpu(&self, estimate: Estimate) -> f64 {
        (self.site.corrections.cpu).apply(estimate.without_gpu())
    }

    /// How long the GPU may take, unless the user has named it: as long as the CPU would.
    pub(super) fn patience_with_gpu(&self) -> Option<Duration> {
        let mut seconds = self.seconds_on_cpu(self.estimate(self.attempt.count)?);
        if !self.site.corrections.cpu.is_known() {
            seconds *= DOUBT_FACTOR;
        }
        Duration::try_from_secs_f64(seconds.max(LEAST_PATIENCE)).ok()
    }

    /// `None` unless the launch has gone by its precedent, and has ended plainly.
    pub(super) fn routine(&self, work: GpuWork, outcome: &Outcome) -> Option<Routine> {
        let is_routine = self.is_unprobed && self.attempt.skipped == 0;
        let throttle = outcome.throttle_for_steps.filter(|_| is_routine)?;
        let estimate = self.estimate(outcome.count);
        Some(Routine {
            work,
            throttle,
            stepped: self.attempt.stepped.clone(),
            target: Routine::target_of(self.machine)?,
            time: outcome.time,
            estimates: estimate.map(|it| (it.gpu, self.seconds_on_cpu(it))),
            spent: Duration::ZERO,
        })
    }

    pub(super) fn note_time(&mut self, outcome: &Outcome) {
        let Some(estimate) = self.estimate(outcome.count) else {
            return;
        };
        let (seconds, on_cpu) = (outcome.time.as_secs_f64(), self.seconds_on_cpu(estimate));
        let site = &mut *self.site;
        if let Some(shares) = outcome.shares.filter(|_| outcome.result.is_ok()) {
            let (working, corrections) = (outcome.dispatching.as_secs_f64(), &mut site.corrections);
            corrections
                .gpu
                .note(working, estimate.gpu * shares.on_first_gpu);
            if shares.on_gpus < 1.0 {
                corrections
                    .cpu
                    .note(seconds, estimate.cpu * (1.0 - shares.on_gpus));
            }
        }
        match (&outcome.result, self.on_gpu) {
            (Ok(_), false) => {
                // A loop whose last iterations are its lightest only looks as if it had warmed up.
                let warming = outcome.warming.min(outcome.time / 2).min(MOST_WARMING);
                (site.corrections.cpu).note(seconds - warming.as_secs_f64(), estimate.cpu);
                site.cpu_seconds += seconds;
            }
            (Ok(_), true) => {
                site.gpu_launches = site.gpu_launches.saturating_add(1);
                let is_settled = site.gpu_launches > SETTLING_LAUNCHES;
                if outcome.shares.is_none()
                    && (is_settled || outcome.dispatching > TELLING_DISPATCHES)
                {
                    let counted = if is_settled {
                        outcome.time
                    } else {
                        outcome.dispatching
                    };
                    site.corrections
                        .gpu
                        .note(counted.as_secs_f64(), estimate.gpu);
                }
                site.cpu_seconds += on_cpu;
                site.awaits_gpu = false;
                self.launcher.placer.opener.saved += on_cpu - seconds;
            }
            (Err(failure), true) => {
                if failure.cause == Cause::Slow {
                    (site.corrections.gpu).note(seconds * UNFINISHED_FACTOR, estimate.gpu);
                }
                self.launcher.placer.opener.saved -= seconds;
            }
            (Err(_), false) => {}
        }
    }
}
