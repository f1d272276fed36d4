//! What a Rust program sees of the `lateral` crate.

mod devices;
#[cfg(target_os = "linux")]
#[path = "../failing-driver/mod.rs"]
mod failing_driver;
mod failures;
#[cfg(target_os = "linux")]
mod faults;
mod memory;
mod operations;
mod stops;
mod values;

use lateral::{Builder, DeviceChoice, Engine, Error, Exception, LoopReport};
use serde::de::DeserializeOwned;

fn engine() -> Engine {
    on_cpu().build().unwrap()
}

fn on_cpu() -> Builder {
    Engine::builder().device(DeviceChoice::Cpu)
}

/// `None` if there is no GPU, unless the environment requires one.
fn on_gpu(builder: Builder) -> Option<Engine> {
    let engine = builder.device(DeviceChoice::Gpu).build();
    let is_required = std::env::var_os("LATERAL_REQUIRE_GPU").is_some_and(|value| value == "1");
    match engine {
        Err(Error::Gpu(_)) if !is_required => None,
        engine => Some(engine.unwrap()),
    }
}

fn value_of<T: DeserializeOwned>(engine: &mut Engine, text: &str) -> Result<T, Error> {
    let handle = engine.eval(text)?;
    engine.get(&handle)
}

#[track_caller]
fn thrown<T: std::fmt::Debug>(result: Result<T, Error>) -> Exception {
    match result {
        Err(Error::Thrown(exception)) => *exception,
        other => panic!("nothing was thrown: {other:?}"),
    }
}

/// The one entry that the report has for the text of this name.
#[track_caller]
fn loop_of(engine: &mut Engine, name: &str) -> LoopReport {
    let report = engine.report();
    match &report
        .loops
        .iter()
        .filter(|it| it.file == name)
        .collect::<Vec<_>>()[..]
    {
        &[entry] => entry.clone(),
        _ => panic!("{name} does not have one loop:\n{report}"),
    }
}
