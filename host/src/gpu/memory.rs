//! How much memory an adapter has, which wgpu does not say.

/// The bytes of its largest heap of its own, if the driver tells.
#[cfg(not(any(target_vendor = "apple", target_family = "wasm")))]
pub fn own_bytes(adapter: &wgpu::Adapter) -> Option<u64> {
    // SAFETY: the handle is only used for a query, and nothing is destroyed through it.
    let vulkan = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }?;
    let instance = vulkan.shared_instance().raw_instance();
    // SAFETY: the device belongs to this instance.
    let memory =
        unsafe { instance.get_physical_device_memory_properties(vulkan.raw_physical_device()) };
    let is_own =
        |heap: &&ash::vk::MemoryHeap| heap.flags.contains(ash::vk::MemoryHeapFlags::DEVICE_LOCAL);
    memory
        .memory_heaps_as_slice()
        .iter()
        .filter(is_own)
        .map(|heap| heap.size)
        .max()
}

#[cfg(any(target_vendor = "apple", target_family = "wasm"))]
pub fn own_bytes(_adapter: &wgpu::Adapter) -> Option<u64> {
    None
}
