//! How buffers are bound: each whole, or the largest ones in banks.

use super::faults::Fault;
use super::form::Form;
use super::{Context, GpuError};
use lateral_vm_shader::banks::{BANKED, Banks, is_banked};
use lateral_vm_shader::kernel::{BINDING_COUNT, Binding};
use std::num::NonZeroU32;
use wgpu::Features;

pub const BANK_FEATURES: Features = Features::BUFFER_BINDING_ARRAY
    .union(Features::STORAGE_RESOURCE_BINDING_ARRAY)
    .union(Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING);

/// More than the heap can ever be.
const MAX_BANKED_BYTES: u64 = 8 << 30;

#[derive(Clone)]
pub struct Layout {
    /// The last of the pipeline's groups.
    pub group: wgpu::BindGroupLayout,
    pub pipeline: wgpu::PipelineLayout,
}

#[derive(Clone)]
pub struct Layouts {
    form: Form,
    pub plain: Layout,
    /// If the device can have banks.
    pub banked: Option<(Banks, Layout)>,
}

fn banks_of(device: &wgpu::Device) -> Option<Banks> {
    let limits = device.limits();
    let bytes = 1 << limits.max_storage_buffer_binding_size.ilog2();
    let total = limits.max_buffer_size.min(MAX_BANKED_BYTES);
    let count = total.div_ceil(bytes).next_power_of_two() as u32;
    let fits = count * BANKED.len() as u32 <= limits.max_binding_array_elements_per_shader_stage;
    (device.features().contains(BANK_FEATURES) && fits && count > 1)
        .then_some(Banks { bytes, count })
}

fn entry(binding: u32, ty: wgpu::BufferBindingType, count: u32) -> wgpu::BindGroupLayoutEntry {
    wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: NonZeroU32::new(count),
    }
}

impl Layout {
    fn new(
        device: &wgpu::Device,
        first: Option<&Self>,
        entries: impl Iterator<Item = wgpu::BindGroupLayoutEntry>,
    ) -> Self {
        let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries.collect::<Vec<_>>(),
        });
        let groups = first.map(|it| &it.group).into_iter().chain([&group]);
        let pipeline = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups.map(Some).collect::<Vec<_>>(),
            ..Default::default()
        });
        Self { group, pipeline }
    }
}

impl Layouts {
    pub fn new(device: &wgpu::Device, form: Form) -> Self {
        let storage = wgpu::BufferBindingType::Storage { read_only: false };
        let whole = |binding| match binding == Binding::Parameters as u32 {
            true => entry(binding, wgpu::BufferBindingType::Uniform, 0),
            false => entry(binding, storage, 0),
        };
        let bindings = (0..BINDING_COUNT as u32).filter(|&it| form.binds(it));
        let plain = Layout::new(device, None, bindings.map(whole));
        let banked = banks_of(device).map(|banks| {
            let entries = (0..BANKED.len() as u32).map(|it| entry(it, storage, banks.count));
            (banks, Layout::new(device, Some(&plain), entries))
        });
        Self {
            form,
            plain,
            banked,
        }
    }

    /// Builds a pipeline with the layout that the module is written for.
    pub fn compile(
        &self,
        context: &Context,
        wgsl: &str,
        entry_point: &str,
    ) -> Result<wgpu::ComputePipeline, GpuError> {
        let layout = match &self.banked {
            Some((_, layout)) if is_banked(wgsl) => layout,
            _ => &self.plain,
        };
        let entry_point = if Fault::Compile.strikes() {
            "missing"
        } else {
            entry_point
        };
        let pipeline = context.pipeline(wgsl, entry_point, &layout.pipeline);
        pipeline.map_err(|error| GpuError::new(format!("the driver refused a shader: {error}")))
    }
}

/// Binds as much of the buffer from `offset` on as there is, up to `bytes`.
fn part(buffer: &wgpu::Buffer, offset: u64, bytes: u64) -> wgpu::BufferBinding<'_> {
    // Banks past the end must be bound to something.
    let offset = if offset < buffer.size() { offset } else { 0 };
    wgpu::BufferBinding {
        buffer,
        offset,
        size: wgpu::BufferSize::new(bytes.min(buffer.size() - offset)),
    }
}

/// Each resource comes with the number of its binding.
fn group<'a>(
    device: &wgpu::Device,
    layout: &Layout,
    resources: impl Iterator<Item = (u32, wgpu::BindingResource<'a>)>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout.group,
        entries: &resources.map(entry).collect::<Vec<_>>(),
    })
}

impl Layouts {
    /// The groups for a dispatch. `buffers` are in the order of their bindings.
    pub fn bind(
        &self,
        device: &wgpu::Device,
        buffers: &[&wgpu::Buffer],
        binding_bytes: u64,
        uses_banks: bool,
    ) -> Vec<wgpu::BindGroup> {
        let whole = buffers.iter().map(|buffer| part(buffer, 0, binding_bytes));
        let numbered = (0..).zip(whole.map(wgpu::BindingResource::Buffer));
        let bound = numbered.filter(|it| self.form.binds(it.0));
        let mut groups = vec![group(device, &self.plain, bound)];
        if let Some((banks, layout)) = self.banked.as_ref().filter(|_| uses_banks) {
            let arrays = BANKED.map(|(binding, ..)| {
                let bank =
                    |number| part(buffers[binding as usize], number * banks.bytes, banks.bytes);
                (0..banks.count.into()).map(bank).collect::<Vec<_>>()
            });
            let resources = arrays
                .iter()
                .map(|it| wgpu::BindingResource::BufferArray(it));
            groups.push(group(device, layout, (0..).zip(resources)));
        }
        groups
    }
}
