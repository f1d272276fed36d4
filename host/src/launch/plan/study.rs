//! The part of a rehearsal that gathers feedback for a compiler: which iterations it runs, and how
//! closely it watches them for the specialiser.

use super::sampler::{NEIGHBOURS, STUDY_FUEL, Sampler, middle_of};
use crate::error::Result;
use crate::launch::cpu::worker::{FUEL, Services, lock};
use crate::launch::execute::failure::Miss;
use crate::launch::execute::lanes::Phase;
use crate::machine::Machine;
use lateral_compiler::specialise::{Codes, Observer, Profile};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use std::sync::Mutex;

const WATCHED_SAMPLES: u32 = 96;
const SURVEYED_SAMPLES: u32 = 512;
const STUDIED_PARENTS: u32 = 8;
/// Once one has been seen to its end, an iteration is dropped when it shows nothing new for this
/// many steps, for each instruction that is known.
const QUIET_STEPS_AN_INSTRUCTION: u64 = 24;
/// A longer loop of light iterations is sampled in a few places, since each costs a page fault.
const MAX_SPREAD_ITERATIONS: u32 = 1 << 18;

/// What fills the specialiser's profile.
pub struct Watcher<'a> {
    pub profile: &'a mut Profile,
    pub codes: &'a mut Codes,
    /// It gives up once the profile has more instructions.
    pub largest: Option<u64>,
}

/// A rehearsal that gathers feedback.
#[derive(Clone, Copy)]
pub struct Study<'a> {
    pub phase: u32,
    /// The iterations to run, before some from all over.
    pub misses: &'a [Miss],
    pub is_light: bool,
    pub is_for_gpu: bool,
    /// Each round takes other samples.
    pub round: u32,
    /// Once a phase's samples have taken this many instructions, the rest are skipped.
    pub budget: u64,
}

impl Sampler<'_> {
    pub(super) fn studied_samples(
        &self,
        study: &Study,
        machine: &Machine,
        phase: &Phase,
    ) -> Vec<u32> {
        let count = phase.count;
        if phase.parameters.phase == PHASE_RESUME {
            return vec![0];
        }
        let mut samples: Vec<u32> = study.misses.iter().map(|miss| miss.outer).collect();
        if phase.parameters.phase == PHASE_INNER {
            let first_of = |outer| Some(phase.parents(&machine.heap).find(|it| it.0 == outer)?.1);
            let misses = study.misses.iter();
            samples = misses
                .filter_map(|miss| Some(first_of(miss.outer)? + miss.turn))
                .collect();
        }
        // Steps of the golden ratio spread evenly however soon they end. Neighbours catch short periods.
        let wanted = match (
            phase.parameters.phase == study.phase,
            self.watcher.is_some(),
        ) {
            (true, true) => WATCHED_SAMPLES,
            (true, false) => SURVEYED_SAMPLES,
            (false, _) => STUDIED_PARENTS,
        };
        let spread = |index: u32| {
            let part = |whole: u32| {
                ((u64::from(index.wrapping_mul(TABLE_FACTOR)) * u64::from(whole)) >> 32) as u32
            };
            match study.is_light && count > MAX_SPREAD_ITERATIONS {
                true => {
                    [0, middle_of(count), count - PAGE_WORDS][index as usize % 3] + part(PAGE_WORDS)
                }
                false => part(count),
            }
        };
        let first = study.round * wanted;
        samples.extend([0, count - 1]);
        samples.extend((1..wanted).flat_map(|index| {
            [spread(first + index)]
                .into_iter()
                .chain((index < NEIGHBOURS).then_some(index))
        }));
        let mut seen = std::collections::BTreeSet::new();
        samples.retain(|&sample| sample < count && seen.insert(sample));
        samples
    }

    /// Like [`Worker::run`], up to this count of instructions.
    pub(super) fn watch(
        &mut self,
        watcher: &mut Watcher,
        services: &Mutex<Services>,
        limit: u64,
    ) -> Result<bool> {
        let is_for_gpu = self.study.is_some_and(|it| it.is_for_gpu);
        let worker = &mut *self.worker;
        let observer = Observer::new(LANE_FRAME);
        let (mut watched_since, mut last_stop, mut watched_steps) =
            (worker.usage.instructions, 0, 0);
        let first_script_pc = lock(services).machine.program.low(FIRST_SCRIPT_PC);
        let is_done = loop {
            let is_done = worker.run(services, |_| false)?;
            if is_done
                || worker.thread.row(ROW_STATUS) != STATUS_RUNNING
                || worker.usage.instructions >= limit
            {
                break is_done;
            }
            let (thread, now) = (&mut worker.thread, worker.usage.instructions);
            let (pc, stamp) = (thread.row(ROW_PC), thread.parameters.stamp);
            let may_abandon = now >= self.abandons_from;
            if thread.parameters.is_watched == 0 {
                if thread.stamps[pc] == stamp && !may_abandon {
                    continue;
                }
                thread.set_row(ROW_LAST_PC, 0);
                watched_since = now;
            }
            let version = watcher.profile.version;
            thread.show(
                lock(services).machine,
                &observer,
                watcher.profile,
                watcher.codes,
            );
            // The specialiser will refuse it, whatever else is seen.
            let is_too_large = watcher.largest.is_some_and(|it| watcher.profile.size > it);
            if is_too_large || (is_for_gpu && watcher.profile.asks_for_host.is_some()) {
                break false;
            }
            watched_steps +=
                now.saturating_sub(std::mem::replace(&mut last_stop, now).max(watched_since));
            if watcher.profile.version != version {
                (self.last_lesson, watched_since) = (self.watched_steps + watched_steps, now);
            }
            let is_quiet = now > watched_since + watcher.profile.size * QUIET_STEPS_AN_INSTRUCTION;
            // A built-in may have an object half changed.
            if is_quiet && may_abandon && pc >= first_script_pc {
                worker.abandon_iteration();
            }
            let is_watched = !is_quiet || may_abandon;
            worker.thread.pace(
                if is_watched { STUDY_FUEL } else { FUEL },
                stamp,
                is_watched,
            );
        };
        self.watched_steps += watched_steps;
        worker
            .thread
            .pace(STUDY_FUEL, worker.thread.parameters.stamp, true);
        Ok(is_done)
    }
}
