//! First guesses at how long a launch would take in each place. The figures are round ones, and a
//! site's [`Corrections`](crate::launch::history::corrections::Corrections) scale them to what it has measured.

use super::forecast::Forecast;
use crate::launch::execute::lanes::PhaseCost;

pub const CPU_INSTRUCTION: f64 = 3e-9;
/// A profile needs a whole iteration, watched.
const STUDIED_INSTRUCTION: f64 = 2e-8;
/// Lanes check their accesses, and the pages that they write are copied first.
const CPU_LANE_OVERHEAD: f64 = 1.25;
pub const CPU_LAUNCH: f64 = 6e-5;
/// One GPU lane's step, and the share of a step that each instruction takes when the card is full.
const GPU_STEP: f64 = 7e-7;
const GPU_INSTRUCTION: f64 = 2.5e-11;
const GPU_PHASE: f64 = 2e-4;
/// What takes its place for a step of a series, which has no round trip.
const GPU_SERIES_STEP: f64 = 5e-5;
pub const UPLOAD_BYTE: f64 = 3e-10;
/// Sharing a launch copies what it writes for an undo and for a snapshot, and fetches it.
pub const PASSES_OVER_SHARED_WRITES: u64 = 2;
/// The host sorts and applies each record of the log.
const RECORD: f64 = 2e-8;

/// How much faster compiled code is on the CPU and on the GPU.
const CPU_COMPILED_GAIN: f64 = 10.0;
const GPU_COMPILED_GAIN: f64 = 15.0;
/// What an iteration costs a compiled CPU lane on top of its work: mostly the checks and the undo copy of its writes.
const CPU_ITERATION: f64 = 1.5e-9;
/// What a turn costs the spine on top of its work, since it counts turns and notes the pages that it writes.
const SPINE_TURN: f64 = 1e-9;

/// With private copies: the same two, and what a scout's draws cost beside the spine's.
const COPYING_OVERHEAD: f64 = 1.4;
const COPYING_ITERATION: f64 = 1e-7;
const SCOUTING_OVERHEAD: f64 = 2.0;

/// What it takes to wake CPU lanes for a site's first launch, and for how long they then interpret.
const CPU_WAKING: f64 = 0.015;
const CPU_WARMING: f64 = 0.1;
/// Of a small loop.
const CPU_COMPILATION: f64 = 0.05;
const GPU_COMPILATION: f64 = 1.0;

/// With this many outer iterations for each core, CPU lanes need not flatten a nest.
pub const ROWS_PER_CORE: u32 = 8;

/// About what native code takes to compile, for each of its operations.
pub const COMPILING_OPERATION: f64 = 2.5e-5;

/// What a site's first launch on the CPU loses. Enough lanes keep up with the spine even as they interpret.
pub fn first_launch(cores: usize) -> f64 {
    CPU_WAKING + CPU_WARMING * (1.0 - cores as f64 / CPU_COMPILED_GAIN).max(0.0)
}

/// What has to be done once, before a launch can start.
#[derive(Clone, Copy, Default)]
pub struct Preparation {
    /// Whether an iteration must be interpreted under the profiler: for the CPU, and for the GPU.
    pub needs_study: [bool; 2],
    /// Whether lanes need new code, since theirs is for other steps. The spine's suits any.
    pub needs_new_code: bool,
    pub upload_bytes: u64,
}

/// How a launch would run.
#[derive(Clone, Copy, Default)]
pub struct Pricing {
    pub cores: usize,
    pub compiles: bool,
    pub has_copies: bool,
    pub may_be_step: bool,
    /// What a scout must do first for each iteration: the instructions of its draws, and the
    /// seconds of an iterator's step.
    pub scouting: (f64, f64),
}

/// Seconds.
#[derive(Clone, Copy, Default)]
pub struct Estimate {
    pub spine: f64,
    pub cpu: f64,
    pub gpu: f64,
}

