//! The compiled functions of one launch site, for the GPU. `docs/gpu-functions.md` describes them.

use crate::background::Background;
use crate::error::Result;
use crate::gpu::Device;
use crate::machine::Machine;
use crate::machine::heap::Heap;
use crate::machine::region::Region;
use crate::native::{Native, log, new_feedback};
use crate::warning::warn;
use lateral_compiler::flow::Code;
use lateral_native::wgsl::{self, Program};
use lateral_native::{Conditions, Strikes};
use lateral_vm_shader::feedback::FEEDBACK_CASES;
use lateral_vm_shader::kernel::Variant;
use lateral_vm_shader::lane::Parameters;
use rustc_hash::FxHashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// Tests that collect often also cut the code into many pipelines.
const STRESSED_CAPACITY: u32 = 1500;

pub struct Functions {
    pub program: Program,
    pub pipelines: Vec<wgpu::ComputePipeline>,
}

impl Functions {
    /// Puts the tables at a heap address, and tells the lanes of them.
    pub fn write_tables(&self, heap: &mut Heap, start: u32, parameters: &mut Parameters) {
        let program = &self.program;
        (heap.change(start..start + program.tables.len() as u32)).copy_from_slice(&program.tables);
        *parameters = Parameters {
            entries: start,
            headers: start + program.first_header,
            exits: start + program.first_exit,
            frame_extent: program.extent,
            spare_words: program.spare_words,
            ..*parameters
        };
    }
}

/// The loop whose iterations the code is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Body {
    pub pc: u32,
    pub watch: u32,
}

type Outcome = std::result::Result<Arc<Functions>, String>;

pub struct FunctionTier {
    pub body: Body,
    /// What its samples alone have shown. So the code has nothing that the loop never runs, and is
    /// the same in every run, which the cache needs.
    feedback: Region<u64>,
    strikes: Strikes,
    /// By the id of its GPU.
    made: FxHashMap<u64, ((Conditions, Variant), Outcome)>,
}

/// The machine with a site's own feedback.
struct View<'a> {
    native: &'a Native,
    feedback: &'a Region<u64>,
}

impl lateral_native::Machine for View<'_> {
    fn program(&self, address: u32) -> u64 {
        self.native.program(address)
    }

    fn heap(&self, address: u32) -> u64 {
        self.native.heap(address)
    }

    fn feedback(&self, address: u32) -> u64 {
        self.feedback[address]
    }

    fn code(&self, address: u32) -> Arc<Code> {
        self.native.code(address)
    }

    fn is_assigned_once(&self, cell: u32) -> bool {
        self.native.is_assigned_once(cell)
    }
}

impl FunctionTier {
    pub fn new(body: Body, machine: &Machine) -> Result<Self> {
        Ok(Self {
            body,
            feedback: new_feedback(machine.heap.extents)?,
            strikes: Strikes::default(),
            made: FxHashMap::default(),
        })
    }

    pub fn feedback(&self) -> &Region<u64> {
        &self.feedback
    }

    /// Takes in the exits that lanes have often left by, once their iterations have been rehearsed.
    pub fn learn(&mut self, machine: &Machine, old: &Functions, exits: impl Iterator<Item = u32>) {
        let view = View {
            native: &machine.native,
            feedback: &self.feedback,
        };
        for cause in exits.filter_map(|it| *old.program.causes.get(it as usize)?) {
            let [at, from] =
                <[u32; 2]>::from(cause.culprit).map(|pc| log::describe(&machine.directory, pc));
            log::event(format_args!(
                "  GPU exits, {:?}, in {at} from {from}",
                cause.reason
            ));
            self.strikes.learn(&view, cause);
        }
        self.made.clear();
    }

    /// Waits for the driver. Gives the reason if there is no code.
    pub fn code(
        &mut self,
        machine: &mut Machine,
        conditions: Conditions,
        listing: Option<&mut String>,
    ) -> Result<Outcome> {
        let gpu = Device::still_open(&mut machine.gpu)?;
        let key = (conditions, gpu.lane_variant());
        if let Some((_, outcome)) = self.made.get(&gpu.id).filter(|it| it.0 == key) {
            return Ok(outcome.clone());
        }
        let mut called = machine.directory.records();
        called.retain(|&record| self.feedback[record + FEEDBACK_CASES] != 0);
        let mut target = gpu.function_target();
        if machine.heap.collects_every.is_some() {
            target.capacity = STRESSED_CAPACITY;
        }
        let launch = wgsl::Launch {
            body: self.body.pc,
            watch: self.body.watch,
            called: &called,
            conditions,
            strikes: &self.strikes,
            variant: key.1,
            target,
        };
        let view = View {
            native: &machine.native,
            feedback: &self.feedback,
        };
        let compile = || wgsl::compile(&view, &launch, listing.is_some());
        let program = catch_unwind(AssertUnwindSafe(compile)).unwrap_or_else(|_| {
            warn(format_args!(
                "the compiler crashed; the loop is interpreted"
            ));
            Err("the compiler crashed".to_owned())
        });
        let outcome = program.and_then(|program| {
            let bytes: Vec<_> = program.modules.iter().map(String::len).collect();
            let Program {
                functions, size, ..
            } = program;
            log::event(format_args!(
                "translated {functions} functions of {size} operations, to {bytes:?} bytes of WGSL"
            ));
            if let Some(listing) = listing {
                *listing += "\ntyped form of the functions for the GPU:\n";
                *listing += &program.listing;
                for module in &program.modules {
                    *listing += "\nWGSL of a pipeline of functions:\n";
                    *listing += module;
                }
            }
            let started: Vec<_> =
                (program.modules.iter().map(|it| gpu.modules.compile(it))).collect();
            let pipelines: std::result::Result<_, _> =
                started.iter().map(Background::wait).collect();
            let pipelines = pipelines.inspect_err(|why| {
                if gpu.check().is_ok() {
                    warn(format_args!("{why}; the loop is interpreted"));
                }
            })?;
            log::event(format_args!("the driver has compiled them"));
            Ok(Arc::new(Functions { program, pipelines }))
        });
        // wgpu gives up a device whose driver has failed inside its compiler.
        gpu.check()?;
        self.made.insert(gpu.id, (key, outcome.clone()));
        Ok(outcome)
    }
}
