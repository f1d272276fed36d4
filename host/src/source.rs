//! A script's text, and errors that point into it.

mod typescript;

use crate::error::Error;
use lateral_compiler::CompileError;
pub(crate) use typescript::is_typescript;
use typescript::strip_types;

#[derive(Clone, Debug)]
pub struct Source {
    /// What stacks and reports call it.
    pub path: String,
    pub units: Vec<u16>,
}

impl Source {
    pub(crate) fn digest(&self) -> u64 {
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &self.units)
    }

    /// A path that ends in `.ts`, `.mts` or `.cts` makes it TypeScript, whose types become spaces.
    pub fn new(path: &str, text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut units: Vec<u16> = text.encode_utf16().collect();
        if is_typescript(path) {
            units = strip_types(path, &units).unwrap_or(units);
        }
        Self {
            path: path.to_owned(),
            units,
        }
    }

    /// The text to compile. TypeScript that is in error has kept its types, and fails here.
    pub(crate) fn javascript(&self) -> Result<&[u16], CompileError> {
        if is_typescript(&self.path) {
            strip_types(&self.path, &self.units)?;
        }
        Ok(&self.units)
    }

    /// Line `number`, counted from 1 as JavaScript counts them.
    pub fn line(&self, number: u32) -> &[u16] {
        const CR: u16 = b'\r' as u16;
        const LF: u16 = b'\n' as u16;
        let mut rest = &self.units[..];
        let length = |text: &[u16]| {
            text.iter()
                .take_while(|unit| !matches!(**unit, CR | LF | 0x2028 | 0x2029))
                .count()
        };
        for _ in 1..number {
            rest = match &rest[length(rest)..] {
                [CR, LF, after @ ..] | [_, after @ ..] => after,
                [] => &[],
            };
        }
        &rest[..length(rest)]
    }

    /// The error in node's form: the place, the line, a caret and the message.
    pub(crate) fn syntax_error(&self, error: &CompileError) -> Error {
        // A minified script may be one line of megabytes.
        const CONTEXT: usize = 100;
        let line = String::from_utf16_lossy(self.line(error.line));
        let column = error.column.saturating_sub(1) as usize;
        let skipped = column.saturating_sub(CONTEXT);
        let shown: String = line.chars().skip(skipped).take(2 * CONTEXT).collect();
        let blank = |letter| if letter == '\t' { letter } else { ' ' };
        let margin: String = shown.chars().take(column - skipped).map(blank).collect();
        let Self { path, .. } = self;
        Error::Syntax(format!(
            "{path}:{}\n{shown}\n{margin}^\n\nSyntaxError: {}",
            error.line, error.message
        ))
    }
}
