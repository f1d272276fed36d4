//! The kernel's pipelines. The driver takes seconds over the interpreter, and compiled code may never need it.

use super::delegate::Delegate;
use super::form::Form;
use super::layouts::Layouts;
use super::{Context, GpuError};
use crate::background::Background;
use crate::platform::clock::Instant;
use crate::platform::threads::side_by_side;
use lateral_vm_shader::banks::Banks;
use lateral_vm_shader::compiled;
use lateral_vm_shader::kernel::{CHORE, COLLECT, Processor, RUN, Variant};
use std::sync::Arc;
use std::time::Duration;

pub fn variant(context: &Context, in_lane: bool, banks: Option<Banks>) -> Variant {
    let processor = Processor::Gpu {
        has_wide_integers: context.form != Form::Base,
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
pub struct Interpreter {
    pub run: wgpu::ComputePipeline,
    /// Only for `--resident`.
    pub spine: Option<wgpu::ComputePipeline>,
    /// How long they took to compile, or to load from the cache.
    pub time: Duration,
}

/// The pipelines that are quick to compile.
#[derive(Clone)]
pub struct Basics {
    pub collect: wgpu::ComputePipeline,
    pub chore: wgpu::ComputePipeline,
}

pub struct Kernel {
    interpreter: Background<Interpreter>,
    basics: Background<Basics>,
    delegate: Option<Delegate>,
    omits_interpreter: bool,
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
        let (started, for_lanes) = (Instant::now(), variant(context, true, banks));
        let for_spine = variant(context, false, banks);
        let source: Arc<str> = for_lanes.source().into();
        let is_cached = context.has_cached(&source, RUN);
        let compiler = || {
            let (context, layouts) = (context.clone(), layouts.clone());
            let compiling = (!is_cached).then(|| context.begin_compiling());
            move |source: &str, entry_point| {
                let _held = &compiling;
                let pipeline = layouts.compile(&context, source, entry_point);
                pipeline.map_err(|error| error.to_string())
            }
        };
        let (compile, lanes_source) = (compiler(), Arc::clone(&source));
        // The other process compiles only the usual kernel, and only for a GPU that `auto` would open.
        let is_usual = banks.is_none() && !runs_spine && context.suits_auto();
        let delegate = Delegate::if_named().filter(|_| is_usual && !is_cached);
        let awaited = delegate.clone();
        let interpreter = Background::start(false, move || {
            awaited.as_ref().map_or(Ok(()), Delegate::fill_cache)?;
            let spine = || {
                runs_spine
                    .then(|| compile(&for_spine.source(), RUN))
                    .transpose()
            };
            let (run, spine) = side_by_side(|| compile(&lanes_source, RUN), spine);
            let (run, spine) = (run?, spine?);
            let time = started.elapsed();
            Ok(Interpreter { run, spine, time })
        });
        let compile = compiler();
        let basics = Background::start(false, move || {
            let chore = || {
                compiled::prepare(for_lanes);
                compile(&source, CHORE)
            };
            let (collect, chore) = side_by_side(|| compile(&source, COLLECT), chore);
            let (collect, chore) = (collect?, chore?);
            Ok(Basics { collect, chore })
        });
        Self {
            interpreter,
            basics,
            delegate,
            omits_interpreter: false,
            runs_spine,
            is_cached,
        }
    }

    /// For launches that compiled code finishes alone.
    pub fn without_interpreter(context: &Context, layouts: &Layouts) -> Result<Self, GpuError> {
        let source = variant(context, true, None).source();
        let basics = Basics {
            collect: layouts.compile(context, &source, COLLECT)?,
            chore: layouts.compile(context, &source, CHORE)?,
        };
        let missing = || Err("the launch needs the interpreter".to_owned());
        Ok(Self {
            interpreter: Background::start(true, missing),
            basics: Background::done(basics),
            delegate: None,
            omits_interpreter: true,
            runs_spine: false,
            is_cached: false,
        })
    }

    pub fn is_ready(&self) -> bool {
        !self.omits_interpreter && self.interpreter.get(false).is_some()
    }

    /// Waits for it.
    pub fn interpreter(&self) -> Result<Interpreter, GpuError> {
        self.interpreter.wait().map_err(GpuError::new)
    }

    /// Waits for them.
    pub fn basics(&self) -> Result<Basics, GpuError> {
        self.basics.wait().map_err(GpuError::new)
    }

    pub fn wait(&self) -> Result<(), GpuError> {
        self.basics().map(drop).and(self.interpreter().map(drop))
    }

    /// Waits until the driver is idle in this process. It fails if the kernel is left to another.
    pub fn settle(&self) -> Result<(), GpuError> {
        self.delegate.as_ref().inspect(|it| it.abandon());
        self.wait()
    }

    /// Zero until it is ready.
    pub fn time(&self) -> Duration {
        let ready = self.interpreter.get(false).and_then(|it| it.as_ref().ok());
        ready.map_or(Duration::ZERO, |it| it.time)
    }
}
