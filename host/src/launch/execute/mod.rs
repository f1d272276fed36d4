//! Runs a launch as a transaction, on any kind of lane.

mod code;
pub mod failure;
mod gpu_copies;
pub mod gpu_lanes;
pub mod lanes;
pub mod launching;
mod marks;
pub mod nest;
pub mod parameters;
pub mod replay;
mod retries;
pub mod room;
mod supply;
mod tail_lanes;
mod timing;
pub mod tracking;
pub mod transaction;
pub mod workspace;
