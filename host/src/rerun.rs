//! Runs a script a second time from its journal: to make again what the GPU has lost, or to verify it.

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::machine::faults::GpuFault;
use crate::machine::journal::Journal;
use crate::options::DeviceChoice;
use crate::source::Source;
use crate::warning::warn;

const ABOUT_RANDOM: &str =
    "\nA split loop calls Math.random, whose numbers depend on the split unless there is a seed.";

impl Engine {
    /// Runs a script and its jobs to the end, and returns its exit status. An uncaught error is
    /// printed, and gives status 1.
    pub fn run(&mut self, source: Source) -> Result<i32> {
        self.save_arrays()?;
        let (verifies, machine) = (self.settings.options.verifies, &mut self.machine);
        // A second run starts from a new engine, so it can repeat only an engine's first call.
        if verifies && self.has_run {
            return Err(Error::Argument(
                "only an engine's first run can be verified".to_owned(),
            ));
        }
        if !self.has_run && (verifies || machine.may_open_gpu || machine.is_resident) {
            (machine.recovery.journal, machine.recovery.keeps_journal) =
                (Some(Journal::default()), verifies);
            machine.recovery.copies_results = false;
        }
        let mut status = self.run_once(source.clone());
        self.launcher.remember(&self.machine);
        // Later calls may use what the script has left, and will have no journal.
        if self.settings.copies_results && !self.machine.recovery.copies_results {
            self.machine.recovery.copies_results = true;
            status = self.machine.save_everything().and(status);
        }
        let lost = self
            .machine
            .recovery
            .gpu_fault
            .clone()
            .filter(|it| it.has_lost_data);
        if let Some(fault) = lost.filter(|_| self.machine.recovery.journal.is_some()) {
            status = self.recover(source.clone(), fault.why);
        }
        let journal = self.machine.recovery.journal.take();
        match journal.filter(|_| verifies) {
            Some(journal) => self.verify(source, journal, status?),
            None => status,
        }
    }

    /// Lets scripts listen for the process's signals, and send them to it. If the engine has an
    /// interrupter, that gets any Ctrl-C which no script listens for.
    #[doc(hidden)]
    pub fn grant_signals(&mut self) -> Result<()> {
        let signals = &mut self.machine.process.resources.outside.signals;
        Ok(signals.grant(self.settings.interrupter.clone())?)
    }

    /// An engine like this one was at first, but for the GPU.
    fn successor(&self, parallel: bool, journal: Option<Journal>) -> Result<Self> {
        let mut settings = self.settings.clone().device(DeviceChoice::Cpu);
        let options = &mut settings.options;
        (options.resident, options.parallel) = (false, parallel);
        settings.inherited_seed = Some(self.machine.seed);
        let mut engine = settings.build()?;
        (
            engine.machine.recovery.journal,
            engine.machine.recovery.keeps_journal,
        ) = (journal, true);
        Ok(engine)
    }

    fn recover(&mut self, source: Source, why: String) -> Result<i32> {
        warn(format_args!("{why}; the CPU computes again what it held"));
        let (note, is_parallel) = (self.note_on_random(), self.settings.options.parallel);
        let mut status = self.take_over(source.clone(), is_parallel, &why);
        // Splitting a loop that the first run did not split changes its random numbers.
        if is_parallel && matches!(status, Err(Error::Differs(_))) {
            status = self.take_over(source, false, &why);
        }
        status.map_err(|error| match error {
            Error::Differs(how) => {
                Error::Gpu(format!("the lost run cannot be repeated: {how}{note}"))
            }
            other => other,
        })
    }

    /// Replaces this engine with one that repeats its run on the CPU.
    fn take_over(&mut self, source: Source, parallel: bool, why: &str) -> Result<i32> {
        let mut journal = self.machine.recovery.journal.take();
        journal.iter_mut().for_each(|it| it.rewind(false));
        let mut engine = self.successor(parallel, journal)?;
        std::mem::swap(&mut engine.machine.output, &mut self.machine.output);
        engine.machine.process.resources.outside =
            std::mem::take(&mut self.machine.process.resources.outside);
        engine.machine.recovery.gpu_fault = Some(GpuFault {
            why: why.to_owned(),
            has_lost_data: false,
        });
        *self = engine;
        self.repeat(source)
    }

    fn verify(&self, source: Source, mut journal: Journal, status: i32) -> Result<i32> {
        journal.rewind(true);
        let how = match self.successor(false, Some(journal))?.repeat(source) {
            Ok(serial) if serial == status => return Ok(status),
            Ok(serial) => {
                format!("the first run exited with {status} and the second with {serial}")
            }
            Err(Error::Differs(how)) => how,
            Err(other) => return Err(other),
        };
        Err(Error::Differs(how))
    }

    fn repeat(&mut self, source: Source) -> Result<i32> {
        let status = self.run_once(source)?;
        let difference = self.machine.recovery.journal.as_mut().and_then(|journal| {
            journal.expect_all_repeated();
            journal.difference.take()
        });
        difference.map_or(Ok(status), |how| Err(Error::Differs(how)))
    }

    fn note_on_random(&self) -> &'static str {
        if self.launcher.has_drawn() {
            ABOUT_RANDOM
        } else {
            ""
        }
    }
}
