//! One attempt at a loop: probe it, place it, and launch it.

use super::cpu::crew::Crew;
use super::cpu::worker::Worker;
use super::ending::{End, Progress};
use super::execute::failure::{Cause, Failure};
use super::execute::launching::Launching;
use super::history::budget::{Budget, Losses};
use super::history::hints::Hints;
use super::history::precedent::LastingPlan;
use super::history::reason::Reason;
use super::history::routine::SeriesPause;
use super::history::site::{Site, SiteKey};
use super::plan::attempt::{Attempt, MIN_ITERATIONS};
use super::plan::forecast::Forecast;
use super::plan::lookahead::Lookahead;
use super::plan::loop_code::LoopCode;
use super::plan::placement::{Placement, Placer};
use super::plan::probe::{Refusal, probe};
use super::plan::sampler::Coverage;
use super::plan::witnesses;
use crate::error::Result;
use crate::gpu::is_set;
use crate::machine::Machine;
use crate::machine::thread::Thread;
use crate::options::{Options, Tier};
use crate::platform::clock::Instant;
use crate::tier::Tiering;
use indexmap::IndexMap;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::value::Value;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::time::Duration;

/// A launch that would make more records or results than this is taken in slices.
const MAX_RECORDS: f64 = 8e6;
const MAX_ESCAPED_WORDS: f64 = 6.4e7;
/// Output is held until its launch commits, so a reader that is slow holds the loop back.
const MAX_PRINTED_WORDS: f64 = 2e6;
/// A launch that was cut short still counts as a success with this many iterations.
const WORTHWHILE_ITERATIONS: u32 = 1024;

pub struct Launcher {
    pub(super) sites: IndexMap<SiteKey, Box<Site>, FxBuildHasher>,
    /// By the pc of their tests.
    pub(super) codes: FxHashMap<u32, LoopCode>,
    pub(super) started: Instant,
    pub(super) placer: Placer,
    pub(super) workers: Vec<Worker>,
    pub(super) crew: Option<Crew>,
    /// The time of the launches that have committed.
    pub(super) launched: Duration,
    pub(super) budget: Budget,
    pub(super) hints: Option<Hints>,
    pub(super) series_pause: SeriesPause,
    /// For tests: whether no clock decides where a series begins or ends.
    pub(super) has_untimed_series: bool,
    /// What the earlier slices of a loop have added to the heap.
    sliced_pages: u32,
}

impl Launcher {
    /// # Safety
    /// Its lanes keep pointers into the machine, so every call must pass the same one.
    pub unsafe fn new(options: &Options, lanes: u32) -> Self {
        Self {
            sites: IndexMap::default(),
            codes: FxHashMap::default(),
            started: Instant::now(),
            placer: Placer::new(options, lanes.max(1) as usize),
            workers: Vec::new(),
            crew: None,
            launched: Duration::ZERO,
            budget: Budget::default(),
            hints: None,
            series_pause: SeriesPause::default(),
            has_untimed_series: is_set("LATERAL_UNTIMED_SERIES"),
            sliced_pages: 0,
        }
    }

    /// Does ahead of time what the first attempt would have to.
    pub fn prepare(&mut self, machine: &mut Machine) -> Result<()> {
        self.add_workers(machine, 1)?;
        self.workers[0].touch_memory(machine);
        Ok(())
    }

    pub(super) fn add_workers(&mut self, machine: &Machine, count: usize) -> Result<()> {
        for index in self.workers.len()..count {
            // SAFETY: each index is used once. Lanes run only inside calls that hold the machine,
            // and `new`'s caller vouched that it is always this one.
            let worker = unsafe { Worker::new(machine, index as u32) };
            self.workers.push(worker?);
        }
        Ok(())
    }

    pub(super) fn take_site(&mut self, machine: &mut Machine, key: SiteKey) -> Result<Box<Site>> {
        match self.sites.swap_remove(&key) {
            Some(site) => Ok(site),
            None => Site::new(machine, key, self.hint_for(machine, key)).map(Box::new),
        }
    }

