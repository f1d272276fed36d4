//! Keeps the bytecode of source files on disk, so that a second run does not parse them again.

use crate::gpu::DiskCache;
use lateral_compiler::CompileError;
use lateral_vm_shader::bytecode::Unit;
use std::hash::Hash;
use std::sync::OnceLock;

/// A shorter text compiles in about the time that it takes to write a file.
const MIN_CACHED_LENGTH: usize = 512;
const KIND: &str = "unit";

/// The result of `compile`, which must depend on nothing but the text and the goal.
pub fn compiled(
    text: &[u16],
    goal: impl Hash,
    compile: impl FnOnce() -> Result<Unit, CompileError>,
) -> Result<Unit, CompileError> {
    static CACHE: OnceLock<DiskCache> = OnceLock::new();
    if text.len() < MIN_CACHED_LENGTH {
        return compile();
    }
    let cache = CACHE.get_or_init(|| DiskCache::for_user(env!("LATERAL_BUILD")));
    let key = (goal, text);
    let cached = cache.load(KIND, &key);
    if let Some(unit) = cached.and_then(|bytes| postcard::from_bytes(&bytes).ok()) {
        return Ok(unit);
    }
    let unit = compile()?;
    if let Ok(bytes) = postcard::to_stdvec(&unit) {
        cache.store(KIND, &key, &bytes);
    }
    Ok(unit)
}
