//! What one run leaves in the cache for the next, and how a run moves between devices.

use super::gpus::{ON_GPU, has_gpu};
use super::{Report, Script, assert_prints, finish, run, scratch_folder};
use std::fs;
use std::path::Path;

/// Each iteration needs the one before if `CHAINED` is set.
const EITHER_WAY: &str = "const out = new Float64Array(40000), back = process.env.CHAINED ? 1 : 0;
function fill() { for (let i = 1; i < out.length; i++) {
  let x = out[i - back] + i;
  for (let k = 0; k < 400; k++) x = Math.sqrt(x + k);
  out[i] = x;
} }
for (let round = 0; round !== 4; round++) fill();
console.log(out.reduce((a, b) => a + b));";

/// Gives the output and the log.
fn run_with(script: &Script, cache: &Path, device: &str, chained: &str) -> (String, String) {
    let mut command = script.command("run", &["--parallel", "--device", device]);
    command.env("LATERAL_CACHE_DIR", cache.join("cache"));
    let outcome = finish(command.envs([("LATERAL_NATIVE_LOG", "1"), ("CHAINED", chained)]));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    (outcome.stdout, outcome.stderr)
}

fn serial_output(script: &Script, chained: &str) -> String {
    finish(script.command("run", &[]).env("CHAINED", chained)).stdout
}

#[test]
fn a_loop_that_earlier_runs_have_tried_in_vain_is_not_probed_again() {
    let (script, cache) = (Script::new(EITHER_WAY), scratch_folder());
    let expected = serial_output(&script, "1");
    let logs = [(); 4].map(|()| {
        let (output, log) = run_with(&script, cache.path(), "auto", "1");
        assert_eq!(output, expected);
        log
    });
    assert!(logs[0].contains(" of fill"), "{}", logs[0]);
    // A run that a busy machine has slowed down forgives the loop, so not every later one skips it.
    let skips = |log: &String| log.contains("retired fill") && !log.contains(" of fill");
    assert!(logs[1..].iter().any(skips), "{logs:?}");
}

#[test]
fn a_stale_or_damaged_hint_changes_no_result() {
    let (script, cache) = (Script::new(EITHER_WAY), scratch_folder());
    let (_, log) = run_with(&script, cache.path(), "cpu", "");
    assert!(log.contains("launched 39999 of fill"), "{log}");
    let expected = serial_output(&script, "1");
    assert_eq!(run_with(&script, cache.path(), "cpu", "1").0, expected);

    let files = fs::read_dir(cache.path().join("cache")).unwrap();
    let hints: Vec<_> = (files.map(Result::unwrap))
        .filter(|it| it.file_name().to_string_lossy().starts_with("hints"))
        .collect();
    assert_eq!(hints.len(), 1);
    fs::write(hints[0].path(), "no hints at all").unwrap();
    let (output, log) = run_with(&script, cache.path(), "cpu", "1");
    assert_eq!(output, expected);
    assert!(log.contains("is damaged"), "{log}");
}

/// `OFFSET` and `STEP` change what the loop writes and which types it meets, but not the script.
const PLANNED: &str = "const out = new Float64Array(90000), { OFFSET = 0, STEP = 1 } = process.env;
const offset = +OFFSET, step = +STEP;
function fill() { for (let i = 0; i < 40000; i++) {
  let x = i;
  for (let k = 0; k < 200; k++) x = (x + step * k) % 1009;
  out[i + offset] += x + out[i];
} }
fill();
console.log(out.join().length, out[40000], out[39999]);";

#[test]
fn a_warm_run_launches_with_no_probe_and_a_stale_plan_changes_no_result() {
    let devices = ["cpu", "gpu"]
        .into_iter()
        .filter(|&it| it == "cpu" || has_gpu());
    for device in devices {
        // No earlier run has had this text, so the cache has no hints for it.
        let script = Script::new(&format!("{PLANNED} // {}", fastrand::u64(..)));
        let log_with = |variables: &[(&str, &str)]| {
            let serial = finish(script.command("run", &[]).envs(variables.iter().copied()));
            let mut command = script.command("run", &["--parallel", "--device", device]);
            command
                .args(["--tier", "compiled"])
                .envs(variables.iter().copied());
            let outcome = finish(command.env("LATERAL_NATIVE_LOG", "1"));
            assert_prints(&outcome, &serial.stdout);
            outcome.stderr
        };
        let is_probed = |log: &str| {
            log.lines()
                .any(|it| it.contains("rehearsed") && it.contains("of fill"))
        };
        let cold = log_with(&[]);
        assert!(is_probed(&cold), "{cold}");
        let warm = log_with(&[]);
        assert!(
            warm.contains("launched 40000 of fill") && !is_probed(&warm),
            "{warm}"
        );
        for stale in [("OFFSET", "45000"), ("OFFSET", "7"), ("STEP", "0.25")] {
            log_with(&[stale]);
            log_with(&[]);
        }
    }
}

/// An argument that no earlier run has had keeps their hints from applying.
#[test]
fn cpu_lanes_hand_a_running_loop_to_the_gpu() {
    let source = "const out = new Int32Array(3e6);
for (let i = 0; i < out.length; i++) { let x = i; for (let k = 0; k < 500; k++) x = Math.imul(x ^ k, 31) >> 1; out[i] = x; }
console.log(out.reduce((a, b) => a ^ b));";
    if !has_gpu() {
        return;
    }
    let (script, expected) = (Script::new(source), run(source, &[]).stdout);
    let report = script.0.path().join("report.json");
    // The first run fills the cache, so that the driver is not still compiling when the loop ends.
    assert_prints(&finish(&mut script.command("run", &ON_GPU)), &expected);
    let is_shared = |_| {
        let unseen = fastrand::u64(..).to_string();
        let flags = ["--parallel", "--report", "report.json", "--", &unseen];
        let mut command = script.command("run", &flags);
        assert_prints(
            &finish(command.env("LATERAL_TRUST_SOFTWARE_GPU", "1")),
            &expected,
        );
        let iterations = Report::read(&report).iterations_at(&script.path(), 2);
        iterations.cpu > 0 && iterations.gpu > 0
    };
    assert!((0..5).any(is_shared), "{:?}", Report::read(&report));
}
