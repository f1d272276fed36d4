//! What happens when the spine stops at a loop: probe it, place it, and note how the launch went.

use super::attempt::{Attempt, MIN_ITERATIONS};
use super::failure::{Cause, Failure};
use super::loop_code::LoopCode;
use super::pace::{Reading, Verdict};
use super::placement::{Placement, Placer};
use super::probe::{Refusal, probe};
use super::retries::Launching;
use super::sampler::Coverage;
use super::site::{Site, SiteKey};
use super::worker::Worker;
use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::machine::thread::Thread;
use crate::options::{DeviceChoice, Tier};
use crate::tier::Tiering;
use indexmap::IndexMap;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::value::{Value, word};
use rayon::ThreadPool;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// A launch that would make more records or results than this is taken in slices.
const MAX_RECORDS: f64 = 8e6;
const MAX_ESCAPED_WORDS: f64 = 6.4e7;
/// Output is held until its launch commits, so a reader that is slow holds the loop back.
const MAX_PRINTED_WORDS: f64 = 2e6;
const LONG_WAIT_TURNS: u64 = 200;
/// Launches inside a loop are doing its work if they take more than one part in this many of its time.
const INNER_WORK_DIVISOR: u32 = 4;
/// A launch that was cut short still counts as a success with this many iterations.
const WORTHWHILE_ITERATIONS: u32 = 1024;

pub const NO_FASTER: &str = "it ran no faster on lanes";

pub struct Launcher {
    pub(super) sites: IndexMap<SiteKey, Box<Site>, FxBuildHasher>,
    /// By the pc of their tests.
    codes: FxHashMap<u32, LoopCode>,
    started: Instant,
    pub(super) placer: Placer,
    pub(super) workers: Vec<Worker>,
    pub(super) pool: OnceLock<Option<ThreadPool>>,
    /// The time of the launches that have committed.
    launched: Duration,
    /// What the earlier slices of a loop have added to the heap.
    sliced_pages: u32,
}

/// How an attempt ended.
pub(super) enum End {
    /// With a reason if an iteration that the spine must run cut it short.
    Launched {
        frame: Vec<Value>,
        inner_iterations: u64,
        on_gpu: bool,
        cut_by: Option<String>,
    },
    TooShort,
    Refused(String),
}

impl Launcher {
    /// # Safety
    /// Its lanes keep pointers into the machine, so every call must pass the same one.
    pub unsafe fn new(choice: DeviceChoice) -> Self {
        Self {
            sites: IndexMap::default(),
            codes: FxHashMap::default(),
            started: Instant::now(),
            placer: Placer::new(choice),
            workers: Vec::new(),
            pool: OnceLock::new(),
            launched: Duration::ZERO,
            sliced_pages: 0,
        }
    }

    pub fn at_loop(
        &mut self,
        tiering: &mut Tiering,
        machine: &mut Machine,
        spine: &mut Thread,
    ) -> Result<()> {
        let code = self.code_at(machine, spine.row(ROW_PC))?;
        let key = SiteKey::new(machine, &code, spine.frames());
        let mut site = self.take_site(machine, key)?;
        spine.set_register(code.watch() as u32, Value::int(site.counter as i32));
        let gap = code.gap(spine);
        if !site.listen(machine, &code, gap) {
            // The site is due, and waits for a run that is long enough.
            let watch = machine.program.high(code.loop_record(machine));
            spine.set_register(code.watch() as u32, Value::int(watch as i32));
            self.sites.insert(key, site);
            return Ok(());
        }
        let has_grown = site.too_short_at.is_some_and(|short| gap / 4 >= short);
        if site.is_due(machine)
            && let Some((then, launched)) = site.refused_at.take()
        {
            let inside = self.launched - launched;
            let is_wanted = self.placer.choice == DeviceChoice::Gpu && !inside.is_zero();
            // If the launches inside it are doing the work, it can wait for a much later turn.
            match is_wanted || inside * INNER_WORK_DIVISOR > then.elapsed() {
                true if code.info().may_nest => site.wait(machine, LONG_WAIT_TURNS),
                _ => site.stays_whole |= site.has_deferred,
            }
        }
        let mut outcome = Ok(());
        if site.is_due(machine) && !has_grown && site.is_resting() && !self.placer.is_forced() {
            site.back_off(machine);
        } else if (site.is_due(machine) || has_grown) && self.lanes_may_go(machine, &mut site) {
            let started = Instant::now();
            // Launches allocate too, and the spine may not stop for room between them.
            if machine.heap.wants_collection(0) {
                machine.collect(spine)?;
            }
            machine.heap.begin_tenure();
            outcome = self.try_launch(tiering, machine, spine, &mut site, code.clone(), gap);
            machine.heap.end_tenure();
            site.note_attempt(started.elapsed());
            // An iteration that goes back to the spine must draw the numbers that sent it there.
            site.draws |= self
                .workers
                .first_mut()
                .is_some_and(|it| std::mem::take(&mut it.has_drawn));
            if site.draws {
                spine.follow_streams(site.streams, site.counter);
                machine.note_split_draws();
            }
        }
        site.silence(machine, &code);
        self.sites.insert(key, site);
        outcome
    }

