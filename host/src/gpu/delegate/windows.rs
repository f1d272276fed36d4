//! Keeps a child apart from the console and the streams of this process.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::process::Command;
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::DETACHED_PROCESS;

/// A child gets every handle that can be inherited, whatever its own streams are. Whoever reads our
/// output through a pipe would then wait for the child too.
pub fn detach(command: &mut Command) {
    let handles = [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ];
    for handle in handles {
        // SAFETY: it changes only a flag, and refuses a handle that is not open. Rust and node give
        // copies to the children that should have these streams.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(DETACHED_PROCESS);
}
