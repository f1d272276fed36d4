//! Where a script's output goes.

use std::io::{self, Write};

const STDERR: u32 = 2;

pub enum Output {
    /// The process's own streams.
    Standard,
    /// Both streams, in order.
    Captured(String),
}

impl Output {
    /// A closed pipe is not the script's fault, so errors are dropped.
    pub fn write(&mut self, stream: u32, text: &str) {
        let _ = match self {
            Self::Captured(captured) => return captured.push_str(text),
            Self::Standard if stream == STDERR => io::stderr().write_all(text.as_bytes()),
            Self::Standard => io::stdout()
                .write_all(text.as_bytes())
                .and_then(|()| io::stdout().flush()),
        };
    }
}
