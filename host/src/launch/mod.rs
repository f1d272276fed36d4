//! Launches: running a loop's iterations on lanes, on a guess that is checked as they run.
//! `docs/launches.md` describes the method.

mod choice;
mod cpu;
mod ending;
mod execute;
mod history;
mod launcher;
mod learning;
mod plan;
mod series;
mod stops;

pub use launcher::Launcher;
pub use plan::attempt::MIN_ITERATIONS;

use lateral_vm_shader::lane::{ACCUMULATOR_ENTRIES, CONTROL_ACCUMULATORS};

/// The counters of a launch with the most accumulators, and one for each register of a frame.
pub const MAX_CONTROL_ENTRIES: u32 =
    CONTROL_ACCUMULATORS + (plan::folded::MAX_ACCUMULATORS + (1 << 16)) * ACCUMULATOR_ENTRIES;
