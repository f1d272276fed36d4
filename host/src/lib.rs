//! Lateral runs ordinary JavaScript, and splits its independent loops across the GPU or the CPU's
//! cores. It prints what node prints.
//!
//! ```
//! let mut engine = lateral::Engine::new()?;
//! let f = engine.eval("const k = 3; x => x * k")?;
//! let ys: Vec<f64> = engine.map(&f, &[1.0, 2.0, 3.0])?;
//! assert_eq!(ys, [3.0, 6.0, 9.0]);
//! # Ok::<(), lateral::Error>(())
//! ```
//!
//! [`Engine::map`] and its kin take slices, index ranges and [`DeviceArray`]s. [`Engine::builder`]
//! chooses the device and the limits. An engine can also run a whole script, as the command does:
//!
//! ```
//! use lateral::{DeviceChoice, Engine, Options, Source};
//!
//! let mut options = Options::default();
//! options.parallel = true;
//! options.device = DeviceChoice::Cpu;
//! options.captures_output = true;
//! let mut engine = Engine::with_options(options)?;
//! let script = "let sum = 0; for (let i = 0; i < 1000; i++) sum += i; console.log(sum);";
//! assert_eq!(engine.run(Source::new("sum.js", script))?, 0);
//! assert_eq!(engine.take_output(), "499500\n");
//! assert_eq!(engine.report().loops[0].iterations.cpu, 1000);
//! # Ok::<(), lateral::Error>(())
//! ```

mod api;
mod background;
mod calls;
mod engine;
mod error;
#[cfg(target_family = "wasm")]
#[doc(hidden)]
pub mod extras;
mod gpu;
mod launch;
mod machine;
mod native;
mod options;
mod platform;
#[cfg_attr(target_family = "wasm", path = "progress/browser.rs")]
mod progress;
mod real_path;
mod report;
mod rerun;
mod self_test;
mod source;
mod spine;
#[doc(hidden)]
#[cfg_attr(target_family = "wasm", path = "standard_streams/browser.rs")]
pub mod standard_streams;
mod stop;
mod tier;
mod unit_cache;
mod warning;

pub use api::{Builder, DeviceArray, Element, Input, Output, SharedGpu};
pub use engine::{Engine, inspect};
pub use error::{Error, Exception};
// For `benches/handwritten`, whose shaders need the same exact arithmetic.
#[doc(hidden)]
pub use gpu::{Context, GpuError};
pub use machine::handles::Handle;
pub use options::{DeviceChoice, Options, Tier};
#[doc(hidden)]
pub use real_path::real_path;
pub use report::{Blocker, Iterations, LoopReport, OtherGpu, Report, SourcePlace};
pub use self_test::self_test;
pub use source::Source;
pub use stop::Interrupter;

/// A description of each adapter: its limits, its form of the kernel, and how it does exact numbers.
pub fn devices() -> Vec<String> {
    gpu::describe_adapters()
        .iter()
        .enumerate()
        .map(|(number, adapter)| format!("{number}: {adapter}"))
        .collect()
}

#[doc(hidden)]
pub use gpu::{delegate_compiling, start_compiler};

/// Fills the cache with the GPU code that a run did not wait for.
#[doc(hidden)]
pub fn finish_compiling(script_digest: Option<u64>) {
    let request = gpu::Request {
        script: script_digest,
        ..Default::default()
    };
    if let Some(_only_one) = gpu::DiskCache::for_user(()).try_lock()
        && let Ok(mut first) = gpu::Device::open(&request)
    {
        let mut others = gpu::OtherGpus::default();
        others.open_beside(&mut first, request.script);
        for device in others.take_ready(true).iter().chain([&first]) {
            device.wait_for_driver();
            device.modules.wait_for_expected();
        }
    }
}
