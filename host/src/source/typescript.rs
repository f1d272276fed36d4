//! Turns TypeScript into JavaScript that has the same lines. oxc parses it, and spaces take the
//! place of its types.

mod classes;
mod edits;
mod enums;
mod eraser;
mod statements;

use edits::{Edits, is_line_end};
use eraser::Eraser;
use lateral_compiler::{CompileError, within_limits};
use oxc_allocator::Allocator;
use oxc_parser::config::TokensParserConfig;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

pub fn is_typescript(path: &str) -> bool {
    [".ts", ".mts", ".cts"].iter().any(|it| path.ends_with(it))
}

pub fn strip_types(path: &str, units: &[u16]) -> Result<Vec<u16>, CompileError> {
    within_limits(units, || {
        let text = String::from_utf16_lossy(units);
        let allocator = Allocator::new();
        let kind = SourceType::ts().with_module(path.ends_with(".mts"));
        let options = ParseOptions {
            allow_return_outside_function: true,
            ..ParseOptions::default()
        };
        let parsed = Parser::new(&allocator, &text, kind)
            .with_options(options)
            .with_config(TokensParserConfig)
            .parse();
        if let Some(error) = parsed.diagnostics.errors().next() {
            let primary = error.labels.iter().find(|label| label.primary());
            let label = primary.or(error.labels.first());
            let offset = label.map_or(0, |label| label.offset());
            return Err(error_at(&text, offset, &error.message));
        }
        Eraser::new(Edits::new(&text, &parsed.tokens))
            .erase(&parsed.program)
            .map_err(|(offset, feature)| {
                let message = format!("Lateral does not support {feature}");
                error_at(&text, offset, &message)
            })
    })
}

fn error_at(text: &str, offset: u32, message: &str) -> CompileError {
    let before = &text[..text.floor_char_boundary(offset as usize)];
    let line_ends = before.matches(is_line_end).count() - before.matches("\r\n").count();
    let margin = before.chars().rev().take_while(|&it| !is_line_end(it));
    CompileError {
        message: message.to_owned(),
        file: None,
        line: line_ends as u32 + 1,
        column: margin.count() as u32 + 1,
        is_past_limit: false,
    }
}
