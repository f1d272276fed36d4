//! A script's text, and errors that point into it.

pub mod goal;
pub mod typescript;

use crate::error::Error;
use lateral_compiler::CompileError;
use lateral_vm_shader::bytecode::Unit;
use std::sync::Arc;
use typescript::TypeScript;
pub(crate) use typescript::is_typescript;

#[derive(Clone, Debug)]
pub struct Source {
    /// What stacks and reports call it.
    pub path: String,
    /// The JavaScript that runs.
    pub units: Vec<u16>,
    typescript: Option<Arc<TypeScript>>,
}

impl Source {
    pub(crate) fn digest(&self) -> u64 {
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &self.units)
    }

    /// A path that ends in `.ts`, `.mts` or `.cts` makes it TypeScript.
    pub fn new(path: &str, text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        if !is_typescript(path) {
            return Self::of_javascript(path, text.encode_utf16().collect());
        }
        let (typescript, javascript) = TypeScript::translate(path, text);
        Self {
            typescript: Some(Arc::new(typescript)),
            ..Self::of_javascript(path, javascript.encode_utf16().collect())
        }
    }

    pub(crate) fn of_javascript(path: &str, units: Vec<u16>) -> Self {
        Self {
            path: path.to_owned(),
            units,
            typescript: None,
        }
    }

    /// Has its JavaScript compiled. The places in the code, or in the error, are those that its author sees.
    pub(crate) fn compile(
        &self,
        compile: impl FnOnce(&[u16]) -> Result<Unit, CompileError>,
    ) -> Result<Unit, CompileError> {
        match &self.typescript {
            Some(typescript) => typescript.compile(|| compile(&self.units)),
            None => compile(&self.units),
        }
    }

    /// Line `number`, counted from 1 as JavaScript counts them.
    pub fn line(&self, number: u32) -> &[u16] {
        const CR: u16 = b'\r' as u16;
        const LF: u16 = b'\n' as u16;
        let mut rest = &self
            .typescript
            .as_ref()
            .map_or(&self.units, |it| &it.original)[..];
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
