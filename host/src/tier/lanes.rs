//! The compiled code of one launch site, for CPU lanes or the GPU.

use super::{CPU_BUDGET, Tiering, exit_taken, kernels, resume_interpreter};
use crate::background::Background;
use crate::error::Result;
use crate::machine::Machine;
use crate::machine::heap::Heap;
use crate::machine::thread::Thread;
use crate::options::Tier;
use crate::platform::clock::Instant;
use crate::warning::warn;
use lateral_compiler::specialise::{Exit, ExitKind, Launch, Profile, Request};
use lateral_vm_shader::kernel::{Processor, Variant};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::numbers::NumberForms;
use std::sync::Arc;
use wgsl_cpu::Kernel;

/// A driver's time grows with the square of the code, so a larger loop is compiled as functions.
const GPU_BUDGET: usize = 5_000;
const MAX_GPU_BYTES: usize = 150_000;

/// About how much WGSL a driver compiles in a second. Twice as much takes four times as long.
const DRIVER_BYTES: f64 = 47_000.0;

/// Soft-float makes each byte of it count this many times.
const SOFT_FLOAT_WEIGHT: f64 = 2.5;

/// How long a site waits for the driver in all, in seconds, once it has code that it could use.
const DRIVER_PATIENCE: f64 = 20.0;

pub struct Compiled {
    pub exits: Vec<Exit>,
    /// The stack slots that a frame and those inlined in it take.
    pub extent: u32,
    pub allocates: bool,
    pub logs: bool,
    pub uses_slots: bool,
    /// The registers that it takes to step, and by how much.
    pub stepped: Vec<(u32, i32)>,
    /// How many instructions went into it.
    pub size: usize,
    kernel: Option<Background<Arc<Kernel>>>,
    pipeline: Option<Background<wgpu::ComputePipeline>>,
}

pub enum Readiness {
    Ready(Arc<Compiled>),
    /// A compiler is still working on it. There may be code from an earlier profile.
    Pending(Option<Arc<Compiled>>),
    Refused(String),
}

/// A module, and what it was made for.
struct Made {
    request: Request,
    /// The id of its GPU.
    device: Option<u64>,
    version: u64,
    wgsl: String,
    outcome: std::result::Result<Arc<Compiled>, String>,
}

pub struct LaneTier {
    pub profile: Profile,
    made: Vec<Made>,
    /// The seconds that it has waited for compilers.
    waited: f64,
}

impl Compiled {
    pub fn kernel(&self) -> Option<&Arc<Kernel>> {
        self.kernel.as_ref()?.get(false)?.as_ref().ok()
    }

    pub fn pipeline(&self) -> Option<&wgpu::ComputePipeline> {
        self.pipeline.as_ref()?.get(false)?.as_ref().ok()
    }

    /// Lets a CPU lane's interpreter finish the iteration. Returns the kind of the exit.
    pub fn leave(&self, heap: &mut Heap, lane: &mut Thread, root_frame: u32) -> Result<ExitKind> {
        let (exit, top) = (exit_taken(&self.exits, lane)?, lane.row(ROW_TOP));
        resume_interpreter(heap, lane, exit, top, root_frame);
        lane.set_row(ROW_TOP, top + exit.words());
        Ok(exit.kind)
    }
}

