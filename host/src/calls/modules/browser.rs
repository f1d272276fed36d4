//! Finds modules among the files that the page has given.

use super::{HostCall, Reply};
use crate::platform::worker;
use lateral_compiler::Goal;
use std::path::Path;

/// `(specifier, referrerPath)`: the path, or `undefined` if there is no such file.
pub const CALLS: &[HostCall] = &[HostCall::effectful("resolveModule", |call| {
    let path = worker::resolve_module(&call.string(0), &call.string(1));
    path.map_or(Reply::UNDEFINED, |path| Reply::string(&path))
})];

/// No lookups are kept here.
pub fn forget_lookups() {}

pub fn note_effect(_call: &str) {}

pub fn declared_goal(path: &Path) -> Option<Goal> {
    match path.extension()?.to_str()? {
        "mjs" | "mts" => Some(Goal::Module),
        "cjs" | "cts" => Some(Goal::CommonJs),
        _ => None,
    }
}
