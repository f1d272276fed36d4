//! Output that cannot be written at once, or at all.

use super::Script;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Output, Stdio};
use std::thread::sleep;
use std::time::Duration;

const SPLIT: [&str; 3] = ["--parallel", "--device", "cpu"];

/// A run that does not end by itself fails on this limit.
fn command(script: &Script, flags: &[&str]) -> Command {
    let mut command = script.command("run", flags);
    command.args(["--timeout", "60"]).stderr(Stdio::piped());
    command
}

/// Our end, and an end for the child that does not block, as a node parent leaves a pipe.
fn non_blocking_pipe() -> (UnixStream, OwnedFd) {
    let (ours, theirs) = UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    (ours, theirs.into())
}

fn status_and_stderr(output: Output) -> (Option<i32>, String) {
    (
        output.status.code(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

/// Reads one line and leaves, as `head -1` does.
fn run_into_head(source: &str, flags: &[&str]) -> (Option<i32>, String) {
    let script = Script::new(source);
    let mut child = command(&script, flags)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(line.unwrap().unwrap(), "0");
    status_and_stderr(child.wait_with_output().unwrap())
}

#[test]
fn a_slow_reader_gets_every_line() {
    let script =
        Script::new("for (let i = 0; i < 50000; i++) console.log('line', i, 'of a report');");
    for flags in [&[][..], &SPLIT] {
        let (mut ours, theirs) = non_blocking_pipe();
        let mut child = command(&script, flags).stdout(theirs).spawn().unwrap();
        sleep(Duration::from_millis(300));
        let mut text = String::new();
        ours.read_to_string(&mut text).unwrap();
        assert!(child.wait().unwrap().success());
        assert!(
            text.lines()
                .eq((0..50000).map(|i| format!("line {i} of a report")))
        );
    }
}

#[test]
fn a_slow_writer_is_waited_for() {
    let script = Script::new("console.error(require('fs').readFileSync(0, 'utf8'));");
    let (mut ours, theirs) = non_blocking_pipe();
    let child = command(&script, &[]).stdin(theirs).spawn().unwrap();
    sleep(Duration::from_millis(200));
    ours.write_all(b"late").unwrap();
    drop(ours);
    let outcome = status_and_stderr(child.wait_with_output().unwrap());
    assert_eq!(outcome, (Some(0), "late\n".to_owned()));
}

#[test]
fn a_broken_pipe_fails_as_in_node() {
    for source in [
        "(function f() { process.stdout.write('0\\n'); setImmediate(f); })();",
        "(function f() { process.stdout.write('0\\n'); process.nextTick(f); })();",
        "(function f() { console.log(0); setImmediate(f); })();",
        "while (process.stdout.write('0\\n'));",
        "for (let i = 0; i < 1e5; i++) process.stdout.write(i + '\\n');",
    ] {
        for flags in [&[][..], &SPLIT] {
            let (status, stderr) = run_into_head(source, flags);
            assert_eq!(status, Some(1), "{source}");
            assert!(stderr.contains("Error: write EPIPE"), "{source}: {stderr}");
        }
    }
}

#[test]
fn a_script_can_outlive_a_broken_pipe() {
    for (source, stderr) in [
        ("for (let i = 0; i < 1e5; i++) console.log(i);", ""),
        (
            "process.stdout.on('error', (error) => console.error('heard', error.code));
             while (process.stdout.write('0\\n', (error) => error && console.error('told')));",
            "told\nheard EPIPE\n",
        ),
        (
            "try { for (;;) require('fs').writeSync(1, '0\\n'); } catch (e) { console.error(e.message); }",
            "EPIPE: broken pipe, write\n",
        ),
    ] {
        assert_eq!(run_into_head(source, &[]), (Some(0), stderr.to_owned()));
    }
}

#[test]
fn a_full_disk_is_an_error() {
    for (source, message) in [
        (
            "process.stdout.write('a');",
            "ENOSPC: no space left on device, write",
        ),
        (
            "console.log('a');",
            "ENOSPC: no space left on device, write",
        ),
        (
            "console.log('a'); process.exit(0);",
            "cannot write to stdout",
        ),
    ] {
        let script = Script::new(source);
        let full = File::options().write(true).open("/dev/full").unwrap();
        let (status, stderr) =
            status_and_stderr(command(&script, &[]).stdout(full).output().unwrap());
        assert_eq!(status, Some(1), "{source}");
        assert!(stderr.contains(message), "{source}: {stderr}");
    }
}

#[test]
fn a_split_loop_holds_back_little_output() {
    let script = Script::new(
        "const margin = '.'.repeat(1000);
         for (let i = 0; i < 200000; i++) console.log(margin + i);",
    );
    let mut command = command(&script, &SPLIT);
    let limits = command.args(["--max-memory", "100", "--require-parallel", "2"]);
    let outcome = status_and_stderr(limits.stdout(Stdio::null()).output().unwrap());
    assert_eq!(outcome, (Some(0), String::new()));
}
