//! Settles an attempt's guesses by rehearsal, and decides whether to flatten its nest.

use super::attempt::{Attempt, MIN_ITERATIONS};
use super::forecast::Forecast;
use super::prediction::learn_generator;
use super::sampler::{Coverage, Depth, Sampler};
use super::writes::Writes;
use crate::error::Result;
use crate::launch::cpu::copies::Call;
use crate::launch::cpu::worker::Worker;
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::execute::lanes::PhaseCost;
use crate::launch::execute::transaction::transact;
use crate::machine::Machine;
use crate::options::DeviceChoice;
use crate::platform::clock::Instant;
use lateral_vm_shader::lane::*;
use std::time::Duration;

/// An attempt that still fails after this many changes of guess is given up.
pub const MAX_TRIES: u32 = 24;
/// A loop with this many iterations fills a GPU by itself.
const WIDE_LOOP: f64 = 32_768.0;
const NARROW_NEST: f64 = 8192.0;

/// The instructions that must come before an iteration's turn, and how many for each one after it.
const WORTHWHILE_HEAD: (f64, f64) = (5000.0, 3.0);
const LEAST_HEAD: (f64, f64) = (100.0, 1.0);

/// Forwarded words must stay the same for this many times the longest lull between their changes.
const LULL_FACTOR: u64 = 4;
const LEAST_QUIET: u64 = 1000;
/// With `--device auto`, a rehearsal ends after this long. Most run out of instructions first.
const PATIENCE: Duration = Duration::from_millis(12);
/// One that is cut short in a wait condemns the loop, so a busy machine must not decide that.
const PATIENCE_WITH_WAITS: Duration = Duration::from_millis(60);

pub enum Refusal {
    Failed(Failure),
    /// Launching the inner loop on this line each turn is the better way.
    InnerLoopInstead(u32),
}

/// Whether too little of an iteration comes before its turn, and so runs beside the others.
fn waits_too_long(attempt: &Attempt, cost: &PhaseCost) -> bool {
    let (least, factor) = match attempt.device {
        DeviceChoice::Auto => WORTHWHILE_HEAD,
        _ => LEAST_HEAD,
    };
    let head = cost.instructions - cost.awaited_instructions;
    cost.awaited_instructions > 0.0 && head < least.max(factor * cost.awaited_instructions)
}

/// The two ways to spare iterations a long wait at a heap place.
#[derive(Default)]
struct Shortcuts {
    has_tried_forwarding: bool,
    /// The call in which the wait began, if its state is being forwarded and might yet be predicted.
    untried_call: Option<Call>,
}

impl Shortcuts {
    /// `wait` is the call in which it began, and the state that it was for. Returns false if none is left.
    fn take_next(
        &mut self,
        machine: &mut Machine,
        worker: &mut Worker,
        attempt: &mut Attempt,
        (call, state): (Option<Call>, Vec<u32>),
        is_long: bool,
    ) -> Result<bool> {
        let may_forward = !state.is_empty() && !self.has_tried_forwarding;
        attempt.forwarded.words.clear();
        // Counting the draws of a long iteration is costly, and beside one a relay costs little.
        let call = self.untried_call.take().or(call);
        if may_forward && is_long {
            self.untried_call = call;
        } else if let Some(call) = call.filter(|_| !attempt.awaited_words.is_empty())
            && learn_generator(machine, worker, attempt, call)?
        {
            return Ok(true);
        }
        if may_forward {
            (attempt.forwarded.words, self.has_tried_forwarding) = (state, true);
        }
        Ok(may_forward)
    }
}

