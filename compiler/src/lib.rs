//! Compiles JavaScript to Lateral's register bytecode. It knows no device and does no I/O.
//!
//! `parse` gets a syntax tree from boa. `lower` turns that into the much smaller `tree`, with names
//! resolved and classes spelled out. `storage` decides where each variable lives, and `generate`
//! emits the instructions and finds what each loop carries.

mod bindings;
mod disassemble;
mod environment;
mod error;
pub mod flow;
mod fold;
mod generate;
mod locate;
mod lower;
mod parse;
pub mod regexp;
mod source;
pub mod specialise;
#[cfg_attr(target_family = "wasm", path = "stack/browser.rs")]
mod stack;
mod storage;
mod tree;
mod verify;

pub use disassemble::disassemble;
pub use error::CompileError;
pub use verify::verify;

use lateral_vm_shader::bytecode::Unit;
use stack::on_large_stack;

/// How a script's top level behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    /// The body of a function of `exports`, `require`, `module`, `__filename` and `__dirname`.
    CommonJs,
    /// A global script: its top-level `var`s and functions are properties of the global object.
    Classic,
    /// An ES module, which `builtins/modules/` links and runs.
    Module,
}

/// What decides the stream that `Math.random` draws from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Streams {
    /// The launches that happen, which costs the code nothing.
    #[default]
    ByLaunch,
    /// The program's own loops. All the units of a run must agree on this, the built-ins included.
    ByLoop,
}

/// Compiles a script. Function 0 is its top level, which must run at most once.
pub fn compile_script(source: &[u16], goal: Goal, streams: Streams) -> Result<Unit, CompileError> {
    on_large_stack(source.len(), || {
        finish(
            locate::checked(source, |text| lower::script(text, goal))?,
            streams,
        )
    })
}

/// Runs a parser of TypeScript on a stack that is large enough, unless the text passes a limit.
pub fn within_limits<T>(
    typescript: &[u16],
    parse: impl FnOnce() -> Result<T, CompileError>,
) -> Result<T, CompileError> {
    source::scan_typescript(typescript)?;
    on_large_stack(typescript.len(), parse)
}

/// What a text that a running script made is compiled as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvalGoal {
    Code,
    /// Code that keeps its `var`s and functions to itself, even if it is sloppy.
    Enclosed,
    /// One function in parentheses, whose body's brace comes after this many units.
    Function {
        head_length: usize,
    },
}

/// Compiles a text for `eval` or `Function`. `environment` is what the calling code passed to
/// `callEval` or `setGlobalScope`, or empty. Function 0 takes the block that was passed with it, and
/// returns a closure that runs the text. The unit has no cells, so it may run any number of times.
pub fn compile_eval(
    source: &[u16],
    environment: &[u16],
    goal: EvalGoal,
    streams: Streams,
) -> Result<Unit, CompileError> {
    on_large_stack(source.len(), || {
        finish(lower::eval(source, environment, goal)?, streams)
    })
}

/// Compiles the built-ins, given as paths and texts, as one script in their dialect.
pub fn compile_builtins(files: &[(&str, &str)], streams: Streams) -> Result<Unit, CompileError> {
    on_large_stack(usize::MAX, || finish(lower::builtins(files)?, streams))
}

/// Compiles a file of `builtins/node/`. It is ordinary CommonJS, but its frames stay out of stacks.
pub fn compile_node_module(text: &str) -> Result<Unit, CompileError> {
    let units: Vec<u16> = text.encode_utf16().collect();
    // Its loops are never launched, so they need no streams of their own.
    let mut unit = compile_script(&units, Goal::CommonJs, Streams::ByLaunch)?;
    for function in &mut unit.functions {
        function.flags |= lateral_vm_shader::layout::FUNCTION_IS_BUILTIN;
    }
    Ok(unit)
}

fn finish(mut program: tree::Program, streams: Streams) -> Result<Unit, CompileError> {
    program.streams = streams;
    storage::assign(&mut program);
    let unit = generate::unit(&program)?;
    debug_assert_eq!(verify(&unit), Ok(()));
    Ok(unit)
}
