//! Where a script's output goes, and what becomes of a write that fails.

use super::Machine;
use super::host_calls::exchange;
use crate::calls::{Reply, describe_system_error};
use crate::error::{Error, Result};
use crate::standard_streams::{write_stderr, write_stdout};
use lateral_vm_shader::value::Value;
use std::io::{self, ErrorKind};

/// These agree with `builtins/library/output.js`.
const STDERR: u32 = 2;
const BY_CONSOLE: u32 = 4;

/// A launch's lines are joined into writes of about this size.
const BATCH_BYTES: usize = 1 << 16;

#[derive(Default)]
pub struct Output {
    /// Both streams, in order, if they do not go to the process's own.
    pub captured: Option<String>,
    /// For stdout and stderr, a failure that the script has not yet been told of.
    failures: [Option<Failure>; 2],
}

struct Failure {
    error: io::Error,
    is_by_console: bool,
}

impl Output {
    pub fn new(captures: bool) -> Self {
        Self {
            captured: captures.then(String::new),
            ..Self::default()
        }
    }

    /// Returns whether all is well with the stream. After a failure nothing more is written until
    /// the script has been told, so that what did arrive has no gaps.
    fn write(&mut self, stream: u32, bytes: &[u8]) -> bool {
        let is_error = stream & STDERR != 0;
        let failure = &mut self.failures[usize::from(is_error)];
        if let Some(captured) = &mut self.captured {
            captured.push_str(&String::from_utf8_lossy(bytes));
        } else if failure.is_none() {
            let write = if is_error { write_stderr } else { write_stdout };
            *failure = write(bytes).err().map(|error| Failure {
                error,
                is_by_console: false,
            });
        }
        if let Some(failure) = failure {
            failure.is_by_console |= stream & BY_CONSOLE != 0;
        }
        failure.is_none()
    }

    /// The stream's number, whether `console` wrote to it, and the error. `undefined` if none failed.
    fn take_failure(&mut self) -> Reply {
        let mut failures = (1..).zip(&mut self.failures);
        let first = failures.find_map(|(stream, failure)| Some((stream, failure.take()?)));
        first.map_or(Reply::UNDEFINED, |(stream, failure)| {
            Reply::List(vec![
                Reply::Value(Value::int(stream)),
                Reply::Value(Value::boolean(failure.is_by_console)),
                Reply::List(describe_system_error(&failure.error)),
            ])
        })
    }

    /// Fails if output was lost and the script ended without hearing of it. A reader that has seen
    /// enough is no loss.
    pub fn expect_no_loss(&mut self) -> Result<()> {
        let failures = std::mem::take(&mut self.failures);
        for (name, failure) in ["stdout", "stderr"].into_iter().zip(failures) {
            if let Some(Failure { error, .. }) = failure
                && error.kind() != ErrorKind::BrokenPipe
            {
                return Err(Error::System(format!("cannot write to {name}: {error}")));
            }
        }
        Ok(())
    }
}

impl Machine {
    fn lossy_text(&self, text: Value) -> String {
        String::from_utf16_lossy(self.heap.flat_text(text).unwrap_or_default())
    }

    fn print(&mut self, stream: u32, mut bytes: &[u8]) -> Result<Reply> {
        self.expect_lasting_effect()?;
        if let Some(journal) = &mut self.recovery.journal {
            bytes = journal.print(stream & STDERR != 0, bytes);
        }
        Ok(Reply::Value(Value::boolean(
            self.output.write(stream, bytes),
        )))
    }

    /// Prints what a launch has logged: streams and flat strings.
    pub fn write_all_output(&mut self, writes: &[(u32, Value)]) -> Result<()> {
        let mut batch = String::new();
        for (index, &(stream, text)) in writes.iter().enumerate() {
            batch += &self.lossy_text(text);
            let goes_on = writes.get(index + 1).is_some_and(|next| next.0 == stream);
            if !goes_on || batch.len() >= BATCH_BYTES {
                self.print(stream, batch.as_bytes())?;
                batch.clear();
            }
        }
        Ok(())
    }
}

/// `(stream, text)`
pub(super) fn write_text(machine: &mut Machine, values: &[Value]) -> Result<Reply> {
    let text = machine.lossy_text(values[1]);
    machine.print(values[0].payload(), text.as_bytes())
}

/// `(stream, text)`, where each unit of the text is a byte.
pub(super) fn write_bytes(machine: &mut Machine, values: &[Value]) -> Result<Reply> {
    let units = machine.heap.flat_text(values[1]).unwrap_or_default();
    let bytes: Vec<u8> = units.iter().map(|&unit| unit as u8).collect();
    machine.print(values[0].payload(), &bytes)
}

pub(super) fn take_write_failure(machine: &mut Machine, _: &[Value]) -> Result<Reply> {
    let take = || machine.output.take_failure();
    Ok(exchange(
        &mut machine.recovery.journal,
        "takeWriteFailure",
        (),
        take,
    ))
}
