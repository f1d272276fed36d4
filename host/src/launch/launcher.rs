//! What happens when the spine stops at a loop: probe it, place it, and note how the launch went.

use super::attempt::{Attempt, MIN_ITERATIONS};
use super::failure::{Cause, Failure};
use super::loop_code::LoopCode;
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
use rustc_hash::FxBuildHasher;
use std::sync::OnceLock;
use std::time::Instant;

/// A launch that would make more records or results than this is taken in slices.
const MAX_RECORDS: f64 = 8e6;
const MAX_ESCAPED_WORDS: f64 = 6.4e7;
/// Output is held until its launch commits, so a reader that is slow holds the loop back.
const MAX_PRINTED_WORDS: f64 = 2e6;
const LONG_WAIT_TURNS: u64 = 200;
/// A launch that was cut short still counts as a success with this many iterations.
const WORTHWHILE_ITERATIONS: u32 = 1024;

pub struct Launcher {
    pub(super) sites: IndexMap<SiteKey, Site, FxBuildHasher>,
    pub(super) placer: Placer,
    pub(super) workers: Vec<Worker>,
    pub(super) pool: OnceLock<Option<ThreadPool>>,
    /// How many launches have committed.
    launches: u64,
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
            placer: Placer::new(choice),
            workers: Vec::new(),
            pool: OnceLock::new(),
            launches: 0,
            sliced_pages: 0,
        }
    }

    pub fn at_loop(
        &mut self,
        tiering: &mut Tiering,
        machine: &mut Machine,
        spine: &mut Thread,
    ) -> Result<()> {
        let code = LoopCode::at(machine, spine.row(ROW_PC))
            .ok_or_else(|| Error::Internal("a loop is not listed".to_owned()))?;
        let key = SiteKey::new(machine, &code, spine.frames());
        let mut site = self.take_site(machine, key)?;
        spine.set_register(code.watch() as u32, Value::int(site.counter as i32));
        let [left, right] = machine
            .operands(spine)
            .map(|value| value.as_number().unwrap_or(0.0));
        let gap = (right - left) as u32;
        let has_grown = site.too_short_at.is_some_and(|short| gap / 4 >= short);
        // The launches inside it are doing the work, so it can wait for a much later turn.
        if site.is_due(machine)
            && site
                .refused_at
                .take()
                .is_some_and(|launches| launches < self.launches)
            && code.info().may_nest
        {
            site.wait(machine, LONG_WAIT_TURNS);
        }
        let mut outcome = Ok(());
        if site.is_due(machine) && !has_grown && site.is_resting() && !self.placer.is_forced() {
            site.back_off(machine);
        } else if site.is_due(machine) || has_grown {
            let started = Instant::now();
            // Launches allocate too, and the spine may not stop for room between them.
            if machine.heap.wants_collection(0) {
                machine.collect(spine)?;
            }
            machine.heap.begin_tenure();
            outcome = self.try_launch(tiering, machine, spine, &mut site, code, gap);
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
        let long_enough = site
            .too_short_at
            .map_or(u32::MAX, |gap| gap.saturating_mul(4));
        machine.program.words[site.counter + 2] = long_enough.into();
        self.sites.insert(key, site);
        outcome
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

    fn take_site(&mut self, machine: &mut Machine, key: SiteKey) -> Result<Site> {
        self.sites
            .swap_remove(&key)
            .map_or_else(|| Site::new(machine, key), Ok)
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
        attempt.avoids_copies = self.placer.choice == DeviceChoice::Gpu;
        attempt.callers = spine.callers();
        attempt.streams = site.streams.after(site.serial_turns(machine) + 1);
        let (trips, pages_before) = (attempt.count, machine.heap.pages_in_use());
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
                site.last_step = Some(attempt.stepped[0].step);
                self.launches += 1;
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
                    let record = machine.program.low(attempt.code.test_pc + 2);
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
                site.refused_at = Some(self.launches);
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
            Err(Refusal::InnerLoopInstead(line)) => return Ok(inner_loop_instead(line)),
        };
        if site.coverage == Coverage::Thorough {
            site.costs = forecast.costs;
        }
        forecast.costs = std::array::from_fn(|phase| forecast.costs[phase].max(&site.costs[phase]));
        if site.strays {
            forecast.writes.windows.clear();
        }
        if site.writes_widely {
            forecast.writes.widen(&machine.heap, false);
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
