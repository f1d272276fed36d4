//! The spine's hot loops and functions: what is known of each, and its compiled code.

use super::{CPU_BUDGET, Tiering, native};
use crate::background::Background;
use crate::error::Result;
use crate::machine::Machine;
use crate::machine::thread::Thread;
use crate::options::Tier;
use indexmap::IndexMap;
use lateral_compiler::specialise::{Module, Profile, Request, Role};
use lateral_vm_shader::kernel::{Processor, Variant};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::numbers::NumberForms;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;
use wgsl_cpu::Kernel;

pub struct Region {
    pub profile: Profile,
    pub jumps: u32,
    /// What watching it has cost, in all and since it last showed something new.
    pub watched_steps: u32,
    pub quiet_steps: u32,
    /// The number of its latest module.
    pub module: Option<usize>,
    /// The profile's version when it was last specialised.
    pub compiled_version: u64,
    pub compilations: u32,
    pub refusal: Option<String>,
    compiling: Option<(Module, Background<Arc<Kernel>>)>,
}

pub struct Loaded {
    pub region: usize,
    pub module: Module,
    /// How often each exit has been taken, and all wrong guesses together.
    pub counts: Vec<u32>,
    pub wrong_guesses: u32,
}

#[derive(Default)]
pub struct Regions {
    /// By their first pc and, in a built-in, the script's call that led there.
    pub all: IndexMap<(u32, u32), Region, FxBuildHasher>,
    /// Running frames may return into any of them, so none is ever dropped.
    pub modules: Vec<Loaded>,
}

impl Region {
    pub fn new(profile: Profile, jumps: u32) -> Self {
        Self {
            profile,
            jumps,
            watched_steps: 0,
            quiet_steps: 0,
            module: None,
            compiled_version: 0,
            compilations: 0,
            refusal: None,
            compiling: None,
        }
    }

    pub fn is_compiling(&self) -> bool {
        self.compiling.is_some()
    }
}

impl Tiering {
    pub(super) fn start_compiling(&mut self, machine: &Machine, index: usize) {
        let request = Request {
            variant: Variant {
                processor: Processor::Cpu,
                in_lane: false,
                numbers: NumberForms::NATIVE,
            },
            role: Role::Spine {
                watches_loops: machine.watching.is_some(),
                has_mirror: machine.may_open_gpu,
                may_be_stopped: machine.stop.is_armed,
            },
            budget: CPU_BUDGET,
            reads_anywhere: false,
        };
        let mut all = std::mem::take(&mut self.regions.all);
        let region = &mut all[index];
        region.compilations += 1;
        region.compiled_version = region.profile.version;
        match self.specialise(machine, &region.profile, &request) {
            Ok(mut module) => {
                let kernel = self.native.compile(&std::mem::take(&mut module.wgsl));
                region.compiling = Some((module, kernel));
            }
            Err(why) => (region.module, region.refusal) = (None, Some(why)),
        }
        self.regions.all = all;
    }

    /// Puts the region's new code to use, if it is ready.
    pub(super) fn finish_compiling(&mut self, spine: &mut Thread, index: usize) -> Result<()> {
        let (region, modules) = (&mut self.regions.all[index], &mut self.regions.modules);
        let waits = self.choice == Tier::Compiled;
        let Some((module, kernel)) = region
            .compiling
            .take_if(|(_, kernel)| kernel.get(waits).is_some())
        else {
            return Ok(());
        };
        if modules.len() > SEGMENT_MASK as usize {
            region.refusal = Some("too much has been compiled".to_owned());
        } else if let Some(kernel) = kernel.get(waits) {
            spine
                .modules
                .push(kernel.clone().map_err(|why| native::invalid(&why))?);
            region.module = Some(modules.len());
            modules.push(Loaded {
                region: index,
                counts: vec![0; module.exits.len()],
                module,
                wrong_guesses: 0,
            });
        }
        Ok(())
    }

    /// For each splittable loop that the spine has compiled or failed to: its test's pc, the
    /// script's call that led to it or 0, and the reason if it stays in the interpreter.
    pub fn spine_loops(&self, machine: &Machine) -> Vec<((u32, u32), Option<String>)> {
        let first_script_pc = machine.program.low(FIRST_SCRIPT_PC);
        let mut loops = Vec::new();
        for (&(_, caller), region) in &self.regions.all {
            if region.module.is_none() && region.refusal.is_none() {
                continue;
            }
            for site in region.profile.loop_tests() {
                let pc = region.profile.pc(site);
                let call = region
                    .profile
                    .callers(site)
                    .find(|&pc| pc >= first_script_pc);
                let call = if pc < first_script_pc {
                    call.unwrap_or(caller)
                } else {
                    0
                };
                loops.push(((pc, call), region.refusal.clone()));
            }
        }
        loops
    }
}
