//! The one line that tells the user of a fault which the engine has worked around.

use crate::standard_streams::write_stderr;
use std::fmt::Display;
use std::sync::Once;

/// Only a process's first warning shows, since the later ones are usually its echoes.
pub fn warn(fault: impl Display) {
    static FIRST: Once = Once::new();
    FIRST.call_once(|| {
        let text = fault.to_string();
        let words: Vec<&str> = text.split_whitespace().collect();
        let _ = write_stderr(format!("lateral: warning: {}\n", words.join(" ")).as_bytes());
    });
}
