//! What a user sees of the command line: messages, exit statuses and reports.

#[path = "command_line/checks.rs"]
mod checks;
#[path = "command_line/explanations.rs"]
mod explanations;
#[path = "failing-driver/mod.rs"]
mod failing_driver;
#[path = "command_line/faults.rs"]
mod faults;
#[path = "command_line/gpus.rs"]
mod gpus;
mod harness;
#[path = "command_line/hints.rs"]
mod hints;
#[path = "command_line/isolation.rs"]
mod isolation;
#[path = "command_line/libraries.rs"]
mod libraries;
#[path = "command_line/limits.rs"]
mod limits;
#[path = "command_line/loading.rs"]
mod loading;
#[cfg(target_os = "linux")]
#[path = "command_line/output.rs"]
mod output;
#[path = "command_line/patterns.rs"]
mod patterns;
#[cfg(target_os = "linux")]
#[path = "command_line/progress.rs"]
mod progress;
#[path = "command_line/quiet_loops.rs"]
mod quiet_loops;
#[path = "command_line/residency.rs"]
mod residency;
#[path = "command_line/seeds.rs"]
mod seeds;
#[path = "command_line/sharing.rs"]
mod sharing;
#[cfg(target_os = "linux")]
#[path = "command_line/signals.rs"]
mod signals;
#[cfg(target_os = "linux")]
#[path = "command_line/streaming.rs"]
mod streaming;
#[cfg(target_os = "linux")]
#[path = "command_line/surroundings.rs"]
mod surroundings;

use harness::{Outcome, Report, finish, lateral, scratch_folder};
use pretty_assertions::assert_eq;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// Line 2 can be split, and line 3 cannot.
const TWO_LOOPS: &str = "const squares = new Float64Array(5000);
for (let i = 0; i < squares.length; i++) squares[i] = i * i;
for (let i = 1; i < squares.length; i++) squares[i] += squares[i - 1];
console.log(squares[4999]);
";
const TWO_LOOPS_OUTPUT: &str = "41654167500\n";

/// A script named `script.js` in a folder of its own.
struct Script(TempDir);

impl Script {
    fn new(source: &str) -> Self {
        let script = Self(scratch_folder());
        fs::write(script.path(), source).expect("a script can be written");
        script
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("script.js")
    }

    fn command(&self, subcommand: &str, flags: &[&str]) -> Command {
        let mut command = lateral();
        command
            .current_dir(self.0.path())
            .arg(subcommand)
            .arg("script.js")
            .args(flags);
        command
    }
}

fn run(source: &str, flags: &[&str]) -> Outcome {
    finish(&mut Script::new(source).command("run", flags))
}

#[track_caller]
fn assert_prints(outcome: &Outcome, stdout: &str) {
    assert_eq!(
        (outcome.status, outcome.stdout.as_str()),
        (Some(0), stdout),
        "{}",
        outcome.stderr
    );
}

