//! Runs a launch as a transaction, on any kind of lane.

pub mod failure;
mod gpu_copies;
pub mod gpu_lanes;
pub mod lanes;
mod marks;
pub mod nest;
pub mod parameters;
pub mod replay;
pub mod retries;
mod tail_lanes;
pub mod tracking;
pub mod transaction;
pub mod workspace;
