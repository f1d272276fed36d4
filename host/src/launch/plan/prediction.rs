//! Predicts the state of a seeded generator that each iteration calls a fixed number of times. A
//! scout calls the generator alone, and each batch starts from what that gives. It is checked by
//! value like any other read, so a wrong prediction only ends the launch.

use super::attempt::Attempt;
use super::sampler::{Coverage, Depth, Sampler};
use super::writes::Writes;
use crate::error::Result;
use crate::launch::cpu::copies::Call;
use crate::launch::cpu::scout::{Scout, with_scout};
use crate::launch::cpu::worker::Worker;
use crate::launch::execute::transaction::transact;
use crate::machine::Machine;
use crate::options::DeviceChoice;
use crate::platform::clock::Instant;
use lateral_vm_shader::layout::PAGE_SHIFT;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::time::Duration;

const MAX_GENERATORS: usize = 4;
/// The most words that a generator's state may have, and that all batches' states may.
const MAX_STATE_WORDS: usize = 4096;
const MAX_PREDICTED_WORDS: usize = 1 << 21;
/// The largest share of an iteration that draws may be: with `--device auto`, and otherwise.
const DRAWING_SHARES: [f64; 2] = [0.4, 0.95];
/// What the scout runs around each single draw.
const CALL_INSTRUCTIONS: u64 = 12;
/// For rehearsing the first iterations, and again for counting their draws: likewise.
const COUNTING_PATIENCE: [Duration; 2] = [Duration::from_millis(12), Duration::from_secs(1)];

pub struct Generator {
    call: Call,
    /// How often an iteration calls it, and the instructions of all those calls.
    draws: u32,
    pub instructions: f64,
    /// Those that it was seen to write, in order.
    pub words: Vec<u32>,
}

/// The state from which each batch starts.
pub struct Predictions {
    pub batch: u32,
    /// In order.
    pub words: Vec<u32>,
    /// For each batch, the bits in which each word differs from the heap's.
    drifts: Vec<u64>,
}

impl Generator {
    /// Returns false if the calls did not all return.
    fn draw(&self, scout: &mut Scout, count: u32) -> Result<bool> {
        let mut arguments = vec![Value::int(count as i32)];
        arguments.extend(self.call.0);
        Ok(scout.call(Runtime::DrawAhead, &arguments)?.is_ok())
    }

    /// Finds how many calls lead from each of these states to the next, if that is the same for all.
    fn count_draws(
        &mut self,
        scout: &mut Scout,
        states: &[FxHashMap<u32, u64>],
        most_instructions: f64,
    ) -> Result<bool> {
        let has_reached = |scout: &Scout, state: &FxHashMap<u32, u64>| {
            let written: Vec<_> = scout.written()?.collect();
            let wanted = |address| state.get(&address).copied();
            let is_there = written
                .iter()
                .all(|it| wanted(it.address) == Some(it.value));
            let words = written.iter().map(|it| it.address).collect::<Vec<_>>();
            (words.len() <= MAX_STATE_WORDS && !words.is_empty()).then_some((is_there, words))
        };
        loop {
            if !self.draw(scout, 1)? {
                return Ok(false);
            }
            self.draws += 1;
            let around = CALL_INSTRUCTIONS * u64::from(self.draws);
            self.instructions = scout.instructions().saturating_sub(around) as f64;
            match has_reached(scout, &states[0]) {
                _ if self.instructions > most_instructions || scout.is_late() => return Ok(false),
                Some((true, _)) => break,
                Some((false, _)) => {}
                None => return Ok(false),
            }
        }
        for state in &states[1..] {
            match self
                .draw(scout, self.draws)?
                .then(|| has_reached(scout, state))
            {
                Some(Some((true, words))) => self.words = words,
                _ => return Ok(false),
            }
        }
        self.words.sort_unstable();
        Ok(!self.words.is_empty())
    }
}