impl Estimate {
    /// The quicker of CPU lanes and the spine.
    pub fn without_gpu(self) -> f64 {
        self.cpu.min(self.spine)
    }
}

impl Preparation {
    pub fn estimate(self, forecast: &Forecast) -> Estimate {
        let when = |is_needed: bool, seconds: f64| f64::from(is_needed) * seconds;
        let is_whole = forecast.inner_trips == 0.0;
        let study = when(
            is_whole,
            forecast.costs[0].instructions * STUDIED_INSTRUCTION,
        );
        Estimate {
            spine: 0.0,
            cpu: when(self.needs_study[0] && !forecast.suits_native_code(0), study)
                + when(self.needs_new_code, CPU_COMPILATION),
            gpu: when(self.needs_study[1], study)
                + when(self.needs_new_code, GPU_COMPILATION)
                + self.upload_bytes as f64 * UPLOAD_BYTE,
        }
    }
}

impl Pricing {
    pub fn estimate(self, forecast: &Forecast, count: u32) -> Estimate {
        let replay = forecast.total(count, |cost| cost.records) * RECORD;
        Estimate {
            spine: forecast.total(count, own_instructions) * self.cpu_instruction()
                + forecast.total(count, |_| SPINE_TURN),
            cpu: replay + self.on_cpu_lanes(forecast, count),
            gpu: replay + self.on_gpu(forecast, count),
        }
    }

    fn cpu_instruction(self) -> f64 {
        match self.compiles {
            true => CPU_INSTRUCTION / CPU_COMPILED_GAIN,
            false => CPU_INSTRUCTION,
        }
    }

    fn on_cpu_lanes(self, forecast: &Forecast, count: u32) -> f64 {
        // Compiled lanes keep folds in registers, unless those go to the log.
        let in_lane =
            |cost: &PhaseCost| match self.has_copies || !self.compiles || cost.records > 0.0 {
                true => cost.instructions,
                false => own_instructions(cost),
            };
        // CPU lanes leave such a nest whole.
        let has_enough_rows =
            forecast.inner_trips > 0.0 && count >= self.cores as u32 * ROWS_PER_CORE;
        let (overhead, each_iteration) = match self.has_copies {
            true => (COPYING_OVERHEAD, COPYING_ITERATION),
            false if has_enough_rows => (CPU_LANE_OVERHEAD, 0.0),
            false => (CPU_LANE_OVERHEAD, CPU_ITERATION),
        };
        let (draws, step) = self.scouting;
        let scouting = draws * SCOUTING_OVERHEAD * self.cpu_instruction() + step;
        let phase = |(iterations, cost): (f64, &PhaseCost)| {
            let each = in_lane(cost) * self.cpu_instruction() * overhead + each_iteration;
            CPU_LAUNCH + (iterations / self.cores as f64).ceil() * each
        };
        f64::from(count) * scouting + busy_phases(forecast, count).map(phase).sum::<f64>()
    }

    fn on_gpu(self, forecast: &Forecast, count: u32) -> f64 {
        let gain = if self.compiles {
            GPU_COMPILED_GAIN
        } else {
            1.0
        };
        let fixed = [GPU_PHASE, GPU_SERIES_STEP][usize::from(self.may_be_step)];
        let phase = |(iterations, cost): (f64, &PhaseCost)| {
            fixed + cost.instructions * (GPU_STEP + iterations * GPU_INSTRUCTION) / gain
        };
        busy_phases(forecast, count).map(phase).sum()
    }
}

/// Those that the spine would run too.
fn own_instructions(cost: &PhaseCost) -> f64 {
    (cost.instructions - cost.fold_instructions).max(1.0)
}

fn busy_phases(forecast: &Forecast, count: u32) -> impl Iterator<Item = (f64, &PhaseCost)> {
    (forecast.phases(count)).filter(|(_, cost)| cost.instructions > 0.0)
}