    fn code_at(&mut self, machine: &Machine, pc: u32) -> Result<LoopCode> {
        if let Some(code) = self.codes.get(&pc) {
            return Ok(code.clone());
        }
        let unlisted = || Error::Internal("a loop is not listed".to_owned());
        let code = LoopCode::at(machine, pc).ok_or_else(unlisted)?;
        self.codes.insert(pc, code.clone());
        Ok(code)
    }

    /// Gives the next turns to the spine if it is on trial, or has won one.
    fn lanes_may_go(&self, machine: &mut Machine, site: &mut Site) -> bool {
        let now = Reading {
            time: self.started.elapsed().as_secs_f64(),
            turns: site.serial_turns(machine),
        };
        match site.pace.judge(now) {
            Verdict::Launch => return true,
            Verdict::Try(turns) => site.wait(machine, turns),
            Verdict::Stay(turns) => {
                site.reason = Some(NO_FASTER.to_owned());
                site.wait(machine, turns.max(1));
            }
        }
        false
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
            let worker = unsafe { Worker::new(machine, index as u32, self.placer.cores as u32) };
            self.workers.push(worker?);
        }
        Ok(())
    }

    fn take_site(&mut self, machine: &mut Machine, key: SiteKey) -> Result<Box<Site>> {
        self.sites
            .swap_remove(&key)
            .map_or_else(|| Site::new(machine, key).map(Box::new), Ok)
    }

    fn try_launch(
        &mut self,
        tiering: &mut Tiering,
        machine: &mut Machine,
        spine: &mut Thread,
        site: &mut Site,
        code: LoopCode,
        gap: u32,
    ) -> Result<()> {
        (site.too_short_at, site.refused_at) = (None, None);
        let frame = (0..code.frame_size())
            .map(|register| spine.register(register))
            .collect();
        let Some(mut attempt) = Attempt::new(code, frame, site.strategy.clone()) else {
            site.reason = Some("its counter does not move in even steps".to_owned());
            site.back_off(machine);
            return Ok(());
        };
        attempt.strategy.has_looked_for_nest |= site.stays_whole;
        attempt.device = self.placer.choice;
        attempt.callers = spine.callers();
        attempt.streams = site.streams.after(site.serial_turns(machine) + 1);
        let (trips, pages_before) = (attempt.count, machine.heap.pages_in_use());
        let (started, compilations) = (Instant::now(), machine.native.compilations());
        let end = self.attempt(tiering, machine, site, &mut attempt)?;
        let sliced_pages = std::mem::take(&mut self.sliced_pages);
        // Lanes move out only what is alive, and only a fold drops any of it.
        let prints = site.costs.iter().any(|cost| cost.printed_words > 0.0);
        let has_folds =
            prints || !attempt.folded_registers.is_empty() || !attempt.folded_ranges.is_empty();
        if matches!(end, End::Launched { cut_by: None, .. }) && !has_folds {
            let made = sliced_pages + machine.heap.pages_in_use().saturating_sub(pages_before);
            machine.heap.expect_survivors(made);
            if attempt.count < trips {
                self.sliced_pages = made;
            }
        }
        match end {
            End::Launched {
                frame,
                inner_iterations,
                on_gpu,
                cut_by,
            } => {
                for (register, value) in (0..).zip(frame) {
                    spine.set_register(register, value);
                }
                site.launched.add(on_gpu, attempt.count.into());
                // What follows a loop that has ended needs a stream that no iteration has had.
                site.streams = site
                    .streams
                    .after(u64::from(attempt.count) + u64::from(attempt.count == trips));
                site.launches += 1;
                if !on_gpu && !self.placer.is_forced() {
                    let on_spine = attempt.spine_seconds * f64::from(attempt.count);
                    (site.pace).note_launch(
                        attempt.count,
                        started.elapsed().as_secs_f64(),
                        on_spine,
                        machine.native.compilations() - compilations,
                    );
                }
                site.last_step = Some(attempt.stepped[0].step);
                self.launched += started.elapsed();
                if let Some(nest) = &attempt.strategy.nest {
                    let mut inner = self.take_site(machine, nest.site)?;
                    inner.launched.add(on_gpu, inner_iterations);
                    inner.tier.has_run_compiled |= site.tier.has_run_compiled;
                    inner.tier.has_run_fast |= site.tier.has_run_fast;
                    self.sites.insert(nest.site, inner);
                }
                if cut_by.is_none() || attempt.count >= WORTHWHILE_ITERATIONS {
                    site.trust_again();
                }
                site.strategy = attempt.strategy;
                site.wait(machine, 0);
                if cut_by.is_some() {
                    site.back_off(machine);
                    site.reason = cut_by;
                }
            }
            End::TooShort => {
                if site.launches == 0 {
                    site.reason
                        .get_or_insert_with(|| "it is too short to gain from a launch".to_owned());
                }
                // The kernel knows only the gap, which is more than the trips if the steps are long.
                site.too_short_at = Some(gap.max(trips).max(1));
                site.back_off(machine);
                if trips < MIN_ITERATIONS {
                    // Stopping at every short run would cost more than any of them could gain.
                    let record = attempt.code.loop_record(machine);
                    let least = machine
                        .program
                        .low(record)
                        .max(trips * 2)
                        .min(MIN_ITERATIONS - 1);
                    machine.program.words[record] = word(machine.program.high(record), least);
                }
            }
            End::Refused(reason) => {
                site.reason = Some(reason);
                site.refused_at = Some((Instant::now(), self.launched));
                site.back_off(machine);
            }
        }
        Ok(())
    }

    fn attempt(
        &mut self,
        tiering: &mut Tiering,
        machine: &mut Machine,
        site: &mut Site,
        attempt: &mut Attempt,
    ) -> Result<End> {
        if attempt.count
            < if attempt.code.info().may_nest {
                2
            } else {
                MIN_ITERATIONS
            }
        {
            return Ok(End::TooShort);
        }
        self.add_workers(machine, 1)?;
        let inner_loop_instead = |line| {
            End::Refused(format!(
                "the loop inside it, on line {line}, is tried instead"
            ))
        };
        let mut forecast = match probe(machine, &mut self.workers[0], attempt, site.coverage)? {
            Ok(forecast) => forecast,
            Err(Refusal::Failed(failure)) => {
                return Ok(End::Refused(failure.explain(machine, &attempt.code)));
            }
            Err(Refusal::InnerLoopInstead(line)) => {
                site.has_deferred = true;
                return Ok(inner_loop_instead(line));
            }
        };
        if site.coverage == Coverage::Thorough {
            site.costs = forecast.costs;
        }
        forecast.costs = std::array::from_fn(|phase| forecast.costs[phase].max(&site.costs[phase]));
        if site.strays {
            forecast.writes.windows.clear();
        }
        if site.margin > 0 {
            forecast.writes.widen(&machine.heap, true);
            forecast.writes.spread(&machine.heap, site.margin);
        }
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
            Placement::InnerLoop(line) => return Ok(inner_loop_instead(line)),
            placement => matches!(placement, Placement::Gpu),
        };
        if site.coverage == Coverage::Thorough {
            site.coverage = if forecast.fills_arrays {
                Coverage::First
            } else {
                Coverage::Ends
            };
        }
        let launching = Launching {
            launcher: self,
            tiering,
            machine,
            site,
            attempt,
            forecast,
            on_gpu,
            may_compile: true,
            cut_by: None,
            last_failure: Failure::new(Cause::NotFlat),
        };
        launching.run()
    }
}
