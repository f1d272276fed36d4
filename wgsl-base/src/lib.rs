//! Lowers a WGSL compute entry point to standard WebGPU.
//!
//! [`lower`] reads naga's dialect of WGSL, and writes WGSL that needs no extension. Each `u64` and
//! `i64` becomes a `vec2<u32>` with the low half first, so buffers keep their layout. A buffer that
//! was bound twice, as words and as halves, becomes one binding.
//!
//! A word is then loaded and stored as two halves, and lanes that race may see one without the other.

mod declarations;
mod expressions;
mod shared_buffer;
mod statements;
mod value;
mod wide;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, compact};
use std::fmt;

pub use shared_buffer::SharedBuffer;

/// For the keys of a cache, so that a change to the lowering retires what it made before.
pub const RECIPE: [&str; 8] = [
    include_str!("lib.rs"),
    include_str!("declarations.rs"),
    include_str!("expressions.rs"),
    include_str!("shared_buffer.rs"),
    include_str!("statements.rs"),
    include_str!("value.rs"),
    include_str!("wide.rs"),
    ROUTINES,
];

const ROUTINES: &str = include_str!("routines.wgsl");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    fn unsupported(what: impl fmt::Debug) -> Self {
        Self(format!("{what:?} has no form in standard WebGPU"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

type Result<T> = std::result::Result<T, Error>;

/// The module of that entry point alone. Names that start with `_` or `u64_` are the lowering's own.
pub fn lower(wgsl: &str, entry_point: &str, shared: SharedBuffer) -> Result<String> {
    let (module, info) = parse(wgsl, entry_point, shared)?;
    declarations::write_module(&module, &info, shared)
}

/// Keeps only what the entry point uses.
fn parse(wgsl: &str, entry_point: &str, shared: SharedBuffer) -> Result<(Module, ModuleInfo)> {
    let mut module =
        naga::front::wgsl::parse_str(wgsl).map_err(|error| Error(error.emit_to_string(wgsl)))?;
    module.entry_points.retain(|it| it.name == entry_point);
    if module.entry_points.is_empty() {
        let message = format!("the shader has no entry point `{entry_point}`");
        return Err(Error(message));
    }
    let validate = |module: &Module, flags| {
        Validator::new(flags, Capabilities::SHADER_INT64)
            .validate(module)
            .map_err(|error| Error(error.emit_to_string(wgsl)))
    };
    // Compaction needs a valid module, and renumbers it.
    validate(&module, ValidationFlags::all())?;
    shared.rebind_halves(&mut module);
    compact::compact(&mut module, compact::KeepUnused::No);
    let info = validate(&module, ValidationFlags::empty())?;
    Ok((module, info))
}
