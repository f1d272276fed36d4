//! Windows has no signals. As in node, three stand for events of the console, and sending one
//! ends the process. These items have the names and the types of `signal_hook`'s.

use std::io;
use std::sync::{Mutex, PoisonError};
use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, CTRL_CLOSE_EVENT, SetConsoleCtrlHandler,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

const SIGHUP: i32 = 1;
pub const SIGINT: i32 = 2;
const SIGQUIT: i32 = 3;
const SIGKILL: i32 = 9;
const SIGTERM: i32 = 15;
const SIGBREAK: i32 = 21;
pub const FORBIDDEN: &[i32] = &[];

type Handler = Box<dyn Fn() + Send>;

static HANDLERS: Mutex<Vec<(i32, Handler)>> = Mutex::new(Vec::new());

pub fn signal_name(signal: i32) -> Option<&'static str> {
    Some(match signal {
        SIGHUP => "SIGHUP",
        SIGINT => "SIGINT",
        SIGQUIT => "SIGQUIT",
        4 => "SIGILL",
        8 => "SIGFPE",
        SIGKILL => "SIGKILL",
        11 => "SIGSEGV",
        SIGTERM => "SIGTERM",
        SIGBREAK => "SIGBREAK",
        22 => "SIGABRT",
        28 => "SIGWINCH",
        _ => return None,
    })
}

/// The console calls it on a new thread. It returns whether the event has been dealt with.
extern "system" fn on_console_event(event: u32) -> i32 {
    let signal = match event {
        CTRL_C_EVENT => SIGINT,
        CTRL_BREAK_EVENT => SIGBREAK,
        CTRL_CLOSE_EVENT => SIGHUP,
        _ => return 0,
    };
    let handlers = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
    let wanted = handlers.iter().filter(|it| it.0 == signal);
    let is_handled = wanted.map(|(_, handler)| handler()).count() > 0;
    drop(handlers);
    if is_handled && signal == SIGHUP {
        // The process ends when this returns, or else after some seconds, which the script can use.
        std::thread::sleep(std::time::Duration::MAX);
    }
    is_handled.into()
}

/// # Safety
/// It has no conditions here.
pub unsafe fn register(signal: i32, handler: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut handlers = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the function has the right type, and only the command has signals, so it stays loaded.
    if handlers.is_empty() && unsafe { SetConsoleCtrlHandler(Some(on_console_event), 1) } == 0 {
        return Err(io::Error::last_os_error());
    }
    handlers.push((signal, Box::new(handler)));
    Ok(())
}

fn terminate(status: u32) -> io::Result<()> {
    // SAFETY: the handle is always valid, and the call returns only if it fails.
    unsafe { TerminateProcess(GetCurrentProcess(), status) };
    Err(io::Error::last_os_error())
}

pub fn emulate_default_handler(_signal: i32) -> io::Result<()> {
    terminate(STATUS_CONTROL_C_EXIT as u32)
}

pub fn raise(signal: i32) -> io::Result<()> {
    match signal {
        SIGINT | SIGQUIT | SIGKILL | SIGTERM => terminate(1),
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}
