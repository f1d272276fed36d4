//! Regular expressions in the middle of a launch, and against the clock.

use super::{assert_fails, run};

#[test]
fn lanes_can_make_patterns_from_text() {
    let source = r"const sum = Array.from({ length: 3000 }, (_, i) => {
            return +new RegExp(`^k${i % 500}=(\\d+)`).exec(`k${i % 500}=${i};`)[1];
        }).reduce((a, b) => a + b);
        console.log(sum);";
    for tier in ["interpreter", "compiled"] {
        let flags = ["--parallel", "--device", "cpu", "--explain", "--tier", tier];
        let outcome = run(source, &flags);
        assert_eq!(outcome.stdout, "4498500\n");
        let explanation = outcome.stderr;
        assert!(
            explanation.contains(":1: iterations: 3000 on CPU lanes"),
            "{explanation}"
        );
    }
}

#[test]
fn a_timeout_stops_a_pattern_that_takes_exponential_time() {
    let outcome = run("/^(a+)+$/.test('a'.repeat(60) + 'b')", &["--timeout", "1"]);
    assert_fails(&outcome, 1, &["RangeError: the script timed out"]);
}
