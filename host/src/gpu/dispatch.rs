//! Lays lanes out on the GPU, and runs them a dispatch at a time.

use super::kernel::Basics;
use super::mirror::bytes_of;
use super::{Device, GpuError, Throttle};
use crate::platform::clock::Instant;
use lateral_vm_shader::kernel::{Binding, WORKGROUP_SIZE};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::ARENA_BASE;
use std::ops::Range;

/// The most turns in a dispatch of the interpreter.
pub(super) const FUEL: u32 = 1 << 13;
/// How many collections go between two looks at the counters. Most launches need only the first.
pub const MAX_COLLECTIONS: u32 = 16;
const INTERPRETER_COLLECTIONS: usize = 3;
const COMPILED_FUEL: (u32, u32) = (1 << 15, 1 << 20);
/// Old software drivers end a shader's loops after 65,535 turns in all.
const SOFTWARE_FUEL: (u32, u32) = (1 << 12, 1 << 15);
const GROUP_THREADS: u32 = 32;
/// What the largest cards run at once.
const MAX_LANES: u32 = 1 << 17;
const MAX_SOFTWARE_LANES: u32 = 512;
/// With few lanes, each group gets fewer of them until there are this many groups. Lanes that
/// have a group to themselves never wait for each other.
const WANTED_GROUPS: u32 = 512;
/// Compiled functions diverge more, and so do lanes that need so much memory that there are few of them.
const WANTED_GROUPS_OF_LARGE_LANES: u32 = 4096;
const LARGE_ARENA_HALF: u32 = 1 << 14;
const RUNS_FOR_LARGE_ARENAS: usize = 16;
/// For all stacks and arenas together.
const MAX_LANE_BYTES: u64 = 2 << 30;

/// A launch gets more lanes than this only if it is long, or if the buffers have room already.
pub const ENOUGH_LANES: u32 = 48 << 10;
/// Their stacks and arenas may then take this much, or this part of a smaller card.
const MAX_AMPLE_BYTES: u64 = 1280 << 20;
const AMPLE_SHARE: u64 = 16;
const ASSUMED_MEMORY_BYTES: u64 = 4 << 30;
/// Results up to this size come back with the counters, in case the lanes have finished.
const MAX_EARLY_PAGES: usize = 64;

/// Compiled code for lanes.
#[derive(Clone, Copy)]
pub struct LaneCode<'a> {
    pub pipeline: &'a wgpu::ComputePipeline,
    pub allocates: bool,
    /// Whether lanes have lately taken or finished iterations, and none has left it.
    pub is_getting_on: bool,
}

#[derive(Clone, Copy)]
pub struct Geometry {
    pub lanes: u32,
    group_shift: u32,
    arena_shift: u32,
    stack_slots: u32,
    arena_half: u32,
}

impl Geometry {
    pub fn parameters(&self, what_to_run: &Parameters) -> Parameters {
        Parameters {
            lane_count: self.lanes,
            group_shift: self.group_shift,
            arena_shift: self.arena_shift,
            fuel: FUEL,
            stack_slots: self.stack_slots,
            arena_start: ARENA_BASE,
            arena_half: self.arena_half,
            ..*what_to_run
        }
    }
}

/// How many times in all a lane has come to the end of a dispatch.
pub(super) fn signatures(counters: &[u32]) -> u32 {
    let shares = &counters[CONTROL_SIGNATURES as usize..CONTROL_EXIT_SAMPLES as usize];
    shares.iter().fold(0, |sum, &it| sum.wrapping_add(it))
}

impl Device {
    /// Fails unless lanes have added this many signatures to the `earlier` ones. A lane that was
    /// killed half way would otherwise repeat what it had done since it last saved its state.
    pub(super) fn require_signatures(
        &self,
        counters: &[u32],
        earlier: u32,
        count: u32,
    ) -> Result<(), GpuError> {
        if signatures(counters) != earlier.wrapping_add(count) {
            self.buffers.context.fail(GpuError::unfinished());
        }
        self.buffers.context.check()
    }

    /// Runs the kernel once with no lanes. The driver is slow the first time, and the device opens
    /// before it is needed.
    pub(super) fn warm_up(&mut self) -> Result<(), GpuError> {
        let run = self.kernel.interpreter()?.run;
        let Basics { collect, chore } = self.kernel.basics()?;
        self.buffers.touch_transfer_memory();
        self.prepare_holes()?;
        self.buffers.write(
            Binding::Parameters.into(),
            0,
            &Parameters::default().to_bytes(),
        );
        self.buffers.dispatch(&[&run, &collect, &chore], 1);
        self.read(Binding::Control, 1).map(drop)
    }