    pub(super) fn try_launch(
        &mut self,
        tiering: &mut Tiering,
        machine: &mut Machine,
        spine: &mut Thread,
        site: &mut Site,
        code: LoopCode,
        gap: u32,
    ) -> Result<()> {
        (site.too_short_at, site.refused_at, site.routine) = (None, None, None);
        let (started, compilations) = (Instant::now(), machine.native.compilations());
        let pages_before = machine.heap.pages_in_use();
        let mut frame = spine.frame(code.frame_size());
        let lookahead = match self
            .look_ahead(machine, site, &code, &mut frame)?
            .transpose()
        {
            Ok(lookahead) => lookahead,
            Err(failure) => {
                site.reason = Some(Reason::of(&failure, machine, &code));
                site.back_off(machine);
                return Ok(());
            }
        };
        let plan = site
            .hint
            .plan
            .as_ref()
            .filter(|_| !site.has_tried_lanes && lookahead.is_none());
        if let Some((strategy, precedent)) = plan.and_then(|it| it.recall(machine)) {
            (site.strategy, site.precedents.latest) = (strategy, Some(precedent));
        }
        let Some(mut attempt) = Attempt::new(code, frame, site.strategy.clone()) else {
            site.reason = Some("its counter does not move in even steps".into());
            site.back_off(machine);
            return Ok(());
        };
        if let Some(lookahead) = lookahead {
            lookahead.join(&mut attempt, &machine.heap);
        }
        attempt.strategy.has_looked_for_nest |= site.stays_whole;
        attempt.device = self.placer.choice;
        attempt.callers = spine.callers();
        attempt.streams = site.streams.after(site.serial_turns(machine) + 1);
        attempt.cores = self.placer.cores as u32;
        let (trips, mut progress) = (attempt.count, Progress::default());
        progress.losses = Losses::for_loop(trips);
        let mut end = self.attempt(tiering, machine, site, &mut attempt, &mut progress)?;
        let is_whole = matches!(end, End::Launched { cut_by: None, .. });
        let sliced_pages = std::mem::take(&mut self.sliced_pages);
        // Lanes move out only what is alive, and only a fold drops any of it.
        let prints = site.costs.iter().any(|cost| cost.printed_words > 0.0);
        let has_folds = prints || attempt.fold_count() > 0 || attempt.lookahead.is_some();
        if is_whole && !has_folds {
            let made = sliced_pages + machine.heap.pages_in_use().saturating_sub(pages_before);
            machine.heap.expect_survivors(made);
            if progress.count < trips {
                self.sliced_pages = made;
            }
        }
        if progress.count > 0 {
            machine.outdate_last_match();
            if let Some(lookahead) = &attempt.lookahead {
                lookahead.commit(&mut machine.heap, &mut attempt.frame, progress.count);
            }
            spine.set_frame(&attempt.frame);
            // What follows a loop that has ended needs a stream that no iteration has had.
            let streams = u64::from(progress.count) + u64::from(progress.count == trips);
            site.streams = site.streams.after(streams);
            site.has_ended_run |= progress.count == trips;
            self.note_progress(machine, site, &attempt, &progress, started.elapsed())?;
        }
        site.routine = (progress.routine.take()).filter(|_| progress.count == trips && !site.draws);
        let is_riddled = progress.losses.is_riddled(progress.count);
        if is_whole || (progress.count >= WORTHWHILE_ITERATIONS && !is_riddled) {
            let compilations = machine.native.compilations() - compilations;
            self.note_pace(site, &attempt, &progress, (started.elapsed(), compilations));
            let on_spine = attempt.spine_seconds * f64::from(progress.count);
            if is_whole || progress.losses.are_covered_by(on_spine) {
                site.trust_again();
            }
        }
        if let End::Refused(reason) = &mut end
            && machine.loop_times.is_some()
        {
            let left = [trips - progress.count, 0]
                [usize::from(attempt.lookahead.is_some() && progress.count > 0)];
            reason.complete(site.reason.as_ref(), |failure| {
                witnesses::find(machine, &mut self.workers[0], &mut attempt, (failure, left))
            })?;
        }
        site.schedule.was_cut_off = progress.losses.are_too_high || progress.has_met_set_up;
        self.note_end(machine, site, attempt, end, (gap, trips));
        if is_riddled {
            let left = trips.saturating_sub(progress.count);
            site.wait_at_least(machine, (left - left / 8).into());
        }
        Ok(())
    }