impl LaneTier {
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            made: Vec::new(),
            waited: 0.0,
        }
    }

    /// The latest pipeline for the same launch that is ready.
    fn older(&self, latest: &Made) -> Option<Arc<Compiled>> {
        let is_alike = |it: &&Made| (&it.request, it.device) == (&latest.request, latest.device);
        let made = self.made.iter().rev().filter(is_alike);
        let mut compiled = made.filter_map(|it| it.outcome.as_ref().ok());
        compiled.find(|it| it.pipeline().is_some()).cloned()
    }

    /// `patience` is how many seconds the launch should wait for code that is not in the cache.
    pub fn code(
        &mut self,
        tiering: &mut Tiering,
        machine: &mut Machine,
        launch: Launch,
        on_gpu: bool,
        patience: f64,
    ) -> Result<Readiness> {
        let gpu = machine.gpu.as_ref().filter(|_| on_gpu);
        let on_cpu = Variant {
            processor: Processor::Cpu,
            in_lane: true,
            numbers: NumberForms::NATIVE,
        };
        let request = Request {
            variant: gpu.map_or(on_cpu, |gpu| gpu.lane_variant()),
            launch,
            budget: if on_gpu { GPU_BUDGET } else { CPU_BUDGET },
            reads_anywhere: gpu.is_some_and(|gpu| gpu.reads_anywhere()),
        };
        let (version, device) = (self.profile.version, gpu.map(|it| it.id));
        let max_depth = gpu.map_or(u32::MAX, |it| it.max_depth());
        // While a driver compiles, the GPU and the CPU ask in turn.
        let is_wanted =
            |made: &Made| (&made.request, made.device, made.version) == (&request, device, version);
        let known = self.made.iter().rposition(is_wanted);
        if known.is_none() {
            let (wgsl, outcome) = match tiering.specialise(machine, &self.profile, &request) {
                Err(why) => (String::new(), Err(why)),
                Ok(module)
                    if on_gpu
                        && (module.wgsl.len() > MAX_GPU_BYTES || module.depth > max_depth) =>
                {
                    (
                        String::new(),
                        Err("its code is too large for one shader".to_owned()),
                    )
                }
                Ok(module) => {
                    let same = self
                        .made
                        .iter()
                        .find(|made| made.wgsl == module.wgsl && made.device == device)
                        .and_then(|made| made.outcome.as_ref().ok());
                    let (kernel, pipeline) = match (same, machine.gpu.as_mut().filter(|_| on_gpu)) {
                        (Some(same), _) => (same.kernel.clone(), same.pipeline.clone()),
                        (None, Some(gpu)) => (None, Some(gpu.modules.compile(&module.wgsl))),
                        (None, None) => (Some(tiering.kernels.compile(&module.wgsl)), None),
                    };
                    let compiled = Compiled {
                        exits: module.exits,
                        extent: module.extent,
                        allocates: module.allocates,
                        logs: module.logs,
                        uses_slots: module.uses_slots,
                        stepped: request.launch.stepped.clone(),
                        size: module.size,
                        kernel,
                        pipeline,
                    };
                    (module.wgsl, Ok(Arc::new(compiled)))
                }
            };
            self.made.push(Made {
                request,
                device,
                version,
                wgsl,
                outcome,
            });
        }
        let made = &self.made[known.unwrap_or(self.made.len() - 1)];
        let compiled = match &made.outcome {
            Ok(compiled) => compiled,
            Err(why) => return Ok(Readiness::Refused(why.clone())),
        };
        // A driver may take many seconds over each new profile, and older code can do the work.
        let patience = match self.older(made) {
            Some(_) if on_gpu && tiering.choice == Tier::Auto => {
                patience.min(DRIVER_PATIENCE - self.waited)
            }
            _ => patience,
        };
        let bytes = match made.request.variant.numbers {
            NumberForms::SOFT => made.wgsl.len() as f64 * SOFT_FLOAT_WEIGHT,
            _ => made.wgsl.len() as f64,
        };
        let started = Instant::now();
        if let Some(Err(why)) = compiled
            .kernel
            .as_ref()
            .and_then(|it| it.get(bytes * kernels::SECONDS_A_BYTE < patience))
        {
            return Err(kernels::invalid(why));
        }
        if let Some(Err(why)) = compiled
            .pipeline
            .as_ref()
            .and_then(|it| it.get((bytes / DRIVER_BYTES).powi(2) < patience))
        {
            warn(format_args!("{why}; the loop is interpreted"));
            return Ok(Readiness::Refused(why.clone()));
        }
        self.waited += started.elapsed().as_secs_f64();
        let is_ready = compiled.kernel().is_some() || compiled.pipeline().is_some();
        Ok(if is_ready {
            Readiness::Ready(Arc::clone(compiled))
        } else {
            Readiness::Pending(self.older(made))
        })
    }
}
