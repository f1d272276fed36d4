//! Launches that CPU lanes and several GPUs share. `--gpus 0,0` opens two devices on one adapter.

use super::gpus::{ON_GPU, has_gpu};
use super::{Script, assert_fails, assert_prints, finish, run};
use serde_json::Value;

const COUNT: u64 = 40_000;
/// It stores bytes that share words, makes objects, folds in two ways and appends.
const MIXED: &str =
    "const bytes = new Uint8Array(40000), pairs = new Array(40000).fill(null), kept = [];
let sum = 0, most = 0;
for (let i = 0; i < 40000; i++) {
  let x = i;
  for (let k = 0; k < 30; k++) x = Math.imul(x ^ k, 31) >> 1;
  bytes[i] = x; pairs[i] = [x, i]; sum += Math.sqrt(i); most = Math.max(most, x);
  if (i % 3 === 0) kept.push(i);
}
const hash = (values) => values.reduce((hash, value) => (Math.imul(hash, 31) + value) | 0, 0);
console.log(hash(bytes), hash(pairs.flat()), hash(kept), sum, most);";

struct Shared {
    log: String,
    /// Those of the loop on line 3.
    iterations: Value,
    other_gpus: Value,
}

/// Checks the output against that of a serial run.
fn run_shared(source: &str, flags: &[&str], variables: &[(&str, &str)]) -> Shared {
    let script = Script::new(source);
    let mut command = script.command("run", &[&ON_GPU[..], flags].concat());
    command.args(["--report", "report.json"]);
    command.env("LATERAL_NATIVE_LOG", "1");
    let outcome = finish(command.envs(variables.iter().copied()));
    assert_prints(&outcome, &run(source, &[]).stdout);
    let text = std::fs::read_to_string(script.0.path().join("report.json")).unwrap();
    let report: Value = serde_json::from_str(&text).unwrap();
    let mut loops = report["loops"].as_array().unwrap().iter();
    Shared {
        log: outcome.stderr,
        iterations: loops.find(|it| it["line"] == 3).unwrap()["iterations"].clone(),
        other_gpus: report["other_gpus"].clone(),
    }
}

const ALWAYS: (&str, &str) = ("LATERAL_SHARE_ALWAYS", "1");
const TWO_GPUS: [&str; 4] = ["--gpus", "0,0", "--tier", "interpreter"];

#[test]
fn one_launch_runs_on_cpu_lanes_and_the_gpu_at_once() {
    for tier in ["interpreter", "compiled"]
        .into_iter()
        .filter(|_| has_gpu())
    {
        let Shared {
            log, iterations, ..
        } = run_shared(MIXED, &["--tier", tier], &[ALWAYS]);
        let is_whole = |line: &str| {
            line.contains("launched 40000 of")
                && line.contains("several devices")
                && line.ends_with("None")
        };
        assert!(log.lines().any(is_whole), "{log}");
        let [cpu, gpu] = ["cpu", "gpu"].map(|device| iterations[device].as_u64().unwrap());
        assert!(cpu > 0 && gpu > 0 && cpu + gpu == COUNT, "{iterations}");
    }
}

/// The GPU takes the first fifth, so the two iterations are on different devices.
#[test]
fn a_dependence_between_devices_is_found() {
    let source = "const out = new Int32Array(40000);
const source = (i) => (i === 30011 ? 1234 : i);
for (let i = 0; i < 40000; i++) out[i] = out[source(i)] + i;
console.log(out[30011]);";
    for tier in ["interpreter", "compiled"]
        .into_iter()
        .filter(|_| has_gpu())
    {
        let Shared { log, .. } = run_shared(source, &["--tier", tier], &[ALWAYS]);
        assert!(log.contains("Some((0, Shared))"), "{log}");
    }
}

#[test]
fn two_gpus_share_a_launch() {
    if has_gpu() {
        let shared = run_shared(MIXED, &TWO_GPUS, &[]);
        let second = shared.other_gpus[0]["iterations"].as_u64().unwrap();
        assert_eq!(shared.iterations["gpu"], COUNT, "{}", shared.log);
        assert!(0 < second && second < COUNT, "{}", shared.log);
    }
}

#[test]
fn a_slow_gpu_draws_no_more_than_its_first_slice() {
    if has_gpu() {
        let shared = run_shared(MIXED, &TWO_GPUS, &[ALWAYS, ("LATERAL_FAULT", "slow:0")]);
        let slices = shared.log.lines().filter(|it| it.contains("GPU 1 ran"));
        let launches = shared.log.matches("several devices").count();
        assert!((1..=launches).contains(&slices.count()), "{}", shared.log);
    }
}

#[test]
fn the_others_take_over_from_a_gpu_that_is_lost_in_a_launch() {
    for fault in ["lost:0", "lost:1"].into_iter().filter(|_| has_gpu()) {
        let shared = run_shared(MIXED, &TWO_GPUS, &[("LATERAL_FAULT", fault)]);
        let log = shared.log;
        assert!(log.contains("the other devices take over"), "{log}");
        assert_eq!(shared.iterations["gpu"], COUNT, "{log}");
        assert_eq!(shared.other_gpus, Value::Array(Vec::new()));
    }
}

#[test]
fn a_gpu_that_does_not_exist_is_refused() {
    if has_gpu() {
        let outcome = run(MIXED, &[&ON_GPU[..], &["--gpus", "99"]].concat());
        assert_eq!(outcome.stdout, "");
        assert_fails(&outcome, 1, &["there is no GPU 99"]);
    }
}
