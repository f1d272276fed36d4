//! Why a run ended without its script deciding to.

use crate::gpu::GpuError;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The script does not compile. The text shows the place, as node does.
    Syntax(String),
    /// The script needs more of something than the engine has.
    Limit(String),
    Gpu(String),
    /// The operating system refused something.
    System(String),
    /// The engine found itself in a state that should be impossible, and stopped.
    Internal(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(text) => f.write_str(text),
            Self::Limit(text) => write!(f, "RangeError: {text}"),
            Self::Gpu(text) | Self::System(text) => write!(f, "lateral: {text}"),
            Self::Internal(text) => write!(f, "lateral: internal error: {text}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<GpuError> for Error {
    fn from(error: GpuError) -> Self {
        Self::Gpu(error.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::System(error.to_string())
    }
}
