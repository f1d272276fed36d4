//! Windows's console and pipes, made to behave as a terminal and pipes do elsewhere.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::null_mut;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;
use windows_sys::Win32::System::Console::{
    CONSOLE_SCREEN_BUFFER_INFO, ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode,
    GetConsoleScreenBufferInfo, SetConsoleMode,
};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;

/// No call waits for one of several pipes, so they are looked at this often.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Stdout or stderr, where that is a console.
pub struct Console {
    /// The start of a character whose other bytes have yet to be written.
    unfinished: Mutex<Vec<u8>>,
}

pub static STDOUT: LazyLock<Option<Console>> = LazyLock::new(|| Console::of(&io::stdout()));
pub static STDERR: LazyLock<Option<Console>> = LazyLock::new(|| Console::of(&io::stderr()));

impl Console {
    /// From then on it obeys the escapes for colours and the cursor.
    fn of(stream: &impl AsRawHandle) -> Option<Self> {
        let (handle, mut mode) = (stream.as_raw_handle(), 0);
        // SAFETY: the first call is given room for its answer, and both refuse any other handle.
        unsafe {
            (GetConsoleMode(handle, &mut mode) != 0).then_some(())?;
            SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
        }
        let unfinished = Mutex::default();
        Some(Self { unfinished })
    }
}

/// A console takes only text, so there any other byte becomes U+FFFD.
pub fn showable<'a>(console: &Option<Console>, bytes: &'a [u8]) -> Cow<'a, [u8]> {
    let Some(Console { unfinished }) = console else {
        return bytes.into();
    };
    let mut held = unfinished.lock().unwrap_or_else(PoisonError::into_inner);
    held.extend(bytes);
    let last = held.utf8_chunks().last().map_or(&[][..], |it| it.invalid());
    let may_go_on = str::from_utf8(last).is_err_and(|it| it.error_len().is_none());
    let end = held.len() - if may_go_on { last.len() } else { 0 };
    let text = String::from_utf8_lossy(&held[..end]).into_owned();
    held.drain(..end);
    text.into_bytes().into()
}

/// What is typed at the console, as a pipe of UTF-8. Read as a file, the console would give the
/// bytes of its code page, and could not say whether a line is ready.
pub fn typed_input() -> io::Result<File> {
    let (reader, mut writer) = io::pipe()?;
    std::thread::Builder::new().spawn(move || io::copy(&mut io::stdin(), &mut writer))?;
    Ok(OwnedHandle::from(reader).into())
}

pub fn have_input(files: &[&File], longest: Duration) -> Vec<bool> {
    let is_ready = |file: &&File| {
        let (handle, none, mut count) = (file.as_raw_handle(), null_mut(), 0);
        // SAFETY: the handle is open, and only the count of bytes is asked for.
        let is_pipe = unsafe { PeekNamedPipe(handle, null_mut(), 0, none, &mut count, none) } != 0;
        // A pipe that has been closed fails too, and is read at once as a file is.
        !is_pipe || count > 0
    };
    if !files.iter().any(is_ready) {
        let most = if files.is_empty() {
            longest
        } else {
            POLL_INTERVAL
        };
        std::thread::sleep(longest.min(most));
    }
    files.iter().map(is_ready).collect()
}

pub fn terminal_size(number: i32) -> Option<[u16; 2]> {
    fn size_of(stream: impl AsRawHandle + IsTerminal) -> Option<[u16; 2]> {
        let mut info = CONSOLE_SCREEN_BUFFER_INFO::default();
        // SAFETY: the call is given room for its answer, and refuses any other handle.
        let is_known =
            unsafe { GetConsoleScreenBufferInfo(stream.as_raw_handle(), &mut info) } != 0;
        let rows = info.srWindow.Bottom - info.srWindow.Top + 1;
        let size = [info.dwSize.X, rows].map(|it| if is_known { it as u16 } else { 0 });
        stream.is_terminal().then_some(size)
    }
    match number {
        0 => size_of(io::stdin()),
        1 => size_of(io::stdout()),
        2 => size_of(io::stderr()),
        _ => None,
    }
}
