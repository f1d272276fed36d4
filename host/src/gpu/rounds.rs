//! Runs lanes whose code is spread over several pipelines. A **round** gives a short dispatch to the
//! interpreter, to each pipeline of functions and to the collector, and a lane waits in memory for
//! the one that it needs.

use super::{Device, GpuError};
use crate::native::log;
use crate::platform::clock::Instant;
use lateral_native::wgsl::Target;
use lateral_vm_shader::kernel::Binding;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::numbers::NumberForms;
use std::time::Duration;

/// A pipeline of this size takes NVIDIA's driver about ten seconds, and one twice as large takes thirty.
const CAPACITY: u32 = 10_000;
/// Mesa's software driver nests all that follows an exit, and runs what is over 80 deep wrongly.
const SOFTWARE_FORKS: u32 = 48;
const SOFTWARE_DEPTH: u32 = 60;
/// Times are counted in turns of compiled code. A dispatch takes this long with nothing to do.
const DISPATCH_TIME: u64 = 16;
const INTERPRETER_TURN_TIME: u64 = 4;
const COLLECTOR_TURN_TIME: u64 = 2;
/// The shortest dispatch, the first and the longest.
const SLICES: (u64, u64, u64) = (16, 128, 4096);
/// The host looks at the counters about this often.
const SUBMISSION_TIME: Duration = Duration::from_millis(3);
const MAX_ROUNDS: u32 = 64;
/// Until the interpreter has taken this many turns for each lane, it is too early to blame it.
const EARLY_TURNS: u64 = 500;

/// What the lanes have done in one pipeline.
#[derive(Clone, Copy, Debug, Default)]
struct Demand {
    /// The time of all their turns.
    work: u64,
    /// How often one has had more to do when the dispatch ended.
    stalls: u64,
}

/// A longer dispatch pays if it keeps more lanes at work than the round does on average.
fn share_time(slices: &mut [u64], demands: &[Demand]) {
    let work: u64 = demands.iter().map(|it| it.work).sum();
    let time: u64 = slices.iter().map(|slice| slice + DISPATCH_TIME).sum();
    for (slice, demand) in slices.iter_mut().zip(demands) {
        let pays = demand.stalls * time > work;
        *slice = if pays { *slice * 3 / 2 } else { *slice * 2 / 3 }.clamp(SLICES.0, SLICES.2);
    }
}

fn turn_time(pipeline: u32) -> u64 {
    match pipeline {
        PIPELINE_OF_INTERPRETER => INTERPRETER_TURN_TIME,
        PIPELINE_OF_COLLECTOR => COLLECTOR_TURN_TIME,
        _ => 1,
    }
}

pub struct Rounds<'a> {
    functions: &'a [wgpu::ComputePipeline],
    /// What an iteration allocates on average.
    allocated_words: f64,
    /// For each pipeline by its number: how long a dispatch is, and all the work that it has done.
    slices: Vec<u64>,
    work: Vec<u64>,
    /// How many rounds go into the next submission.
    count: u32,
    submissions: u32,
    all_rounds: u32,
    lanes: u32,
    started: Instant,
}

impl Device {
    /// How deeply the specialiser's code may be nested. The kernel's routines add to that.
    pub fn max_depth(&self) -> u32 {
        match self.buffers.context.is_software() {
            true => SOFTWARE_DEPTH,
            false => u32::MAX,
        }
    }

    pub fn function_target(&self) -> Target {
        let context = &self.buffers.context;
        Target {
            by_address: context.has_addresses,
            has_doubles: context.numbers != NumberForms::SOFT,
            capacity: CAPACITY,
            forks: if context.is_software() {
                SOFTWARE_FORKS
            } else {
                u32::MAX
            },
        }
    }

    fn with_addresses(&self, mut parameters: Parameters) -> Parameters {
        let halves = |binding: Binding| {
            let address = self.buffers.address(binding.into());
            (address as u32, (address >> 32) as u32)
        };
        (parameters.heap_low, parameters.heap_high) = halves(Binding::Heap);
        (parameters.arena_low, parameters.arena_high) = halves(Binding::Arena);
        (parameters.stack_low, parameters.stack_high) = halves(Binding::Stack);
        (parameters.pages_low, parameters.pages_high) = halves(Binding::Pages);
        parameters
    }
}

impl Drop for Rounds<'_> {
    fn drop(&mut self) {
        let (time, millions) = (
            self.started.elapsed(),
            self.work.iter().map(|it| it / 1_000_000),
        );
        log::event(format_args!(
            "{} lanes took {} rounds in {time:.1?}, with {:?} million turns",
            self.lanes,
            self.all_rounds,
            Vec::from_iter(millions)
        ));
    }
}

