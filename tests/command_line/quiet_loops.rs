//! Native code stops watching the loops that cannot gain, and still offers a run that may. A report
//! would make it count every turn, so these tests read the log.

use super::{Script, finish};

fn log_of(source: &str, device: &str, expected: &str) -> String {
    let script = Script::new(source);
    let mut command = script.command(
        "run",
        &["--parallel", "--tier", "compiled", "--device", device],
    );
    // An earlier run's hints would change what is tried.
    command.env("LATERAL_CACHE_DIR", script.0.path().join("cache"));
    let outcome = finish(command.env("LATERAL_NATIVE_LOG", "1"));
    assert_eq!(
        (outcome.status, &*outcome.stdout),
        (Some(0), expected),
        "{}",
        outcome.stderr
    );
    outcome.stderr
}

#[test]
fn a_loop_that_has_always_been_short_is_split_when_it_is_long() {
    let source =
        "function squares(out) { for (let i = 0; i < out.length; i++) out[i] = i * i; return out; }
        let rounds = 500;
        while (rounds !== 0) rounds--, squares(new Int32Array(8));
        console.log(squares(new Int32Array(5000))[4999]);";
    let log = log_of(source, "cpu", "24990001\n");
    assert!(log.contains("launched 5000 of squares"), "{log}");
}

#[test]
fn a_loop_that_keeps_failing_is_retired_until_a_much_longer_run() {
    let source = "function shift(to, from) { for (let i = 1; i < to.length; i++) to[i] = from[i - 1] * 3 + 1; }
        const chain = new Int32Array(1000), long = new Int32Array(9001);
        let rounds = 3000;
        while (rounds !== 0) rounds--, shift(chain, chain);
        shift(long, new Int32Array(9001).fill(2));
        console.log(chain[4], long[9000]);";
    let log = log_of(source, "auto", "40 7\n");
    let (_, later) = log
        .split_once("retired shift")
        .unwrap_or_else(|| panic!("{log}"));
    assert!(later.contains("rehearsed 9000 of shift"), "{log}");
}

#[test]
fn a_call_of_a_built_in_that_fails_does_not_silence_another() {
    let source =
        "const list = Array.from({ length: 200 }, (_, i) => i), long = new Array(4000).fill(2);
        let hash = 1, rounds = 300;
        function chain() { return list.map((x) => (hash = (hash * 31 + x) % 1009)); }
        function double() { return long.map((x) => x * 2); }
        while (rounds !== 0) rounds--, chain();
        console.log(double()[3999]);";
    let log = log_of(source, "cpu", "4\n");
    assert!(log.contains("launched 4000 of map"), "{log}");
}

#[test]
fn a_loop_with_an_infinite_bound_is_retired_only_once() {
    let source = "let at = 0, rounds = 200000;
        function skip(end) { for (let i = 0; i < end; i++) if (++at % 7 === 0) break; }
        while (rounds !== 0) rounds--, skip(Infinity);
        console.log(at);";
    let log = log_of(source, "auto", "1400000\n");
    assert_eq!(log.matches("retired skip").count(), 1, "{log}");
}

#[test]
fn a_quiet_loop_still_counts_the_turns_of_a_run_that_is_waiting() {
    let source = "[1, 2, 3, 4].map((x) => x);
        const list = new Array(400000).fill(2);
        const out = list.map((x, i) => (i < 9000 ? require('fs').existsSync('') : x + i));
        console.log(out[399999]);";
    let log = log_of(source, "cpu", "400001\n");
    assert!(log.contains("launched 3"), "{log}");
}
