//! Lanes that are threads of the CPU.

pub mod copies;
pub mod cpu_lanes;
pub mod crew;
pub mod lane_host;
mod memory;
pub mod queue;
pub mod salvage;
pub mod scout;
mod tails;
pub mod undo;
pub mod worker;
