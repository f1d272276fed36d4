#![allow(dead_code, reason = "each test file uses some of these")]

#[path = "../../../clif-wasm/tests/node/mod.rs"]
mod node;

use wgsl_cpu::{Kernel, Target, compile};

pub const WASM: Target = Target::Portable("wasm32-unknown-unknown");
pub const TARGETS: [Target; 2] = [Target::Native, WASM];

pub enum Loaded {
    Here(Kernel),
    InNode { slot: u64, tables: Vec<u8> },
}

pub fn load(wgsl: &str, target: Target) -> Loaded {
    let code = compile(wgsl, "main", target).unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
    if target != WASM {
        // SAFETY: the tests compile only for the CPU that they run on.
        return Loaded::Here(unsafe { Kernel::load(&code) }.unwrap());
    }
    let (body, trailer) = code.split_last_chunk().unwrap();
    let (module, tables) = body.split_at(u32::from_le_bytes(*trailer) as usize);
    Loaded::InNode {
        slot: node::load(module),
        tables: tables.to_vec(),
    }
}

/// The bytes of a variable that has no padding.
pub fn buffer<T: ?Sized>(variable: &mut T) -> *mut [u8] {
    let size = size_of_val(variable);
    std::ptr::slice_from_raw_parts_mut(std::ptr::from_mut(variable).cast(), size)
}

impl Loaded {
    /// # Safety
    /// As for [`Kernel::invoke`]. Two buffers must be the same, or not overlap.
    pub unsafe fn invoke(&self, buffers: &[*mut [u8]], invocation: u32) {
        let (slot, tables) = match self {
            Self::InNode { slot, tables } => (*slot, tables),
            Self::Here(kernel) => {
                let bindings: Vec<_> = buffers.iter().map(|it| it.cast()).collect();
                // SAFETY: the caller vouches for it.
                return unsafe { kernel.invoke(&bindings, invocation) };
            }
        };
        let (mut data, mut offsets) = (tables.clone(), Vec::new());
        for (index, &buffer) in buffers.iter().enumerate() {
            let twin = buffers[..index]
                .iter()
                .position(|&it| std::ptr::eq(it, buffer));
            offsets.push(twin.map_or(data.len(), |it| offsets[it]));
            // SAFETY: the caller vouches for the buffer.
            data.extend(unsafe { &*buffer });
            data.resize(data.len().next_multiple_of(8), 0);
        }
        let address = |offset: usize| node::START + offset as u64;
        let arguments = format!("{}n {invocation} {}n", address(data.len()), address(0));
        data.extend(offsets.iter().flat_map(|&it| address(it).to_le_bytes()));
        node::run(slot, &mut data, &arguments);
        for (&buffer, offset) in buffers.iter().zip(offsets) {
            // SAFETY: the caller vouches for the buffer.
            unsafe { &mut *buffer }.copy_from_slice(&data[offset..][..buffer.len()]);
        }
    }
}

/// Checks the WGSL function `f(x: u32) -> u32` in `wgsl` against `expected`, for small `x`.
#[track_caller]
pub fn check(wgsl: &str, expected: impl Fn(u32) -> u32) {
    for target in TARGETS {
        let kernel = load(&with_main(wgsl), target);
        for x in 0..300 {
            let mut result = 0u32;
            // SAFETY: `main` writes one u32 to binding 0.
            unsafe { kernel.invoke(&[buffer(&mut result)], x) };
            assert_eq!(result, expected(x), "f({x}) on {target:?}");
        }
    }
}

pub fn with_main(wgsl: &str) -> String {
    format!(
        "{wgsl}
        @group(0) @binding(0) var<storage, read_write> result: u32;
        @compute @workgroup_size(64)
        fn main(@builtin(global_invocation_id) id: vec3<u32>) {{ result = f(id.x); }}"
    )
}
