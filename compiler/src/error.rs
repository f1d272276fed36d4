use crate::source::Place;
use std::fmt;

/// Why a source cannot be compiled: a syntax error, or a limit that it passes.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct CompileError {
    pub message: String,
    /// Set for the built-ins. The caller knows a script's name.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in code points.
    pub column: u32,
    /// Whether the text is too large in some way, and would be as any kind of script.
    pub is_past_limit: bool,
}

impl CompileError {
    pub(crate) fn new(message: impl Into<String>, place: Place) -> Self {
        Self {
            message: message.into(),
            file: None,
            is_past_limit: false,
            line: place.line,
            column: place.column,
        }
    }

    pub(crate) fn past_limit(message: String, place: Place) -> Self {
        Self {
            is_past_limit: true,
            ..Self::new(message, place)
        }
    }

    pub(crate) fn in_file(self, file: Option<&str>) -> Self {
        let file = file.map(str::to_owned);
        Self { file, ..self }
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(formatter, "{file}:")?;
        }
        write!(formatter, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for CompileError {}
