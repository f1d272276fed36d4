//! The flags with which users hold a run to account: `--timeout`, `--verify` and `--require-parallel`.

use super::{Script, TWO_LOOPS, TWO_LOOPS_OUTPUT, assert_fails, assert_prints, finish, run};
use std::fs;

const ON_CPU: [&str; 2] = ["--device", "cpu"];

#[test]
fn a_timeout_ends_an_endless_script_and_keeps_its_output() {
    for endless in ["for (;;);", "setInterval(() => {}, 1e6);"] {
        let outcome = run(&format!("console.log(1); {endless}"), &["--timeout", "1.5"]);
        assert_fails(
            &outcome,
            1,
            &["RangeError: the script timed out after 1.5s"],
        );
        assert_eq!(outcome.stdout, "1\n");
    }
    assert_prints(&run(TWO_LOOPS, &["--timeout", "500"]), TWO_LOOPS_OUTPUT);
    assert_fails(&run("", &["--timeout", "0"]), 2, &["positive number"]);
}

#[test]
fn verifying_repeats_no_effect() {
    let effects = "const fs = require('fs');
        fs.appendFileSync('log.txt', String(Date.now() + performance.now()).length > 0 ? 'once' : '');
        console.error(fs.readFileSync('log.txt', 'utf8'), Math.random() < 1);
        setTimeout(() => console.error(process.hrtime().length), 5);";
    let script = Script::new(&format!("{TWO_LOOPS}{effects}"));
    let outcome = finish(
        script
            .command("run", &ON_CPU)
            .args(["--verify", "--explain"]),
    );
    assert_prints(&outcome, TWO_LOOPS_OUTPUT);
    assert!(
        outcome.stderr.starts_with("once true\n2\n"),
        "{}",
        outcome.stderr
    );
    assert!(
        outcome.stderr.contains("on CPU lanes"),
        "{}",
        outcome.stderr
    );
    let log = fs::read_to_string(script.path().with_file_name("log.txt"));
    assert_eq!(log.unwrap(), "once");
}

#[test]
fn a_loop_can_be_required_to_split() {
    let require = |line| {
        run(
            TWO_LOOPS,
            &[&ON_CPU[..], &["--require-parallel", line]].concat(),
        )
    };
    assert_prints(&require("2"), TWO_LOOPS_OUTPUT);
    assert_fails(&require("3"), 1, &["script.js:3: the loop was not split: "]);
    assert_fails(&require("4"), 1, &["no hot loop starts on this line"]);
}
