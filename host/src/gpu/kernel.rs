//! The interpreter's pipelines. The driver takes seconds over them, and compiled code may never need them.

use super::layouts::Layouts;
use super::{Context, GpuError};
use crate::background::Background;
use lateral_vm_shader::banks::Banks;
use lateral_vm_shader::compiled;
use lateral_vm_shader::kernel::{COLLECT, Processor, RUN, Variant};
use std::time::{Duration, Instant};

pub fn variant(context: &Context, in_lane: bool, banks: Option<Banks>) -> Variant {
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

#[derive(Clone)]
pub struct Pipelines {
    pub run: wgpu::ComputePipeline,
    pub collect: wgpu::ComputePipeline,
    /// Only for `--resident`.
    pub spine: Option<wgpu::ComputePipeline>,
    /// How long they took to compile, or to load from the cache.
    pub time: Duration,
}

pub struct Kernel {
    pipelines: Background<Pipelines>,
    pub runs_spine: bool,
    pub is_cached: bool,
}

impl Kernel {
    pub fn start(
        context: &Context,
        layouts: &Layouts,
        banks: Option<Banks>,
        runs_spine: bool,
    ) -> Self {
        let (started, source) = (Instant::now(), variant(context, true, banks).source());
        let is_cached = context.has_cached(&source, RUN);
        let (context, layouts) = (context.clone(), layouts.clone());
        let compiling = (!is_cached).then(|| context.begin_compiling());
        let work = move || {
            let _compiling = compiling;
            let compile = |source: &str, entry_point| {
                let pipeline = layouts.compile(&context, source, entry_point);
                pipeline.map_err(|error| error.to_string())
            };
            let for_spine = || compile(&variant(&context, false, banks).source(), RUN);
            std::thread::scope(|scope| {
                let collect = scope.spawn(|| compile(&source, COLLECT));
                let spine = scope.spawn(|| runs_spine.then(for_spine).transpose());
                scope.spawn(|| compiled::prepare(variant(&context, true, banks)));
                let crashed = |_| "the driver failed to compile the kernel".to_owned();
                Ok(Pipelines {
                    run: compile(&source, RUN)?,
                    collect: collect.join().map_err(crashed)??,
                    spine: spine.join().map_err(crashed)??,
                    time: started.elapsed(),
                })
            })
        };
        Self {
            pipelines: Background::start(false, work),
            runs_spine,
            is_cached,
        }
    }

    pub fn is_ready(&self) -> bool {
        self.pipelines.get(false).is_some()
    }

    pub fn wait(&self) -> Result<Pipelines, GpuError> {
        self.pipelines.wait().map_err(GpuError::new)
    }

    /// Zero until it is ready.
    pub fn time(&self) -> Duration {
        let ready = self.pipelines.get(false).and_then(|it| it.as_ref().ok());
        ready.map_or(Duration::ZERO, |it| it.time)
    }
}
