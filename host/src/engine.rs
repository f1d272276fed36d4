//! Runs scripts: the machine, its spine, and the launches that the spine stops for.

use crate::api::{Builder, Embedding};
use crate::calls::modules;
use crate::error::{Error, Result};
use crate::gpu::{OpenError, Request};
use crate::launch::{Launcher, MIN_ITERATIONS};
use crate::machine::extents::Extents;
use crate::machine::link::Watching;
use crate::machine::loop_times::LoopTimes;
use crate::machine::random::StreamKey;
use crate::machine::thread::Thread;
use crate::machine::{Machine, Output};
use crate::native::lock;
use crate::options::{DeviceChoice, Tier};
use crate::platform::threads;
use crate::source::Source;
use crate::stop::Stop;
use crate::tier::Tiering;
use lateral_compiler::{Goal, Streams, compile_script};
use lateral_vm_shader::bytecode::Unit;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;

/// A JavaScript realm, with the devices that run its loops. It can move to another thread.
pub struct Engine {
    pub(crate) settings: Builder,
    pub(crate) has_run: bool,
    pub(crate) machine: Machine,
    pub(crate) spine: Thread,
    pub(crate) launcher: Launcher,
    pub(crate) tiering: Tiering,
    pub(crate) embedding: Embedding,
}

/// How a call from the host ended.
pub(crate) enum Ending {
    Returned(Value),
    Exited(i32),
}

fn compile(source: &Source, classic: bool, streams: Streams) -> Result<Unit> {
    modules::forget_lookups();
    let unit = if classic {
        source.compile(|text| compile_script(text, Goal::Classic, streams))
    } else {
        crate::source::goal::compile(source, streams)
    };
    unit.map_err(|error| source.syntax_error(&error))
}

/// The script's bytecode and loop analysis, as text.
pub fn inspect(source: &Source, classic: bool) -> Result<String> {
    Ok(lateral_compiler::disassemble(&compile(
        source,
        classic,
        Streams::ByLaunch,
    )?))
}

impl Engine {
    /// Starts a machine with the built-ins loaded. It opens the GPU if the options require one.
    pub(crate) fn start(builder: Builder) -> Result<Self> {
        let options = &builder.options;
        let stop = Stop::new(builder.interrupter.clone(), builder.timeout)?;
        let extents = Extents::allowed(u32::from(options.parallel) * threads::cores() as u32)?;
        let mut machine = Machine::new(Output::new(options.captures_output), stop, extents)?;
        // SAFETY: the engine owns both, and runs the spine only in calls that hold the machine mutably.
        let mut spine = unsafe { machine.new_spine() }?;
        if options.seed.is_some() || options.verifies {
            machine.streams = Streams::ByLoop;
        }
        machine.boot(&mut spine)?;
        // The first call must start its random stream from the seed.
        spine.end_call();
        if let Some(bytes) = builder.max_memory {
            machine.heap.limit_to(bytes);
        }
        let every = std::env::var("LATERAL_COLLECT_EVERY");
        machine.heap.collects_every = every.ok().and_then(|words| words.parse().ok());
        spine.stopwatch.is_on = options.counts_iterations;
        machine.loop_times = options.times_loops.then(LoopTimes::starting_now);
        machine.shows_progress = options.shows_progress && crate::progress::can_be_seen();
        machine.process.reaches_files = builder.reaches_files;
        machine.recovery.copies_results = builder.copies_results;
        machine.process.arguments.clone_from(&options.arguments);
        machine.may_open_gpu = options.parallel && options.device != DeviceChoice::Cpu;
        // SAFETY: an engine never replaces its machine without its launcher.
        let mut launcher = unsafe { Launcher::new(options, extents.lanes) };
        let needs_gpu = options.resident || options.device == DeviceChoice::Gpu;
        // This comes before the hints, which would have another one opened.
        if machine.may_open_gpu
            && !needs_gpu
            && let Some(device) = builder.shared_gpu.take(false, false)
        {
            machine.attach_gpu(device);
        }
        launcher.recall(&mut machine, options);
        if needs_gpu {
            let request = Request {
                adapters: options.gpus.clone(),
                runs_spine: options.resident,
                script: options.script_digest,
                buffer_bytes: launcher.expected_buffers(),
                ..Request::default()
            };
            let open = || builder.shared_gpu.take_or_open(request);
            let prepare = || options.parallel.then(|| launcher.prepare(&mut machine));
            let (prepared, opened) = threads::side_by_side(prepare, open);
            prepared.transpose()?;
            match opened {
                Err(OpenError::Faulty(error)) => machine.lose_gpu(&error.to_string())?,
                opened => machine.attach_gpu(opened?),
            }
        }
        machine.seed = options
            .seed
            .or(builder.inherited_seed)
            .unwrap_or_else(|| fastrand::u64(..));
        spine.follow_streams(StreamKey::new(machine.seed, 0), 0);
        machine.is_resident = options.resident && machine.gpu.is_some();
        if machine.is_resident {
            machine.heap.begin_tenure();
        }
        machine.watching = options.parallel.then_some(Watching {
            least_trips: MIN_ITERATIONS,
            counts_short_runs: options.counts_iterations,
            is_unreported: options.is_unreported,
        });
        machine.watch_last_unit()?;
        machine
            .native
            .tier
            .get_or_init(|| match machine.is_resident {
                true => Tier::Interpreter,
                false => options.tier,
            });
        *lock(&machine.native.listing) = options.lists_code.then(String::new);
        Ok(Self {
            launcher,
            tiering: Tiering::new(options),
            embedding: Embedding::default(),
            settings: builder,
            has_run: false,
            machine,
            spine,
        })
    }

