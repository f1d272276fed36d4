//! The GPUs beside the first. They open in the background, and hold nothing between launches, so
//! one that fails is simply closed.

use super::{Context, Device, GpuError, Request};
use crate::platform::threads::Task;
use crate::warning::warn;

#[derive(Default)]
pub struct OtherGpus {
    opening: Vec<Task<Result<Device, GpuError>>>,
    open: Vec<Device>,
}

impl OtherGpus {
    /// Starts to open those that the first has found, with the code of the script with this digest.
    pub fn open_beside(&mut self, first: &mut Device, script: Option<u64>) {
        for adapter in first.others.drain(..) {
            let request = Request {
                script,
                ..Request::default()
            };
            let open = move || {
                let mut device = Device::on(Context::on(&adapter)?, &request)?;
                device.buffers.is_spare = true;
                Ok(device)
            };
            self.opening.push(Task::start(open));
        }
    }

    pub fn count(&self) -> usize {
        self.opening.len() + self.open.len()
    }

    pub fn open(&self) -> &[Device] {
        &self.open
    }

    /// Takes out those whose interpreter is ready, or with `waits` all that open.
    pub fn take_ready(&mut self, waits: bool) -> Vec<Device> {
        for task in self.opening.extract_if(.., |it| waits || it.is_finished()) {
            match task
                .finish()
                .unwrap_or_else(|| Err(GpuError::new("the driver crashed")))
            {
                Ok(device) => self.open.push(device),
                Err(error) => warn(format_args!("one of the GPUs is left out: {error}")),
            }
        }
        self.open
            .extract_if(.., |it| waits || it.has_kernel())
            .collect()
    }

    pub fn give_back(&mut self, device: Device) {
        match device.check() {
            Ok(()) => self.open.push(device),
            Err(error) => warn(format_args!(
                "{error}; the other devices take over from {}",
                device.name()
            )),
        }
    }
}

impl Drop for OtherGpus {
    /// A driver can crash if the process exits while it is opening a GPU.
    fn drop(&mut self) {
        self.opening.drain(..).for_each(|task| drop(task.finish()));
    }
}