/// Tries to predict what iterations wait for, where that is in this call. Returns whether it can.
pub fn learn_generator(
    machine: &mut Machine,
    worker: &mut Worker,
    attempt: &mut Attempt,
    call: Call,
) -> Result<bool> {
    if attempt.generators.len() == MAX_GENERATORS || !call.outlasts_launch(&machine.heap) {
        return Ok(false);
    }
    let is_forced = usize::from(attempt.device != DeviceChoice::Auto);
    let mut sampler = Sampler::new(worker, Coverage::Opening, Depth::Full);
    sampler.deadline = Some(Instant::now() + COUNTING_PATIENCE[is_forced]);
    transact(machine, &mut sampler, attempt, &Writes::default(), true)?;
    let Sampler { states, costs, .. } = sampler;
    if states.len() < 2 {
        return Ok(false);
    }
    let share = DRAWING_SHARES[is_forced];
    let mut generator = Generator {
        call,
        draws: 0,
        instructions: 0.0,
        words: Vec::new(),
    };
    let limits = (Instant::now() + COUNTING_PATIENCE[is_forced], false);
    let is_regular = with_scout(machine, worker, limits, |scout| {
        generator.count_draws(scout, &states, costs[0].instructions * share)
    })?;
    let is_its_own =
        |words: &std::ops::Range<u32>| generator.words.iter().any(|it| words.contains(it));
    if !is_regular || !attempt.awaited_words.iter().any(is_its_own) {
        return Ok(false);
    }
    attempt.awaited_words.retain(|words| !is_its_own(words));
    // A count of its calls is part of its state.
    attempt.unfold_places();
    for &address in &generator.words {
        (attempt.strategy.copied).add(&machine.heap, address >> PAGE_SHIFT);
    }
    attempt.generators.push(generator);
    Ok(true)
}

/// Runs the generators ahead for as long as `patience` allows, and shortens the attempt to match.
pub fn predict(
    machine: &mut Machine,
    worker: &mut Worker,
    attempt: &mut Attempt,
    (batch, patience): (u32, Duration),
) -> Result<()> {
    let most_draws = attempt.generators.iter().map(|it| it.draws).max();
    let batch = batch.min(i32::MAX as u32 / most_draws.unwrap_or(1));
    let mut states: Vec<Vec<(u32, u64)>> = vec![Vec::new()];
    with_scout(
        machine,
        worker,
        (Instant::now() + patience, true),
        |scout| {
            while states.len() < attempt.count.div_ceil(batch) as usize && !scout.is_late() {
                for generator in &attempt.generators {
                    if !generator.draw(scout, generator.draws * batch)? {
                        return Ok(());
                    }
                }
                let drifts = scout
                    .written()
                    .map(|it| it.map(|it| (it.address, it.value ^ it.original)));
                let fits = |state: &Vec<_>| state.len() * states.len() <= MAX_PREDICTED_WORDS;
                match drifts.map(Iterator::collect).filter(fits) {
                    Some(state) => states.push(state),
                    None => break,
                }
            }
            Ok(())
        },
    )?;
    // A word that has been written stays so, which makes the last state the widest.
    let mut words: Vec<u32> = states[states.len() - 1].iter().map(|it| it.0).collect();
    words.sort_unstable();
    let mut drifts = vec![0; words.len() * states.len()];
    for (row, state) in states.iter().enumerate() {
        for &(address, drift) in state {
            drifts[row * words.len() + words.partition_point(|&it| it < address)] = drift;
        }
    }
    for &address in &words {
        (attempt.strategy.copied).add(&machine.heap, address >> PAGE_SHIFT);
    }
    if words
        .iter()
        .any(|&address| attempt.folded.contains(address))
    {
        attempt.folded.clear();
    }
    attempt.count = attempt.count.min(batch.saturating_mul(states.len() as u32));
    attempt.predictions = Some(Arc::new(Predictions {
        batch,
        words,
        drifts,
    }));
    Ok(())
}

impl Predictions {
    /// For the batch that starts with this iteration.
    pub fn drifts(&self, first: u32) -> &[u64] {
        let start = (first / self.batch) as usize * self.words.len();
        &self.drifts[start..start + self.words.len()]
    }
}
