//! WGSL to SPIR-V that a Vulkan driver may not rewrite inexactly.
//!
//! naga cannot ask for IEEE 754 behaviour, so its output is patched: `NoContraction` on all
//! arithmetic, and each float-controls mode that the driver offers.

mod pointers;
mod strides;

use super::context::GpuError;
use ::spirv::{Capability, Decoration, ExecutionMode, Op};
use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// Part of every cache key, so that a change to the translation retires what it made before.
pub const RECIPE: [&str; 3] = [
    include_str!("spirv.rs"),
    include_str!("spirv/pointers.rs"),
    include_str!("spirv/strides.rs"),
];

const HEADER_WORDS: usize = 5;

/// What one Vulkan driver accepts.
#[derive(Clone, Debug, Hash)]
pub struct Target {
    version: (u8, u8),
    capabilities: u64,
    controls: Vec<FloatControl>,
    /// The driver's version, and its own name for the format of its compiled pipelines.
    driver: (u32, [u8; 16]),
}

/// A float-controls mode for floats of one width.
#[derive(Clone, Copy, Debug, Hash)]
struct FloatControl {
    capability: Capability,
    mode: ExecutionMode,
    width: u32,
}

impl Target {
    /// `None` unless the adapter is a Vulkan one that takes SPIR-V as it is.
    #[cfg(not(any(target_vendor = "apple", target_family = "wasm")))]
    pub fn of(adapter: &wgpu::Adapter) -> Option<Self> {
        use ash::vk;

        let features = adapter.features();
        if !features.contains(wgpu::Features::PASSTHROUGH_SHADERS) {
            return None;
        }
        // SAFETY: the handle is only used for queries, and nothing is destroyed through it.
        let vulkan = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }?;
        let instance = vulkan.shared_instance();
        let properties = vulkan.physical_device_capabilities().properties();
        let api = properties.api_version.min(instance.instance_api_version());

        let mut offered = vk::PhysicalDeviceFloatControlsProperties::default();
        if api >= vk::API_VERSION_1_2 {
            let mut query = vk::PhysicalDeviceProperties2::default().push_next(&mut offered);
            // SAFETY: the device belongs to this instance, and both have Vulkan 1.2, which
            // includes this call and the chained structure.
            unsafe {
                instance
                    .raw_instance()
                    .get_physical_device_properties2(vulkan.raw_physical_device(), &mut query);
            }
        }
        let modes = [
            (
                Capability::SignedZeroInfNanPreserve,
                ExecutionMode::SignedZeroInfNanPreserve,
                offered.shader_signed_zero_inf_nan_preserve_float32,
                offered.shader_signed_zero_inf_nan_preserve_float64,
            ),
            (
                Capability::DenormPreserve,
                ExecutionMode::DenormPreserve,
                offered.shader_denorm_preserve_float32,
                offered.shader_denorm_preserve_float64,
            ),
            (
                Capability::RoundingModeRTE,
                ExecutionMode::RoundingModeRTE,
                offered.shader_rounding_mode_rte_float32,
                offered.shader_rounding_mode_rte_float64,
            ),
        ];
        let mut controls = Vec::new();
        for (capability, mode, single, double) in modes {
            for (width, supported) in [(32, single), (64, double)] {
                controls.extend((supported == vk::TRUE).then_some(FloatControl {
                    capability,
                    mode,
                    width,
                }));
            }
        }
        Some(Self {
            version: match api {
                vk::API_VERSION_1_2.. => (1, 5),
                vk::API_VERSION_1_1.. => (1, 3),
                _ => (1, 0),
            },
            capabilities: capabilities(features).bits(),
            controls,
            driver: (properties.driver_version, properties.pipeline_cache_uuid),
        })
    }

    #[cfg(any(target_vendor = "apple", target_family = "wasm"))]
    pub fn of(_adapter: &wgpu::Adapter) -> Option<Self> {
        None
    }

    /// Translates one entry point, without bounds checks, loop bounding or division checks.
    pub fn compile(&self, wgsl: &str, entry_point: &str) -> Result<Vec<u32>, GpuError> {
        let mut module = naga::front::wgsl::parse_str(wgsl)
            .map_err(|error| GpuError::new(error.emit_to_string(wgsl)))?;
        module
            .entry_points
            .retain(|entry| entry.name == entry_point);
        if module.entry_points.is_empty() {
            return Err(GpuError::new(format!(
                "the shader has no entry point `{entry_point}`"
            )));
        }
        let validate = |module: &naga::Module, flags| {
            Validator::new(flags, Capabilities::from_bits_retain(self.capabilities))
                .validate(module)
                .map_err(|error| GpuError::new(error.emit_to_string(wgsl)))
        };
        // Compaction needs a valid module, and renumbers it.
        validate(&module, ValidationFlags::all())?;
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        let info = validate(&module, ValidationFlags::empty())?;

        let unchecked = naga::proc::BoundsCheckPolicy::Unchecked;
        let options = spv::Options {
            lang_version: self.version,
            flags: spv::WriterFlags::empty(),
            bounds_check_policies: naga::proc::BoundsCheckPolicies {
                index: unchecked,
                buffer: unchecked,
                ..Default::default()
            },
            force_loop_bounding: false,
            emit_int_div_checks: false,
            ..Default::default()
        };
        let words = spv::write_vec(&module, &info, &options, None)
            .map_err(|error| GpuError::new(format!("cannot write SPIR-V: {error}")))?;
        let words = strides::drop_local_strides(&words);
        Ok(make_exact(&pointers::use_addresses(words), &self.controls))
    }
}

