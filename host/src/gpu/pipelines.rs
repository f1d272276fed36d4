//! Has a driver build pipelines, and keeps what it and naga make in the cache.

use super::form::keep_shader;
use super::spirv::Target;
use super::{Context, GpuError};
use wgpu::Features;

impl Context {
    /// Builds a pipeline with no run-time checks. Several threads may call this at once.
    ///
    /// `wgsl` is Lateral's own: it stays in bounds, ends its loops and never divides by zero.
    /// The bindings of each of `layout`'s groups count from 0 without gaps.
    pub fn pipeline(
        &self,
        wgsl: &str,
        entry_point: &str,
        layout: &wgpu::PipelineLayout,
    ) -> Result<wgpu::ComputePipeline, GpuError> {
        self.check()?;
        let key = (wgsl, entry_point);
        let saved = self.cache.load("pipeline", key);
        let _compiling = saved.is_none().then(|| self.begin_compiling());
        let (pipeline, driver_cache) = self.catch_errors(|| {
            let module = match &self.vulkan {
                Some(target) => self.spirv_module(target, wgsl, entry_point)?,
                None => self.wgsl_module(&self.lowered(wgsl, entry_point)?),
            };
            let driver_cache = self.driver_cache(saved.as_deref());
            let descriptor = wgpu::ComputePipelineDescriptor {
                label: Some(entry_point),
                layout: Some(layout),
                module: &module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                cache: driver_cache.as_ref(),
            };
            let pipeline = self.device.create_compute_pipeline(&descriptor);
            Ok((pipeline, driver_cache))
        })?;
        // An empty entry stands for one in the driver's own cache. DirectX 12's compilers have none.
        let placeholder = || (self.info.backend != wgpu::Backend::Dx12).then(Vec::new);
        if saved.is_none()
            && let Some(data) = driver_cache.map_or_else(placeholder, |cache| cache.get_data())
        {
            self.cache.store("pipeline", key, &data);
        }
        Ok(pipeline)
    }

    fn spirv_module(
        &self,
        target: &Target,
        wgsl: &str,
        entry_point: &str,
    ) -> Result<wgpu::ShaderModule, GpuError> {
        let key = (wgsl, entry_point);
        let words = match self.cache.load("spirv", key) {
            Some(bytes) => wgpu::util::make_spirv_raw(&bytes).into_owned(),
            None => {
                let words = target.compile(wgsl, entry_point)?;
                self.cache.store("spirv", key, bytemuck::cast_slice(&words));
                words
            }
        };
        keep_shader(entry_point, "spv", bytemuck::cast_slice(&words))?;
        let entry_points = [wgpu::PassthroughShaderEntryPoint {
            name: entry_point.into(),
            // Vulkan reads the size from the module.
            workgroup_size: (0, 0, 0),
        }];
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            label: Some(entry_point),
            entry_points: entry_points.as_slice().into(),
            spirv: Some(words.into()),
            ..Default::default()
        };
        // SAFETY: the words are naga's, from a module validated against this adapter's features,
        // and `pipeline` states what its callers' shaders guarantee.
        Ok(unsafe { self.device.create_shader_module_passthrough(descriptor) })
    }

    fn driver_cache(&self, data: Option<&[u8]>) -> Option<wgpu::PipelineCache> {
        let descriptor = wgpu::PipelineCacheDescriptor {
            label: None,
            data,
            fallback: true,
        };
        let supported = self.device.features().contains(Features::PIPELINE_CACHE);
        // SAFETY: `data` came from `get_data` on this driver, and its checksum was verified.
        supported.then(|| unsafe { self.device.create_pipeline_cache(&descriptor) })
    }
}
