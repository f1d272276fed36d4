//! A launch that has succeeded is a **precedent** for the next, which then needs no probe. It holds
//! only guesses, and lanes check them all.

use super::site::{Site, SiteKey};
use crate::launch::plan::attempt::{Attempt, Nest, Strategy};
use crate::launch::plan::forecast::Forecast;
use crate::launch::plan::loop_code::LoopCode;
use crate::launch::plan::paths::Path;
use crate::launch::plan::writes::CellWrites;
use crate::machine::Machine;
use crate::machine::heap::Heap;
use lateral_vm_shader::layout::{FULL_EPOCH, LARGE_CELL_WORDS};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A site goes by its precedent while no more than one such launch in this many has failed.
const LAUNCHES_A_FAILURE: u64 = 8;
const MAX_PATHS: usize = 8;

/// Where the small cells that a site writes are.
#[derive(Clone, PartialEq)]
struct Places {
    full_epoch: u64,
    held_words: Vec<Range<u32>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Precedent {
    /// It lacks the writes to the large cells that have paths.
    forecast: Forecast,
    cells: Vec<(Path, CellWrites)>,
    count: u32,
    /// The counter's value in its first iteration.
    start: i32,
    /// Set if the forecast has addresses, which hold only while these stay the same.
    #[serde(skip)]
    places: Option<Places>,
}

/// What a site keeps for its next launch.
#[derive(Default)]
pub struct Precedents {
    pub latest: Option<Precedent>,
    pub failures: u64,
    /// The ways to the large cells that it has written, and those that have since led to other ones.
    paths: Vec<Path>,
    misleading: Vec<Path>,
}

/// A precedent that holds in another run, with the guesses of its launch.
#[derive(Clone, Serialize, Deserialize)]
pub struct LastingPlan {
    /// See [`Machine::layout`].
    layout: u64,
    precedent: Precedent,
    stepped: Vec<u32>,
    ordered: Vec<u32>,
    appends_in_place: bool,
    /// The inner loop's site, and the slot of its frame.
    nest: Option<(SiteKey, u32)>,
}

fn start_of(attempt: &Attempt) -> i32 {
    attempt.frame[attempt.stepped[0].register as usize].payload() as i32
}

impl Site {
    fn places(&self, heap: &Heap, attempt: &Attempt) -> Places {
        let mut held_words = self.held_words(heap, attempt);
        held_words.retain(|it| it.len() < LARGE_CELL_WORDS as usize);
        let full_epoch = heap.words[FULL_EPOCH];
        Places {
            full_epoch,
            held_words,
        }
    }

    /// The forecast must be for the iterations that the attempt has left, and `count` is how many it had.
    pub fn make_precedent(
        &mut self,
        heap: &Heap,
        attempt: &Attempt,
        (mut forecast, count): (Forecast, u32),
    ) -> Option<Precedent> {
        let written = forecast.writes.large_cells(heap);
        let precedents = &mut self.precedents;
        if attempt.names_cells() || precedents.failures > self.launches / LAUNCHES_A_FAILURE {
            return None;
        }
        let end = |path: &Path| path.follow(heap, &attempt.frame);
        let has_misled = |path: &mut Path| end(path).is_none_or(|it| !written.contains(&it));
        precedents
            .misleading
            .extend(precedents.paths.extract_if(.., has_misled));
        precedents.misleading.truncate(MAX_PATHS);
        let mut cells = Vec::new();
        for cell in written.iter().take(MAX_PATHS) {
            let known = precedents
                .paths
                .iter()
                .find(|it| end(it).as_ref() == Some(cell))
                .cloned();
            let path = known
                .or_else(|| Path::find(heap, &attempt.frame, cell.start, &precedents.misleading));
            cells.extend(path.and_then(|path| Some((path, forecast.writes.detach(cell)?))));
        }
        precedents.paths = cells.iter().map(|it| it.0.clone()).collect();
        let has_addresses = !forecast.writes.is_empty() || attempt.has_copies();
        let places = has_addresses.then(|| self.places(heap, attempt));
        let start = start_of(attempt);
        // Only a probe can find the windows of a cell that has no path.
        (forecast.writes.windows.is_empty()).then_some(Precedent {
            forecast,
            cells,
            count,
            start,
            places,
        })
    }

    /// The forecast that a precedent gives for the attempt, if it applies.
    pub fn follow_precedent(
        &self,
        precedent: Precedent,
        heap: &Heap,
        attempt: &Attempt,
    ) -> Option<Forecast> {
        let Precedent {
            mut forecast,
            cells,
            count,
            start,
            places,
        } = precedent;
        let has_moved = places.is_some_and(|it| it != self.places(heap, attempt));
        if has_moved || !(count / 2..=count.saturating_mul(2)).contains(&attempt.count) {
            return None;
        }
        let distance = i64::from(start_of(attempt)) - i64::from(start);
        let turns = distance.checked_div(attempt.stepped[0].step.into())?;
        for (path, mut writes) in cells {
            if let Some(windows) = &mut writes.windows {
                *windows = windows.after(turns)?;
            }
            (forecast.writes).attach(&path.follow(heap, &attempt.frame)?, &writes);
        }
        Some(forecast)
    }
}

impl LastingPlan {
    /// `None` if the precedent or the guesses have addresses.
    pub fn new(layout: u64, precedent: &Precedent, attempt: &Attempt) -> Option<Self> {
        let strategy = &attempt.strategy;
        (precedent.places.is_none() && !attempt.has_waits()).then(|| Self {
            layout,
            precedent: precedent.clone(),
            stepped: strategy.stepped.clone(),
            ordered: strategy.ordered.clone(),
            appends_in_place: strategy.appends_in_place,
            nest: strategy.nest.as_ref().map(|it| (it.site, it.base)),
        })
    }

    /// `None` unless the machine has the same code and shapes as it had then.
    pub fn recall(&self, machine: &Machine) -> Option<(Strategy, Precedent)> {
        if self.layout != machine.layout() {
            return None;
        }
        let nest = |(site, base): (SiteKey, u32)| {
            let code = LoopCode::at(machine, site.test_pc)?;
            Some(Nest { code, base, site })
        };
        let strategy = Strategy {
            stepped: self.stepped.clone(),
            ordered: self.ordered.clone(),
            appends_in_place: self.appends_in_place,
            has_looked_for_nest: true,
            nest: self.nest.and_then(nest),
            ..Strategy::default()
        };
        Some((strategy, self.precedent.clone()))
    }
}
