//! Storage buffers with a use that wgpu does not offer, made by the backend beneath it.

use super::GpuError;

/// The backend gets `extra` besides the uses of any storage buffer. The descriptor says what wgpu
/// will allow. The buffer must be cleared before any other use.
#[cfg(not(target_family = "wasm"))]
pub fn create_buffer(
    device: &wgpu::Device,
    descriptor: &wgpu::BufferDescriptor,
    extra: wgpu::BufferUses,
) -> Result<wgpu::Buffer, GpuError> {
    use wgpu::BufferUses as Uses;
    #[cfg(target_vendor = "apple")]
    use wgpu::hal::api::Metal as Api;
    #[cfg(not(target_vendor = "apple"))]
    use wgpu::hal::api::Vulkan as Api;
    use wgpu::hal::{self, Device as _};

    // SAFETY: nothing is destroyed through the handle.
    let backend = unsafe { device.as_hal::<Api>() };
    let backend = backend.filter(|_| descriptor.size <= device.limits().max_buffer_size);
    let backend = backend.ok_or_else(|| GpuError::new("the device cannot have such a buffer"))?;
    let raw = hal::BufferDescriptor {
        label: None,
        size: descriptor.size,
        usage: Uses::STORAGE_READ_WRITE | Uses::COPY_SRC | Uses::COPY_DST | extra,
        memory_flags: hal::MemoryFlags::empty(),
    };
    // SAFETY: the size is within the device's limit and is not zero. The buffer suits the
    // descriptor, goes to the device that made it, and is cleared by the caller.
    unsafe {
        let (buffer, _) =
            (backend.create_buffer(&raw)).map_err(|error| GpuError::new(error.to_string()))?;
        Ok(device.create_buffer_from_hal::<Api>(buffer, descriptor))
    }
}

#[cfg(target_family = "wasm")]
pub fn create_buffer(
    _: &wgpu::Device,
    _: &wgpu::BufferDescriptor,
    _: wgpu::BufferUses,
) -> Result<wgpu::Buffer, GpuError> {
    Err(GpuError::new("a browser has no backend beneath WebGPU"))
}
