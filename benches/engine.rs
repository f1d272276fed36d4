//! The engine's fixed and per-step costs: starting, compiling, dispatching, launching, and calls
//! from Rust.

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use lateral::{DeviceChoice, Engine, Options, Source};
use lateral_compiler::{Goal, Streams, compile_script};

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
        bencher.iter(|| compile_script(&source.units, Goal::CommonJs, Streams::ByLaunch))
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

/// Warm calls from Rust, with their copies.
fn library(criterion: &mut Criterion) {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Point {
        x: f64,
        y: f64,
    }
    let mut engine = engine(Some(DeviceChoice::Auto)).expect("the CPU is there");
    let mut define = |text| engine.eval(text).expect("it is a function");
    let [scale, swap] = ["x => x * 3", "p => ({ x: p.y, y: p.x })"].map(&mut define);
    let mut group = criterion.benchmark_group("library");
    for (name, count) in [("10 numbers", 10), ("100,000 numbers", 100_000)] {
        let xs = vec![0.5; count];
        group.bench_function(name, |bencher| {
            bencher.iter(|| engine.map::<Vec<f64>>(&scale, &xs).expect("it runs"))
        });
    }
    let points = vec![Point { x: 0.5, y: 1.5 }; 100_000];
    group.bench_function("100,000 structs", |bencher| {
        bencher.iter(|| engine.map::<Vec<Point>>(&swap, &points).expect("it runs"))
    });
}

criterion_group!(benches, start_and_compile, dispatch, launch, library);
criterion_main!(benches);