    /// If the loop is going through an iterator, makes the frame that of a loop over its next values.
    fn look_ahead(
        &mut self,
        machine: &mut Machine,
        site: &Site,
        code: &LoopCode,
        frame: &mut [Value],
    ) -> Result<Option<std::result::Result<Lookahead, Failure>>> {
        let Some(cursor) = Lookahead::cursor(code, frame) else {
            return Ok(None);
        };
        self.add_workers(machine, 1)?;
        let is_forced = self.placer.is_forced();
        let limits = (site.lookahead(is_forced), site.scouting_time(is_forced));
        Lookahead::take(machine, &mut self.workers[0], (cursor, frame), limits).map(Some)
    }

    fn attempt(
        &mut self,
        tiering: &mut Tiering,
        machine: &mut Machine,
        site: &mut Site,
        attempt: &mut Attempt,
        progress: &mut Progress,
    ) -> Result<End> {
        let least = [MIN_ITERATIONS, 2][usize::from(attempt.code.info().may_nest)];
        if attempt.count < least {
            return Ok(End::TooShort);
        }
        self.add_workers(machine, 1)?;
        let precedent = site.precedents.latest.take();
        let mut foreseen =
            precedent.and_then(|it| site.follow_precedent(it, &machine.heap, attempt));
        // An earlier run's plan stands in for the first, thorough probe.
        if let Some(forecast) = foreseen.as_ref().filter(|_| !site.has_tried_lanes) {
            site.costs = forecast.costs;
        }
        let mut awaited_for = None;
        loop {
            let (is_unprobed, layout) = (foreseen.is_some(), machine.layout());
            let forecast = match foreseen.take() {
                Some(forecast) => forecast,
                None => match self.forecast(machine, site, attempt, awaited_for)? {
                    Ok(forecast) => forecast,
                    Err(end) => return Ok(end),
                },
            };
            let is_first = site.launches == 0 && !is_unprobed && self.hints.is_some();
            let plan = is_first.then(|| {
                let precedent =
                    site.make_precedent(&machine.heap, attempt, (forecast.clone(), attempt.count))?;
                LastingPlan::new(layout, &precedent, attempt)
            });
            let end = self.launch(
                tiering,
                machine,
                site,
                (attempt, progress),
                (forecast, is_unprobed),
            )?;
            // The next run can do without a probe that has made nothing, and has guessed right.
            if let Some(plan) = plan.filter(|_| site.has_tried_lanes) {
                let is_right =
                    matches!(end, End::Launched { cut_by: None, .. }) && !progress.has_adapted;
                site.hint.plan = plan.filter(|_| is_right && layout == machine.layout());
            }
            match end {
                End::NeedsProbe(failure) if attempt.count > 0 => awaited_for = failure,
                end => return Ok(end),
            }
            site.precedents.failures += u64::from(is_unprobed);
            (site.coverage, attempt.is_launched) = (Coverage::Thorough, false);
        }
    }

