//! Where a script's output goes.

use std::io::{self, Write};

pub const STDERR: u32 = 2;

pub enum Output {
    /// The process's own streams.
    Standard,
    /// Both streams, in order.
    Captured(String),
}

impl Output {
    /// A closed pipe is not the script's fault, so errors are dropped.
    pub fn write_bytes(&mut self, stream: u32, bytes: &[u8]) {
        let _ = match self {
            Self::Captured(captured) => return captured.push_str(&String::from_utf8_lossy(bytes)),
            Self::Standard if stream == STDERR => io::stderr().write_all(bytes),
            Self::Standard => io::stdout()
                .write_all(bytes)
                .and_then(|()| io::stdout().flush()),
        };
    }
}
