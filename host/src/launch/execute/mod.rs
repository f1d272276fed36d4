//! Runs a launch as a transaction, on any kind of lane.

mod code;
pub mod failure;
mod gpu_copies;
pub mod gpu_lanes;
pub mod gpu_run;
mod guests;
pub mod lanes;
pub mod launching;
mod marks;
mod merge;
pub mod nest;
pub mod parameters;
pub mod replay;
mod retries;
pub mod room;
mod shared_lanes;
mod sharing;
pub mod step_lanes;
mod supply;
mod tail_lanes;
mod timing;
pub mod tracking;
pub mod transaction;
pub mod workspace;
