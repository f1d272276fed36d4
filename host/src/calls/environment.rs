//! What `process` and `os` tell a script about its surroundings.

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
    HostCall::pure("architecture", |_| {
        Reply::string(match std::env::consts::ARCH {
            "aarch64" => "arm64",
            "x86_64" => "x64",
            other => other,
        })
    }),
    HostCall::pure("processId", |_| Reply::number(std::process::id().into())),
    HostCall::pure("coreCount", |_| {
        Reply::number(std::thread::available_parallelism().map_or(1, usize::from) as f64)
    }),
    HostCall::pure("temporaryFolder", |_| {
        Reply::string(&std::env::temp_dir().to_string_lossy())
    }),
    HostCall::pure("homeFolder", |_| {
        Reply::string(&dirs::home_dir().unwrap_or_default().to_string_lossy())
    }),
];
