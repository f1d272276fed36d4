//! The stack that the parser and the passes recurse on.

use crate::error::CompileError;
use crate::source::Place;
use corosensei::stack::DefaultStack;
use std::cell::Cell;

/// Together with the nesting limits, this keeps the recursion in bounds.
const STACK_BYTES: usize = 1 << 30;
/// A longer text may have touched much of the stack, so the stack is then given back.
const MAX_LENGTH_FOR_REUSE: usize = 4096;

thread_local! {
    /// Mapping a stack and faulting it in takes longer than compiling a short text.
    static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
}

/// Runs the work of compiling a text of this length.
pub fn on_large_stack<T>(
    text_length: usize,
    work: impl FnOnce() -> Result<T, CompileError>,
) -> Result<T, CompileError> {
    let stack = SPARE
        .take()
        .map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
    let mut stack = stack.map_err(|error| {
        let message = format!("Cannot map the compiler's stack: {error}");
        CompileError::new(message, Place::START)
    })?;
    let outcome = corosensei::on_stack(&mut stack, work);
    SPARE.set((text_length <= MAX_LENGTH_FOR_REUSE).then_some(stack));
    outcome
}
