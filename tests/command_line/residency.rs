//! Large arrays stay on the GPU between launches: through filters, collections and time steps.

use super::gpus::{ON_GPU, has_gpu};
use super::{Script, assert_prints, finish, run};

/// Checks the output against that of a serial run, and gives the log.
fn log_of(source: &str) -> String {
    let script = Script::new(source);
    let mut command = script.command("run", &ON_GPU);
    command
        .args(["--tier", "compiled"])
        .env("LATERAL_UNTIMED_SERIES", "1");
    let outcome = finish(command.env("LATERAL_NATIVE_LOG", "1"));
    assert_prints(&outcome, &run(source, &[]).stdout);
    outcome.stderr
}

#[test]
fn a_filter_in_a_chain_is_packed_on_the_gpu() {
    let source = "const numbers = Array.from({ length: 150000 }, (_, i) => i);
const kept = numbers.map((x) => x * 7).filter((x) => x % 3 === 0 && x < 600000);
const boxes = kept.concat(numbers).map((x) => ({ x })).filter((it) => it.x & 1);
console.log(kept.length, kept.map((x, i) => x ^ i).reduce((a, b) => (a + b) | 0), boxes[0], boxes.at(-1));";
    if has_gpu() {
        let log = log_of(source);
        assert!(log.contains("packed 28572 elements"), "{log}");
        assert!(log.contains("packed 89286 elements"), "{log}");
    }
}

/// Only the blocks on the GPU point at the two objects while the garbage is collected.
#[test]
fn a_collection_finds_the_pointers_in_a_block_on_the_gpu() {
    let source = "const range = Array.from({ length: 600000 }, (_, i) => i);
const plain = range.map((i) => i * 0.5);
const mixed = range.map((i) => (i % 250000 === 1234 && i > 2000 ? { i } : i));
let garbage = [];
while (garbage.length < 40) garbage = [...garbage, new Float64Array(1e6)];
console.log(plain[599999], mixed[251234], mixed[501234], mixed[599999]);";
    if has_gpu() {
        let log = log_of(source);
        assert!(log.contains("the GPU found 0 pointers"), "{log}");
        assert!(log.contains("the GPU found 2 pointers"), "{log}");
    }
}

/// The lengths of the series that the log gives this verdict.
fn series_in(log: &str, verdict: &str) -> Vec<u32> {
    let phrase = format!("{verdict} a series of ");
    let length = |line: &str| line.split_once(&phrase)?.1.split(' ').next()?.parse().ok();
    log.lines().filter_map(length).collect()
}

/// Runs the script with each argument, and checks whether a series was undone.
fn assert_goes_in_series(script: &str, runs: &[(u32, bool)]) {
    for &(argument, undoes) in runs.iter().filter(|_| has_gpu()) {
        let log = log_of(&script.replace("process.argv[2]", &argument.to_string()));
        let [settled, undone] = ["settled", "undid"].map(|it| series_in(&log, it));
        assert_eq!(!undone.is_empty(), undoes, "{log}");
        assert!(
            settled.iter().chain(&undone).any(|&steps| steps > 1),
            "{log}"
        );
    }
}

#[test]
fn time_steps_go_in_series_which_the_spine_can_end_and_a_lane_can_undo() {
    assert_goes_in_series(
        include_str!("time-steps.js"),
        &[(4, false), (5, true), (11, true)],
    );
}

/// What comes before the inner loop fails before the step is dispatched, and needs no undo.
#[test]
fn flattened_nests_go_in_series_too() {
    let runs = [0, 1, 2, 3, 4, 5].map(|surprise| (surprise, surprise >= 3));
    assert_goes_in_series(include_str!("nested-steps.js"), &runs);
}
