//! How an attempt has ended, and what its site keeps of that.

use super::Launcher;
use super::execute::failure::Failure;
use super::history::budget::Losses;
use super::history::pace::Timed;
use super::history::reason::Reason;
use super::history::routine::Routine;
use super::history::site::Site;
use super::plan::attempt::{Attempt, MIN_ITERATIONS, Nest};
use super::plan::forecast::Forecast;
use super::plan::sampler::Coverage;
use crate::error::Result;
use crate::machine::Machine;
use crate::report::Iterations;
use lateral_vm_shader::value::word;
use std::time::Duration;

/// What an attempt has committed so far. Its frame is the one that this leaves.
#[derive(Default)]
pub(super) struct Progress {
    pub count: u32,
    pub inner_iterations: Iterations,
    pub on_gpu: bool,
    pub warming: Duration,
    /// What went to profiles and compilers, which later launches will not need.
    pub preparing: Duration,
    pub losses: Losses,
    /// Whether a failure has changed its guesses, or what it tracks.
    pub has_adapted: bool,
    /// Whether it ended at a host call that no sample made, as something does that is set up on first use.
    pub has_met_set_up: bool,
    /// Its only launch, if later ones like it could be steps of a series.
    pub routine: Option<Routine>,
}

/// How an attempt ended.
pub(super) enum End {
    /// With a reason if an iteration that the spine must run cut it short.
    Launched {
        cut_by: Option<Reason>,
        forecast: Box<Forecast>,
    },
    /// It went by its site's precedent and failed, or it has new waits because of this failure.
    NeedsProbe(Option<Failure>),
    TooShort,
    /// The spine should run this many turns first.
    HeadStart(u32),
    /// The loop on this line should be launched instead.
    InnerLoopInstead(u32),
    Refused(Reason),
}

impl Launcher {
    /// Takes the attempt's time, and how many functions were compiled in it.
    pub(super) fn note_pace(
        &self,
        site: &mut Site,
        attempt: &Attempt,
        progress: &Progress,
        (took, compilations): (Duration, u64),
    ) {
        if !progress.on_gpu && !self.placer.is_forced() {
            site.pace.note_launch(Timed {
                iterations: progress.count,
                ended_at: self.started.elapsed().as_secs_f64(),
                seconds: took.saturating_sub(progress.preparing).as_secs_f64(),
                warming: progress.warming.as_secs_f64(),
                on_spine: attempt.spine_seconds_to_beat(),
                compilations,
                cores: attempt.cores,
            });
        }
    }

    pub(super) fn note_progress(
        &mut self,
        machine: &mut Machine,
        site: &mut Site,
        attempt: &Attempt,
        progress: &Progress,
        took: Duration,
    ) -> Result<()> {
        let on_spine = attempt.spine_seconds * f64::from(progress.count);
        self.budget.gained += (on_spine - took.as_secs_f64()).max(0.0);
        self.launched += took;
        site.launches += 1;
        site.last_step = Some(attempt.stepped[0].step);
        self.note_inner_iterations(
            machine,
            site,
            attempt.strategy.nest.as_ref(),
            progress.inner_iterations,
        )
    }

    /// Counts those of a flattened nest for its inner loop's own site.
    pub(super) fn note_inner_iterations(
        &mut self,
        machine: &mut Machine,
        site: &Site,
        nest: Option<&Nest>,
        iterations: Iterations,
    ) -> Result<()> {
        if let Some(nest) = nest {
            let mut inner = self.take_site(machine, nest.site)?;
            inner.launched.cpu += iterations.cpu;
            inner.launched.gpu += iterations.gpu;
            inner.tier.has_run_compiled |= site.tier.has_run_compiled;
            inner.tier.has_run_fast |= site.tier.has_run_fast;
            self.sites.insert(nest.site, inner);
        }
        Ok(())
    }

    /// Sets when the site is tried again.
    pub(super) fn note_end(
        &self,
        machine: &mut Machine,
        site: &mut Site,
        attempt: Attempt,
        end: End,
        (gap, trips): (u32, u32),
    ) {
        match end {
            End::Launched { cut_by, .. } => {
                // Its next probe must find those guesses again.
                if attempt.names_cells() {
                    site.coverage = Coverage::Thorough;
                }
                site.strategy = attempt.strategy;
                site.wait(machine, 0);
                if cut_by.is_some() {
                    site.back_off(machine);
                    site.reason = cut_by;
                }
            }
            End::TooShort | End::NeedsProbe(_) => {
                // The kernel knows only the gap, which is more than the trips if the steps are long.
                site.find_too_short(machine, gap.max(trips));
                // The next few turns would give the same estimate, unless a GPU comes.
                if !self.placer.opener.is_busy() {
                    site.wait_at_least(machine, (trips / 4).into());
                }
                if trips < MIN_ITERATIONS {
                    // Stopping at every short run would cost more than any of them could gain.
                    let record = attempt.code.loop_record(machine);
                    let least =
                        (machine.program.low(record).max(trips * 2)).min(MIN_ITERATIONS - 1);
                    machine.program.words[record] = word(machine.program.high(record), least);
                }
            }
            End::HeadStart(turns) => {
                site.strategy = attempt.strategy;
                site.trust_again();
                site.wait(machine, turns.into());
            }
            End::InnerLoopInstead(line) => {
                let text = format!("the loop inside it, on line {line}, is tried instead");
                site.refuse(machine, text.as_str().into(), self.launched);
                site.has_deferred = true;
            }
            End::Refused(reason) => {
                site.refuse(machine, reason, self.launched);
                site.has_deferred |= attempt.wide_inner_loop.is_some();
                if site.schedule.was_cut_off {
                    site.strategy = attempt.strategy;
                }
            }
        }
    }
}