#[track_caller]
fn assert_fails(outcome: &Outcome, status: i32, messages: &[&str]) {
    assert_eq!(outcome.status, Some(status), "{outcome:?}");
    for message in messages {
        assert!(
            outcome.stderr.contains(message),
            "no {message:?} in:\n{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_syntax_error_shows_its_place_and_nothing_runs() {
    let outcome = run("console.log(1);\nlet x = = 2;\n", &[]);
    assert_fails(
        &outcome,
        1,
        &["script.js:2", "let x = = 2;", "\nSyntaxError"],
    );
    assert_eq!(outcome.stdout, "");
}

#[test]
fn an_uncaught_error_shows_its_place_and_stack() {
    let source =
        "function fail() {\n  throw new RangeError('too far');\n}\nconsole.log(1);\nfail();";
    let outcome = run(source, &[]);
    let place = "script.js:2\n  throw new RangeError('too far');\n  ^\n";
    assert_fails(
        &outcome,
        1,
        &[place, "\nRangeError: too far\n    at fail (", "script.js:5"],
    );
    assert_eq!(outcome.stdout, "1\n");
}

#[test]
fn any_value_can_go_uncaught() {
    assert_fails(
        &run("throw { code: 7 };", &[]),
        1,
        &["script.js:1", "{ code: 7 }"],
    );
    assert_fails(&run("throw 'text';", &[]), 1, &["\ntext\n"]);
}

#[test]
fn an_error_in_a_timer_ends_the_run() {
    let outcome = run(
        "setTimeout(() => null.x, 1); setTimeout(() => console.log(1), 50);",
        &[],
    );
    assert_fails(
        &outcome,
        1,
        &["\nTypeError: Cannot read properties of null"],
    );
    assert_eq!(outcome.stdout, "");
}

#[test]
fn an_unhandled_rejection_is_an_error() {
    assert_fails(
        &run("Promise.reject(new TypeError('late'));", &[]),
        1,
        &["TypeError: late"],
    );
    assert_fails(
        &run("Promise.reject(4);", &[]),
        1,
        &["ERR_UNHANDLED_REJECTION"],
    );
}

#[test]
fn a_script_chooses_its_exit_status() {
    let outcome = run(
        "console.log('before'); process.exit(3); console.log('after');",
        &[],
    );
    assert_eq!(
        (outcome.status, outcome.stdout.as_str()),
        (Some(3), "before\n")
    );
    assert_eq!(run("process.exitCode = 4;", &[]).status, Some(4));
}

#[test]
fn warnings_go_to_stderr() {
    let outcome = run(
        "console.error('a', 1); console.warn([2]); console.assert(false, 'b');",
        &[],
    );
    assert_prints(&outcome, "");
    assert_eq!(outcome.stderr, "a 1\n[ 2 ]\nAssertion failed: b\n");
}

#[test]
fn bad_usage_exits_with_2() {
    assert_fails(&finish(&mut lateral()), 2, &["Usage"]);
    assert_fails(&finish(lateral().arg("run")), 2, &["SCRIPT"]);
    assert_fails(&run("", &["--paralel"]), 2, &["--paralel"]);
    assert_fails(&run("", &["--parallel", "--device", "tpu"]), 2, &["tpu"]);
}

#[test]
fn a_missing_file_is_named() {
    assert_fails(
        &finish(lateral().args(["run", "no-such-script.js"])),
        1,
        &["no-such-script.js"],
    );
}

#[test]
fn byte_order_marks_crlf_and_hashbangs_are_accepted() {
    assert_prints(&run("\u{feff}console.log('é');", &[]), "é\n");
    assert_prints(&run("#!/usr/bin/env lateral\nconsole.log(1);", &[]), "1\n");
    assert_prints(&run("console.log([`a\r\nb`]);\r\n", &[]), "[ 'a\\nb' ]\n");
    assert_fails(
        &run("#!lateral\r\n\r\nthrow 1;\r\n", &[]),
        1,
        &["script.js:3\nthrow 1;\n^"],
    );
}

#[test]
fn a_missing_feature_is_named() {
    for (source, name) in [
        ("fetch('a');", "fetch"),
        ("new Blob([]);", "Blob"),
        ("Response.json(1);", "Response.json"),
        (
            "require('http2').constants.HTTP_STATUS_OK;",
            "http2.constants.HTTP_STATUS_OK",
        ),
        ("process.resourceUsage();", "process.resourceUsage"),
        ("require('fs').watch('a');", "fs.watch"),
        ("new TextDecoder('koi8-r');", "TextDecoder for koi8-r"),
    ] {
        let message = format!("does not support {name}");
        assert_fails(&run(source, &[]), 1, &["script.js:1", &message]);
    }
}

#[test]
fn a_missing_module_loads_and_fails_where_it_is_used() {
    for (loading, usage, name) in [
        (
            "const http = require('http');",
            "http.createServer();",
            "http.createServer",
        ),
        (
            "import { globalAgent } from 'node:http';",
            "globalAgent.maxSockets;",
            "http.globalAgent",
        ),
        (
            "import { spawn } from 'child_process';",
            "spawn('ls');",
            "child_process.spawn",
        ),
        (
            "import * as threads from 'worker_threads';",
            "new threads.Worker('a');",
            "worker_threads.Worker",
        ),
        (
            "class Peer extends require('net').Socket {}",
            "new Peer();",
            "net.Socket",
        ),
    ] {
        let outcome = run(&format!("{loading}\nconsole.log('loaded');\n{usage}"), &[]);
        assert_fails(
            &outcome,
            1,
            &["script.js:3", &format!("does not support {name}")],
        );
        assert_eq!(outcome.stdout, "loaded\n");
    }
}

#[test]
fn bytes_pass_from_stdin_to_stdout() {
    let bytes: Vec<u8> = (0..=255).collect();
    for source in [
        "process.stdout.write(require('fs').readFileSync(0));",
        "process.stdin.on('data', (chunk) => process.stdout.write(chunk));",
        "for await (const chunk of process.stdin) process.stdout.write(chunk);",
        "process.stdin.pipe(process.stdout);",
        "require('stream').pipeline(process.stdin, process.stdout, () => {});",
    ] {
        let script = Script::new(source);
        let input = script.0.path().join("input");
        fs::write(&input, &bytes).expect("the input can be written");
        let input = fs::File::open(input).expect("the input can be opened");
        let output = script.command("run", &[]).stdin(input).output();
        assert_eq!(output.expect("lateral runs").stdout, bytes, "{source}");
    }
}

#[test]
fn arguments_and_the_environment_reach_the_script() {
    let script = Script::new("console.log(process.argv.slice(2), process.env.GREETING);");
    let mut command = script.command("run", &["--", "a b", "--parallel"]);
    assert_prints(
        &finish(command.env("GREETING", "hi")),
        "[ 'a b', '--parallel' ] hi\n",
    );
}

#[test]
fn only_a_classic_script_declares_globals() {
    let source = "var x = 1; console.log(globalThis.x, this === globalThis, typeof module);";
    assert_prints(&run(source, &[]), "undefined false object\n");
    assert_prints(&run(source, &["--script"]), "1 true undefined\n");
}

#[test]
fn dates_follow_the_local_zone() {
    let script = Script::new(
        "for (const date of [[2021, 0, 1], [2021, 2, 14, 2, 30], [2021, 10, 7, 1, 30]])
           console.log(new Date(...date), new Date(...date).getTimezoneOffset());",
    );
    let outcome = finish(script.command("run", &[]).env("TZ", "EST5EDT"));
    let winter_skipped_and_repeated = "2021-01-01T05:00:00.000Z 300\n2021-03-14T07:30:00.000Z 240\n2021-11-07T05:30:00.000Z 240\n";
    assert_prints(&outcome, winter_skipped_and_repeated);
}

#[test]
fn the_report_says_where_each_loop_ran() {
    let script = Script::new(TWO_LOOPS);
    let flags = ["--parallel", "--device", "cpu", "--report", "report.json"];
    assert_prints(
        &finish(&mut script.command("run", &flags)),
        TWO_LOOPS_OUTPUT,
    );

    let path = script.path().with_file_name("report.json");
    let report = Report::read(&path);
    let split = report.iterations_at(&script.path(), 2);
    assert_eq!((split.serial + split.cpu, split.gpu), (5000, 0));
    assert!(split.cpu > split.serial, "{split:?}");
    let dependent = report.iterations_at(&script.path(), 3);
    assert!(dependent.serial > dependent.cpu, "{dependent:?}");

    let json: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert!(
        json.get("adapter").is_some() && json["gpu_bytes"].is_u64(),
        "{json}"
    );
    for entry in json["loops"].as_array().unwrap() {
        assert_eq!(entry["reason"].is_string(), entry["line"] == 3, "{entry}");
        assert!(entry["tier"].is_string(), "{entry}");
    }
}

#[test]
fn loops_that_would_lose_by_a_launch_stay_on_the_spine() {
    let script = Script::new(
        "const marks = new Uint8Array(3e6);
        for (let step = 2; step !== 8; step++)
          for (let i = 0; i < marks.length; i += step) marks[i] = step;
        const hash = (h) => { for (let i = 0; i !== 3e5; i++) h = Math.imul(h, 31) ^ i; return h; };
        const hashes = [0, 0, 0];
        for (let i = 0; i < 3; i++) hashes[i] = hash(i);
        console.log(marks[6], hashes.length);",
    );
    let flags = ["--parallel", "--report", "report.json"];
    assert_prints(&finish(&mut script.command("run", &flags)), "6 3\n");

    let report = fs::read(script.path().with_file_name("report.json")).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&report).unwrap();
    let launches_at = |line: u32| -> u64 {
        let loops = json["loops"].as_array().unwrap().iter();
        let on_line = loops.filter(|entry| entry["line"] == line);
        on_line
            .map(|entry| entry["launches"].as_u64().unwrap())
            .sum()
    };
    // Each step would need code of its own, and one long iteration would have to be studied.
    assert!(launches_at(3) <= 1, "{json}");
    assert_eq!(launches_at(6), 0, "{json}");
}

#[test]
fn long_iterations_that_meet_are_never_compiled_for_lanes() {
    let at_their_start = "const struck = new Uint8Array(3e6);
        for (let i = 2; i < 3e6; i++) if (!struck[i]) for (let j = 2 * i; 3e6 - j > 0; j += i) struck[j] = 1;";
    let at_their_end = "const cells = new Int32Array(2e5).fill(7);
        for (let t = 0; t < 400; t++) {
          let hash = 0;
          for (let i = 0; i !== 2e5; i++) hash = (Math.imul(hash, 31) + cells[i]) | 0;
          cells[t] = hash;
        }";
    for source in [at_their_start, at_their_end] {
        let flags = ["--compiled", "--parallel", "--device", "auto"];
        let listing = finish(&mut Script::new(source).command("inspect", &flags)).stdout;
        assert!(listing.contains("for the spine"), "{source}");
        assert!(!listing.contains("WGSL of"), "{source}");
    }
}

#[test]
fn a_counted_inner_loop_has_its_checks_before_it() {
    let source = "const n = 100, a = new Float64Array(n * n).fill(2);
Array.from({ length: n }, (_, i) => { let sum = 0; for (let k = 0; k < n; k++) sum += a[k * n + i]; return sum; });";
    let flags = ["--compiled", "--parallel", "--device", "cpu"];
    let listing = finish(&mut Script::new(source).command("inspect", &flags)).stdout;
    let (_, typed) = listing.split_once("typed form of").expect(&listing);
    let blocks: Vec<&str> = typed.split("\nblock ").collect();
    let body = blocks.iter().position(|it| it.contains("real_of_element"));
    let body = body.expect(typed);
    assert!(blocks[body - 1].contains("fits_int"), "{typed}");
    assert!(!blocks[body].contains("guard"), "{typed}");
}

#[test]
fn inspect_shows_the_forms_of_hot_code() {
    let outcome =
        finish(&mut Script::new(TWO_LOOPS).command("inspect", &["--compiled", "--parallel"]));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    for part in [
        "typed form of line 2, for lanes",
        "WGSL of line 2, for lanes",
        "native form of ",
        "script.js:3, for the spine",
        "guard",
        "@compute",
    ] {
        assert!(
            outcome.stdout.contains(part),
            "no {part:?} in:\n{}",
            outcome.stdout
        );
    }
}

#[test]
fn the_explanation_gives_the_share_that_ran_compiled() {
    let source = "const out = new Float64Array(20000);\nfor (let i = 0; i < 20000; i++) for (let k = 0; k < 200; k++) out[i] += k;\nconsole.log(out[7]);";
    let share = |tier| {
        let outcome = run(
            source,
            &["--tier", tier, "--parallel", "--device", "cpu", "--explain"],
        );
        assert_prints(&outcome, "19900\n");
        assert!(
            outcome.stderr.contains("Compiled code ran for"),
            "{}",
            outcome.stderr
        );
        outcome.stderr
    };
    assert!(share("interpreter").contains("ms, 0% compiled); tier: interpreter"));
    assert!(share("compiled").contains("% compiled); tier: compiled"));
}

#[test]
fn the_explanation_says_what_kept_a_loop_interpreted() {
    let nest = "for (let k = 0; k < 1; k++) ".repeat(210);
    let source =
        format!("let sum = 0;\nfor (let i = 0; i < 500; i++) {nest}sum++;\nconsole.log(sum);");
    let outcome = run(&source, &["--tier", "compiled", "--explain"]);
    assert_prints(&outcome, "500\n");
    assert!(
        outcome.stderr.contains("its loops are nested too deeply"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn inspect_shows_bytecode_without_running_it() {
    let outcome = finish(&mut Script::new(TWO_LOOPS).command("inspect", &[]));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    assert!(outcome.stdout.contains("Multiply") && outcome.stdout.contains("LoopIfLess"));
    assert!(!outcome.stdout.contains(TWO_LOOPS_OUTPUT));
}

#[test]
fn devices_lists_adapters_or_says_that_there_are_none() {
    let outcome = finish(lateral().arg("devices"));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    let gpu_is_required = std::env::var_os("LATERAL_REQUIRE_GPU").is_some_and(|value| value == "1");
    let says_none = outcome.stdout.to_lowercase().contains("no gpu");
    assert!(
        outcome.stdout.contains("limits:") || says_none && !gpu_is_required,
        "{outcome:?}"
    );
}

/// Vulkan is the only backend here, so hiding its drivers hides every adapter.
#[cfg(target_os = "linux")]
mod without_a_driver {
    use super::{Outcome, Script, TWO_LOOPS, TWO_LOOPS_OUTPUT};
    use super::{assert_fails, assert_prints, finish};

    fn run(flags: &[&str]) -> Outcome {
        // Only work that would keep every core busy for a while starts to open the GPU.
        let turns = 4000 * std::thread::available_parallelism().map_or(1, usize::from);
        let spin = format!(
            "function spin() {{ let x = 0; for (let k = 0; k < {turns}; k++) x = (x * 3 + 1) & k & 0; return x; }}"
        );
        let script = Script::new(&(TWO_LOOPS.replace("i * i;", "i * i + spin();") + &spin));
        let absent = script.path().with_file_name("absent.json");
        let mut command = script.command("run", flags);
        finish(
            command
                .env("VK_DRIVER_FILES", &absent)
                .env("VK_ICD_FILENAMES", &absent),
        )
    }

    #[test]
    fn loops_run_on_cpu_lanes_and_the_explanation_says_why() {
        let outcome = run(&["--parallel", "--explain", "--tier", "interpreter"]);
        assert_prints(&outcome, TWO_LOOPS_OUTPUT);
        let explanation = outcome.stderr.to_lowercase();
        for words in ["script.js:2", "cpu lanes", "no gpu"] {
            assert!(
                explanation.contains(words),
                "no {words:?} in:\n{}",
                outcome.stderr
            );
        }
    }

    #[test]
    fn asking_for_the_gpu_is_an_error() {
        let outcome = run(&["--parallel", "--device", "gpu"]);
        assert_fails(&outcome, 1, &["GPU"]);
        assert!(outcome.stdout.is_empty());
    }
}
