//! Has swc turn TypeScript into JavaScript, and leads places in that back to the original.

use lateral_compiler::{CompileError, within_limits};
use lateral_vm_shader::bytecode::Unit;
use std::sync::mpsc::{Sender, channel};
use swc_common::errors::{DiagnosticBuilder, Emitter, HANDLER, Handler};
use swc_common::sync::Lrc;
use swc_common::{BytePos, GLOBALS};
use swc_ecma_parser::TsSyntax;
use swc_ts_fast_strip::{Mode, Options, TransformConfig, operate};

#[derive(Debug)]
pub struct TypeScript {
    pub original: Vec<u16>,
    /// For each place in the JavaScript, the one that it came from.
    map: Result<swc_sourcemap::SourceMap, CompileError>,
}

/// Passes on each of swc's messages, with its place.
struct Complaints(Sender<(String, Option<BytePos>)>);

impl Emitter for Complaints {
    fn emit(&mut self, diagnostic: &mut DiagnosticBuilder) {
        let place = diagnostic.span.primary_span().map(|it| it.lo);
        // Its receiver outlives the handler.
        let _ = self.0.send((diagnostic.message(), place));
    }
}

pub fn is_typescript(path: &str) -> bool {
    [".ts", ".mts", ".cts"].iter().any(|it| path.ends_with(it))
}

fn options_for(path: &str) -> Options {
    let mut transform = TransformConfig::default();
    transform.typescript.native_class_properties = true;
    // An `export {}` would turn CommonJS that imports only types into an ES module.
    transform.typescript.no_empty_export = true;
    Options {
        module: path.ends_with(".mts").then_some(true),
        // Decorators would be left in the JavaScript, which has none.
        parser: TsSyntax::default(),
        mode: Mode::Transform,
        transform: Some(transform),
        source_map: true,
        ..Options::default()
    }
}

fn transform(path: &str, text: &str) -> Result<(String, swc_sourcemap::SourceMap), CompileError> {
    let (files, (sender, complaints)) = (Lrc::<swc_common::SourceMap>::default(), channel());
    let handler = Handler::with_emitter(false, false, Box::new(Complaints(sender)));
    let work = || operate(&files, &handler, text.to_owned(), options_for(path));
    let output = GLOBALS.set(&Default::default(), || HANDLER.set(&handler, work));
    let error_at = |message: String, place: Option<BytePos>| {
        let place = place.and_then(|it| files.try_lookup_char_pos(it).ok());
        let (line, column) = place.map_or((1, 0), |it| (it.line, it.col.0));
        CompileError {
            message,
            file: None,
            line: line as u32,
            column: column as u32 + 1,
            is_past_limit: false,
        }
    };
    if let Ok((message, place)) = complaints.try_recv() {
        return Err(error_at(message, place));
    }
    let output = output.map_err(|error| error_at(error.message, None))?;
    let map = swc_sourcemap::SourceMap::from_slice(output.map.unwrap_or_default().as_bytes());
    Ok((
        output.code,
        map.map_err(|error| error_at(error.to_string(), None))?,
    ))
}

impl TypeScript {
    /// With it comes the JavaScript, which is empty if the text is in error.
    pub fn translate(path: &str, text: &str) -> (Self, String) {
        let original: Vec<u16> = text.encode_utf16().collect();
        let (javascript, map) = match within_limits(&original, || transform(path, text)) {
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
            let token = map.lookup_token(line.saturating_sub(1), column.saturating_sub(1));
            token.map_or((1, 1), |it| (it.get_src_line() + 1, it.get_src_col() + 1))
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
        for token in map.tokens() {
            (first_lines.entry(token.get_dst_line() + 1)).or_insert(token.get_src_line() + 1);
        }
        let serial = unit.serial_loops.iter_mut().map(|it| &mut it.line);
        for line in unit.loops.iter_mut().map(|it| &mut it.line).chain(serial) {
            *line = first_lines.get(line).copied().unwrap_or(1);
        }
        Ok(unit)
    }
}
