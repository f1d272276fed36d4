//! Finds out which native double operations a driver does exactly, by running them.

mod checks;
mod inputs;
#[cfg(test)]
mod integer_tests;
#[cfg(test)]
mod tests;

use super::context::{Context, GpuError};
use checks::{CHECKS, Check};
use inputs::Operands;
use lateral_vm_shader::numbers::{self, NumberForms};
use std::fmt::Write;
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

const WORKGROUP_SIZE: usize = 64;
const INPUT_COUNT: usize = 256 * WORKGROUP_SIZE;

/// The forms with the most native operations that pass every check. The verdict is cached.
pub fn exact_forms(context: &Context) -> Result<NumberForms, GpuError> {
    let key = (shader(NumberForms::NATIVE), INPUT_COUNT);
    if let Some(Ok(bytes)) = context.cache.load("probe", &key).map(<[u8; 4]>::try_from) {
        return Ok(NumberForms::from_bits(u32::from_le_bytes(bytes)));
    }
    let inputs = inputs::generate(INPUT_COUNT);
    let forms = narrow(|forms| {
        let results = run(context, &shader(forms), &inputs, CHECKS.len())?;
        Ok(failures(&inputs, &results)
            .map(|(check, _)| check)
            .collect())
    })?;
    let verdict = forms.to_bits().to_le_bytes();
    context.cache.store("probe", &key, &verdict);
    Ok(forms)
}

/// For each operation that was given up, an example of a native result that is wrong.
pub fn native_faults(context: &Context) -> Result<Vec<String>, GpuError> {
    let inputs = inputs::generate(INPUT_COUNT);
    let results = run(context, &shader(NumberForms::NATIVE), &inputs, CHECKS.len())?;
    let mut explained = NumberForms::NATIVE;
    let mut faults = Vec::new();
    for (check, input) in failures(&inputs, &results) {
        if let Some(&culprit) = check.uses.first()
            && check.uses.iter().all(|&op| explained.is_native(op))
        {
            explained = explained.with_soft(culprit);
            faults.push(check.describe(&input));
        }
    }
    Ok(faults)
}

/// Starts all native, and gives up one operation for each failed check until none fails.
fn narrow(
    failed_checks: impl Fn(NumberForms) -> Result<Vec<&'static Check>, GpuError>,
) -> Result<NumberForms, GpuError> {
    let mut forms = NumberForms::NATIVE;
    loop {
        let tried = forms;
        for check in failed_checks(tried)? {
            let mut suspects = check.uses.iter().filter(|&&op| tried.is_native(op));
            // An operation given up in this round may explain this failure too.
            if suspects.clone().any(|&op| !forms.is_native(op)) {
                continue;
            }
            let culprit = suspects
                .next()
                .ok_or_else(|| GpuError::new(format!("its driver miscompiles `{}`", check.wgsl)))?;
            forms = forms.with_soft(*culprit);
        }
        if forms == tried {
            return Ok(forms);
        }
    }
}

/// Each check that has a wrong result, with the first input that shows it.
fn failures(
    inputs: &[Operands],
    results: &[u64],
) -> impl Iterator<Item = (&'static Check, Operands)> {
    let rows = CHECKS.iter().zip(results.chunks(inputs.len()));
    rows.filter_map(|(check, row)| {
        let mut cases = inputs.iter().zip(row);
        let (input, _) = cases.find(|&(input, &result)| !check.accepts(input, result))?;
        Some((check, *input))
    })
}

/// A module whose `evaluate` computes one check. Each has a branch of its own, since a value that
/// two checks shared would not tempt the driver to fuse it.
fn evaluator(forms: NumberForms) -> String {
    let mut text = numbers::source(forms) + checks::PRELUDE;
    text += "fn evaluate(check: u32, a: u64, b: u64, c: u64) -> u64 {\n switch check {\n";
    for (index, check) in CHECKS.iter().enumerate() {
        let _ = writeln!(text, "  case {index}u: {{ return {}; }}", check.wgsl);
    }
    text + "  default: { return 0lu; }\n }\n}\n"
}

fn shader(forms: NumberForms) -> String {
    with_entry_point(&evaluator(forms))
}

fn with_entry_point(evaluator: &str) -> String {
    format!(
        "{evaluator}@group(0) @binding(0) var<storage, read_write> inputs: array<u64>;
            @group(0) @binding(1) var<storage, read_write> results: array<u64>;
            @compute @workgroup_size({WORKGROUP_SIZE})
            fn main(@builtin(global_invocation_id) id: vec3u) {{
                let count = arrayLength(&inputs) / 3u;
                let at = id.x * 3u;
                results[id.y * count + id.x] =
                    evaluate(id.y, inputs[at], inputs[at + 1u], inputs[at + 2u]);
            }}"
    )
}

/// The results of every check, a row of `inputs.len()` for each.
fn run(
    context: &Context,
    shader: &str,
    inputs: &[Operands],
    checks: usize,
) -> Result<Vec<u64>, GpuError> {
    let device = &context.device;
    let size = (checks * inputs.len() * size_of::<u64>()) as u64;
    let buffer = |usage| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("probe results"),
            size,
            usage,
            mapped_at_creation: false,
        })
    };
    let results = buffer(BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let readback = buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST);
    let operands = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("probe inputs"),
        contents: bytemuck::cast_slice(inputs),
        usage: BufferUsages::STORAGE,
    });
    let (layout, group) = bind(device, [&operands, &results]);
    let pipeline = context.pipeline(shader, "main", &layout)?;

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    let workgroups = inputs.len() / WORKGROUP_SIZE;
    pass.dispatch_workgroups(workgroups as u32, checks as u32, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&results, 0, &readback, 0, size);
    context.queue.submit([encoder.finish()]);

    // A failed mapping shows in `get_mapped_range`.
    readback.map_async(wgpu::MapMode::Read, .., |_| {});
    context.poll(wgpu::PollType::wait_indefinitely())?;
    let bytes = readback
        .get_mapped_range(..)
        .map_err(|error| GpuError::new(format!("cannot read the number probe: {error}")))?;
    // No set of inputs gives only zeros for the last check.
    if bytes[bytes.len() - inputs.len() * size_of::<u64>()..]
        .iter()
        .all(|&byte| byte == 0)
    {
        context.fail(GpuError::unfinished());
        return Err(GpuError::unfinished());
    }
    let (words, _) = bytes.as_chunks();
    Ok(words.iter().copied().map(u64::from_le_bytes).collect())
}

fn bind(
    device: &wgpu::Device,
    buffers: [&wgpu::Buffer; 2],
) -> (wgpu::PipelineLayout, wgpu::BindGroup) {
    let group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[0, 1].map(|binding| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: false },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        }),
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &group_layout,
        entries: &[0, 1].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: buffers[binding as usize].as_entire_binding(),
        }),
    });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&group_layout)],
        ..Default::default()
    });
    (layout, group)
}
