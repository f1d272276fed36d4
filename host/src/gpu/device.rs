//! An open GPU.

use super::buffers::Buffers;
use super::kernel::{Kernel, variant};
use super::layouts::Layouts;
use super::mirror::{Mirror, bytes_of};
use super::modules::Modules;
use super::{Context, GpuError};
use crate::error::Error;
use crate::machine::heap::Heap;
use crate::platform::threads::RUN_AT_ONCE;
use lateral_vm_shader::kernel::{Binding, Variant};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

pub enum OpenError {
    /// There is no GPU that could be used.
    Missing(GpuError),
    /// There is one, and it has failed.
    Faulty(GpuError),
}

/// What to open.
#[derive(Clone, Default)]
pub struct Request {
    /// By their numbers in `lateral devices`. With none, the best is taken.
    pub adapters: Vec<usize>,
    pub allows_software: bool,
    pub runs_spine: bool,
    /// Whether to spare the driver the interpreter. A launch that needs it then fails.
    pub omits_interpreter: bool,
    /// The digest of a script. The code that it needed last time starts to load.
    pub script: Option<u64>,
    /// What [`Device::needed_bytes`] gave then.
    pub buffer_bytes: Vec<u64>,
}

pub struct Device {
    /// No other device of the process has it.
    pub id: u64,
    /// What it has run of the launches that it has shared.
    pub shared_iterations: u64,
    /// The adapters that could share its work, until they are opened.
    pub(super) others: Vec<wgpu::Adapter>,
    pub modules: Modules,
    pub(super) buffers: Buffers,
    pub(super) mirror: Mirror,
    pub(super) kernel: Kernel,
    /// What the kernel that it had before took to compile.
    earlier_compile_time: Duration,
}

impl Device {
    pub fn open(request: &Request) -> Result<Self, OpenError> {
        let opened = Context::open_among(request.allows_software, &request.adapters);
        let (context, others) = opened.map_err(OpenError::Missing)?;
        let device = Self::on(context, request).map_err(OpenError::Faulty)?;
        Ok(Self { others, ..device })
    }

    pub(super) fn on(context: Context, request: &Request) -> Result<Self, GpuError> {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        let layouts = context.catch_errors(|| Ok(Layouts::new(&context.device, context.form)))?;
        let mut modules = Modules::new(context.clone(), layouts.clone());
        request.script.inspect(|&digest| modules.expect(digest));
        let kernel = match request.omits_interpreter {
            true => Kernel::without_interpreter(&context, &layouts)?,
            false => Kernel::start(&context, &layouts, None, request.runs_spine),
        };
        let mut device = Self {
            id: OPENED.fetch_add(1, Relaxed),
            shared_iterations: 0,
            others: Vec::new(),
            modules,
            buffers: Buffers::new(context, layouts)?,
            mirror: Mirror::default(),
            kernel,
            earlier_compile_time: Duration::ZERO,
        };
        device.buffers.expect(&request.buffer_bytes);
        // This starts the threads that share large copies, which would hold up the first.
        rayon::current_num_threads();
        // No later process would finish a software driver's work.
        let must_wait = !device.suits(false, false) && RUN_AT_ONCE;
        if !request.omits_interpreter && (device.kernel.is_cached || must_wait) {
            device.warm_up()?;
        }
        Ok(device)
    }

    pub fn still_open(gpu: &mut Option<Self>) -> Result<&mut Self, Error> {
        (gpu.as_mut()).ok_or_else(|| Error::Gpu("the GPU has been closed".to_owned()))
    }

    /// Whether the driver is done with the interpreter.
    pub fn has_kernel(&self) -> bool {
        self.kernel.is_ready()
    }

    pub fn wait_for_driver(&self) {
        let _ = self.kernel.wait();
    }

    /// Whether the cache has lacked any of its pipelines.
    pub fn has_compiled(&self) -> bool {
        self.buffers.context.has_compiled.load(Relaxed)
    }

    /// How long the kernel has taken to compile, or to load from the cache.
    pub fn compile_time(&self) -> Duration {
        self.earlier_compile_time + self.kernel.time()
    }

    /// The most that launches have asked of each of its buffers.
    pub fn needed_bytes(&self) -> Vec<u64> {
        self.buffers.needed.clone()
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
        self.kernel.wait()?;
        self.earlier_compile_time += self.kernel.time();
        let runs_spine = self.kernel.runs_spine;
        self.kernel = Kernel::start(&buffers.context, &buffers.layouts, Some(banks), runs_spine);
        self.kernel.wait()?;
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

    /// Makes every later [`Self::check`] fail.
    pub fn fail(&self, why: String) {
        self.buffers.context.fail(GpuError::new(why));
    }

    pub fn other_adapters(&self) -> usize {
        self.others.len()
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
        (allow_software || self.buffers.context.suits_auto())
            && (self.kernel.runs_spine || !runs_spine)
    }

    /// Makes it ready for another machine. A new mirror takes the page table to be all zeros.
    pub fn forget_machine(&mut self) -> Result<(), GpuError> {
        // The process may be about to exit, which is no danger to a browser's driver.
        if RUN_AT_ONCE {
            self.kernel.settle()?;
        }
        self.mirror = Mirror::default();
        let pages = Binding::Pages.into();
        self.buffers.clear(pages, 0..self.buffers.size(pages));
        self.read(Binding::Pages, 1).map(drop)
    }
}
