//! Sends time steps to the GPU as a **series**, with no round trip for each.
//!
//! The spine goes on as if each launch had committed, for as long as it only computes, allocates
//! and comes to further routines. Anything else, such as reading a result, ends the series, and the
//! host then looks at all the verdicts. If one is bad, everything since the start is undone.

use super::Launcher;
use super::execute::launching::cpu_lanes;
use super::execute::step_lanes::StepLanes;
use super::execute::transaction::transact;
use super::history::routine::Routine;
use super::history::site::{Site, SiteKey};
use super::plan::attempt::Attempt;
use super::plan::forecast::Forecast;
use super::plan::lookahead::Lookahead;
use super::plan::loop_code::LoopCode;
use crate::error::{Error, Result};
use crate::gpu::{Device, MAX_STEPS, Steps};
use crate::machine::thread::Thread;
use crate::machine::{Machine, Pause};
use crate::native::log;
use crate::platform::clock::Instant;
use crate::report::Iterations;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::FRAME_THIS;
use lateral_vm_shader::value::Value;
use std::time::Duration;

/// This bounds what an undo can lose. A routine is also placed afresh once its steps have taken so long.
const SERIES_TIME: Duration = Duration::from_millis(25);
/// The GPU gets the steps once there are this many, or once they would keep it busy for this long.
const SUBMITTED_STEPS: (usize, Duration) = (8, Duration::from_millis(1));
/// With more to do between two steps, the spine loses more in the interpreter than a round trip takes.
const SPINE_FUEL: u32 = 1 << 14;

/// With `LATERAL_UNTIMED_SERIES`, a single launch is said to take this long, and a series no time at all.
const UNTIMED_STEP: Duration = Duration::from_micros(1);

/// A launch that waits for its verdict.
struct Step {
    site: SiteKey,
    iterations: u32,
    inner_iterations: u64,
    /// What its routine took as a single launch.
    alone: Duration,
}

/// Whether results may stay on the GPU, with nothing to do before each launch.
pub(super) fn allows_series(machine: &Machine) -> bool {
    !machine.recovery.copies_results && machine.recovery.watch.is_none() && !machine.is_resident
}

impl Site {
    fn ready_routine(&self, machine: &Machine) -> Option<&Routine> {
        let target = Routine::target_of(machine);
        let is_ready = |it: &&Routine| Some(it.target) == target && it.spent < SERIES_TIME;
        (self.routine.as_ref()).filter(|it| is_ready(it) && self.is_due(machine))
    }

    /// `None` unless the spine's run of the loop is like its routine.
    fn plan_step(
        &self,
        machine: &Machine,
        spine: &Thread,
        code: LoopCode,
    ) -> Option<(&Routine, Attempt, Forecast)> {
        let routine = self.ready_routine(machine)?;
        let mut frame = spine.frame(code.frame_size());
        frame[code.watch()] = Value::int(self.counter as i32);
        let is_counted = Lookahead::cursor(&code, &frame).is_none();
        let mut attempt = Attempt::new(code, frame, self.strategy.clone())?;
        attempt.callers = spine.callers();
        let precedent = self.precedents.latest.clone()?;
        let forecast = self.follow_precedent(precedent, &machine.heap, &attempt)?;
        let is_alike = is_counted && attempt.stepped == routine.stepped;
        is_alike.then_some((routine, attempt, forecast))
    }

    /// `took` is its share of the series. Gives the seconds by which it has beaten the CPU.
    fn note_step(&mut self, count: u32, took: Duration) -> f64 {
        self.launched.gpu += u64::from(count);
        self.launches += 1;
        (self.time, self.compiled_time) = (self.time + took, self.compiled_time + took);
        let Some(routine) = &mut self.routine else {
            return 0.0;
        };
        routine.spent += took;
        routine.estimates.map_or(0.0, |(on_gpu, on_cpu)| {
            self.corrections.gpu.note(took.as_secs_f64(), on_gpu);
            self.cpu_seconds += on_cpu;
            on_cpu - took.as_secs_f64()
        })
    }
}

impl Launcher {
    /// Gives the pause that the spine is then at, or `None` if it is still at this loop and needs an ordinary attempt.
    pub(super) fn try_series(
        &mut self,
        machine: &mut Machine,
        spine: &mut Thread,
        (code, key): (&LoopCode, SiteKey),
    ) -> Result<Option<Pause>> {
        let routine = self
            .sites
            .get(&key)
            .and_then(|it| it.ready_routine(machine));
        if routine.is_none() || !allows_series(machine) || self.series_pause.holds_back() {
            return Ok(None);
        }
        // An undo cannot bring back frames that are on the processor's stack. The spine will stop here again.
        if spine.row(ROW_FLOOR) != 0 {
            return Ok(Some(Pause::ForDriver(STATUS_AT_LOOP)));
        }
        if machine.heap.wants_collection(0) {
            machine.collect(spine)?;
        }
        if self.sites[&key].strategy.nest.is_some() {
            self.add_workers(machine, self.placer.cores)?;
        }
        match self.run_series(machine, spine, code) {
            // Once a step has been dispatched this fails, since only the GPU had its results.
            Err(Error::Gpu(why)) => machine.lose_gpu(&why).map(|()| None),
            outcome => outcome,
        }
    }

