//! Makes the changes to a failed launch that [`decision`](crate::launch::plan::decision) asks for.

use super::failure::{Cause, Failure};
use super::launching::Launching;
use crate::error::Result;
use crate::launch::history::budget::Claim;
use crate::launch::history::reason::Reason;
use crate::launch::plan::attempt::{Attempt, MIN_ITERATIONS};
use crate::launch::plan::decision::{Retry, Run, retries};
use crate::launch::plan::folded::SharedWord;
use crate::launch::plan::gpu_copies::copied_along;
use crate::launch::plan::held::Held;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::PAGE_SHIFT;
use std::time::Duration;

/// An iteration that was not seen to its end may be this much longer than its estimate.
const UNSEEN_DOUBT: f64 = 4.0;
const LEAST_MARGIN: u32 = 16;
/// A site that misses more cells than this is writing all over the heap.
const MAX_HELD: usize = 4;
/// After this many conflicts with readers in place, every read gets a copy.
const MAX_CONTENDED: usize = 2;
/// Native code tracks this many pages around the first that it misses, and then ever more.
const FIRST_REACH: u32 = 16;
pub const MAX_PAGE_MISSES: u32 = 5;
/// GPU lanes that have met at this many places without copies would probably find more.
const MAX_MEETINGS_ON_GPU: usize = 8;

