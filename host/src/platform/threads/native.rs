//! The system's threads.

use std::sync::OnceLock;
use std::{io, thread};

pub use pollster::block_on;
pub use std::thread::sleep;

/// Whether spawned work goes on while its spawner computes.
pub const RUN_AT_ONCE: bool = true;

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

pub fn spawn(stack_bytes: usize, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let thread = thread::Builder::new().stack_size(stack_bytes);
    thread.spawn(work).map(drop)
}

/// Waits for spawned work to fill the slot.
pub fn wait_for<T>(slot: &OnceLock<T>) -> &T {
    slot.wait()
}

/// The system shares out the time by itself.
pub fn give_way() {}

/// What spawned work has put in the slot so far.
pub fn look_at<T>(slot: &OnceLock<T>) -> Option<&T> {
    slot.get()
}

/// Runs the first on this thread, and the second beside it.
pub fn side_by_side<A, B: Send>(
    first: impl FnOnce() -> A,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    thread::scope(|scope| {
        let (second, first) = (scope.spawn(second), first());
        let crashed = |panic| std::panic::resume_unwind(panic);
        (first, second.join().unwrap_or_else(crashed))
    })
}
