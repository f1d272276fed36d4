//! The GPU: opening it, its copy of the machine's memory, and dispatching the kernel.

mod buffers;
mod cache;
mod context;
mod device;
mod dispatch;
mod mirror;
mod probe;
mod resident;
mod spirv;

pub use cache::DiskCache;
pub use context::{Context, GpuError, describe_adapters};
pub use device::Device;
pub use dispatch::{Geometry, MAX_COLLECTIONS};
