//! Leads places in the JavaScript that TypeScript has become back to the original.

pub mod strip;

#[cfg(target_family = "wasm")]
use crate::extras::strip_types;
use lateral_compiler::{CompileError, within_limits};
use lateral_vm_shader::bytecode::Unit;
#[cfg(not(target_family = "wasm"))]
use strip::types as strip_types;

/// The line and column of each token in the JavaScript, in order, and where it came from. All count from 0.
type Origins = Vec<((u32, u32), (u32, u32))>;

pub type Translation = (String, Origins);

#[derive(Debug)]
pub struct TypeScript {
    pub original: Vec<u16>,
    map: Result<Origins, CompileError>,
}

pub fn is_typescript(path: &str) -> bool {
    [".ts", ".mts", ".cts"].iter().any(|it| path.ends_with(it))
}

impl TypeScript {
    /// With it comes the JavaScript, which is empty if the text is in error.
    pub fn translate(path: &str, text: &str) -> (Self, String) {
        let original: Vec<u16> = text.encode_utf16().collect();
        let (javascript, map) = match within_limits(&original, || strip_types(path, text)) {
            Ok((javascript, map)) => (javascript, Ok(map)),
            Err(error) => (String::new(), Err(error)),
        };
        (Self { original, map }, javascript)
    }

    /// Gives what `compile` makes of the JavaScript, with the places of the original.
    pub fn compile(
        &self,
        compile: impl FnOnce() -> Result<Unit, CompileError>,
    ) -> Result<Unit, CompileError> {
        let map = self.map.as_ref().map_err(Clone::clone)?;
        let place_of = |line: u32, column: u32| {
            let place = (line.saturating_sub(1), column.saturating_sub(1));
            let first_later = map.partition_point(|it| it.0 < place);
            let exact = map.get(first_later).filter(|it| it.0 == place);
            let token = exact.or(map[..first_later].last());
            token.map_or((1, 1), |(_, (line, column))| (line + 1, column + 1))
        };
        let mut unit = compile().map_err(|mut error| {
            (error.line, error.column) = place_of(error.line, error.column);
            error
        })?;
        for it in unit.functions.iter_mut().flat_map(|it| &mut it.positions) {
            (it.line, it.column) = place_of(it.line, it.column);
        }
        // A loop has no column, but swc starts each statement on a line of its own.
        let mut first_lines = rustc_hash::FxHashMap::default();
        for ((line, _), (original, _)) in map {
            first_lines.entry(line + 1).or_insert(original + 1);
        }
        let serial = unit.serial_loops.iter_mut().map(|it| &mut it.line);
        for line in unit.loops.iter_mut().map(|it| &mut it.line).chain(serial) {
            *line = first_lines.get(line).copied().unwrap_or(1);
        }
        Ok(unit)
    }
}
