//! Vulkan's buffer device addresses, which wgpu does not offer: opening a device that has them, and
//! finding a buffer's. `functions/addresses.wgsl` says why they are worth it.

/// What gives a buffer an address. Scratch space is just a storage buffer that has one.
pub const USE: wgpu::BufferUses = wgpu::BufferUses::ACCELERATION_STRUCTURE_SCRATCH;

#[cfg(not(any(target_vendor = "apple", target_family = "wasm")))]
mod vulkan {
    use ash::{khr, vk};
    use wgpu::hal::{self, api::Vulkan};

    /// Gives `None` if the adapter has no addresses, or cannot be opened with them.
    pub fn open(
        adapter: &wgpu::Adapter,
        descriptor: &wgpu::DeviceDescriptor,
    ) -> Option<(wgpu::Device, wgpu::Queue)> {
        // SAFETY: nothing is destroyed through the handle.
        let vulkan = unsafe { adapter.as_hal::<Vulkan>() }?;
        let (capabilities, name) = (
            vulkan.physical_device_capabilities(),
            khr::buffer_device_address::NAME,
        );
        let api = (capabilities.properties().api_version)
            .min(vulkan.shared_instance().instance_api_version());
        if api < vk::API_VERSION_1_2 || !capabilities.supports_extension(name) {
            return None;
        }
        let mut feature =
            vk::PhysicalDeviceBufferDeviceAddressFeatures::default().buffer_device_address(true);
        let add: Box<hal::vulkan::CreateDeviceCallback> = Box::new(|arguments| {
            arguments.extensions.push(name);
            let feature = &mut feature;
            *arguments.create_info = arguments.create_info.push_next(feature);
        });
        let wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            memory_hints,
            ..
        } = descriptor;
        // SAFETY: the features and limits are the adapter's own, and the extension requires the feature
        // that is added. The device is then handed to the adapter that it came from.
        unsafe {
            let opened = vulkan.open_with_callback(
                *required_features,
                required_limits,
                memory_hints,
                Some(add),
            );
            adapter
                .create_device_from_hal(opened.ok()?, descriptor)
                .ok()
        }
    }

    /// Of a buffer that was made with [`super::USE`], on a device from [`open`].
    pub fn address(device: &wgpu::Device, buffer: &wgpu::Buffer) -> Option<u64> {
        // SAFETY: the handles are only used for a query, which Vulkan 1.2 has for such a buffer.
        unsafe {
            let (device, buffer) = (device.as_hal::<Vulkan>()?, buffer.as_hal::<Vulkan>()?);
            let query = vk::BufferDeviceAddressInfo::default().buffer(buffer.raw_handle());
            Some(device.raw_device().get_buffer_device_address(&query))
        }
    }
}

#[cfg(any(target_vendor = "apple", target_family = "wasm"))]
mod vulkan {
    pub fn open(
        _: &wgpu::Adapter,
        _: &wgpu::DeviceDescriptor,
    ) -> Option<(wgpu::Device, wgpu::Queue)> {
        None
    }

    pub fn address(_: &wgpu::Device, _: &wgpu::Buffer) -> Option<u64> {
        None
    }
}

pub use vulkan::{address, open};
