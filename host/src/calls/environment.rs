//! What `process` and `os` tell a script about its surroundings.

pub mod resources;
#[cfg_attr(target_family = "wasm", path = "environment/no-signals.rs")]
mod signals;

use super::{HostCall, Reply};
use crate::platform::clock::{Instant, wall_clock};
use crate::platform::threads::cores;
use crate::standard_streams::terminal_size;
use std::sync::LazyLock;

/// In milliseconds since it was first read.
pub fn steady_clock() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64() * 1e3
}

pub const CALLS: &[HostCall] = &[
    // The first of a name counts, and the standard library has no answers for these in a browser.
    #[cfg(target_family = "wasm")]
    HostCall::pure("environment", |_| Reply::List(Vec::new())),
    #[cfg(target_family = "wasm")]
    HostCall::pure("platform", |_| Reply::string("browser")),
    #[cfg(target_family = "wasm")]
    HostCall::pure("processIds", |_| Reply::List(vec![Reply::number(1.0)])),
    #[cfg(target_family = "wasm")]
    HostCall::pure("temporaryFolder", |_| Reply::string("/tmp")),
    #[cfg(target_family = "wasm")]
    HostCall::pure("defaultLocale", |_| {
        Reply::string(&crate::platform::worker::locale())
    }),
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
    // `(descriptor)`: the columns and rows, or `undefined` if it is no terminal.
    HostCall::effectful("terminalSize", |call| {
        let size = terminal_size(call.number(0) as i32);
        size.map_or(Reply::UNDEFINED, |size| numbers(size.map(f64::from)))
    }),
    HostCall::effectful("residentBytes", |_| {
        let usage = memory_stats::memory_stats();
        usage.map_or(Reply::UNDEFINED, |it| Reply::number(it.physical_mem as f64))
    }),
    HostCall::effectful("processorTimes", |_| {
        processor_times().map_or(Reply::UNDEFINED, numbers)
    }),
    HostCall::pure("signalNames", |_| signals::list()),
    HostCall::pure("coreCount", |_| Reply::number(cores() as f64)),
    HostCall::pure("temporaryFolder", |_| {
        Reply::string(&std::env::temp_dir().to_string_lossy())
    }),
    HostCall::pure("homeFolder", |_| {
        Reply::string(&dirs::home_dir().unwrap_or_default().to_string_lossy())
    }),
];

fn numbers(pair: [f64; 2]) -> Reply {
    Reply::List(pair.map(Reply::number).into())
}

/// The microseconds that the process has spent in its own code and in the system's.
#[cfg(unix)]
fn processor_times() -> Option<[f64; 2]> {
    let mut usage = std::mem::MaybeUninit::uninit();
    // SAFETY: the call is given room for its answer, and has filled that if it succeeds.
    let usage = unsafe {
        (libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr()) == 0).then(|| usage.assume_init())
    }?;
    Some([usage.ru_utime, usage.ru_stime].map(|it| it.tv_sec as f64 * 1e6 + it.tv_usec as f64))
}

#[cfg(target_family = "wasm")]
fn processor_times() -> Option<[f64; 2]> {
    None
}

#[cfg(windows)]
fn processor_times() -> Option<[f64; 2]> {
    use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessTimes};
    let mut times = [windows_sys::Win32::Foundation::FILETIME::default(); 4];
    let [made, ended, system, own] = &mut times;
    // SAFETY: the handle is always valid, and the call is given room for its answers.
    let is_known = unsafe { GetProcessTimes(GetCurrentProcess(), made, ended, system, own) } != 0;
    let ticks =
        [own, system].map(|it| u64::from(it.dwHighDateTime) << 32 | u64::from(it.dwLowDateTime));
    is_known.then_some(ticks.map(|it| (it / 10) as f64))
}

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
