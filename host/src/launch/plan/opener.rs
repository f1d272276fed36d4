//! Opens the GPU in the background for `--device auto`, and judges whether that has paid.

use crate::gpu::{Device, GpuError, OpenError, Request, compilers, is_compiling};
use crate::launch::history::hints::Opening;
use crate::machine::Machine;
use crate::platform::clock::Instant;
use crate::platform::threads::{Task, sleep};
use std::time::Duration;

/// About what an open GPU adds to a process, mostly as it ends.
const OWN_SECONDS: f64 = 0.04;
const TIME_TO_FIND_NO_DRIVER: Duration = Duration::from_millis(3);

#[derive(Default)]
enum Stage {
    #[default]
    NotStarted,
    InProgress(Task<Result<Device, OpenError>>),
    Over,
}

#[derive(Default)]
pub struct Opener {
    stage: Stage,
    /// Those that the user has named.
    pub adapters: Vec<usize>,
    /// What the script's last run has advised.
    pub advice: Opening,
    /// Whether a loop has had enough work for it.
    pub is_wanted: bool,
    /// The seconds by which its launches have beaten the CPU.
    pub saved: f64,
    /// Why there is no GPU, once that is known.
    pub no_gpu: Option<String>,
}

impl Opener {
    pub fn new(adapters: Vec<usize>) -> Self {
        Self {
            adapters,
            ..Self::default()
        }
    }

    /// It loads the code of the script with this digest, and gives its buffers these sizes.
    pub fn start(&mut self, script: Option<u64>, buffer_bytes: Vec<u64>) {
        if matches!(self.stage, Stage::NotStarted) && self.advice != Opening::Never {
            let request = Request {
                adapters: self.adapters.clone(),
                script,
                buffer_bytes,
                ..Request::default()
            };
            self.stage = Stage::InProgress(Task::start(move || Device::open(&request)));
        }
    }

    /// For a loop that is waiting. A machine with no driver says so at once, which spares it the GPU's profile.
    pub fn start_for_loop(&mut self, script: Option<u64>) {
        if matches!(self.stage, Stage::NotStarted) {
            self.start(script, Vec::new());
            let started = Instant::now();
            while self.is_busy() && started.elapsed() < TIME_TO_FIND_NO_DRIVER {
                sleep(TIME_TO_FIND_NO_DRIVER / 16);
            }
        }
    }

    pub fn is_busy(&self) -> bool {
        matches!(&self.stage, Stage::InProgress(task) if !task.is_finished())
    }

    /// Whether neither opening nor compiling keeps the GPU from a launch.
    pub fn is_idle(&self) -> bool {
        !self.is_busy() && !is_compiling()
    }

    /// Tells when something that the GPU is waiting for is over: its opening, or one of the driver's compilations.
    pub fn readiness(&self) -> impl Fn() -> bool + Sync {
        let (is_opening, compiling) = (self.is_busy(), compilers());
        move || !self.is_busy() && (is_opening || compilers() < compiling.max(1))
    }

    /// Whether there is a device that the machine does not have yet, or may soon be.
    pub fn is_pending(&self) -> bool {
        matches!(self.stage, Stage::InProgress(_))
    }

    /// Gives the machine the device if it has opened, or with `waits` once it has.
    pub fn collect(&mut self, machine: &mut Machine, waits: bool) {
        if self.is_pending()
            && (waits || !self.is_busy())
            && let Stage::InProgress(task) = std::mem::replace(&mut self.stage, Stage::Over)
        {
            let crashed = || Err(OpenError::Faulty(GpuError::new("the driver crashed")));
            match task.finish().unwrap_or_else(crashed) {
                // The heap is not mirrored before a launch needs that, since it slows the spine.
                Ok(device) => machine.gpu = Some(device),
                Err(OpenError::Missing(error)) => self.no_gpu = Some(error.to_string()),
                // It held nothing yet, so this cannot fail.
                Err(OpenError::Faulty(error)) => drop(machine.lose_gpu(&error.to_string())),
            }
        }
    }

    /// For the script's next run.
    pub fn next_advice(&self, machine: &Machine) -> Opening {
        let is_broken = self.no_gpu.is_some() || machine.recovery.gpu_fault.is_some();
        // The next run will find more in the cache.
        let was_cold = is_compiling() || machine.gpu.as_ref().is_some_and(Device::has_compiled);
        advise(
            self.advice,
            self.is_wanted && !is_broken,
            was_cold || self.saved > OWN_SECONDS,
        )
    }
}

fn advise(followed: Opening, is_wanted: bool, may_pay: bool) -> Opening {
    match followed {
        Opening::Never => Opening::Never,
        _ if !is_wanted => Opening::WhenWanted,
        Opening::AtStart if !may_pay => Opening::Never,
        _ => Opening::AtStart,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Opening::*;

    #[test]
    fn the_gpu_opens_at_the_start_for_as_long_as_that_may_pay() {
        for (followed, is_wanted, may_pay, next) in [
            (WhenWanted, false, false, WhenWanted),
            (WhenWanted, true, false, AtStart),
            (AtStart, true, true, AtStart),
            (AtStart, true, false, Never),
            (AtStart, false, true, WhenWanted),
            (Never, true, false, Never),
        ] {
            assert_eq!(advise(followed, is_wanted, may_pay), next, "{followed:?}");
        }
    }
}
