//! The engine's fixed and per-step costs: starting, compiling, dispatching and launching.

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use lateral::{DeviceChoice, Engine, Options, Source};
use lateral_compiler::{Goal, compile_script};

const TURNS: u64 = 100_000;
const LAUNCHES: u64 = 50;

/// `None` for a GPU that is not there.
fn engine(device: Option<DeviceChoice>) -> Option<Engine> {
    let mut options = Options::default();
    options.parallel = device.is_some();
    options.device = device.unwrap_or_default();
    options.captures_output = true;
    Engine::with_options(options).ok()
}

fn run(engine: &mut Engine, script: &str) {
    assert_eq!(
        engine.run(Source::new("bench.js", script)),
        Ok(0),
        "{}",
        engine.take_output()
    );
}

fn start_and_compile(criterion: &mut Criterion) {
    criterion.bench_function("start", |bencher| bencher.iter(|| engine(None)));
    let source = Source::new("path_tracer.js", include_str!("workloads/path_tracer.js"));
    let mut group = criterion.benchmark_group("compile");
    group.throughput(Throughput::Bytes(source.units.len() as u64));
    group.bench_function("path_tracer", |bencher| {
        bencher.iter(|| compile_script(&source.units, Goal::CommonJs))
    });
}

/// One turn of a serial loop.
fn dispatch(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("dispatch");
    group.throughput(Throughput::Elements(TURNS));
    for (name, set_up, body) in [
        ("empty", "", ""),
        ("arithmetic", "let x = 0.5;", "x = x * 0.999 + i;"),
        (
            "property",
            "const point = { x: 1 };",
            "point.x = point.x ^ i;",
        ),
        ("call", "const same = (x) => x;", "same(i);"),
        ("allocation", "let last;", "last = { i };"),
    ] {
        let script = format!("{set_up} for (let i = 0; i < {TURNS}; i++) {{ {body} }}");
        let start = || engine(None).expect("the CPU is there");
        group.bench_function(name, |bencher| {
            bencher.iter_batched_ref(
                start,
                |engine| run(engine, &script),
                BatchSize::PerIteration,
            )
        });
    }
}

/// One launch of a loop that does next to nothing, with its probe.
fn launch(criterion: &mut Criterion) {
    let script = format!(
        "const cells = new Int32Array(256);
         let launches = 0;
         do {{ for (let i = 0; i < cells.length; i++) cells[i] += i; }} while (++launches !== {LAUNCHES});"
    );
    let mut group = criterion.benchmark_group("launch");
    group
        .throughput(Throughput::Elements(LAUNCHES))
        .sample_size(10);
    for (name, device) in [("cpu", DeviceChoice::Cpu), ("gpu", DeviceChoice::Gpu)] {
        let Some(mut engine) = engine(Some(device)) else {
            eprintln!("launch/{name} is skipped: no GPU was found");
            continue;
        };
        run(&mut engine, &script);
        assert_eq!(engine.report().loops[0].launches, LAUNCHES);
        group.bench_function(name, |bencher| bencher.iter(|| run(&mut engine, &script)));
    }
}

criterion_group!(benches, start_and_compile, dispatch, launch);
criterion_main!(benches);
