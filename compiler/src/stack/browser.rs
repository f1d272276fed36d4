//! WebAssembly cannot change stacks, so the browser's own limit on recursion holds.

use crate::error::CompileError;

pub fn on_large_stack<T>(
    _text_length: usize,
    work: impl FnOnce() -> Result<T, CompileError>,
) -> Result<T, CompileError> {
    work()
}
