//! Opening a GPU, and finding out how it can be exact.

use super::addresses;
use super::cache::DiskCache;
use super::form::Form;
use super::probe;
use super::spirv::{self, Target};
use crate::platform::threads::block_on;
use lateral_vm_shader::numbers::NumberForms;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};
use wgpu::{DeviceType, Features};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GpuError(String);

impl GpuError {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub(super) fn unfinished() -> Self {
        Self::new("the GPU left some of its work unfinished")
    }

    pub(super) fn no_answer(error: impl fmt::Display) -> Self {
        Self(format!("the GPU did not answer: {error}"))
    }
}

impl fmt::Display for GpuError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for GpuError {}

/// Held by each thread that is building a pipeline which the cache lacks.
static COMPILING: LazyLock<Arc<()>> = LazyLock::new(Arc::default);

pub fn compilers() -> usize {
    Arc::strong_count(&COMPILING) - 1
}

pub fn is_compiling() -> bool {
    compilers() > 0
}

/// An open device.
#[derive(Clone)]
pub struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    pub limits: wgpu::Limits,
    pub(super) form: Form,
    /// The forms that give exact results on this driver.
    pub numbers: NumberForms,
    pub has_subgroups: bool,
    pub has_addresses: bool,
    /// Whether the host can map a storage buffer at no cost to the GPU.
    pub(super) shares_memory: bool,
    pub(super) memory_bytes: Option<u64>,
    pub(super) cache: DiskCache,
    pub(super) vulkan: Option<Target>,
    /// Whether the cache has lacked a pipeline.
    pub(super) has_compiled: Arc<AtomicBool>,
    /// The first error that no scope caught. Later ones are usually its echoes.
    failure: Arc<OnceLock<GpuError>>,
}

impl Context {
    /// Opens the best adapter that works. A software one is a last resort, and only if allowed.
    pub fn open(allow_software: bool) -> Result<Self, GpuError> {
        Self::open_among(allow_software, &[]).map(|it| it.0)
    }

    /// The same among the adapters with these numbers, or among all. It also gives the others that could share its work.
    pub(super) fn open_among(
        allow_software: bool,
        numbers: &[usize],
    ) -> Result<(Self, Vec<wgpu::Adapter>), GpuError> {
        let (all, mut reasons) = (adapters(), Vec::new());
        let named = |&number: &usize| {
            let missing =
                || GpuError::new(format!("there is no GPU {number}: see `lateral devices`"));
            all.get(number).cloned().ok_or_else(missing)
        };
        let mut candidates = match numbers {
            [] => all.clone(),
            _ => numbers.iter().map(named).collect::<Result<_, _>>()?,
        }
        .into_iter();
        while let Some(adapter) = candidates.next() {
            let info = adapter.get_info();
            if info.device_type == DeviceType::Cpu && !allow_software && !trusts_software() {
                reasons.push(with_name(&info, "it is a software adapter"));
                continue;
            }
            // Each card is listed again for each other backend.
            let is_another = |other: &wgpu::Adapter| {
                let other = other.get_info();
                !numbers.is_empty()
                    || (other.backend == info.backend && other.device_type != DeviceType::Cpu)
            };
            match Self::on(&adapter) {
                Ok(context) => return Ok((context, candidates.filter(is_another).collect())),
                Err(error) => reasons.push(with_name(&info, error)),
            }
        }
        Err(GpuError::new(
            if reasons.is_empty() && cfg!(target_family = "wasm") {
                "this browser offers no WebGPU adapter".to_owned()
            } else if reasons.is_empty() {
                "no GPU was found: is a Vulkan, Metal or DirectX 12 driver installed?".to_owned()
            } else {
                format!("no usable GPU was found ({})", reasons.join("; "))
            },
        ))
    }

