//! Why a run or a call failed.

use crate::gpu::{GpuError, OpenError};
use std::fmt;
use std::time::Duration;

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
    /// A call threw, and nothing caught it.
    Thrown(Box<Exception>),
    /// A value does not have the type that was asked for, or cannot be used as it was.
    Argument(String),
    /// A call ended in `process.exit`, with this status.
    Exited(i32),
    /// The call took longer than [`Builder::timeout`](crate::Builder::timeout) allows.
    TimedOut(Duration),
    /// An [`Interrupter`](crate::Interrupter) ended the call.
    Interrupted,
    /// The serial run that [`Options::verifies`](crate::Options::verifies) asks for differed, in this way.
    Differs(String),
}

/// What JavaScript threw.
///
/// ```
/// let mut engine = lateral::Engine::new()?;
/// let f = engine.eval_named("root.js", "x => { if (x < 0) throw new RangeError('negative'); return x; }")?;
/// let Err(lateral::Error::Thrown(thrown)) = engine.map::<Vec<f64>>(&f, &[4, 9, -1]) else {
///     panic!("it should throw");
/// };
/// assert_eq!(thrown.index, Some(2));
/// assert_eq!(thrown.stack, "RangeError: negative\n    at root.js:1:25");
/// # Ok::<(), lateral::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exception {
    /// Such as `TypeError`. It is empty if what was thrown is not an error.
    pub name: String,
    pub message: String,
    /// The name, the message and the frames, as in node.
    pub stack: String,
    /// In [`Engine::map`](crate::Engine::map) and its kin, the position of the first item that threw.
    pub index: Option<usize>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(text) => f.write_str(text),
            Self::Limit(text) => write!(f, "RangeError: {text}"),
            Self::Gpu(text) | Self::System(text) => write!(f, "lateral: {text}"),
            Self::Internal(text) => write!(f, "lateral: internal error: {text}"),
            Self::Thrown(thrown) => {
                f.write_str(&thrown.stack)?;
                let mut index = thrown.index.iter();
                index.try_for_each(|index| write!(f, "\n    at index {index}"))
            }
            Self::Argument(text) => write!(f, "TypeError: {text}"),
            Self::Exited(status) => write!(f, "the script exited with status {status}"),
            Self::TimedOut(limit) => write!(f, "RangeError: the script timed out after {limit:?}"),
            Self::Interrupted => f.write_str("the script was interrupted"),
            Self::Differs(how) => write!(f, "lateral: a second, serial run disagrees: {how}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<GpuError> for Error {
    fn from(error: GpuError) -> Self {
        Self::Gpu(error.to_string())
    }
}

impl From<OpenError> for Error {
    fn from(error: OpenError) -> Self {
        let (OpenError::Missing(error) | OpenError::Faulty(error)) = error;
        error.into()
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::System(error.to_string())
    }
}
