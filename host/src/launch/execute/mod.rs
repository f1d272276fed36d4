//! Runs a launch as a transaction, on any kind of lane.

pub mod failure;
pub mod gpu_lanes;
pub mod lanes;
pub mod nest;
pub mod parameters;
pub mod replay;
pub mod retries;
pub mod tracking;
pub mod transaction;
pub mod workspace;
