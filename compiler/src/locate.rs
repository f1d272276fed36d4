//! Finds the line of an error that is noticed only once a whole block has been read.
//!
//! boa reports those at the start of the block or of the text. The true line is the first at which
//! the text can be cut, and its brackets closed, without losing the error.

use crate::error::CompileError;
use crate::source::{self, Place};

/// Words of the messages that come with the place of a block.
const LATE_ERRORS: [&str; 3] = ["multiple times", "declared in", "usage"];
/// A cut can itself be a syntax error, and then the next lines are tried.
const MAX_TRIES_AT_A_CUT: usize = 6;

/// Runs `check`, and improves the place of its error if that is needed.
pub fn checked<T>(
    text: &[u16],
    check: impl Fn(&[u16]) -> Result<T, CompileError>,
) -> Result<T, CompileError> {
    check(text).map_err(|error| {
        let is_late = LATE_ERRORS
            .iter()
            .any(|words| error.message.contains(words));
        if error.is_past_limit || !is_late && (error.line, error.column) != (1, 1) {
            return error;
        }
        let lines: Vec<_> = text
            .split_inclusive(|&unit| unit == u16::from(b'\n'))
            .collect();
        // `None` if the cut text fails in another way.
        let has_error = |last: usize| match check(&source::closed(&lines[..=last].concat())) {
            Ok(_) => Some(false),
            Err(other) => (other.message == error.message).then_some(true),
        };
        let (mut first, mut last) = (0, lines.len().saturating_sub(1));
        while first < last {
            let middle = first.midpoint(last);
            let mut cuts = (middle..last).take(MAX_TRIES_AT_A_CUT);
            match cuts.find_map(|cut| Some((cut, has_error(cut)?))) {
                Some((cut, true)) => last = cut,
                Some((cut, false)) => first = cut + 1,
                None => first = middle + 1,
            }
        }
        let is_blank = |unit: &&u16| matches!(u8::try_from(**unit), Ok(b' ' | b'\t'));
        let margin = lines
            .get(last)
            .map_or(0, |line| line.iter().take_while(is_blank).count());
        let (line, column) = (last as u32 + 1, margin as u32 + 1);
        if line > error.line {
            CompileError::new(error.message, Place { line, column })
        } else {
            error
        }
    })
}