    pub(crate) fn run_once(&mut self, source: Source) -> Result<i32> {
        let classic = self.settings.options.classic;
        let unit = compile(&source, classic, self.machine.streams)?;
        if self.machine.may_open_gpu {
            let digest = source.digest();
            self.machine.script_digest = Some(digest);
            if let Some(gpu) = &mut self.machine.gpu {
                gpu.modules.expect(digest);
            }
        }
        let path = self.machine.atom_named(&source.path)?;
        let main = self.machine.load_main(unit, source)?;
        let arguments = [main, Value::boolean(classic), path];
        Ok(
            match self.run_call(self.machine.runtime(Runtime::RunMain), &arguments)? {
                Ending::Returned(status) => status.as_int().unwrap_or(0),
                Ending::Exited(status) => status,
            },
        )
    }

    /// Runs a built-in that lets no exception out.
    pub(crate) fn run_call(&mut self, callee: Value, arguments: &[Value]) -> Result<Ending> {
        self.machine.check_data()?;
        self.has_run = true;
        modules::forget_lookups();
        self.machine.stop.begin_call();
        self.machine.start_call(&mut self.spine, callee, arguments);
        let (machine, thread) = (&mut self.machine, &mut self.spine);
        let ending = crate::spine::run(machine, thread, &mut self.launcher, &mut self.tiering);
        self.machine.stop.end_call(&ending);
        self.spine.end_call();
        let written = self.machine.output.expect_no_loss();
        ending.and_then(|ending| written.map(|()| ending))
    }

    /// What to give [`finish_compiling`](crate::finish_compiling), if the driver is still at work.
    #[doc(hidden)]
    pub fn unfinished_compiles(&self) -> Option<u64> {
        self.machine
            .script_digest
            .filter(|_| crate::gpu::is_compiling())
    }

    /// Changes where loops run from now on. With [`DeviceChoice::Gpu`] it opens the GPU or fails.
    /// An engine that was built for the CPU, or to split nothing, stays on the CPU.
    pub fn set_device(&mut self, device: DeviceChoice) -> Result<()> {
        let machine = &mut self.machine;
        // Its compiled code does not note which pages the GPU would need again.
        if device != DeviceChoice::Cpu && !machine.may_open_gpu {
            return Err(Error::Gpu("this engine was built to use no GPU".to_owned()));
        }
        if device == DeviceChoice::Gpu {
            self.launcher.wait_for_gpu(machine);
            if let Some(fault) = &machine.recovery.gpu_fault {
                return Err(Error::Gpu(fault.why.clone()));
            }
            if machine.gpu.is_none() {
                let adapters = self.settings.options.gpus.clone();
                let request = Request {
                    adapters,
                    ..Request::default()
                };
                machine.attach_gpu(self.settings.shared_gpu.take_or_open(request)?);
            }
        }
        self.launcher.choose(machine, device);
        Ok(())
    }

    /// The typed form and the WGSL of what has been compiled since the last call, if the options list it.
    pub fn take_listing(&mut self) -> String {
        let take = |listing: &mut Option<String>| listing.as_mut().map(std::mem::take);
        let functions = take(&mut lock(&self.machine.native.listing));
        functions
            .into_iter()
            .chain(take(&mut self.tiering.listing))
            .collect()
    }

    /// What scripts have printed since the last call, if the options capture it.
    pub fn take_output(&mut self) -> String {
        let captured = self.machine.output.captured.as_mut();
        captured.map(std::mem::take).unwrap_or_default()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // A driver can crash if the process exits while it is opening the GPU.
        self.launcher.wait_for_gpu(&mut self.machine);
        if let Some(device) = self.machine.gpu.take() {
            self.settings.shared_gpu.leave(device);
        }
    }
}