impl<'a> Rounds<'a> {
    pub fn new(functions: &'a [wgpu::ComputePipeline], allocated_words: f64) -> Self {
        let pipelines = FIRST_FUNCTION_PIPELINE as usize + functions.len();
        Self {
            functions,
            allocated_words,
            slices: vec![SLICES.1; pipelines],
            work: vec![0; pipelines],
            count: 2,
            submissions: 0,
            all_rounds: 0,
            lanes: 0,
            started: Instant::now(),
        }
    }

    /// Makes one submission. Gives the lanes' new counters, and how often a lane may have collected.
    pub fn run(
        &mut self,
        gpu: &mut Device,
        parameters: &Parameters,
        counters: &[u32],
    ) -> Result<(Vec<u32>, u32), GpuError> {
        let half = parameters.arena_half;
        let parameters = gpu.with_addresses(Parameters {
            overdraft: gpu.compiled_fuel().1,
            // A lane that never ends must not keep those that wait for it from cancelling it.
            unaligned_fuel: if self.submissions % 16 == 15 {
                u32::MAX
            } else {
                0
            },
            early_words: half
                .saturating_sub((self.allocated_words * 1.5) as u32)
                .clamp(half / 8, half / 2),
            ..*parameters
        });
        let first_entry =
            |pipeline: u32| (CONTROL_PIPELINES + pipeline * PIPELINE_ENTRIES) as usize;
        let mut entries = counters[..first_entry(self.slices.len() as u32)].to_vec();
        for (pipeline, slice) in (0..).zip(&self.slices) {
            entries[first_entry(pipeline)..][..PIPELINE_ENTRIES as usize].fill(0);
            entries[first_entry(pipeline) + PIPELINE_FUEL as usize] =
                (slice / turn_time(pipeline)) as u32;
        }
        gpu.write(
            Binding::Control,
            CONTROL_PIPELINES,
            &entries[first_entry(0)..],
        );
        let (run, collect) = (gpu.kernel.interpreter()?.run, gpu.kernel.basics()?.collect);
        let round: Vec<_> = [&run]
            .into_iter()
            .chain(self.functions)
            .chain([&collect])
            .collect();
        let (started, rounds) = (Instant::now(), self.count);
        let renewed =
            gpu.run_pipelines(&parameters, &round.repeat(rounds as usize), counters, &[])?;

        let fitting = SUBMISSION_TIME.div_duration_f64(started.elapsed()) * f64::from(rounds);
        self.count = (fitting as u32).clamp(1, MAX_ROUNDS.min(2 * rounds));
        (self.submissions, self.all_rounds) = (self.submissions + 1, self.all_rounds + rounds);
        self.lanes = parameters.lane_count;
        let demand = |pipeline: u32| {
            let total = |first: u32| {
                let counters = &renewed[first_entry(pipeline) + first as usize..];
                counters[..PIPELINE_COUNTERS as usize]
                    .iter()
                    .copied()
                    .map(u64::from)
                    .sum::<u64>()
            };
            Demand {
                work: total(PIPELINE_TURNS) * turn_time(pipeline),
                stalls: total(PIPELINE_STALLS),
            }
        };
        let demands: Vec<_> = (0..self.slices.len() as u32).map(demand).collect();
        for (work, demand) in self.work.iter_mut().zip(&demands) {
            *work += demand.work;
        }
        share_time(&mut self.slices, &demands);
        Ok((renewed, rounds))
    }

    /// Of the lanes' time outside the collector.
    pub fn compiled_share(&self) -> f64 {
        let compiled = self.work[FIRST_FUNCTION_PIPELINE as usize..]
            .iter()
            .sum::<u64>();
        compiled as f64 / (compiled + self.work[PIPELINE_OF_INTERPRETER as usize]).max(1) as f64
    }

    pub fn is_slowed_by_interpreter(&self) -> bool {
        let turns = self.work[PIPELINE_OF_INTERPRETER as usize] / INTERPRETER_TURN_TIME;
        turns > EARLY_TURNS * u64::from(self.lanes) && self.compiled_share() < 0.5
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_goes_to_where_most_lanes_wait() {
        let demand = |work, stalls| Demand { work, stalls };
        let mut slices = [120, 120, 120];
        share_time(
            &mut slices,
            &[demand(0, 0), demand(120_000, 900), demand(6_000, 40)],
        );
        assert_eq!(slices, [80, 180, 80]);
    }

    #[test]
    fn a_lane_that_is_left_alone_gets_long_dispatches() {
        let mut slices = [SLICES.1; 4];
        for _ in 0..20 {
            let mut demands = [Demand::default(); 4];
            demands[2] = Demand {
                work: slices[2],
                stalls: 1,
            };
            share_time(&mut slices, &demands);
        }
        assert_eq!(slices, [SLICES.0, SLICES.0, SLICES.2, SLICES.0]);
    }
}
