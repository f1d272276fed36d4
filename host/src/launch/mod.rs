//! Launches: running a loop's iterations on lanes, on a guess that is checked as they run.
//! `docs/launches.md` describes the method.

mod attempt;
mod choice;
mod copies;
mod cost;
mod cpu_lanes;
mod failure;
mod gpu_lanes;
mod lane_host;
mod lanes;
mod launcher;
mod loop_code;
mod nest;
mod pace;
mod placement;
mod probe;
mod replay;
mod retries;
mod sampler;
mod site;
mod summary;
mod tiers;
mod tracking;
mod transaction;
mod undo;
mod windows;
mod worker;
mod workspace;

pub use attempt::MIN_ITERATIONS;
pub use launcher::Launcher;

use lateral_vm_shader::lane::{ACCUMULATOR_ENTRIES, CONTROL_ACCUMULATORS};

/// The counters of a launch with the most accumulators, and one for each register of a frame.
pub const MAX_CONTROL_ENTRIES: u32 =
    CONTROL_ACCUMULATORS + (attempt::MAX_ACCUMULATORS + (1 << 16)) * ACCUMULATOR_ENTRIES;