    pub fn max_lanes(&self) -> u32 {
        if self.buffers.context.is_software() {
            MAX_SOFTWARE_LANES
        } else {
            MAX_LANES
        }
    }

    /// As many lanes as the iterations can use and the buffers can hold, or `None` if not even one
    /// group fits.
    pub fn geometry(
        &self,
        (iterations, is_long): (u32, bool),
        stack_slots: u32,
        arena_half: u32,
        has_functions: bool,
    ) -> Option<Geometry> {
        let (stack_bytes, arena_bytes) = (u64::from(stack_slots) * 8, u64::from(arena_half) * 16);
        let fitting = (MAX_LANE_BYTES / (stack_bytes + arena_bytes))
            .min(self.buffers.max_bytes() / stack_bytes.max(arena_bytes));
        let ready = (self.buffers.size(Binding::Stack.into()) / stack_bytes)
            .min(self.buffers.size(Binding::Arena.into()) / arena_bytes);
        let memory = self
            .buffers
            .context
            .memory_bytes
            .unwrap_or(ASSUMED_MEMORY_BYTES);
        let ample = MAX_AMPLE_BYTES.min(memory / AMPLE_SHARE) / (stack_bytes + arena_bytes);
        let wanted = if is_long { ample } else { ready.min(ample) };
        let most = (fitting.min(wanted.max(ENOUGH_LANES.into())) as u32).min(self.max_lanes());
        let most = if most >= GROUP_THREADS {
            most / GROUP_THREADS * GROUP_THREADS
        } else {
            1 << most.checked_ilog2()?
        };
        // When memory leaves the card partly idle, a nearly empty last wave would take a full one's time.
        let waves = iterations.div_ceil(most);
        let are_large = waves > 1 && most < self.max_lanes() / 4;
        let lanes = if are_large {
            iterations.div_ceil(waves)
        } else {
            iterations.min(most)
        };
        let groups = match (
            self.buffers.context.is_software(),
            are_large || has_functions,
        ) {
            (true, _) => 1,
            (false, true) => WANTED_GROUPS_OF_LARGE_LANES,
            (false, false) => WANTED_GROUPS,
        };
        let group_shift = lanes
            .div_ceil(groups)
            .next_power_of_two()
            .min(GROUP_THREADS)
            .ilog2();
        Some(Geometry {
            lanes,
            group_shift,
            // Compiled functions find the words of a cell side by side.
            arena_shift: if has_functions { 0 } else { group_shift },
            stack_slots,
            arena_half,
        })
    }

    /// Makes room for new lanes. Returns false if the device has none.
    pub fn prepare_lanes(&mut self, geometry: &Geometry) -> bool {
        let lanes = u64::from(geometry.lanes.next_multiple_of(1 << geometry.group_shift));
        let fits = self.buffers.reserve(
            Binding::Stack.into(),
            lanes * u64::from(geometry.stack_slots) * 8,
            0,
        ) && self.buffers.reserve(
            Binding::Arena.into(),
            lanes * u64::from(geometry.arena_half) * 16,
            0,
        ) && self.buffers.reserve(
            Binding::Rows.into(),
            lanes * u64::from(ROW_COUNT) * 4,
            0,
        ) && self.buffers.reserve(
            Binding::Control.into(),
            u64::from(crate::launch::MAX_CONTROL_ENTRIES) * 4,
            0,
        );
        if fits {
            self.buffers.clear(
                Binding::Rows.into(),
                0..lanes * u64::from(ROW_ACCESS + 1) * 4,
            );
        }
        fits
    }

    pub(super) fn with_fuel(&self, parameters: &Parameters, throttle: &Throttle) -> Parameters {
        let (round, fuel) = (throttle.submissions, throttle.fuel(FUEL));
        // A lane that never ends must not keep those that wait for it from cancelling it.
        let unaligned_fuel = if round % 16 == 15 { fuel / 4 } else { 0 };
        let (compiled_fuel, overdraft) = self.compiled_fuel();
        Parameters {
            unaligned_fuel,
            fuel,
            compiled_fuel: throttle.fuel(compiled_fuel),
            overdraft: throttle.overdraft(overdraft),
            low_water: parameters.arena_half / 4,
            early_words: match parameters.arena_half {
                half @ LARGE_ARENA_HALF.. => half / 4,
                _ => u32::MAX,
            },
            ..*parameters
        }
    }

