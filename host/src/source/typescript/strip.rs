//! Has swc turn TypeScript into JavaScript.

use super::Translation;
use lateral_compiler::CompileError;
use std::sync::mpsc::{Sender, channel};
use swc_common::errors::{DiagnosticBuilder, Emitter, HANDLER, Handler};
use swc_common::sync::Lrc;
use swc_common::{BytePos, GLOBALS};
use swc_ecma_parser::TsSyntax;
use swc_ts_fast_strip::{Mode, Options, TransformConfig, operate};

/// Passes on each of swc's messages, with its place.
struct Complaints(Sender<(String, Option<BytePos>)>);

impl Emitter for Complaints {
    fn emit(&mut self, diagnostic: &mut DiagnosticBuilder) {
        let place = diagnostic.span.primary_span().map(|it| it.lo);
        // Its receiver outlives the handler.
        let _ = self.0.send((diagnostic.message(), place));
    }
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

pub fn types(path: &str, text: &str) -> Result<Translation, CompileError> {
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
    let map = map.map_err(|error| error_at(error.to_string(), None))?;
    let origins = map.tokens().map(|it| (it.get_dst(), it.get_src()));
    Ok((output.code, origins.collect()))
}
