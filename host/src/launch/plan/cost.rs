//! Estimates of how long a launch would take in each place. The figures are round ones, from the
//! hardware in `docs/performance.md`.

use super::forecast::Forecast;
use crate::launch::execute::lanes::PhaseCost;

pub const CPU_INSTRUCTION: f64 = 3e-9;
/// Lanes check their accesses, and the pages that they write are copied first.
const CPU_LANE_OVERHEAD: f64 = 1.25;
const CPU_LAUNCH: f64 = 2e-4;
/// One GPU lane's step, and the share of a step that each instruction takes when the card is full.
const GPU_STEP: f64 = 7e-7;
const GPU_INSTRUCTION: f64 = 2.5e-11;
const GPU_PHASE: f64 = 6e-4;
const UPLOAD_BYTE: f64 = 3e-10;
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

/// What a site's first launch on the CPU loses. Enough lanes keep up with the spine even as they interpret.
pub fn first_launch(cores: usize) -> f64 {
    CPU_WAKING + CPU_WARMING * (1.0 - cores as f64 / CPU_COMPILED_GAIN).max(0.0)
}

/// Which would run compiled code.
pub struct Tiers {
    pub spine: bool,
    pub cpu: bool,
    pub gpu: bool,
    /// Whether an iteration must first be interpreted under the profiler.
    pub needs_study: bool,
    /// Whether lanes need new code, since theirs is for other steps. The spine's suits any.
    pub needs_new_code: bool,
    pub has_copies: bool,
    /// What a scout must do first for each iteration: the instructions of its draws, and the
    /// seconds of an iterator's step.
    pub scouting: (f64, f64),
}

/// Seconds.
pub struct Estimate {
    pub spine: f64,
    pub cpu: f64,
    pub gpu: f64,
    /// The part of that which later launches would not pay again.
    pub upload: f64,
}

pub fn estimate(
    forecast: &Forecast,
    count: u32,
    cores: usize,
    upload_bytes: u64,
    tiers: Tiers,
) -> Estimate {
    let gain = |is_compiled, gain| if is_compiled { gain } else { 1.0 };
    let (cpu_gain, gpu_gain) = (
        gain(tiers.cpu, CPU_COMPILED_GAIN),
        gain(tiers.gpu, GPU_COMPILED_GAIN),
    );
    let own = |cost: &PhaseCost| (cost.instructions - cost.fold_instructions).max(1.0);
    // Compiled lanes keep folds in registers, unless those go to the log.
    let in_lane = |cost: &PhaseCost| match tiers.has_copies || !tiers.cpu || cost.records > 0.0 {
        true => cost.instructions,
        false => own(cost),
    };
    let instructions = forecast.total(count, |cost| cost.instructions);
    let replay = forecast.total(count, |cost| cost.records) * RECORD;
    let upload = upload_bytes as f64 * UPLOAD_BYTE;
    let (mut cpu, mut gpu) = (
        replay,
        replay + upload + instructions * GPU_INSTRUCTION / gpu_gain,
    );
    if tiers.needs_study && tiers.cpu && forecast.inner_trips == 0.0 {
        cpu += forecast.costs[0].instructions * CPU_INSTRUCTION;
    }
    if tiers.needs_new_code {
        (cpu, gpu) = (cpu + CPU_COMPILATION, gpu + GPU_COMPILATION);
    }
    // CPU lanes leave such a nest whole.
    let has_enough_rows = forecast.inner_trips > 0.0 && count >= cores as u32 * ROWS_PER_CORE;
    let (overhead, each_iteration) = match tiers.has_copies {
        true => (COPYING_OVERHEAD, COPYING_ITERATION),
        false if has_enough_rows => (CPU_LANE_OVERHEAD, 0.0),
        false => (CPU_LANE_OVERHEAD, CPU_ITERATION),
    };
    let (draws, step) = tiers.scouting;
    cpu += f64::from(count) * (draws * CPU_INSTRUCTION * SCOUTING_OVERHEAD / cpu_gain + step);
    for (iterations, cost) in forecast
        .phases(count)
        .filter(|(_, cost)| cost.instructions > 0.0)
    {
        cpu += CPU_LAUNCH
            + (iterations / cores as f64).ceil()
                * (in_lane(cost) * CPU_INSTRUCTION * overhead / cpu_gain + each_iteration);
        gpu += GPU_PHASE + cost.instructions * GPU_STEP / gpu_gain;
    }
    Estimate {
        spine: forecast.total(count, own) * CPU_INSTRUCTION / gain(tiers.spine, CPU_COMPILED_GAIN)
            + forecast.total(count, |_| SPINE_TURN),
        cpu,
        gpu,
        upload,
    }
}
