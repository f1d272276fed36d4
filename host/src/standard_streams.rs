//! The process's stdin, stdout and stderr. A parent may hand them down non-blocking, so using one
//! has to wait until it is ready.

use std::io::{self, ErrorKind, Read, Write};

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

/// Writes all the bytes, and holds none back.
pub fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = Waiting(io::stdout().lock());
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

pub fn write_stderr(bytes: &[u8]) -> io::Result<()> {
    Waiting(io::stderr().lock()).write_all(bytes)
}
