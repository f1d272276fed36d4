//! Turns a module's WGSL into code for the CPU, or finds it in the cache.

use crate::background::Background;
use crate::error::Error;
use crate::gpu::DiskCache;
use lateral_vm_shader::compiled::ENTRY_POINT;
use std::sync::{Arc, OnceLock};
use wgsl_cpu::{Kernel, Target};

/// About how long each byte of WGSL takes to compile, in seconds.
pub const SECONDS_A_BYTE: f64 = 6e-7;

#[derive(Default)]
pub struct Compiler {
    cache: OnceLock<DiskCache>,
}

fn load(code: &[u8]) -> Result<Arc<Kernel>, String> {
    // SAFETY: this build compiled the code, for a CPU with this one's features. The cache is keyed
    // by both, and checks each entry's sum.
    let kernel = unsafe { Kernel::load(code) };
    kernel.map(Arc::new).map_err(|error| error.to_string())
}

/// The specialiser's own output must always compile.
pub fn invalid(why: &str) -> Error {
    Error::Internal(format!("compiled code is not valid: {why}"))
}

impl Compiler {
    pub fn compile(&self, wgsl: &str) -> Background<Arc<Kernel>> {
        let for_this_cpu =
            || DiskCache::for_user((env!("LATERAL_BUILD"), Target::Native.describe()));
        let cache = self.cache.get_or_init(for_this_cpu);
        if let Some(kernel) = cache.load("native", wgsl).and_then(|code| load(&code).ok()) {
            return Background::done(kernel);
        }
        let (cache, wgsl) = (cache.clone(), wgsl.to_owned());
        Background::start(false, move || {
            let code = wgsl_cpu::compile(&wgsl, ENTRY_POINT, Target::Native)
                .map_err(|error| error.to_string())?;
            cache.store("native", &wgsl, &code);
            load(&code)
        })
    }
}
