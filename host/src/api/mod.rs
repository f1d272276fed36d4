//! The engine as a library: values, calls, and operations over arrays. `docs/rust.md` is its manual,
//! and `builtins/embedding/` its JavaScript half.

mod arrays;
mod builder;
mod calls;
mod decode;
mod encode;
mod ends;
mod lineage;
mod operations;
mod reports;
mod shared_gpu;
mod values;

pub use arrays::{DeviceArray, Element};
pub use builder::Builder;
pub use calls::Embedding;
pub use ends::{Input, Output};
pub use shared_gpu::SharedGpu;
