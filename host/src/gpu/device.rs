//! An open GPU with the kernel compiled for it.

use super::buffers::Buffers;
use super::mirror::Mirror;
use super::modules::Modules;
use super::{Context, GpuError};
use lateral_vm_shader::compiled;
use lateral_vm_shader::kernel::{BINDING_COUNT, Binding, COLLECT, Processor, RUN, Variant};
use std::time::{Duration, Instant};

fn variant(context: &Context, in_lane: bool) -> Variant {
    let processor = Processor::Gpu {
        has_subgroups: context.has_subgroups,
    };
    Variant {
        processor,
        in_lane,
        numbers: context.numbers,
    }
}

pub struct Device {
    pub modules: Modules,
    pub(super) buffers: Buffers,
    pub(super) mirror: Mirror,
    pub(super) run: wgpu::ComputePipeline,
    pub(super) collect: wgpu::ComputePipeline,
    /// Only for `--resident`.
    pub(super) spine: Option<wgpu::ComputePipeline>,
    /// How long the kernel took to compile, or to load from the cache.
    pub compile_time: Duration,
}

impl Device {
    /// It starts to load what the script with this digest needed last time.
    pub fn open(
        allow_software: bool,
        runs_spine: bool,
        script: Option<u64>,
    ) -> Result<Self, GpuError> {
        let context = Context::open(allow_software)?;
        let started = Instant::now();
        let (bindings, layout) = context.catch_errors(|| Ok(layouts(&context.device)))?;
        let mut modules = Modules::new(context.clone(), layout.clone());
        script.inspect(|&digest| modules.expect(digest));
        let compile = |in_lane, entry_point| {
            context.pipeline(&variant(&context, in_lane).source(), entry_point, &layout)
        };
        let (run, collect, spine) = std::thread::scope(|scope| {
            let collect = scope.spawn(|| compile(true, COLLECT));
            let spine = scope.spawn(|| runs_spine.then(|| compile(false, RUN)).transpose());
            scope.spawn(|| compiled::prepare(variant(&context, true)));
            let crashed = |_| GpuError::new("the driver failed to compile the kernel");
            Ok::<_, GpuError>((
                compile(true, RUN)?,
                collect.join().map_err(crashed)??,
                spine.join().map_err(crashed)??,
            ))
        })?;
        let compile_time = started.elapsed();
        let mut device = Self {
            modules,
            buffers: Buffers::new(context, bindings)?,
            mirror: Mirror::default(),
            run,
            collect,
            spine,
            compile_time,
        };
        device.warm_up()?;
        Ok(device)
    }

    pub fn lane_variant(&self) -> Variant {
        variant(&self.buffers.context, true)
    }

    pub fn reads_anywhere(&self) -> bool {
        self.buffers.context.reads_anywhere()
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
        let is_software = self.buffers.context.info.device_type == wgpu::DeviceType::Cpu;
        (allow_software || !is_software) && (self.spine.is_some() || !runs_spine)
    }

    /// Makes it ready for another machine. A new mirror takes the page table to be all zeros.
    pub fn forget_machine(&mut self) -> Result<(), GpuError> {
        self.mirror = Mirror::default();
        let pages = Binding::Pages.into();
        self.buffers.clear(pages, 0..self.buffers.size(pages));
        self.read(Binding::Pages, 1).map(drop)
    }
}

fn layouts(device: &wgpu::Device) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
    let entry = |binding: u32| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: match binding == Binding::Parameters as u32 {
                true => wgpu::BufferBindingType::Uniform,
                false => wgpu::BufferBindingType::Storage { read_only: false },
            },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    };
    let entries: Vec<_> = (0..BINDING_COUNT as u32).map(entry).collect();
    let bindings = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    });
    let descriptor = wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&bindings)],
        ..Default::default()
    };
    let layout = device.create_pipeline_layout(&descriptor);
    (bindings, layout)
}
