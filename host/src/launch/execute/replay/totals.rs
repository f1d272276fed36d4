//! The sums, extremes and exclusive ors that lanes have accumulated in no particular order.

use super::folds::{extreme, wrap};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::{Value, word};

/// Below this, every partial sum is exact in any order. It leaves room for merged terms.
const EXACT_LIMIT: f64 = (1u64 << 52) as f64;

#[derive(Clone, Copy, Default)]
pub struct Totals {
    positive: u64,
    negative: u64,
    xor: u32,
    /// As the kernel keeps them: ranked so that a greater rank is a better extreme.
    min_rank: u32,
    max_rank: u32,
    used: u32,
}

impl Totals {
    /// Takes in the accumulators of one set of counters.
    pub fn merge(all: &mut [Self], counters: &[u32]) {
        let accumulators =
            counters[CONTROL_ACCUMULATORS as usize..].chunks_exact(ACCUMULATOR_ENTRIES as usize);
        // The counters may hold several copies.
        for (index, entries) in (0..all.len()).cycle().zip(accumulators) {
            let total = &mut all[index];
            let entry = |index: u32| entries[index as usize];
            total.positive += word(entry(1), entry(0));
            total.negative += word(entry(ACCUMULATOR_NEGATIVE + 1), entry(ACCUMULATOR_NEGATIVE));
            total.xor ^= entry(ACCUMULATOR_XOR);
            total.min_rank = total.min_rank.max(entry(ACCUMULATOR_MIN));
            total.max_rank = total.max_rank.max(entry(ACCUMULATOR_MAX));
            total.used |= entry(ACCUMULATOR_USED);
        }
    }

    pub fn is_used(&self) -> bool {
        self.used != 0
    }

    /// The result, or `None` if the order of the terms could have changed it.
    pub fn apply_to(&self, initial: Value, class: u32) -> Option<Value> {
        // A comparison treats -0 and NaN differently from `Math.max`.
        let initial = initial
            .as_number()
            .filter(|number| number.to_bits() != (-0.0f64).to_bits() && !number.is_nan())?;
        let fold = self
            .used
            .is_power_of_two()
            .then_some(self.used.trailing_zeros())?;
        // Wrapping after each term gives the same sum, but not the same extreme.
        if fold != FOLD_ADD && class != 0 && class != CLASS_FLOAT64 {
            return None;
        }
        Some(Value::number(match fold {
            FOLD_ADD => {
                let (positive, negative) = (self.positive as f64, self.negative as f64);
                let is_exact =
                    initial.fract() == 0.0 && initial.abs() + positive + negative < EXACT_LIMIT;
                is_exact.then_some(initial + positive - negative)?
            }
            FOLD_XOR => f64::from(wrap(initial) ^ self.xor as i32),
            FOLD_MIN => extreme(
                initial,
                f64::from((self.min_rank ^ 0x7FFF_FFFF) as i32),
                false,
            ),
            _ => extreme(
                initial,
                f64::from((self.max_rank ^ 0x8000_0000) as i32),
                true,
            ),
        }))
    }
}
