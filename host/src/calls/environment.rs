//! What `process` and `os` tell a script about its surroundings.

use super::{HostCall, Reply};
use lateral_vm_shader::value::Value;
use std::io::{self, IsTerminal};
use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

/// In milliseconds since 1970.
pub fn wall_clock() -> f64 {
    let age = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    age.as_secs_f64() * 1e3
}

/// In milliseconds since it was first read.
pub fn steady_clock() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64() * 1e3
}

pub const CALLS: &[HostCall] = &[
    HostCall::effectful("wallClock", |_| Reply::number(wall_clock().floor())),
    // Lanes may call it, since the built-ins never show a script what it gives.
    HostCall::pure("steadyClock", |_| Reply::number(steady_clock())),
    HostCall::pure("environmentVariable", |call| {
        let value = std::env::var_os(call.string(0));
        value.map_or(Reply::UNDEFINED, |text| {
            Reply::string(&text.to_string_lossy())
        })
    }),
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
    HostCall::pure("processIds", |_| {
        Reply::List(
            process_ids()
                .into_iter()
                .map(|id| Reply::number(id.into()))
                .collect(),
        )
    }),
    HostCall::pure("commandName", |_| {
        Reply::string(
            &std::env::args_os()
                .next()
                .unwrap_or_default()
                .to_string_lossy(),
        )
    }),
    HostCall::pure("isInputTerminal", |_| {
        Reply::Value(Value::boolean(io::stdin().is_terminal()))
    }),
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

/// The process, its parent, its user and group, and its effective user and group.
#[cfg(unix)]
fn process_ids() -> Vec<u32> {
    use rustix::process::{getegid, geteuid, getgid, getuid};
    vec![
        std::process::id(),
        std::os::unix::process::parent_id(),
        getuid().as_raw(),
        getgid().as_raw(),
        geteuid().as_raw(),
        getegid().as_raw(),
    ]
}

#[cfg(not(unix))]
fn process_ids() -> Vec<u32> {
    vec![std::process::id()]
}
