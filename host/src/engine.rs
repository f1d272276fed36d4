//! Runs scripts: the machine, its spine, and the launches that the spine stops for.

use crate::calls::modules;
use crate::error::Result;
use crate::gpu::Device;
use crate::launch::{Launcher, MIN_ITERATIONS};
use crate::machine::link::Watching;
use crate::machine::thread::Thread;
use crate::machine::{Machine, Output, Pause};
use crate::options::{DeviceChoice, Options};
use crate::report::Report;
use crate::source::Source;
use crate::tier::Tiering;
use lateral_compiler::{Goal, compile_script};
use lateral_vm_shader::bytecode::Unit;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;

pub struct Engine {
    options: Options,
    machine: Machine,
    spine: Thread,
    launcher: Launcher,
    tiering: Tiering,
}

fn compile(source: &Source, classic: bool) -> Result<Unit> {
    let unit = if classic {
        compile_script(&source.units, Goal::Classic)
    } else {
        modules::compile(source)
    };
    unit.map_err(|error| source.syntax_error(&error))
}

/// The script's bytecode and loop analysis, as text.
pub fn inspect(source: &Source, classic: bool) -> Result<String> {
    Ok(lateral_compiler::disassemble(&compile(source, classic)?))
}

impl Engine {
    /// Starts a machine with the built-ins loaded. It opens the GPU if the options require one.
    pub fn with_options(options: Options) -> Result<Self> {
        let mut machine = Machine::new(if options.captures_output {
            Output::Captured(String::new())
        } else {
            Output::Standard
        })?;
        let mut spine = machine.new_spine()?;
        machine.boot(&mut spine)?;
        if options.resident || options.device == DeviceChoice::Gpu {
            machine.gpu = Some(Device::open(true, options.resident)?);
        }
        machine.arguments.clone_from(&options.arguments);
        machine.may_open_gpu = options.parallel && options.device != DeviceChoice::Cpu;
        machine.is_resident = options.resident;
        machine.watching = options.parallel.then_some(Watching {
            least_trips: MIN_ITERATIONS,
            counts_short_runs: options.counts_iterations,
        });
        machine.watch_last_unit();
        let engine = Self {
            launcher: Launcher::new(options.device),
            tiering: Tiering::new(options.tier, options.lists_code),
            options,
            machine,
            spine,
        };
        Ok(engine)
    }

    /// Runs a script and its jobs to the end, and returns its exit status. An uncaught error is
    /// printed, and gives status 1.
    pub fn run(&mut self, source: Source) -> Result<i32> {
        let unit = compile(&source, self.options.classic)?;
        let path = self.machine.atom_named(&source.path)?;
        let main = self.machine.load(unit, source)?;
        let arguments = [main, Value::boolean(self.options.classic), path];
        self.machine.start_call(
            &mut self.spine,
            self.machine.runtime(Runtime::RunMain),
            &arguments,
        );
        loop {
            match self.tiering.run_spine(&mut self.machine, &mut self.spine)? {
                Pause::Returned(status) => return Ok(status.as_int().unwrap_or(0)),
                Pause::Exited(status) => return Ok(status),
                Pause::AtLoop => {
                    self.launcher
                        .at_loop(&mut self.tiering, &mut self.machine, &mut self.spine)?
                }
                Pause::OutOfFuel | Pause::Hot | Pause::LeftCompiled => {}
            }
        }
    }

    /// Where the hot loops have run so far. It waits for a GPU that is still opening.
    pub fn report(&mut self) -> Report {
        self.launcher.report(&self.tiering, &mut self.machine)
    }

    /// The typed form and the WGSL of what has been compiled since the last call, if the options list it.
    pub fn take_listing(&mut self) -> String {
        self.tiering
            .listing
            .as_mut()
            .map(std::mem::take)
            .unwrap_or_default()
    }

    /// What scripts have printed since the last call, if the options capture it.
    pub fn take_output(&mut self) -> String {
        match &mut self.machine.output {
            Output::Captured(text) => std::mem::take(text),
            Output::Standard => String::new(),
        }
    }
}
