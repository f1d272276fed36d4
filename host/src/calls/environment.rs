//! What `process` tells a script about its surroundings.

use super::{HostCall, Reply};

pub const CALLS: &[HostCall] = &[
    // Names and values alternate.
    HostCall::pure("environment", |_| {
        let texts = std::env::vars_os().flat_map(|(name, value)| [name, value]);
        Reply::List(
            texts
                .map(|text| Reply::string(&text.to_string_lossy()))
                .collect(),
        )
    }),
    HostCall::pure("platform", |_| {
        Reply::string(match std::env::consts::OS {
            "macos" => "darwin",
            "windows" => "win32",
            other => other,
        })
    }),
];
