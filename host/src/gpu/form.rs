//! Which form of the kernel an adapter gets, and the lowering to the base form.

use super::context::is_set;
use super::layouts::BANK_FEATURES;
use super::{Context, GpuError};
use lateral_vm_shader::kernel::Binding;
use std::borrow::Cow;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use wgpu::{AdapterInfo, Backend, DeviceType, Features, Limits};

/// Requested wherever the adapter has them.
const ACCELERATIONS: Features = Features::SHADER_F64
    .union(Features::SUBGROUP)
    .union(Features::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(Features::PASSTHROUGH_SHADERS)
    .union(BANK_FEATURES);

/// All the bindings before the parameters.
const STORAGE_BUFFERS: u32 = Binding::Parameters as u32;

const HEAP: wgsl_base::SharedBuffer = wgsl_base::SharedBuffer {
    words: "heap",
    halves: "heap_halves",
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// With 64-bit integers, and whatever else the adapter has.
    Accelerated,
    /// With 64-bit integers alone, as on the least capable Apple GPU.
    Portable,
    /// Standard WebGPU.
    Base,
}

impl Form {
    /// The form for an adapter that offers these, and what to ask of its device.
    pub(super) fn choose(offered: Features, limits: Limits) -> (Self, Features, Limits) {
        if is_set("LATERAL_BASE") {
            return match is_set("LATERAL_OWN_LIMITS") {
                true => (Self::Base, offered & Features::PIPELINE_CACHE, limits),
                false => (Self::Base, Features::empty(), Limits::default()),
            };
        }
        let form = match is_set("LATERAL_PORTABLE") {
            true => Self::Portable,
            false => Self::Accelerated,
        };
        let form = form.or_base(offered, &limits);
        let wanted = match form {
            Self::Accelerated => Features::SHADER_INT64 | ACCELERATIONS,
            Self::Portable => Features::SHADER_INT64,
            Self::Base => Features::empty(),
        };
        (form, offered & (wanted | Features::PIPELINE_CACHE), limits)
    }

    fn or_base(self, offered: Features, limits: &Limits) -> Self {
        let is_capable = offered.contains(Features::SHADER_INT64)
            && limits.max_storage_buffers_per_shader_stage >= STORAGE_BUFFERS;
        if is_capable { self } else { Self::Base }
    }

    /// What lets the host map the heap's buffer, where the GPU's memory is the host's own.
    pub(super) fn mapping(self, adapter: &AdapterInfo) -> Features {
        match (adapter.backend, adapter.device_type, self) {
            // A software driver in the portable form stands in for Apple's GPUs.
            (Backend::Metal, DeviceType::IntegratedGpu, _)
            | (Backend::Vulkan, DeviceType::Cpu, Self::Portable) => {
                Features::MAPPABLE_PRIMARY_BUFFERS
            }
            _ => Features::empty(),
        }
    }

    /// Whether its pipelines have the binding with this number.
    pub(super) fn binds(self, binding: u32) -> bool {
        self != Self::Base || binding != Binding::HeapHalves as u32
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Accelerated => "accelerated",
            Self::Portable => "portable (64-bit integers only)",
            Self::Base => "base (standard WebGPU)",
        })
    }
}

impl Context {
    /// The module as wgpu should get it.
    pub(super) fn lowered<'a>(
        &self,
        wgsl: &'a str,
        entry_point: &str,
    ) -> Result<Cow<'a, str>, GpuError> {
        if self.form != Form::Base {
            return Ok(wgsl.into());
        }
        let key = (wgsl, entry_point);
        let saved = self.cache.load("base", key);
        let text = match saved.and_then(|bytes| String::from_utf8(bytes).ok()) {
            Some(text) => text,
            None => {
                let text = wgsl_base::lower(wgsl, entry_point, HEAP)
                    .map_err(|error| GpuError::new(error.to_string()))?;
                self.cache.store("base", key, text.as_bytes());
                text
            }
        };
        keep_shader(entry_point, "wgsl", text.as_bytes())?;
        Ok(text.into())
    }
}

/// Writes what the driver is given to the folder `LATERAL_KEEP_SHADERS`, for other tools to check.
pub(super) fn keep_shader(entry_point: &str, ending: &str, code: &[u8]) -> Result<(), GpuError> {
    let Some(folder) = std::env::var_os("LATERAL_KEEP_SHADERS").filter(|it| !it.is_empty()) else {
        return Ok(());
    };
    let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(code);
    let path = Path::new(&folder).join(format!("{entry_point}-{digest:016x}.{ending}"));
    std::fs::write(&path, code)
        .map_err(|error| GpuError::new(format!("cannot write {}: {error}", path.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_adapter_that_lacks_something_gets_the_base_form() {
        let with_buffers = |count| Limits {
            max_storage_buffers_per_shader_stage: count,
            ..Limits::default()
        };
        for (offered, buffers, form) in [
            (Features::SHADER_INT64, 9, Form::Accelerated),
            (Features::SHADER_INT64, 8, Form::Base),
            (Features::SUBGROUP | Features::SHADER_F64, 64, Form::Base),
        ] {
            let chosen = Form::Accelerated.or_base(offered, &with_buffers(buffers));
            assert_eq!(chosen, form, "{offered:?} with {buffers} buffers");
        }
    }
}
