//! A short launch on one adapter, whose results are compared with the CPU's.

use crate::gpu::{Device, OpenError, Request};
use crate::platform::clock::Instant;
use crate::{Builder, DeviceChoice, Engine, Error, Options, SharedGpu, Source, Tier};

const ITERATIONS: u64 = 2048;

/// Exact doubles, and bytes whose neighbours belong to other lanes. No value changes its type, and each
/// array has pages to itself, so compiled code never needs the interpreter.
const SCRIPT: &str = "const doubles = new Float64Array(1 << 16), bytes = new Uint8Array(1 << 16);
for (let i = 0; i < 2048; i++) {
  doubles[i] = Math.sqrt(i + 0.5) / ((i + 0.5) * 0.1 - 7.3001);
  bytes[i] = Math.imul(i, 40503) >> 7;
}
console.log(doubles.subarray(0, 2048).join(), bytes.subarray(0, 2048).join());";

/// What the script prints, and how many iterations the GPU ran.
fn run(builder: Builder) -> Result<(String, u64), Error> {
    let mut engine = builder.capture_output(true).build()?;
    engine.run(Source::new("self-test.js", SCRIPT))?;
    let report = engine.report();
    let on_gpu = report.loops.iter().map(|it| it.iterations.gpu).sum();
    Ok((engine.take_output(), on_gpu))
}

/// Returns how many iterations the adapter ran.
fn check(adapter: usize) -> Result<u64, String> {
    let request = Request {
        adapters: vec![adapter],
        allows_software: true,
        omits_interpreter: true,
        ..Request::default()
    };
    let device = Device::open(&request).map_err(|error| match error {
        OpenError::Missing(error) | OpenError::Faulty(error) => error.to_string(),
    })?;
    let options = Options {
        parallel: true,
        device: DeviceChoice::Gpu,
        tier: Tier::Compiled,
        counts_iterations: true,
        ..Options::default()
    };
    let with_gpu = Builder::from(options).shared_gpu(&SharedGpu::holding(device));
    let (printed, on_gpu) = run(with_gpu).map_err(|error| error.to_string())?;
    let (expected, _) = run(Engine::builder().parallel(false)).map_err(|it| it.to_string())?;
    if printed != expected {
        return Err("its results differ from the CPU's".to_owned());
    }
    match on_gpu > ITERATIONS / 2 {
        true => Ok(on_gpu),
        false => Err(format!("it ran {on_gpu} of {ITERATIONS} iterations")),
    }
}

/// Runs a small compiled loop on the adapter with this number in [`devices`](crate::devices), and
/// says whether it gave the CPU's results.
pub fn self_test(adapter: usize) -> Result<String, String> {
    let started = Instant::now();
    let outcome = check(adapter);
    let seconds = started.elapsed().as_secs_f64();
    outcome
        .map(|count| format!("passed in {seconds:.2} s: {count} iterations agree with the CPU"))
        .map_err(|why| format!("FAILED after {seconds:.2} s: {why}"))
}
