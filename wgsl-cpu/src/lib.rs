//! Runs a WGSL compute entry point as native code.
//!
//! [`compile`] turns WGSL into position-independent machine code or WebAssembly, which can be
//! stored, and [`Kernel`] runs that code one invocation at a time.
//!
//! Every call is inlined. A condition that is constant, even only along some of the paths that
//! reach it, costs nothing on those paths. Calling a function named `unlikely` marks the code
//! around and after the call as cold.
//!
//! Atomics are sequentially consistent. In a function whose name starts with `acquire_`, a plain load
//! of an unsigned integer comes before all later accesses too, which costs nothing on x86-64.
//!
//! WGSL has no bytes, so two functions stand in for them: `load_bytes(word, byte, count) -> u32` and
//! `store_bytes(word, byte, count, bits)`. With a constant count of 1, 2 or 4, each becomes one access
//! at `word * 8 + byte` in the one storage buffer that it names.
//!
//! Floating-point operations follow IEEE 754 and are never fused. Float to integer conversion
//! saturates, as Rust's `as` does. Indexes are not checked.

mod error;
mod image;
mod kernel;
mod target;
mod tidy;
mod translate;

use naga::valid::{Capabilities, ValidationFlags, Validator};

pub use error::Error;
pub use kernel::Kernel;
pub use target::Target;

/// Compiles the compute entry point `entry_point` of `wgsl` to code for [`Kernel::load`].
pub fn compile(wgsl: &str, entry_point: &str, target: Target) -> Result<Vec<u8>, Error> {
    let module =
        naga::front::wgsl::parse_str(wgsl).map_err(|e| Error::Wgsl(e.emit_to_string(wgsl)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|e| Error::Wgsl(e.emit_to_string(wgsl)))?;
    let entry_index = module
        .entry_points
        .iter()
        .position(|entry| entry.name == entry_point && entry.stage == naga::ShaderStage::Compute)
        .ok_or_else(|| Error::NoEntryPoint(entry_point.to_owned()))?;

    let (mut function, tables) =
        translate::entry_point(&module, &info, entry_index, target.reorders_loads())?;
    tidy::run(&mut function);

    Ok(image::pack(&target.compile(function)?, &tables))
}
