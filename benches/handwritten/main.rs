//! Times hand-written shaders for two workloads, as a yardstick for the compiled tier.

mod workloads;

use clap::Parser;
use lateral::Context;
use std::error::Error;
use std::time::{Duration, Instant};
use wgpu::{BufferBindingType, BufferUsages};
use workloads::{Size, Workload};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Both shaders have square workgroups of this side.
const WORKGROUP_SIDE: u32 = 16;
/// The first runs allocate staging memory and bring the GPU's clock up.
const WARM_UP_RUNS: usize = 3;

#[derive(Parser)]
struct Arguments {
    /// A software GPU is accepted for all but `large`.
    #[arg(long, value_enum, default_value_t = Size::Large)]
    size: Size,
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Cargo passes this.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

/// A workload's pipeline and buffers, which all its runs share.
struct Job<'a> {
    context: &'a Context,
    workload: &'a Workload,
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    /// The inputs, and then the output.
    bound: Vec<wgpu::Buffer>,
    readback: wgpu::Buffer,
}

impl<'a> Job<'a> {
    fn new(context: &'a Context, workload: &'a Workload) -> Result<Self> {
        let device = &context.device;
        let create = |size, usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage: usage | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        };
        let sizes = workload.inputs.iter().map(|input| input.len() as u64);
        let (mut bound, mut slots) = (Vec::new(), Vec::new());
        for (binding, size) in (0..).zip(sizes.chain([workload.output_bytes])) {
            let read_only = bound.len() < workload.inputs.len();
            let (ty, usage) = match binding {
                0 => (BufferBindingType::Uniform, BufferUsages::UNIFORM),
                _ => (
                    BufferBindingType::Storage { read_only },
                    BufferUsages::STORAGE,
                ),
            };
            bound.push(create(size, usage | BufferUsages::COPY_SRC));
            slots.push(wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer {
                    ty,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            });
        }
        let group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &slots,
        });
        let entries: Vec<_> = (0..)
            .zip(&bound)
            .map(|(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: buffer.as_entire_binding(),
            })
            .collect();
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &group_layout,
            entries: &entries,
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&group_layout)],
            ..Default::default()
        });
        Ok(Self {
            context,
            workload,
            pipeline: context.pipeline(workload.shader, "main", &layout)?,
            group,
            bound,
            readback: create(workload.output_bytes, BufferUsages::MAP_READ),
        })
    }

    fn encode_dispatch(&self) -> wgpu::CommandEncoder {
        let device = &self.context.device;
        let (width, height) = self.workload.threads;
        let [across, down] = [width, height].map(|threads| threads.div_ceil(WORKGROUP_SIDE));
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.dispatch_workgroups(across, down, 1);
        drop(pass);
        encoder
    }

    fn wait(&self) -> Result<()> {
        let until_idle = wgpu::PollType::wait_indefinitely();
        self.context.device.poll(until_idle)?;
        Ok(self.context.check()?)
    }

    fn run_in_place(&self) -> Result<()> {
        self.context.queue.submit([self.encode_dispatch().finish()]);
        self.wait()
    }

    fn run_with_transfers(&self, output: &mut [u8]) -> Result<()> {
        let inputs = &self.workload.inputs;
        for (buffer, input) in self.bound.iter().zip(inputs) {
            self.context.queue.write_buffer(buffer, 0, input);
        }
        let mut encoder = self.encode_dispatch();
        let result = &self.bound[inputs.len()];
        encoder.copy_buffer_to_buffer(result, 0, &self.readback, 0, result.size());
        self.context.queue.submit([encoder.finish()]);
        // A failed mapping shows in `get_mapped_range`.
        self.readback.map_async(wgpu::MapMode::Read, .., |_| {});
        self.wait()?;
        output.copy_from_slice(&self.readback.get_mapped_range(..)?);
        self.readback.unmap();
        Ok(())
    }
}

fn median_ms(runs: usize, mut run: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut times: Vec<Duration> = Vec::new();
    for _ in 0..WARM_UP_RUNS + runs {
        let start = Instant::now();
        run()?;
        times.push(start.elapsed());
    }
    let warm = &mut times[WARM_UP_RUNS..];
    warm.sort();
    Ok(warm[runs / 2].as_secs_f64() * 1e3)
}

fn measure(context: &Context, workload: &Workload, runs: usize) -> Result<()> {
    let Workload { name, expected, .. } = *workload;
    let job = Job::new(context, workload)?;
    let mut output = vec![0; workload.output_bytes as usize];
    let with_transfers = median_ms(runs, || job.run_with_transfers(&mut output))?;
    let printed = (workload.summarise)(&output);
    if printed != expected {
        return Err(format!("{name} gave {printed:?}, and node {expected:?}").into());
    }
    let in_place = median_ms(runs, || job.run_in_place())?;
    println!("| {name} | {in_place:.3} | {with_transfers:.3} |");
    Ok(())
}

fn main() -> Result<()> {
    let Arguments { size, runs, .. } = Arguments::parse();
    let context = match Context::open(size != Size::Large) {
        Ok(context) => context,
        Err(why) => {
            println!("skipping the hand-written shaders: {why}");
            return Ok(());
        }
    };
    println!("{}, median of {runs} warm runs\n", context.info.name);
    println!("| Workload | Dispatch and wait, ms | With upload and readback, ms |\n|---|---|---|");
    for workload in [workloads::mandelbrot, workloads::matmul_typed] {
        measure(&context, &workload(size), runs.into())?;
    }
    Ok(())
}
