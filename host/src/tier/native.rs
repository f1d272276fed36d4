//! Turns a module's WGSL into code for the CPU, or finds it in the cache.

use crate::error::{Error, Result};
use crate::gpu::DiskCache;
use lateral_vm_shader::compiled::ENTRY_POINT;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use wgsl_cpu::{Kernel, Target};

/// Quicker work is not worth a file.
const WORTH_CACHING: Duration = Duration::from_millis(2);
/// The parser and the translator recurse once for each level of nesting.
const STACK_BYTES: usize = 256 << 20;

pub struct Compiler {
    cache: OnceLock<DiskCache>,
}

impl Compiler {
    pub fn new() -> Self {
        Self {
            cache: OnceLock::new(),
        }
    }

    pub fn compile(&self, wgsl: &str) -> Result<Arc<Kernel>> {
        let cache = self.cache.get_or_init(|| {
            DiskCache::for_user((env!("LATERAL_BUILD"), Target::Native.describe()))
        });
        let failed = |error: wgsl_cpu::Error| {
            Error::Internal(format!("compiled code is not valid: {error}"))
        };
        let code = match cache.load("native", wgsl) {
            Some(code) => code,
            None => {
                let started = Instant::now();
                let code = std::thread::scope(|scope| {
                    let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
                    let compiler = builder.spawn_scoped(scope, || {
                        wgsl_cpu::compile(wgsl, ENTRY_POINT, Target::Native)
                    })?;
                    compiler
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                        .map_err(failed)
                })?;
                if started.elapsed() > WORTH_CACHING {
                    cache.store("native", wgsl, &code);
                }
                code
            }
        };
        // SAFETY: this build compiled the code, for a CPU with this one's features. The cache is
        // keyed by both, and checks each entry's sum.
        unsafe { Kernel::load(&code) }.map(Arc::new).map_err(failed)
    }
}
