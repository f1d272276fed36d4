#![allow(dead_code, reason = "each test file uses some of these")]

use wgsl_cpu::{Kernel, Target, compile};

pub fn load(wgsl: &str, target: Target) -> Kernel {
    let code = compile(wgsl, "main", target).unwrap_or_else(|error| panic!("{error}\n{wgsl}"));
    // SAFETY: the tests compile only for the CPU that they run on.
    unsafe { Kernel::load(&code) }.unwrap()
}

/// Checks the WGSL function `f(x: u32) -> u32` in `wgsl` against `expected`, for small `x`.
#[track_caller]
pub fn check(wgsl: &str, expected: impl Fn(u32) -> u32) {
    let kernel = load(&with_main(wgsl), Target::Native);
    for x in 0..300 {
        let mut result = 0u32;
        // SAFETY: `main` writes one u32 to binding 0.
        unsafe { kernel.invoke(&[(&raw mut result).cast()], x) };
        assert_eq!(result, expected(x), "f({x})");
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