    pub(super) fn on(adapter: &wgpu::Adapter) -> Result<Self, GpuError> {
        let (form, features, limits) = Form::choose(adapter.features(), adapter.limits());
        let info = adapter.get_info();
        let mapping = form.mapping(&info) & adapter.features();
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("lateral"),
            required_features: features | mapping,
            required_limits: limits.clone(),
            ..Default::default()
        };
        let vulkan = Target::of(adapter).filter(|_| form == Form::Accelerated);
        let addressed = vulkan
            .as_ref()
            .and_then(|_| addresses::open(adapter, &descriptor));
        let has_addresses = addressed.is_some();
        let (device, queue) = addressed
            .map_or_else(|| block_on(adapter.request_device(&descriptor)), Ok)
            .map_err(|error| GpuError::new(format!("cannot open it: {error}")))?;
        #[cfg(target_family = "wasm")]
        let info = wgpu::AdapterInfo {
            name: super::browser::name_of(&device),
            ..info
        };
        let driver = (&info.name, &info.driver, &info.driver_info, info.backend);
        let driver = (
            driver,
            (form == Form::Base).then_some((features, wgsl_base::RECIPE)),
        );
        let mut context = Self {
            form,
            cache: DiskCache::for_user((driver, &vulkan, spirv::RECIPE)),
            failure: record_failures(&device),
            has_compiled: Arc::default(),
            numbers: NumberForms::SOFT,
            has_subgroups: features.contains(Features::SUBGROUP),
            has_addresses,
            shares_memory: !mapping.is_empty(),
            memory_bytes: super::memory::own_bytes(adapter),
            device,
            queue,
            info,
            limits,
            vulkan,
        };
        // Only patched SPIR-V can keep a driver from rewriting native arithmetic.
        let may_be_native = !cfg!(target_family = "wasm")
            && context.vulkan.is_some()
            && features.contains(Features::SHADER_F64)
            && !is_set("LATERAL_SOFT_FLOAT");
        if may_be_native {
            match probe::exact_forms(&context) {
                Ok(forms) => context.numbers = forms,
                // Its first use reports a device that has failed, which is not a missing one.
                Err(_) if context.check().is_err() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(context)
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == DeviceType::Cpu
    }

    /// Whether `--device auto` would open it.
    pub fn suits_auto(&self) -> bool {
        !self.is_software() || trusts_software()
    }

    /// Whether a read outside a buffer is harmless. wgpu asks Vulkan for that, and checks elsewhere.
    pub fn reads_anywhere(&self) -> bool {
        self.vulkan.is_some()
    }

    /// Fails once the device is lost or has had an error that no scope caught.
    pub fn check(&self) -> Result<(), GpuError> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Makes every later [`Self::check`] fail.
    pub(super) fn fail(&self, error: GpuError) {
        self.failure.get_or_init(|| error);
    }

    pub(super) fn has_cached(&self, wgsl: &str, entry_point: &str) -> bool {
        self.cache.has("pipeline", (wgsl, entry_point))
    }

    /// [`is_compiling`] holds until the result is dropped.
    pub(super) fn begin_compiling(&self) -> Arc<()> {
        self.has_compiled.store(true, Relaxed);
        Arc::clone(&COMPILING)
    }

    /// Runs `work`, and returns the device errors that it causes instead of recording them.
    pub fn catch_errors<T>(
        &self,
        work: impl FnOnce() -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

        let scopes = [Validation, Internal, OutOfMemory].map(|f| self.device.push_error_scope(f));
        let mut result = work();
        // In a browser other fibers run during a wait, and they share the device's stack of scopes.
        for popped in Vec::from_iter(scopes.into_iter().rev().map(|it| it.pop())) {
            if let Some(error) = block_on(popped) {
                result = result.and(Err(GpuError::new(error.to_string())));
            }
        }
        self.check().and(result)
    }

    pub(super) fn wgsl_module(&self, wgsl: &str) -> wgpu::ShaderModule {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(wgsl.into()),
        };
        let checks = wgpu::ShaderRuntimeChecks::unchecked();
        // SAFETY: `pipeline` states what its callers' shaders guarantee.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }
}

/// A browser may leave the name empty.
fn with_name(adapter: &wgpu::AdapterInfo, reason: impl fmt::Display) -> String {
    match &*adapter.name {
        "" => reason.to_string(),
        name => format!("{name}: {reason}"),
    }
}

/// For tests: whether a software GPU is chosen and opened as a real one would be.
fn trusts_software() -> bool {
    static IS_SET: LazyLock<bool> = LazyLock::new(|| is_set("LATERAL_TRUST_SOFTWARE_GPU"));
    *IS_SET
}

pub fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| value == "1")
}

/// Replaces wgpu's default reaction to an error, which is a panic.
fn record_failures(device: &wgpu::Device) -> Arc<OnceLock<GpuError>> {
    let failure = Arc::new(OnceLock::new());
    let slot = Arc::clone(&failure);
    device.on_uncaptured_error(Arc::new(move |error| {
        slot.get_or_init(|| GpuError::new(format!("the GPU reported an error: {error}")));
    }));
    let slot = Arc::clone(&failure);
    device.set_device_lost_callback(move |reason, message| {
        slot.get_or_init(|| GpuError::new(format!("the GPU was lost ({reason:?}): {message}")));
    });
    failure
}

