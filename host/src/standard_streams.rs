//! The process's stdin, stdout and stderr. A parent may hand them down non-blocking, so using one
//! has to wait until it is ready.

#[cfg(windows)]
mod windows;

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
#[cfg(windows)]
pub use windows::{have_input, terminal_size};

pub struct Waiting<Stream>(pub Stream);

#[cfg(unix)]
impl<Stream: std::os::fd::AsFd> Waiting<Stream> {
    fn wait(&self, to_write: bool) {
        use rustix::event::{PollFd, PollFlags, poll};
        let event = if to_write {
            PollFlags::OUT
        } else {
            PollFlags::IN
        };
        // Whatever ends the wait, the next attempt finds out how things stand.
        let _ = poll(&mut [PollFd::new(&self.0, event)], None);
    }
}

#[cfg(not(unix))]
impl<Stream> Waiting<Stream> {
    fn wait(&self, _to_write: bool) {
        std::thread::yield_now();
    }
}

#[cfg(unix)]
use std::os::fd::AsFd as Handle;
#[cfg(windows)]
use std::os::windows::io::AsHandle as Handle;

impl<Stream: Handle> Waiting<Stream> {
    fn retry<T>(
        &mut self,
        is_write: bool,
        mut attempt: impl FnMut(&mut Stream) -> io::Result<T>,
    ) -> io::Result<T> {
        loop {
            match attempt(&mut self.0) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.wait(is_write),
                outcome => return outcome,
            }
        }
    }
}

impl<Stream: Handle + Read> Read for Waiting<Stream> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.retry(false, |stream| stream.read(bytes))
    }
}

impl<Stream: Handle + Write> Write for Waiting<Stream> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(true, |stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.retry(true, Write::flush)
    }
}

/// Stdin, stdout or stderr by its number, as a file that has no buffer.
pub fn duplicate(number: i32) -> io::Result<File> {
    fn file_of(stream: impl Handle) -> io::Result<File> {
        #[cfg(unix)]
        let handle = stream.as_fd();
        #[cfg(windows)]
        let handle = stream.as_handle();
        handle.try_clone_to_owned().map(File::from)
    }
    match number {
        #[cfg(windows)]
        0 if io::stdin().is_terminal() => windows::typed_input(),
        0 => file_of(io::stdin()),
        1 => file_of(io::stdout()),
        2 => file_of(io::stderr()),
        _ => Err(ErrorKind::InvalidInput.into()),
    }
}

/// Waits at most this long for input. Says of each file whether a read would now return at once.
#[cfg(unix)]
pub fn have_input(files: &[&File], longest: std::time::Duration) -> Vec<bool> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let watch = |file| PollFd::new(file, PollFlags::IN);
    let mut watched: Vec<PollFd> = files.iter().map(watch).collect();
    // A signal may end the wait early, with nothing ready.
    let _ = poll(&mut watched, Timespec::try_from(longest).ok().as_ref());
    watched.iter().map(|it| !it.revents().is_empty()).collect()
}

/// The columns and rows of a standard stream, if it is a terminal. Both are 0 if it does not say.
#[cfg(unix)]
pub fn terminal_size(number: i32) -> Option<[u16; 2]> {
    duplicate(number).ok().filter(File::is_terminal)?;
    let mut size = [0u16; 4];
    // SAFETY: this request writes a `winsize`, which is four such numbers, starting with the rows.
    unsafe { libc::ioctl(number, libc::TIOCGWINSZ, size.as_mut_ptr()) };
    Some([size[1], size[0]])
}

/// Writes all the bytes, and holds none back.
pub fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    #[cfg(windows)]
    let bytes = &*windows::showable(&windows::STDOUT, bytes);
    let mut stdout = Waiting(io::stdout().lock());
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

pub fn write_stderr(bytes: &[u8]) -> io::Result<()> {
    #[cfg(windows)]
    let bytes = &*windows::showable(&windows::STDERR, bytes);
    Waiting(io::stderr().lock()).write_all(bytes)
}