    fn run_series(
        &mut self,
        machine: &mut Machine,
        spine: &mut Thread,
        code: &LoopCode,
    ) -> Result<Option<Pause>> {
        let (started, start) = (Instant::now(), spine.bookmark(code.frame_size()));
        machine.heap.begin_tenure();
        let steps = machine.without_gpu(|gpu, Machine { heap, program, .. }| {
            Ok(gpu
                .upload(heap, program)?
                .then(|| Steps::begin(gpu, heap))
                .flatten())
        });
        machine.heap.end_tenure();
        let Some(mut steps) = steps? else {
            self.series_pause.note(0, false);
            return Ok(None);
        };
        // Even after an error the steps are settled, since the machine may go on.
        let mut taken = Vec::new();
        let outcome = self.take_steps(machine, spine, (&mut steps, &mut taken));
        let has_held =
            machine.without_gpu(|gpu, machine| Ok(steps.settle(gpu, &mut machine.heap)?))?;
        let (verdict, took) = (
            ["undid", "settled"][usize::from(has_held)],
            started.elapsed(),
        );
        log::event(format_args!(
            "{verdict} a series of {} steps in {took:.1?}",
            taken.len()
        ));
        let took = took * u32::from(!self.has_untimed_series);
        let alone: Duration = taken.iter().map(|it| it.alone).sum();
        (self.series_pause).note(taken.len() as u32, has_held && took < alone);
        if !has_held {
            spine.go_back_to(&start);
            return Ok(None);
        }
        outcome?;
        if taken.is_empty() {
            return Ok(None);
        }
        self.note_steps(machine, &taken, (took, alone))?;
        // At any other stop the instruction has had no effect, and runs again.
        Ok(Some(match spine.row(ROW_STATUS) {
            STATUS_DONE => Pause::Returned(spine.register(FRAME_THIS)),
            STATUS_AT_LOOP => Pause::AtLoop,
            _ => Pause::OutOfFuel,
        }))
    }

    fn take_steps(
        &mut self,
        machine: &mut Machine,
        spine: &mut Thread,
        (steps, taken): (&mut Steps, &mut Vec<Step>),
    ) -> Result<()> {
        let (mut submitted, mut time) = (0, Duration::ZERO);
        while let Some(step) = self.take_step(machine, spine, steps)? {
            taken.push(step);
            let waiting = &taken[submitted..];
            let waiting_time: Duration = waiting.iter().map(|it| it.alone).sum();
            if waiting.len() >= SUBMITTED_STEPS.0 || waiting_time >= SUBMITTED_STEPS.1 {
                Device::still_open(&mut machine.gpu)?.flush();
                (submitted, time) = (taken.len(), time + waiting_time);
            }
            let is_full = taken.len() == MAX_STEPS || time >= SERIES_TIME;
            if is_full
                || machine.run_spine_ahead(spine, SPINE_FUEL)? != STATUS_AT_LOOP
                || machine.heap.wants_collection(0)
            {
                break;
            }
        }
        Ok(())
    }

    /// Moves the spine past the loop that it has stopped at, if that can be a step.
    fn take_step(
        &mut self,
        machine: &mut Machine,
        spine: &mut Thread,
        steps: &mut Steps,
    ) -> Result<Option<Step>> {
        let code = self.code_at(machine, spine.row(ROW_PC))?;
        let key = SiteKey::new(machine, &code, spine.frames());
        let plan = (self.sites.get(&key)).and_then(|it| it.plan_step(machine, spine, code));
        let Some((routine, attempt, forecast)) = plan else {
            return Ok(None);
        };
        let outer = cpu_lanes((&mut self.workers, &mut self.crew), &forecast, None);
        let mut lanes = StepLanes::new(routine, steps, outer);
        machine.heap.begin_tenure();
        let outcome = transact(machine, &mut lanes, &attempt, &forecast.writes, false);
        machine.heap.end_tenure();
        let outcome = outcome?;
        let Ok(frame) = outcome.result else {
            return Ok(None);
        };
        spine.set_frame(&frame);
        machine.outdate_last_match();
        Ok(Some(Step {
            site: key,
            iterations: attempt.count,
            inner_iterations: outcome.nest_size.iterations,
            alone: [routine.time, UNTIMED_STEP][usize::from(self.has_untimed_series)],
        }))
    }

    /// Takes the series' time, and what its steps would have taken alone.
    fn note_steps(
        &mut self,
        machine: &mut Machine,
        taken: &[Step],
        (took, alone): (Duration, Duration),
    ) -> Result<()> {
        for step in taken {
            let mut site = self.take_site(machine, step.site)?;
            let share = took.mul_f64(step.alone.div_duration_f64(alone));
            self.placer.opener.saved += site.note_step(step.iterations, share);
            let inner = Iterations {
                gpu: step.inner_iterations,
                ..Iterations::default()
            };
            let noted =
                self.note_inner_iterations(machine, &site, site.strategy.nest.as_ref(), inner);
            self.sites.insert(step.site, site);
            noted?;
        }
        self.launched += took;
        Ok(())
    }
}
