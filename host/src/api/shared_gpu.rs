//! Passes an open GPU from one engine to the next.

use crate::gpu::{Device, OpenError, Request};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Spares engines that run one after another the opening of the GPU, which takes 0.2 s or more.
///
/// It starts empty. An engine that is [given it](crate::Builder::shared_gpu) takes the GPU that is
/// there, or else opens its own as usual, and leaves its GPU there when it is dropped.
///
/// ```
/// let gpu = lateral::SharedGpu::default();
/// for text in ["x => x + 1", "x => x * 2"] {
///     let mut engine = lateral::Engine::builder().shared_gpu(&gpu).build()?;
///     let f = engine.eval(text)?;
///     assert_eq!(engine.map(&f, &[1]), Ok(vec![2]));
/// }
/// # Ok::<(), lateral::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct SharedGpu(Arc<Mutex<Option<Device>>>);

impl SharedGpu {
    pub(crate) fn holding(device: Device) -> Self {
        Self(Arc::new(Mutex::new(Some(device))))
    }

    fn lock(&self) -> MutexGuard<'_, Option<Device>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The GPU, if it is there and `Device::open` could have given it.
    pub(crate) fn take(&self, allow_software: bool, runs_spine: bool) -> Option<Device> {
        self.lock()
            .take_if(|device| device.suits(allow_software, runs_spine))
    }

    pub(crate) fn take_or_open(&self, request: Request) -> Result<Device, OpenError> {
        let open = || {
            Device::open(&Request {
                allows_software: true,
                ..request.clone()
            })
        };
        self.take(true, request.runs_spine).map_or_else(open, Ok)
    }

    /// A device that has failed is closed instead.
    pub(crate) fn leave(&self, mut device: Device) {
        if device.forget_machine().is_ok() {
            *self.lock() = Some(device);
        }
    }
}

impl fmt::Debug for SharedGpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = self.lock();
        let name = device.as_ref().map(Device::name);
        f.debug_tuple("SharedGpu").field(&name).finish()
    }
}