    /// Runs the lanes for a while, with collections in between, and returns their new counters.
    /// `results` are the pages that will be wanted once they have finished.
    pub fn run_lanes(
        &mut self,
        parameters: &Parameters,
        compiled: Option<LaneCode>,
        throttle: &mut Throttle,
        counters: &[u32],
        results: &[Range<u32>],
    ) -> Result<Vec<u32>, GpuError> {
        let (round, parameters) = (throttle.submissions, self.with_fuel(parameters, throttle));
        let repeats = throttle.repeats(match compiled {
            None if parameters.arena_half < LARGE_ARENA_HALF => INTERPRETER_COLLECTIONS,
            None => RUNS_FOR_LARGE_ARENAS,
            Some(_) => (1 << round.min(8)).min(MAX_COLLECTIONS as usize),
        });
        let mut submit = |gpu: &mut Self, pipelines: &[&wgpu::ComputePipeline]| {
            let started = Instant::now();
            let renewed = gpu.run_pipelines(&parameters, pipelines, counters, results);
            throttle.note(started.elapsed(), repeats);
            renewed
        };
        if let Some(code) = compiled.filter(|it| round == 0 || self.may_do_without_interpreter(it))
        {
            let collect = code.allocates.then(|| self.kernel.basics()).transpose()?;
            let collect = collect.as_ref().map(|it| &it.collect);
            let pipelines = Vec::from_iter([code.pipeline].into_iter().chain(collect));
            return submit(self, &pipelines.repeat(repeats));
        }
        let (run, collect) = (
            &self.kernel.interpreter()?.run,
            &self.kernel.basics()?.collect,
        );
        match compiled {
            Some(code) => submit(self, &[code.pipeline, run, collect].repeat(repeats)),
            // Collecting a large arena holds up every lane for long, so it waits until many need it.
            None if parameters.arena_half >= LARGE_ARENA_HALF => {
                submit(self, &[vec![run; repeats], vec![collect]].concat())
            }
            None => submit(self, &[run, collect].repeat(repeats)),
        }
    }

    /// Whether lanes should go on alone while the driver is still compiling the interpreter.
    fn may_do_without_interpreter(&self, code: &LaneCode) -> bool {
        !self.has_kernel() && code.is_getting_on
    }

    /// The turns of loops in a dispatch of compiled code, and how many more one that cannot stop gets.
    pub(super) fn compiled_fuel(&self) -> (u32, u32) {
        match self.buffers.context.is_software() {
            true => SOFTWARE_FUEL,
            false => COMPILED_FUEL,
        }
    }

    pub(super) fn dispatch_lanes(
        &mut self,
        parameters: &Parameters,
        pipelines: &[&wgpu::ComputePipeline],
    ) {
        self.buffers
            .write(Binding::Parameters.into(), 0, &parameters.to_bytes());
        let threads = parameters.lane_count.div_ceil(1 << parameters.group_shift) * GROUP_THREADS;
        self.buffers
            .dispatch(pipelines, threads.div_ceil(WORKGROUP_SIZE));
    }

    /// Dispatches each pipeline in turn, and returns the lanes' new counters.
    pub(super) fn run_pipelines(
        &mut self,
        parameters: &Parameters,
        pipelines: &[&wgpu::ComputePipeline],
        counters: &[u32],
        results: &[Range<u32>],
    ) -> Result<Vec<u32>, GpuError> {
        self.dispatch_lanes(parameters, pipelines);
        let expected = pipelines.len() as u32 * parameters.lane_count;
        let mut wanted = vec![(Binding::Control.into(), 0..size_of_val(counters) as u64)];
        if results.iter().map(ExactSizeIterator::len).sum::<usize>() <= MAX_EARLY_PAGES {
            wanted.extend(
                results
                    .iter()
                    .map(|pages| (Binding::Heap.into(), bytes_of(pages))),
            );
        }
        self.buffers.read_ahead(&wanted)?;
        let renewed = self.read(Binding::Control, counters.len() as u32)?;
        self.require_signatures(&renewed, signatures(counters), expected)?;
        Ok(renewed)
    }
}
