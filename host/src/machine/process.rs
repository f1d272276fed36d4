//! What a script knows of the process that runs it, and what it holds there.

use super::Machine;
use super::host_calls::exchange;
use super::passed::Passed;
use crate::calls::Reply;
use crate::calls::environment::resources::{ResourceCall, Resources, Work};
use crate::error::Result;
use crate::platform::clock::Instant;
use lateral_vm_shader::value::Value;
use std::time::Duration;

pub struct Process {
    /// `process.argv`
    pub arguments: Vec<String>,
    /// Whether scripts can use files and stdin, and load modules from disk.
    pub reaches_files: bool,
    pub started: Instant,
    /// Set by `process.exit`, until the spine has stopped.
    pub exit_status: Option<i32>,
    pub resources: Resources,
}

impl Default for Process {
    fn default() -> Self {
        Self {
            arguments: Vec::new(),
            reaches_files: false,
            started: Instant::now(),
            exit_status: None,
            resources: Resources::default(),
        }
    }
}

impl Machine {
    pub(super) fn use_resource(
        &mut self,
        &(name, work): &ResourceCall,
        values: Vec<Value>,
    ) -> Result<Reply> {
        if !self.process.reaches_files
            && let Some(denial) = work.reply_without_files()
        {
            return Ok(denial);
        }
        let has_effect = !matches!(work, Work::Streams(_));
        if has_effect {
            self.expect_lasting_effect()?;
        }
        self.bring_blocks(&values)?;
        let passed = Passed::new(&self.heap, values);
        let mut run = || work.run(&mut self.process.resources, &passed);
        Ok(match has_effect {
            true => exchange(&mut self.recovery.journal, name, &passed, run),
            false => run(),
        })
    }
}

/// `(milliseconds)`, which may be infinite. It ends early if there is input or a signal to tell of.
pub(super) fn wait_for_events(machine: &mut Machine, values: &[Value]) -> Result<Reply> {
    let seconds = values[0].as_number().unwrap_or(0.0).max(0.0) / 1000.0;
    let duration = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
    // A second run could not wait again for what this one is about to take.
    if machine.process.resources.outside.is_watched() {
        machine.expect_lasting_effect()?;
    }
    let outside = &mut machine.process.resources.outside;
    let wait = || {
        let news = machine.stop.wait(duration, |spell| outside.wait(spell));
        news.unwrap_or(Reply::UNDEFINED)
    };
    Ok(exchange(
        &mut machine.recovery.journal,
        "waitForEvents",
        (),
        wait,
    ))
}
