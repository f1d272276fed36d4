//! The GPU: opening it, its copy of the machine's memory, and dispatching the kernel.

mod addresses;
#[cfg(target_family = "wasm")]
mod browser;
mod buffers;
#[cfg_attr(target_family = "wasm", path = "cache/browser.rs")]
mod cache;
mod chores;
mod context;
mod delegate;
mod device;
mod dispatch;
mod faults;
mod form;
mod kernel;
mod layouts;
mod memory;
mod mirror;
mod modules;
mod others;
#[cfg(not(target_family = "wasm"))]
mod pipelines;
#[cfg(not(target_family = "wasm"))]
mod poll;
mod probe;
mod raw;
mod receipts;
mod resident;
mod rounds;
#[cfg_attr(target_family = "wasm", expect(dead_code))]
mod spirv;
mod staging;
mod steps;
mod throttle;

pub use cache::DiskCache;
pub use context::{Context, GpuError, compilers, describe_adapters, is_compiling, is_set};
pub use delegate::{delegate_compiling, start_compiler};
pub use device::{Device, OpenError, Request};
pub use dispatch::{ENOUGH_LANES, Geometry, LaneCode, MAX_COLLECTIONS};
pub use mirror::pages_to_keep;
pub use others::OtherGpus;
pub use rounds::Rounds;
pub use steps::{MAX_STEPS, Steps, has_ended_plainly};
pub use throttle::Throttle;