/// Every adapter, best first.
fn adapters() -> Vec<wgpu::Adapter> {
    let descriptor = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let instance = wgpu::Instance::new(descriptor.with_env());
    // A browser shows a page only one.
    let best = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let mut adapters = match cfg!(target_family = "wasm") {
        true => Vec::from_iter(block_on(instance.request_adapter(&best))),
        false => block_on(instance.enumerate_adapters(wgpu::Backends::all())),
    };
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let rank = match info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        };
        // Only Vulkan has doubles.
        (rank, info.backend != wgpu::Backend::Vulkan)
    });
    adapters
}

/// One adapter, as `lateral devices` prints it.
pub struct AdapterReport {
    pub info: wgpu::AdapterInfo,
    pub limits: wgpu::Limits,
    pub form: Form,
    /// How it does exact numbers, or why it cannot be used.
    pub numbers: Result<NumberForms, GpuError>,
    /// What its native doubles get wrong.
    pub faults: Vec<String>,
}

/// Opens and probes every adapter, best first.
pub fn describe_adapters() -> Vec<AdapterReport> {
    let describe = |adapter: &wgpu::Adapter| {
        let mut faults = Vec::new();
        let numbers = Context::on(adapter).and_then(|context| {
            context.check()?;
            if ![NumberForms::NATIVE, NumberForms::SOFT].contains(&context.numbers) {
                faults = probe::native_faults(&context)?;
            }
            Ok(context.numbers)
        });
        let (form, _, limits) = Form::choose(adapter.features(), adapter.limits());
        AdapterReport {
            info: adapter.get_info(),
            limits,
            form,
            numbers,
            faults,
        }
    };
    adapters().iter().map(describe).collect()
}

impl fmt::Display for AdapterReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { info, limits, .. } = self;
        let kind = match info.device_type {
            DeviceType::DiscreteGpu => "discrete GPU",
            DeviceType::IntegratedGpu => "integrated GPU",
            DeviceType::VirtualGpu => "virtual GPU",
            DeviceType::Other => "GPU",
            DeviceType::Cpu => "software",
        };
        writeln!(f, "{} ({kind}, {:?})", info.name, info.backend)?;
        writeln!(f, "  driver:  {} {}", info.driver, info.driver_info)?;
        writeln!(
            f,
            "  limits:  {} MiB a binding, {} storage bindings, {} lanes a workgroup",
            limits.max_storage_buffer_binding_size >> 20,
            limits.max_storage_buffers_per_shader_stage,
            limits.max_compute_invocations_per_workgroup,
        )?;
        writeln!(f, "  kernel:  {}", self.form)?;
        match &self.numbers {
            Ok(forms) => write!(f, "  numbers: exact, by {forms}")?,
            Err(error) => write!(f, "  not usable: {error}")?,
        }
        for fault in &self.faults {
            write!(f, "\n    inexact if native: {fault}")?;
        }
        Ok(())
    }
}

/// A device for a test, or `None` to skip it. `LATERAL_REQUIRE_GPU=1` turns a skip into a failure.
#[cfg(test)]
pub fn test_context() -> Option<Context> {
    match Context::open(true) {
        Err(error) if is_set("LATERAL_REQUIRE_GPU") => panic!("{error}"),
        opened => opened.ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EMPTY: &str = "@compute @workgroup_size(1) fn main() {}";

    #[test]
    fn a_bad_shader_is_an_error_that_leaves_the_device_usable() {
        let Some(mut context) = test_context() else {
            return;
        };
        let layout = context.device.create_pipeline_layout(&Default::default());
        // The second turn takes the path of Metal and DirectX 12.
        for _ in 0..2 {
            assert!(context.pipeline("fn main( {", "main", &layout).is_err());
            assert!(context.pipeline(EMPTY, "missing", &layout).is_err());
            assert_eq!(context.pipeline(EMPTY, "main", &layout).err(), None);
            context.vulkan = None;
        }
    }

    #[test]
    fn an_uncaught_error_comes_back_from_check() {
        let Some(context) = test_context() else {
            return;
        };
        assert_eq!(context.check(), Ok(()));
        let _oversized = context.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::MAX,
            usage: wgpu::BufferUsages::STORAGE,
            mapped_at_creation: false,
        });
        assert!(context.check().is_err());
    }

    #[test]
    fn a_lost_device_comes_back_from_check() {
        let Some(context) = test_context() else {
            return;
        };
        context.device.destroy();
        let _ = context.device.poll(wgpu::PollType::wait_indefinitely());
        assert!(context.check().unwrap_err().to_string().contains("lost"));
    }
}