impl Launching<'_> {
    /// Takes in a launch that has failed after keeping this many iterations.
    pub(super) fn can_afford_retry(&mut self, cause: Cause, took: Duration, kept: u32) -> bool {
        self.progress.losses.conflicts += u32::from(matches!(cause, Cause::Conflict(_)));
        if self.progress.losses.is_riddled(self.progress.count) {
            return false;
        }
        if self.on_gpu || self.launcher.placer.is_forced() {
            return true;
        }
        let doubt = if self.forecast.is_seen {
            1.0
        } else {
            UNSEEN_DOUBT
        };
        let timed = &self.site.on_spine;
        let each = match timed.turn > 0.0 {
            true => timed.turn,
            false => self.attempt.spine_seconds * doubt,
        };
        let each = timed.longest_turn.map_or(each, |most| each.min(most));
        let losses = &mut self.progress.losses;
        losses.note(took.as_secs_f64(), each * f64::from(kept));
        // A site that has run for a while will probably run as long again.
        let turns = self.site.serial_turns(self.machine) + self.site.launched.total();
        let prospect = each * (f64::from(self.attempt.count) + turns as f64);
        let claim = Claim {
            prospect,
            ..self.site.claim(self.machine)
        };
        losses.allow_retry(claim, self.attempt.cores)
    }

    /// Changes what the failure shows to be wrong. Returns false if nothing is left worth launching.
    pub(super) fn adapt(&mut self, failure: &Failure, was_specialised: bool) -> Result<bool> {
        self.last_failure = *failure;
        let copied = &self.attempt.strategy.copied;
        let is_copied = |word: SharedWord| {
            let is_native = self.is_native() && self.attempt.strategy.nest.is_none();
            let (heap, page) = (&self.machine.heap, word.address >> PAGE_SHIFT);
            copied.covers(heap, page) || (is_native && heap.large_cell_at(page).is_none())
        };
        let is_scratch = matches!(failure.cause, Cause::Conflict(it) if self.on_gpu && is_copied(it) && failure.phase == PHASE_PLAIN);
        let is_early = self.attempt.skipped + failure.iteration < MIN_ITERATIONS;
        let is_in_place = !copied.copies_reads
            && !self.on_gpu
            && matches!(failure.cause, Cause::Conflict(it) if is_copied(it) && !self.attempt.is_assumed(it.address));
        let run = Run {
            met_reading_in_place: is_in_place.then_some(failure.holder != 0),
            met_at_scratch: is_scratch.then_some(is_early),
            on_gpu: self.on_gpu,
            parked_tails: self.on_gpu && self.attempt.has_waits(),
            was_specialised,
            reordered_sums: was_specialised && self.is_fast() && !self.site.tier.needs_order,
            awaits_banks: self
                .machine
                .gpu
                .as_ref()
                .is_some_and(|it| it.awaits_banks()),
            failed_in_inner_phase: failure.phase == PHASE_INNER,
        };
        for retry in retries(failure.cause, run) {
            if self.apply(retry, failure)? {
                self.progress.has_adapted |= retry.corrects_probe();
                return Ok(true);
            }
        }
        self.cut_by = Some(Reason::of(failure, self.machine, &self.attempt.code));
        let count = failure.iteration;
        self.attempt.count = count;
        let in_all = self.forecast.nest_iterations(self.attempt.skipped + count);
        Ok(count >= 2 && in_all >= MIN_ITERATIONS.into())
    }

    /// Returns false if it has been tried already, or cannot be.
    fn apply(&mut self, retry: Retry, failure: &Failure) -> Result<bool> {
        let (site, attempt, forecast) = (&mut *self.site, &mut *self.attempt, &mut self.forecast);
        let (heap, writes) = (&self.machine.heap, &mut forecast.writes);
        match retry {
            Retry::AllowWrites(kinds) => site.tier.allow_writes(kinds),
            Retry::DropWindows => {
                site.strays = true;
                writes.windows.clear();
            }
            Retry::AwaitBanks => {}
            Retry::AwaitInterpreter => site.needs_interpreter = true,
            Retry::UseOneDevice => {
                (self.may_share, site.failed_shares) = (false, site.failed_shares + 1)
            }
            Retry::KeepSumsInOrder => site.tier.needs_order = true,
            Retry::Interpret => self.may_compile = false,
            Retry::TrackMore { address, class } => {
                let variables = || Attempt::variables(&attempt.frame, heap);
                if let Some(held) = Held::find(heap, variables(), (address, class))
                    && site.held.len() < MAX_HELD
                    && !site.held.contains(&held)
                    && held.note(heap, held.words(heap, variables()), writes)
                {
                    site.held.push(held);
                    return Ok(true);
                }
                let distance = writes.distance_to(heap, address);
                if !writes.note(heap, address, class, true) {
                    return Ok(false);
                }
                // Each miss widens the guess a lot, but to track all small cells is to copy them all.
                site.margin = (site.margin.saturating_mul(4).max(2 * distance)).max(LEAST_MARGIN);
                writes.spread(heap, site.margin);
                if site.page_misses < MAX_PAGE_MISSES {
                    let reach = FIRST_REACH << (2 * site.page_misses);
                    writes.note_nearby(heap, address, reach);
                    site.missed_cells.push((address, reach));
                }
                // After a miss that came late, or in a long iteration, few more can be risked.
                let is_late =
                    !forecast.is_seen || failure.iteration > MIN_ITERATIONS.max(attempt.count / 16);
                site.page_misses += 1 + u32::from(is_late);
            }
            Retry::RefineMarks { address, class } => return Ok(writes.refine(heap, address, class)),
            Retry::CopyReads(Some(word)) => {
                if attempt.contended.len() >= MAX_CONTENDED || word.address == 0 {
                    return Ok(false);
                }
                attempt.contended.push(word.with_likely_company(heap));
            }
            Retry::CopyReads(None) => attempt.strategy.copied.copies_reads = true,
            Retry::CopyOnGpu(word) => {
                let copied = attempt.gpu_copies(heap, writes).unwrap_or_default();
                let is_known = copied.contains(&word.address)
                    || attempt
                        .met_on_gpu
                        .iter()
                        .any(|it| it.contains(&word.address));
                if is_known || attempt.met_on_gpu.len() == MAX_MEETINGS_ON_GPU {
                    return Ok(false);
                }
                (attempt.met_on_gpu).push(copied_along(word.address, word.with_neighbours(heap)));
            }
            Retry::GrowRoom => return Ok(site.room.grow(failure.cause)),
            Retry::LeaveGpu => {
                let why = failure.explain(self.machine, &attempt.code);
                self.leave_gpu(why);
            }
            Retry::GuessAgain => {
                if !attempt.adapt(self.machine, failure)? {
                    return Ok(false);
                }
                site.tier.note_new_guess();
            }
            Retry::LeaveNestWhole => {
                if attempt.strategy.nest.take().is_none() {
                    return Ok(false);
                }
                forecast.unflatten();
                site.costs = forecast.costs;
            }
        }
        Ok(true)
    }
}
