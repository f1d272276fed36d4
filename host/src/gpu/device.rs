//! An open GPU with the kernel compiled for it.

use super::buffers::Buffers;
use super::layouts::Layouts;
use super::mirror::{Mirror, bytes_of};
use super::modules::Modules;
use super::{Context, GpuError};
use crate::machine::heap::Heap;
use lateral_vm_shader::banks::Banks;
use lateral_vm_shader::compiled;
use lateral_vm_shader::kernel::{Binding, COLLECT, Processor, RUN, Variant};
use std::time::{Duration, Instant};

fn variant(context: &Context, in_lane: bool, banks: Option<Banks>) -> Variant {
    let processor = Processor::Gpu {
        has_subgroups: context.has_subgroups,
        banks,
    };
    Variant {
        processor,
        in_lane,
        numbers: context.numbers,
    }
}

pub enum OpenError {
    /// There is no GPU that could be used.
    Missing(GpuError),
    /// There is one, and it has failed.
    Faulty(GpuError),
}

/// The interpreter's pipelines.
pub(super) struct Pipelines {
    pub run: wgpu::ComputePipeline,
    pub collect: wgpu::ComputePipeline,
    /// Only for `--resident`.
    pub spine: Option<wgpu::ComputePipeline>,
}

impl Pipelines {
    fn compile(
        context: &Context,
        layouts: &Layouts,
        banks: Option<Banks>,
        runs_spine: bool,
    ) -> Result<Self, GpuError> {
        let compile = |in_lane, entry_point| {
            layouts.compile(
                context,
                &variant(context, in_lane, banks).source(),
                entry_point,
            )
        };
        std::thread::scope(|scope| {
            let collect = scope.spawn(|| compile(true, COLLECT));
            let spine = scope.spawn(|| runs_spine.then(|| compile(false, RUN)).transpose());
            scope.spawn(|| compiled::prepare(variant(context, true, banks)));
            let crashed = |_| GpuError::new("the driver failed to compile the kernel");
            Ok(Self {
                run: compile(true, RUN)?,
                collect: collect.join().map_err(crashed)??,
                spine: spine.join().map_err(crashed)??,
            })
        })
    }
}

pub struct Device {
    pub modules: Modules,
    pub(super) buffers: Buffers,
    pub(super) mirror: Mirror,
    pub(super) kernel: Pipelines,
    /// How long the kernel took to compile, or to load from the cache.
    pub compile_time: Duration,
}

impl Device {
    /// It starts to load what the script with this digest needed last time.
    pub fn open(
        allow_software: bool,
        runs_spine: bool,
        script: Option<u64>,
    ) -> Result<Self, OpenError> {
        let context = Context::open(allow_software).map_err(OpenError::Missing)?;
        Self::on(context, runs_spine, script).map_err(OpenError::Faulty)
    }

    fn on(context: Context, runs_spine: bool, script: Option<u64>) -> Result<Self, GpuError> {
        let started = Instant::now();
        let layouts = context.catch_errors(|| Ok(Layouts::new(&context.device)))?;
        let mut modules = Modules::new(context.clone(), layouts.clone());
        script.inspect(|&digest| modules.expect(digest));
        let kernel = Pipelines::compile(&context, &layouts, None, runs_spine)?;
        let compile_time = started.elapsed();
        let mut device = Self {
            modules,
            buffers: Buffers::new(context, layouts)?,
            mirror: Mirror::default(),
            kernel,
            compile_time,
        };
        device.warm_up()?;
        Ok(device)
    }

    /// Whether a buffer has outgrown its binding, and banks would hold it.
    pub fn awaits_banks(&self) -> bool {
        self.buffers.wants_banks
            && self.buffers.banks.is_none()
            && self.buffers.layouts.banked.is_some()
    }

    /// Changes to the kernel that uses banks, if the heap or an earlier launch needs them.
    pub fn add_banks(&mut self, heap: &Heap) -> Result<(), GpuError> {
        self.buffers.wants_banks |= bytes_of(&(0..heap.end_page)).end > self.buffers.max_bytes();
        let (is_wanted, buffers) = (self.awaits_banks(), &mut self.buffers);
        let Some(&(banks, _)) = buffers.layouts.banked.as_ref().filter(|_| is_wanted) else {
            return Ok(());
        };
        let (started, runs_spine) = (Instant::now(), self.kernel.spine.is_some());
        self.kernel =
            Pipelines::compile(&buffers.context, &buffers.layouts, Some(banks), runs_spine)?;
        self.compile_time += started.elapsed();
        buffers.use_banks(banks);
        Ok(())
    }

    pub fn lane_variant(&self) -> Variant {
        variant(&self.buffers.context, true, self.buffers.banks)
    }

    pub fn reads_anywhere(&self) -> bool {
        self.buffers.context.reads_anywhere()
    }

    /// Fails once the device is known to have failed.
    pub fn check(&self) -> Result<(), GpuError> {
        self.buffers.context.check()
    }

    pub fn name(&self) -> &str {
        &self.buffers.context.info.name
    }

    /// The most memory that its buffers have taken together.
    pub fn peak_bytes(&self) -> u64 {
        self.buffers.peak_bytes
    }

    /// Writes 32-bit entries from `first` on, after everything asked for so far.
    pub fn write(&mut self, binding: Binding, first: u32, entries: &[u32]) {
        self.buffers.write(
            binding.into(),
            u64::from(first) * 4,
            bytemuck::cast_slice(entries),
        );
    }

    /// Waits for the first 32-bit entries of a buffer.
    pub fn read(&mut self, binding: Binding, count: u32) -> Result<Vec<u32>, GpuError> {
        let mut entries = vec![0; count as usize];
        let piece = (binding.into(), 0..u64::from(count) * 4);
        self.buffers.read(&[piece], |_, offset, bytes| {
            bytemuck::cast_slice_mut(&mut entries)[offset as usize..][..bytes.len()]
                .copy_from_slice(bytes);
        })?;
        Ok(entries)
    }

    /// Whether [`Self::open`] could have given it, with these arguments.
    pub fn suits(&self, allow_software: bool, runs_spine: bool) -> bool {
        let is_software = self.buffers.context.is_software();
        (allow_software || !is_software) && (self.kernel.spine.is_some() || !runs_spine)
    }

    /// Makes it ready for another machine. A new mirror takes the page table to be all zeros.
    pub fn forget_machine(&mut self) -> Result<(), GpuError> {
        self.mirror = Mirror::default();
        let pages = Binding::Pages.into();
        self.buffers.clear(pages, 0..self.buffers.size(pages));
        self.read(Binding::Pages, 1).map(drop)
    }
}
