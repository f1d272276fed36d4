//! Opens a Vulkan device without robust buffer access.
//!
//! wgpu always asks for it, and NVIDIA's driver then compiles a bounds check into every access.
//! That is a quarter of the kernel's code, and the kernel stays in bounds by itself.

/// `None` if the adapter is not a Vulkan one, or it cannot be opened this way.
#[cfg(not(target_vendor = "apple"))]
pub fn open(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor,
) -> Option<(wgpu::Device, wgpu::Queue)> {
    use ash::{ext, vk};

    // SAFETY: nothing is destroyed through the handle.
    let vulkan = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }?;
    let wanted = descriptor.required_features;
    let mut extensions = vulkan.required_device_extensions(wanted);
    extensions.retain(|&name| name != ext::robustness2::NAME);
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let mut features = vulkan.physical_device_features(&extensions, wanted);
    let core = features.get_core().robust_buffer_access(false);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&names);
    let info = features.add_to_device_create(info).enabled_features(&core);
    let instance = vulkan.shared_instance().raw_instance();
    // SAFETY: the device is made as wgpu would make it, from this adapter and with queue family 0.
    // It lacks only robustness, which Lateral's shaders do not rely on.
    unsafe {
        let raw = instance
            .create_device(vulkan.raw_physical_device(), &info, None)
            .ok()?;
        let (limits, hints) = (&descriptor.required_limits, &descriptor.memory_hints);
        let opened = vulkan
            .device_from_raw(raw, None, &extensions, wanted, limits, hints, 0, 0)
            .ok()?;
        adapter.create_device_from_hal(opened, descriptor).ok()
    }
}

#[cfg(target_vendor = "apple")]
pub fn open(_: &wgpu::Adapter, _: &wgpu::DeviceDescriptor) -> Option<(wgpu::Device, wgpu::Queue)> {
    None
}
