//! Guesses how a loop can be split, tries the guesses on samples, and chooses a device.

pub mod arrival;
pub mod attempt;
pub mod cost;
pub mod decision;
pub mod folded;
pub mod forecast;
pub mod gpu_copies;
pub mod held;
pub mod lookahead;
pub mod loop_code;
pub mod opener;
pub mod paths;
pub mod placement;
pub mod prediction;
pub mod probe;
mod remedies;
pub mod sampler;
mod samples;
pub mod sharing;
pub mod study;
pub mod windows;
pub mod witnesses;
pub mod writes;
