//! Turns one Cranelift function into a WebAssembly module, which exports it as `run`.
//!
//! The module imports `env.memory` and `env.table`. Pointers are `i64`, and only their low halves
//! count: a data address is a place in the memory, and a code address is an index into the table.
//! The pointer of a load or store must not be negative before its offset is added. There is one
//! thread, so atomics are plain accesses.
//!
//! A function with stack slots also imports `env.stack`, the constant address of [`STACK_BYTES`] of
//! scratch memory. It may make no calls, so all functions can share that memory.
//!
//! `graph` orders the blocks and `nesting` fits them into WebAssembly's structure. `demand` finds
//! the values that matter, `statements` joins them into expressions, and `locals` gives the rest a
//! place. `emit` writes the code.

mod demand;
mod emit;
mod graph;
mod hoist;
mod locals;
mod module;
mod nesting;
mod statements;

use cranelift_codegen::ir::Function;
use std::fmt;

/// The size of the scratch memory at `env.stack`.
pub const STACK_BYTES: u32 = 1 << 20;

pub struct Module {
    pub bytes: Vec<u8>,
    pub locals: usize,
    /// Whether every loop has one entrance. The others are slower, since they go through a `br_table`.
    pub is_reducible: bool,
}

/// What the function has that cannot be translated.
#[derive(Debug, PartialEq, Eq)]
pub struct Unsupported(String);

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no translation to WebAssembly for {}", self.0)
    }
}

impl std::error::Error for Unsupported {}

type Result<T> = std::result::Result<T, Unsupported>;

/// The function must be one that Cranelift's verifier accepts.
pub fn translate(mut function: Function) -> Result<Module> {
    hoist::unchanging_loads(&mut function);
    let graph = graph::Graph::of(&function);
    let nesting = nesting::Nesting::of(&graph);
    let demands = demand::Demands::of(&function, &graph)?;
    let statements = statements::Statements::of(&function, &graph, &demands);
    let locals = locals::Locals::of(&function, &graph, &demands, &statements);
    let body = emit::body(&function, &graph, &nesting, &demands, &statements, &locals)?;
    Ok(Module {
        bytes: module::encode(&function, &body)?,
        locals: body.locals,
        is_reducible: nesting.dispatched.is_empty(),
    })
}
