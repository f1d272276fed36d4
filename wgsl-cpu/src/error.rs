use std::{fmt, io};

/// Why a kernel could not be compiled or loaded.
#[derive(Debug)]
pub enum Error {
    /// The source is not valid WGSL. Holds naga's rendered message.
    Wgsl(String),
    /// The module has no compute entry point of this name.
    NoEntryPoint(String),
    /// The source is valid, but uses the named feature, which this crate does not translate.
    Unsupported(String),
    /// Code cannot be generated for the requested CPU.
    Target(String),
    /// Cranelift rejected the translated function.
    Codegen(String),
    /// The code could not be mapped into executable memory.
    Load(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wgsl(message) => f.write_str(message),
            Self::NoEntryPoint(name) => write!(f, "no compute entry point is named `{name}`"),
            Self::Unsupported(feature) => write!(f, "not supported on the CPU: {feature}"),
            Self::Target(message) => write!(f, "cannot generate code for {message}"),
            Self::Codegen(message) => write!(f, "code generation failed: {message}"),
            Self::Load(error) => write!(f, "cannot load the kernel: {error}"),
        }
    }
}

impl std::error::Error for Error {}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn unsupported<T>(feature: impl Into<String>) -> Result<T> {
    Err(Error::Unsupported(feature.into()))
}
