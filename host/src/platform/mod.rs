//! All that differs between a process and a browser's worker, in the parts of the engine that a
//! script does not call by name. Code is loaded by the crate `code-memory`.

pub mod clock;
pub mod memory;
pub mod threads;
#[cfg(target_family = "wasm")]
pub mod worker;
