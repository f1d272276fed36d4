//! What a launch is expected to do, going by its rehearsals.

use super::attempt::{MIN_ITERATIONS, Tail};
use super::loop_code::Stepped;
use super::writes::Writes;
use crate::launch::execute::lanes::PhaseCost;
use lateral_vm_shader::lane::{PHASE_INNER, PHASE_PLAIN};
use serde::{Deserialize, Serialize};

const NATIVE_INSTRUCTIONS: f64 = 600.0;
const UNSTUDIED_INSTRUCTIONS: f64 = 150_000.0;
const NATIVE_FOLDING_SHARE: f64 = 0.02;
const INSTRUCTIONS_A_WORD: f64 = 100.0;
/// A single GPU lane takes over 10 ms to interpret this many.
const HEAVY_GPU_INSTRUCTIONS: f64 = 20_000.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Forecast {
    pub costs: [PhaseCost; 3],
    /// For each outer iteration, on average. 0 unless the nest is flattened.
    pub inner_trips: f64,
    pub inner_stepped: Vec<Stepped>,
    #[serde(skip)]
    pub writes: Writes,
    /// Whether its samples ran to their ends.
    pub is_seen: bool,
    /// Whether it writes nothing but large arrays, and most of each.
    pub fills_arrays: bool,
    /// The line of an inner loop that is much longer than the loop itself, and cannot be flattened.
    pub long_inner_loop: Option<u32>,
    #[serde(skip)]
    pub tail: Option<Tail>,
}

impl Forecast {
    /// How many iterations each phase has, and what one of them costs.
    pub fn phases(&self, count: u32) -> impl Iterator<Item = (f64, &PhaseCost)> {
        let count = f64::from(count);
        [count, count * self.inner_trips, count]
            .into_iter()
            .zip(&self.costs)
    }

    pub fn total(&self, count: u32, measure: impl Fn(&PhaseCost) -> f64) -> f64 {
        self.phases(count)
            .map(|(iterations, cost)| iterations * measure(cost))
            .sum()
    }

    /// Raises its costs to those of further samples.
    pub fn take_in(&mut self, costs: &[PhaseCost; 3]) {
        for (known, seen) in self.costs.iter_mut().zip(costs) {
            *known = known.max(seen);
        }
    }

    /// Makes it the forecast of the same loop with its nest left whole.
    pub fn unflatten(&mut self) {
        let [outer, inner, rest] = std::mem::take(&mut self.costs);
        self.costs[0] = outer
            .followed_by(&inner, self.inner_trips)
            .followed_by(&rest, 1.0);
        self.costs[0].inner_turns += std::mem::take(&mut self.inner_trips);
    }

    /// Whether iterations are very long, or long and make many cells. The specialiser would take long to study such
    /// code, and gains nothing on it, since it is good at short turns and at shared arrays.
    /// It also keeps folds in registers, where native code makes a link for each step.
    pub fn suits_native_code(&self, folds: usize) -> bool {
        let instructions = self.total(1, |cost| cost.instructions);
        let words = self.total(1, |cost| cost.allocated_words);
        let allocates = words * INSTRUCTIONS_A_WORD > instructions;
        let folding = self.total(1, |cost| cost.fold_instructions);
        let longest = self
            .costs
            .iter()
            .map(|it| it.instructions)
            .fold(0.0, f64::max);
        (allocates && instructions > NATIVE_INSTRUCTIONS * (1 + folds) as f64)
            || (longest > UNSTUDIED_INSTRUCTIONS && folding < instructions * NATIVE_FOLDING_SHARE)
    }

    /// Whether it is likely to give the host nothing but its verdict, and so could be part of a series.
    pub fn may_be_step(&self) -> bool {
        let main = [PHASE_PLAIN, PHASE_INNER][usize::from(self.inner_trips > 0.0)];
        let cost = &self.costs[main as usize];
        cost.records + cost.escaped_words == 0.0 && self.writes.are_all_large()
    }

    pub fn is_few_and_heavy(&self, count: u32) -> bool {
        count < MIN_ITERATIONS && self.costs[0].instructions > HEAVY_GPU_INSTRUCTIONS
    }

    /// The iterations of the whole nest.
    pub fn nest_iterations(&self, count: u32) -> f64 {
        f64::from(count)
            .max(f64::from(count) * self.inner_trips + self.total(count, |cost| cost.inner_turns))
    }
}
