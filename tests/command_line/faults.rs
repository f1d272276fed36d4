//! A GPU or a cache that fails changes nothing but the time, and adds one warning.

use super::failing_driver::plan_fault;
use super::gpus::{ON_GPU, has_gpu};
use super::{Outcome, Report, Script, TWO_LOOPS, TWO_LOOPS_OUTPUT, assert_prints, finish};
use std::fs;

/// Its launches leave data on the GPU, allocate, fold, print and flatten, with effects between them.
const EVERY_STAGE: &str = "const fs = require('fs'), n = 20000, a = new Float64Array(n);
fs.appendFileSync('log.txt', 'a');
for (let round = 0; round < 2; round++) {
  for (let i = 0; i < n; i++) a[i] += i * 0.5;
  console.log(round, a[n - 1 - 5000 * round]);
}
const points = Array.from({ length: 300 }, (_, i) => ({ i, x: a[i * 60] }));
for (let i = 0; i < 300; i++) if (i % 100 === 7) console.log(points[i].x);
fs.appendFileSync('log.txt', 'b');
const rows = [];
for (let y = 0; y < 8; y++) { const row = []; for (let x = 0; x < 200; x++) row.push(a[x * y]); rows.push(row); }
let sum = 0;
for (let i = 0; i < n; i++) sum += a[i] / 3;
console.log(sum, rows[7][199], fs.readFileSync('log.txt', 'utf8'));
";

fn warnings(outcome: &Outcome) -> usize {
    let lines = || outcome.stderr.lines();
    assert!(
        lines().all(|line| line.starts_with("lateral: warning: ")),
        "{outcome:?}"
    );
    lines().count()
}

/// Moves the fault on by one operation at a time, until the run is over before it strikes. Returns
/// the warnings.
fn strike_everywhere(kind: &str, source: &str, flags: &[&str]) -> Vec<String> {
    let expected = finish(&mut Script::new(source).command("run", &[])).stdout;
    let mut seen = Vec::new();
    // The device is warmed up with three dispatches that have no lanes, and so nothing to finish.
    for spared in if kind == "killed" { 3.. } else { 0.. } {
        let script = Script::new(source);
        let mut command = script.command("run", flags);
        command.args(["--report", "report.json"]);
        if kind == "compile" {
            // With a warm cache, a loop's shader is compiled before the interpreter's.
            command.env("LATERAL_CACHE_DIR", script.path().with_file_name("cache"));
        }
        if matches!(kind, "memory" | "compile") {
            command.env("LATERAL_FAULT", format!("{kind}:{spared}"));
        } else {
            plan_fault(&mut command, kind, spared);
        }
        let outcome = finish(&mut command);
        assert_prints(&outcome, &expected);
        if warnings(&outcome) == 0 {
            let report = Report::read(&script.path().with_file_name("report.json"));
            assert!(
                report.loops.iter().any(|it| it.iterations.gpu > 0),
                "{report:?}"
            );
            break;
        }
        assert_eq!(warnings(&outcome), 1, "{outcome:?}");
        seen.push(outcome.stderr);
    }
    seen
}

#[track_caller]
fn assert_mentioned(warnings: &[String], phrases: &[&str]) {
    for phrase in phrases {
        assert!(
            warnings.iter().any(|it| it.contains(phrase)),
            "no {phrase:?} in {warnings:#?}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_device_can_be_lost_at_any_stage() {
    if has_gpu() {
        let warnings = strike_everywhere("lost", EVERY_STAGE, &ON_GPU);
        assert_mentioned(&warnings, &["the CPU takes over", "the CPU computes again"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_series_outlives_the_device() {
    let source = "const cells = new Float64Array(9000);
for (let step = 0; step !== 5; step++) for (let i = 0; i < 9000; i++) cells[i] += i + step;
console.log(cells[1], cells[8999]);";
    let flags = [&ON_GPU[..], &["--tier", "compiled"]].concat();
    for kind in ["lost", "killed"].into_iter().filter(|_| has_gpu()) {
        let warnings = strike_everywhere(kind, source, &flags);
        assert_mentioned(&warnings, &["the CPU computes again"]);
    }
}

/// What it prints early and late agrees only if no number that was shown has been drawn again.
const DRAWS: &str =
    "const fs = require('fs'), n = 20000, a = new Float64Array(n), b = new Float64Array(n);
for (let i = 0; i < n; i++) b[i] = i;
for (let i = 0; i < n; i++) a[i] = DRAW;
const started = Date.now() + performance.now();
for (let i = 0; i < n; i++) b[i] += a[i];
fs.appendFileSync('log.txt', `${a[n - 1]}`);
for (let round = 0; round < 2; round++) for (let i = 0; i < n; i++) b[i] += 1;
console.log(fs.readFileSync('log.txt', 'utf8') === `${a[n - 1]}`, Math.floor(b[n - 1]));
";

#[test]
#[cfg(target_os = "linux")]
fn a_run_without_a_seed_outlives_the_device() {
    // A probe does not see the second kind of draw.
    for draw in ["Math.random()", "i === n - 1 ? Math.random() : 0"] {
        if has_gpu() {
            let warnings = strike_everywhere("lost", &DRAWS.replace("DRAW", draw), &ON_GPU);
            assert_mentioned(&warnings, &["the CPU computes again"]);
            // Forced devices happen to split alike, so the output alone would not show a second run.
            assert_mentioned(&warnings[warnings.len() - 1..], &["the CPU takes over"]);
        }
    }
}

/// Metal reports work that its watchdog has ended as a success.
#[test]
#[cfg(target_os = "linux")]
fn work_that_ends_early_without_a_word_is_noticed() {
    for (kind, tier) in [
        ("dropped", "interpreter"),
        ("killed", "interpreter"),
        ("killed", "compiled"),
    ] {
        if has_gpu() {
            let flags = [&ON_GPU[..], &["--tier", tier]].concat();
            let warnings = strike_everywhere(kind, TWO_LOOPS, &flags);
            assert!(!warnings.is_empty());
            assert!(warnings.iter().all(|it| it.contains("unfinished")));
        }
    }
}

#[test]
fn any_allocation_can_fail() {
    if has_gpu() {
        let warnings = strike_everywhere("memory", EVERY_STAGE, &ON_GPU);
        assert_mentioned(&warnings, &["no memory for a launch"]);
    }
}

#[test]
fn any_shader_can_be_refused() {
    if has_gpu() {
        let flags = [&ON_GPU[..], &["--tier", "compiled"]].concat();
        let warnings = strike_everywhere("compile", TWO_LOOPS, &flags);
        assert_mentioned(
            &warnings,
            &["the CPU takes over", "the loop is interpreted"],
        );
    }
}

#[test]
fn processes_share_a_cache_and_mend_it() {
    let script = Script::new(TWO_LOOPS);
    let cache = script.path().with_file_name("cache");
    let run = || {
        let mut command = script.command(
            "run",
            &["--parallel", "--device", "cpu", "--tier", "compiled"],
        );
        let outcome = finish(command.env("LATERAL_CACHE_DIR", &cache));
        assert_prints(&outcome, TWO_LOOPS_OUTPUT);
        warnings(&outcome)
    };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(run(), 0));
        }
    });
    for entry in fs::read_dir(&cache).unwrap() {
        let path = entry.unwrap().path();
        let damaged: Vec<u8> = fs::read(&path).unwrap().into_iter().rev().collect();
        fs::write(path, damaged).unwrap();
    }
    assert_eq!([run(), run()], [1, 0]);
}