/// What a shader may use. Nothing else checks this, since wgpu never sees the WGSL.
#[cfg(not(any(target_vendor = "apple", target_family = "wasm")))]
fn capabilities(features: wgpu::Features) -> Capabilities {
    use wgpu::Features;

    let mut capabilities = Capabilities::SHADER_INT64;
    for (feature, capability) in [
        (Features::SHADER_F64, Capabilities::FLOAT64),
        (Features::SUBGROUP, Capabilities::SUBGROUP),
        (
            super::layouts::BANK_FEATURES,
            Capabilities::STORAGE_BUFFER_BINDING_ARRAY
                | Capabilities::STORAGE_BUFFER_BINDING_ARRAY_NON_UNIFORM_INDEXING,
        ),
        (
            Features::SHADER_INT64_ATOMIC_ALL_OPS,
            Capabilities::SHADER_INT64_ATOMIC_ALL_OPS,
        ),
    ] {
        capabilities.set(capability, features.contains(feature));
    }
    capabilities
}

/// Each instruction of a module: its opcode, and all its words.
fn instructions(module: &[u32]) -> impl Iterator<Item = (Option<Op>, &[u32])> {
    let mut rest = &module[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        let words = rest.split_off(..(first >> 16) as usize)?;
        Some((Op::from_u32(first & 0xFFFF), words))
    })
}

fn emit(output: &mut Vec<u32>, op: Op, operands: &[u32]) {
    output.push((operands.len() as u32 + 1) << 16 | op as u32);
    output.extend(operands);
}

/// Patches a module that has one entry point.
fn make_exact(module: &[u32], controls: &[FloatControl]) -> Vec<u32> {
    let mut widths = Vec::new();
    let mut decorations = Vec::new();
    for (op, words) in instructions(module) {
        match op {
            Some(Op::TypeFloat) => widths.push(words[2]),
            Some(Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FNegate) => {
                let operands = [words[2], Decoration::NoContraction as u32];
                emit(&mut decorations, Op::Decorate, &operands);
            }
            _ => {}
        }
    }
    let mut controls = controls.to_vec();
    controls.retain(|control| widths.contains(&control.width));
    let mut needed: Vec<_> = controls.iter().map(|control| control.capability).collect();
    needed.dedup();

    // SPIR-V fixes the order of its sections: capabilities first, modes after the entry point, and
    // decorations just before the first type.
    let mut output = module[..HEADER_WORDS].to_vec();
    for capability in needed {
        emit(&mut output, Op::Capability, &[capability as u32]);
    }
    for (op, words) in instructions(module) {
        if op.is_some_and(|op| (Op::TypeVoid..=Op::TypeFunction).contains(&op)) {
            output.append(&mut decorations);
        }
        output.extend(words);
        if op == Some(Op::EntryPoint) {
            for control in &controls {
                let operands = [words[2], control.mode as u32, control.width];
                emit(&mut output, Op::ExecutionMode, &operands);
            }
        }
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHADER: &str = "enable wgpu_f64;
        @group(0) @binding(0) var<storage, read_write> data: array<f64>;
        fn unused(x: f64) -> f64 { return x - data[3]; }
        @compute @workgroup_size(1) fn main() { data[0] = data[0] * data[1] + data[2]; }";

    fn target(capabilities: Capabilities) -> Target {
        let control = |width| FloatControl {
            capability: Capability::DenormPreserve,
            mode: ExecutionMode::DenormPreserve,
            width,
        };
        Target {
            version: (1, 5),
            capabilities: capabilities.bits(),
            controls: vec![control(32), control(64)],
            driver: Default::default(),
        }
    }

    #[test]
    fn arithmetic_is_decorated_and_modes_follow_the_widths_in_use() {
        let words = target(Capabilities::FLOAT64)
            .compile(SHADER, "main")
            .unwrap();
        let operands = |wanted: Op, marker: u32| -> Vec<&[u32]> {
            instructions(&words)
                .filter(|(op, words)| *op == Some(wanted) && words[2] == marker)
                .map(|(_, words)| &words[3..])
                .collect()
        };
        let decorated = operands(Op::Decorate, Decoration::NoContraction as u32);
        assert_eq!(decorated.len(), 2);
        let modes = operands(Op::ExecutionMode, ExecutionMode::DenormPreserve as u32);
        assert_eq!(modes, [[64]]);
    }

    #[test]
    fn only_an_array_in_a_buffer_has_a_stride() {
        let shader = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
            @compute @workgroup_size(1) fn main() { var own: array<u32, 4>; data[0] = own[data[1]]; }";
        let words = target(Capabilities::empty()).compile(shader, "main");
        let is_stride = |(op, words): &(Option<Op>, &[u32])| {
            *op == Some(Op::Decorate) && words[2] == Decoration::ArrayStride as u32
        };
        assert_eq!(instructions(&words.unwrap()).filter(is_stride).count(), 1);
    }

    #[test]
    fn what_the_driver_lacks_is_an_error() {
        let without_doubles = target(Capabilities::empty());
        assert!(without_doubles.compile(SHADER, "main").is_err());
        let error = target(Capabilities::FLOAT64).compile(SHADER, "other");
        assert!(error.unwrap_err().to_string().contains("`other`"));
    }
}