/// With the coverage comes the failure that has led to the attempt's waits, if it has any yet.
pub fn probe(
    machine: &mut Machine,
    worker: &mut Worker,
    attempt: &mut Attempt,
    (coverage, mut awaited_for): (Coverage, Option<Failure>),
) -> Result<std::result::Result<Forecast, Refusal>> {
    let mut long_inner_loop = None;
    let mut last_failure = Failure::new(Cause::NotFlat);
    let mut shortcuts = Shortcuts::default();
    let mut wants_glance = coverage == Coverage::Thorough;
    for _ in 0..MAX_TRIES {
        let seeks_nest =
            !attempt.strategy.has_looked_for_nest && f64::from(attempt.count) < WIDE_LOOP;
        let nest = attempt.strategy.nest.clone();
        let depth = match seeks_nest || nest.is_some() {
            true => Depth::Light,
            false if wants_glance => Depth::Glance,
            false => Depth::Full,
        };
        let mut sampler = Sampler::new(worker, coverage, depth);
        let patience = awaited_for.map_or(PATIENCE, |_| PATIENCE_WITH_WAITS);
        sampler.deadline =
            (attempt.device == DeviceChoice::Auto).then(|| Instant::now() + patience);
        let outcome = transact(machine, &mut sampler, attempt, &Writes::default(), true)?;
        let inner_trips =
            outcome.nest_size.iterations as f64 / f64::from(sampler.outer_samples.max(1));
        let count = f64::from(attempt.count);
        let inner_place = nest.as_ref().and_then(|nest| nest.site.place(machine));
        let inner_line = inner_place.map_or(0, |(_, line)| line);
        let can_flatten = nest.as_ref().is_some_and(|nest| attempt.can_flatten(nest));
        if can_flatten && inner_trips >= WIDE_LOOP.max(count) {
            // A few cores need no more iterations than the outer loop has.
            if attempt.device != DeviceChoice::Cpu || attempt.count < MIN_ITERATIONS {
                return Ok(Err(Refusal::InnerLoopInstead(inner_line)));
            }
            (attempt.strategy.nest, attempt.wide_inner_loop) = (None, Some(inner_line));
            continue;
        }

        // The host would add up every inner term. If each row has its own sum, a whole nest needs no fold.
        let logs_terms =
            !attempt.folded.is_empty() && sampler.costs[PHASE_INNER as usize].records >= 1.0;
        if logs_terms && attempt.count >= MIN_ITERATIONS.min(2 * attempt.cores) {
            attempt.strategy.nest = None;
            attempt.unfold_places();
            continue;
        }
        // Such a nest could not fill a GPU, and CPU lanes have enough to do without it.
        let is_narrow = (1.0..NARROW_NEST).contains(&(inner_trips * count));
        let is_auto = attempt.device == DeviceChoice::Auto;
        if nest.is_some() && is_auto && is_narrow && attempt.count >= 2 * attempt.cores {
            attempt.strategy.nest = None;
            continue;
        }
        let failure = outcome.result.err();
        let is_unfinished = failure.is_some_and(|it| it.cause == Cause::Unfinished);
        attempt.forwarded.quiet = (LULL_FACTOR * sampler.longest_lull).max(LEAST_QUIET);
        // The rest of a long iteration has not been seen, so only the launch's clock can judge its head.
        let is_undecided = is_unfinished
            && (sampler.has_passed_on || (sampler.is_in_head && depth != Depth::Full));
        let is_too_long = !is_undecided && waits_too_long(attempt, &sampler.costs[0]);
        if let Some(cause) = awaited_for.filter(|_| is_too_long) {
            let script_pc = Some(sampler.waited_at).filter(|&pc| pc != 0);
            let cause = Failure {
                script_pc: script_pc.unwrap_or(cause.script_pc),
                ..cause
            };
            let wait = (sampler.waiter, std::mem::take(&mut sampler.awaited_state));
            if !shortcuts.take_next(machine, worker, attempt, wait, is_unfinished)? {
                return Ok(Err(Refusal::Failed(cause)));
            }
            awaited_for = attempt.has_waits().then_some(cause);
            continue;
        }
        let has_met = failure.is_some_and(|it| matches!(it.cause, Cause::Conflict(_)));
        if let Some(line) = attempt.wide_inner_loop.filter(|_| has_met) {
            return Ok(Err(Refusal::InnerLoopInstead(line)));
        }
        let is_fold_plausible = match failure.map(|failure| failure.cause) {
            None | Some(Cause::Conflict(_)) => attempt.widen_fold(),
            Some(Cause::Unfinished) if depth == Depth::Full || nest.is_some() => {
                attempt.widen_fold()
            }
            _ => false,
        };
        if is_fold_plausible {
            continue;
        }
        let mut is_unseen = false;
        if let Some(failure) = failure {
            last_failure = failure;
            if attempt.adapt(machine, &failure)? {
                if let Cause::Conflict(word) = failure.cause {
                    attempt.folded.narrow(word.address);
                }
                awaited_for = attempt.has_waits().then(|| awaited_for.unwrap_or(failure));
                continue;
            }
            if is_unfinished && seeks_nest {
                attempt.strategy.has_looked_for_nest = true;
                attempt.strategy.nest = sampler.inner_loop;
                continue;
            }
            if is_unfinished && depth == Depth::Glance {
                wants_glance = false;
                continue;
            }
            if nest.is_some() && (!is_unfinished || failure.phase != PHASE_INNER) {
                let is_longer = inner_trips > count.max(MIN_ITERATIONS.into());
                if can_flatten && is_longer && failure.phase != PHASE_INNER {
                    return Ok(Err(Refusal::InnerLoopInstead(inner_line)));
                }
                long_inner_loop = (is_longer && inner_trips > 16.0 * count).then_some(inner_line);
                attempt.strategy.nest = None;
                continue;
            }
            if !is_unfinished {
                if failure.iteration < MIN_ITERATIONS {
                    // A sample that has waited may have been given a value that its turn never sees.
                    let is_doubtful = failure.cause == Cause::LeftLoop && failure.iteration > 1;
                    let cause = awaited_for.filter(|_| is_doubtful).unwrap_or(failure);
                    return Ok(Err(Refusal::Failed(cause)));
                }
                attempt.count = failure.iteration;
            }
            is_unseen = is_unfinished;
        }

        attempt.widen_fold();
        let mut writes = sampler.writes;
        let fills_arrays = writes.fills_large_cells(&machine.heap);
        if is_unseen {
            let heap = &machine.heap;
            writes.widen(heap, false);
            writes.note_arrays(heap, Attempt::variables(&attempt.frame, heap));
        } else if !sampler.reached_ends || failure.is_some() {
            writes.widen(&machine.heap, false);
        } else if fills_arrays {
            writes.widen(&machine.heap, true);
        }
        return Ok(Ok(Forecast {
            costs: sampler.costs,
            inner_trips,
            inner_stepped: outcome.inner_stepped,
            writes,
            is_seen: !is_unseen,
            fills_arrays,
            long_inner_loop,
            tail: sampler.tail,
        }));
    }
    Ok(Err(Refusal::Failed(last_failure)))
}
