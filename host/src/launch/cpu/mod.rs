//! Lanes that are threads of the CPU.

pub mod copies;
pub mod cpu_lanes;
pub mod lane_host;
pub mod queue;
pub mod salvage;
pub mod scout;
mod tails;
pub mod undo;
pub mod worker;