    /// Probes the loop, and adds what the site has learnt before.
    fn forecast(
        &mut self,
        machine: &mut Machine,
        site: &mut Site,
        attempt: &mut Attempt,
        awaited_for: Option<Failure>,
    ) -> Result<std::result::Result<Forecast, End>> {
        let worker = &mut self.workers[0];
        attempt.strategy.flatten_again();
        let mut forecast = match probe(machine, worker, attempt, (site.coverage, awaited_for))? {
            Ok(forecast) => forecast,
            Err(Refusal::Failed(failure)) => {
                let reason = Reason::of(&failure, machine, &attempt.code);
                return Ok(Err(End::Refused(reason)));
            }
            Err(Refusal::InnerLoopInstead(line)) => return Ok(Err(End::InnerLoopInstead(line))),
        };
        if site.coverage == Coverage::Thorough {
            site.costs = forecast.costs;
        }
        forecast.costs = std::array::from_fn(|phase| forecast.costs[phase].max(&site.costs[phase]));
        if site.strays {
            forecast.writes.windows.clear();
        }
        for (held, words) in site
            .held
            .iter()
            .zip(site.held_words(&machine.heap, attempt))
        {
            held.note(&machine.heap, words, &mut forecast.writes);
        }
        for &(address, reach) in &site.missed_cells {
            forecast.writes.note_nearby(&machine.heap, address, reach);
        }
        if site.margin > 0 {
            forecast.writes.widen(&machine.heap, true);
            forecast.writes.spread(&machine.heap, site.margin);
        }
        Ok(Ok(forecast))
    }

    /// Places the attempt and runs it. With the forecast comes whether it is an earlier launch's.
    fn launch(
        &mut self,
        tiering: &mut Tiering,
        machine: &mut Machine,
        site: &mut Site,
        (attempt, progress): (&mut Attempt, &mut Progress),
        (forecast, is_unprobed): (Forecast, bool),
    ) -> Result<End> {
        let (count, was_flattened) = (attempt.count, attempt.strategy.nest.is_some());
        for (limit, each) in [
            (MAX_RECORDS, forecast.total(1, |cost| cost.records)),
            (
                MAX_ESCAPED_WORDS,
                forecast.total(1, |cost| cost.escaped_words),
            ),
            (
                MAX_PRINTED_WORDS,
                forecast.total(1, |cost| cost.printed_words),
            ),
            (f64::from(MAX_LAUNCH_ITERATIONS / 2), forecast.inner_trips),
        ] {
            attempt.count = attempt.count.min(((limit / each) as u32).max(1));
        }
        let compiles = tiering.choice != Tier::Interpreter;
        let on_gpu = match self
            .placer
            .place(machine, site, attempt, &forecast, compiles)
        {
            Placement::TooShort => return Ok(End::TooShort),
            Placement::HeadStart(turns) => return Ok(End::HeadStart(turns)),
            Placement::InnerLoop(line) => return Ok(End::InnerLoopInstead(line)),
            placement => matches!(placement, Placement::Gpu),
        };
        if site.coverage == Coverage::Thorough {
            site.coverage = if forecast.fills_arrays {
                Coverage::First
            } else {
                Coverage::Ends
            };
        }
        site.has_tried_lanes = true;
        let phases = (forecast.costs, forecast.inner_trips);
        let launching = Launching {
            launcher: self,
            tiering,
            machine,
            site,
            attempt,
            progress,
            forecast,
            is_unprobed,
            on_gpu,
            may_compile: true,
            may_share: true,
            cut_by: None,
            last_failure: Failure::new(Cause::NotFlat),
        };
        let end = launching.run()?;
        let strategy = &attempt.strategy;
        let is_flattened = strategy.nest.is_some() || strategy.nest_for_probes.is_some();
        if let End::Launched {
            cut_by: None,
            forecast,
        } = &end
            && is_flattened == was_flattened
        {
            let mut launched = (Forecast::clone(forecast), count);
            // CPU lanes may have left the nest whole, but the GPU's estimate needs its phases.
            if strategy.nest_for_probes.is_some() {
                (launched.0.costs, launched.0.inner_trips) = phases;
            }
            site.precedents.latest = site.make_precedent(&machine.heap, attempt, launched);
        }
        Ok(end)
    }
}
