//! What `--explain` tells a user: which loops took the time, what blocked them, and what to change.

use super::{Script, assert_fails, finish, run};
use std::fs;

/// Line 2 runs for 0.3 s and can never split. Line 1 has more turns than it needs to be listed.
const SLOW_SERIAL_LOOP: &str = "const small = []; for (let i = 0; i < 100; i++) small[i] = i;
function spin(end) { let n = 0; while (Date.now() < end) n++; return n; }
spin(Date.now() + 300);";

fn first_loop(explanation: &str) -> &str {
    let line = explanation.lines().find(|line| line.contains("% "));
    line.unwrap_or_else(|| panic!("no loop is ranked in:\n{explanation}"))
}

#[test]
fn the_loop_that_took_longest_comes_first_though_it_is_serial() {
    for tier in ["interpreter", "compiled"] {
        let outcome = run(
            SLOW_SERIAL_LOOP,
            &["--parallel", "--explain", "--tier", tier],
        );
        let first = first_loop(&outcome.stderr);
        assert!(
            first.contains("script.js:2: always on the spine"),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_loop_is_charged_for_what_it_calls_and_a_built_ins_is_listed_at_its_call() {
    let source = "function spin(end) { while (Date.now() < end); }
[1, 2, 3].forEach(() => spin(Date.now() + 50));
for (let i = 0; i < 1000; i++) { if (i % 100 === 0) spin(Date.now() + 10); }";
    for tier in ["interpreter", "compiled"] {
        let script = Script::new(source);
        let path = script.path().with_file_name("report.json");
        let mut command = script.command("run", &["--explain", "--tier", tier, "--report"]);
        finish(command.arg(&path));
        let report: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let share = |line: u32| {
            let loops = report["loops"].as_array().unwrap().iter();
            let shares = loops
                .filter(|it| it["line"] == line)
                .map(|it| it["time_share"].as_f64());
            shares.flatten().fold(0.0, f64::max)
        };
        assert!(
            (1..=3).all(|line| share(line) > 0.0 && share(line) <= 1.0),
            "{report}"
        );
    }
}

#[test]
fn only_the_first_few_loops_are_printed() {
    let loops = "for (let i = 0; i < 100; i++) sum += i;\n".repeat(20);
    let outcome = run(
        &format!("let sum = 0;\n{loops}"),
        &["--parallel", "--explain"],
    );
    assert_eq!(
        outcome.stderr.matches("script.js:").count(),
        8,
        "{}",
        outcome.stderr
    );
    assert!(
        outcome.stderr.contains("The other loops, 12 in all"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_blocker_is_quoted_with_its_file_and_the_calls_that_led_there() {
    let script = Script::new(
        "const { stat } = require('./files.js');
const found = [];
for (let i = 0; i < 500; i++) found[i] = stat(i);",
    );
    let files = "const fs = require('fs');\nexports.stat = (n) => /* \u{1b}[2J */ fs.existsSync(`${n}.txt`);";
    fs::write(script.path().with_file_name("files.js"), files).unwrap();
    let outcome =
        finish(&mut script.command("run", &["--parallel", "--device", "cpu", "--explain"]));
    let parts = [
        "through `fs.existsSync`",
        "files.js:2:",
        "fs.existsSync(`${n}.txt`)",
        "script.js:3:",
        "found[i] = stat(i);",
        "out of the loop.",
    ];
    assert!(
        has_in_order(&outcome.stderr, &parts) && !outcome.stderr.contains('\u{1b}'),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_timeout_is_explained() {
    let outcome = run(
        "let n = 0;\nfor (;;) n++;",
        &["--explain", "--timeout", "0.5"],
    );
    assert_fails(
        &outcome,
        1,
        &["script.js:2: always on the spine", "timed out after 500ms"],
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_is_explained() {
    use rustix::process::{Pid, Signal, kill_process};
    use std::io::Read;
    use std::process::Stdio;

    let script = Script::new("console.log(1);\nfor (;;);");
    let mut command = script.command("run", &["--explain", "--timeout", "60"]);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut [0; 2])
        .unwrap();
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(130), "{stderr}");
    assert!(
        stderr.contains("script.js:2: always on the spine"),
        "{stderr}"
    );
}

#[test]
fn a_conflict_is_named_with_its_write_and_its_read() {
    for (declaration, write, read, subject) in [
        ("let last = 1", "last = n", "last", "the variable `last`"),
        (
            "const box = { last: 1 }",
            "box.last = n",
            "box.last",
            "the property `last`",
        ),
        (
            "const list = [1]",
            "list[n & 0] = n",
            "list[0]",
            "an element of `list`",
        ),
        (
            "const map = new Map()",
            "map.set(n, 0)",
            "map.size",
            "what `map.set` changes",
        ),
    ] {
        let source = format!(
            "{declaration};
const recall = () => {read};
const keep = (n) => {{ {write}; }};
for (let i = 0; i < 5000; i++) {{
  const n = (recall() * 31 + i) % 100003;
  keep(n);
}}"
        );
        let outcome = run(&source, &["--parallel", "--device", "cpu", "--explain"]);
        let parts = [
            subject,
            "written at",
            "js:3:",
            "from",
            "js:6:",
            "read at",
            "js:2:",
            "from",
            "js:5:",
        ];
        assert!(has_in_order(&outcome.stderr, &parts), "{}", outcome.stderr);
    }
}

fn has_in_order(text: &str, parts: &[&str]) -> bool {
    let rest = parts
        .iter()
        .try_fold(text, |rest, part| Some(rest.split_once(part)?.1));
    rest.is_some()
}
