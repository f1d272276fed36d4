//! Lateral's machine: the opcode table, the value and heap layout, the kernel in WGSL and the
//! built-ins in JavaScript. It knows neither the parser nor any device.

#[macro_use]
mod constants;

pub mod banks;
pub mod builtins;
pub mod bytecode;
pub mod compiled;
mod dispatch;
pub mod feedback;
pub mod functions;
pub mod kernel;
pub mod lane;
pub mod layout;
mod library;
pub mod numbers;
pub mod opcodes;
pub mod runtime;
pub mod value;

/// Every named constant that the kernel and the built-ins share with Rust.
pub fn shared_constants() -> impl Iterator<Item = (&'static str, u32)> {
    let declared = layout::ALL.iter().chain(lane::ALL).chain(feedback::ALL);
    declared.copied().chain(kernel::opcode_constants())
}
