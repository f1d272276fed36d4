//! Chooses an engine's device and limits.

use super::SharedGpu;
use crate::engine::Engine;
use crate::error::Result;
use crate::options::{DeviceChoice, Options, Tier};
use crate::stop::Interrupter;
use std::time::Duration;

/// Makes an [`Engine`] with other settings than those of [`Engine::new`].
///
/// ```
/// use lateral::{DeviceChoice, Engine};
///
/// let mut engine = Engine::builder().device(DeviceChoice::Cpu).max_memory(64 << 20).build()?;
/// let error = engine.eval("new Float64Array(1e8)").unwrap_err();
/// assert!(error.to_string().starts_with("RangeError"));
/// # Ok::<(), lateral::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    pub(crate) options: Options,
    pub(crate) max_memory: Option<u64>,
    pub(crate) reaches_files: bool,
    pub(crate) copies_results: bool,
    /// That of the run which this one repeats.
    pub(crate) inherited_seed: Option<u64>,
    pub(crate) shared_gpu: SharedGpu,
    pub(crate) timeout: Option<Duration>,
    pub(crate) interrupter: Option<Interrupter>,
}

impl Engine {
    /// An engine that splits loops wherever that pays, and whose scripts can reach no files. It
    /// opens a GPU only once there is enough work for one.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts from the settings of [`Engine::new`].
    pub fn builder() -> Builder {
        Builder::from(Options {
            parallel: true,
            ..Options::default()
        })
    }

    /// An engine like that of the `lateral` command, whose scripts can reach files as under node.
    pub fn with_options(options: Options) -> Result<Self> {
        Builder::from(options).file_access(true).build()
    }
}

/// Starts from these options, with no file access.
impl From<Options> for Builder {
    fn from(options: Options) -> Self {
        Self {
            options,
            max_memory: None,
            reaches_files: false,
            copies_results: true,
            inherited_seed: None,
            shared_gpu: SharedGpu::default(),
            timeout: None,
            interrupter: None,
        }
    }
}

impl Builder {
    /// Where loops run. With [`DeviceChoice::Gpu`], `build` opens the GPU or fails.
    pub fn device(mut self, device: DeviceChoice) -> Self {
        self.options.device = device;
        self
    }

    /// The GPUs to use, by their numbers in [`devices`](crate::devices). By default all may be used.
    pub fn gpus(mut self, numbers: &[usize]) -> Self {
        self.options.gpus = numbers.to_vec();
        self
    }

    /// Whether code is interpreted or compiled.
    pub fn tier(mut self, tier: Tier) -> Self {
        self.options.tier = tier;
        self
    }

    /// Whether compiled GPU code may compute fractions in f32 and reorder sums, and so be inexact.
    pub fn fast(mut self, is_allowed: bool) -> Self {
        self.options.fast = is_allowed;
        self
    }

    /// Whether loops are split at all.
    pub fn parallel(mut self, parallel: bool) -> Self {
        self.options.parallel = parallel;
        self
    }

    /// The most bytes of live JavaScript data, which is at most and by default 4 GiB. A call that
    /// needs more fails with a `RangeError`. Lanes and the collector use working memory besides.
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.max_memory = Some(bytes);
        self
    }

    /// Ends each call that takes longer with [`Error::TimedOut`](crate::Error::TimedOut).
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout = Some(limit);
        self
    }

    /// Lets another thread end a call. Each engine needs an interrupter of its own.
    pub fn interrupter(mut self, interrupter: &Interrupter) -> Self {
        self.interrupter = Some(interrupter.clone());
        self
    }

    /// Whether results that could not be made again are copied to the CPU, so that no fault of the
    /// GPU can lose them. They are by default. Without that, a call that launches many loops is
    /// faster, and an engine that loses data fails with [`Error::Gpu`](crate::Error::Gpu) from then on.
    pub fn copy_results(mut self, copies: bool) -> Self {
        self.copies_results = copies;
        self
    }

    /// Whether scripts can use files and stdin, and load modules from disk.
    pub fn file_access(mut self, is_granted: bool) -> Self {
        self.reaches_files = is_granted;
        self
    }

    /// Whether what scripts print is kept for [`Engine::take_output`].
    pub fn capture_output(mut self, captures: bool) -> Self {
        self.options.captures_output = captures;
        self
    }

    /// Takes the GPU from an earlier engine, and leaves it for a later one.
    pub fn shared_gpu(mut self, gpu: &SharedGpu) -> Self {
        self.shared_gpu = gpu.clone();
        self
    }

    pub fn build(self) -> Result<Engine> {
        Engine::start(self)
    }
}
