//! Input that comes piece by piece, from a pipe or from a file.

use super::failing_driver::plan_fault;
use super::gpus::{ON_GPU, has_gpu};
use super::{Script, assert_prints, finish};
use std::fs;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

/// A script that is running, with pipes to its stdin and from its stdout.
pub struct Dialogue {
    pub child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    _script: Script,
}

impl Dialogue {
    /// A run that does not end by itself fails on a time limit.
    pub fn start(source: &str, flags: &[&str]) -> Self {
        let script = Script::new(source);
        let mut command = script.command("run", flags);
        command.args(["--timeout", "120"]).stderr(Stdio::null());
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        Self {
            lines: BufReader::new(child.stdout.take().unwrap()).lines(),
            child,
            _script: script,
        }
    }

    fn say(&mut self, text: &str) {
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(text.as_bytes()).unwrap();
    }

    #[track_caller]
    pub fn expect(&mut self, line: &str) {
        assert_eq!(self.lines.next().unwrap().unwrap(), line);
    }

    /// Its stdin stays open meanwhile, unless that has been closed already.
    pub fn wait(mut self) -> std::process::ExitStatus {
        let _input = self.child.stdin.take();
        assert!(self.lines.next().is_none());
        self.child.wait().unwrap()
    }
}

#[test]
fn lines_come_as_they_arrive_and_timers_fire_meanwhile() {
    let mut dialogue = Dialogue::start(
        "for await (const line of (await import('readline')).createInterface(process.stdin))
           setTimeout(() => console.log('heard', line), 20);
         console.log('over');",
        &[],
    );
    dialogue.say("one\r");
    dialogue.expect("heard one");
    dialogue.say("\ntwo\n");
    dialogue.expect("heard two");
    dialogue.child.stdin.take();
    dialogue.expect("over");
    assert!(dialogue.wait().success());
}

#[test]
fn a_script_that_has_read_enough_ends_while_stdin_is_open() {
    for source in [
        "const lines = require('readline').createInterface(process.stdin, process.stdout);
         lines.question('ready\\n', (answer) => (console.log(answer), lines.close()));",
        "console.log('ready');
         for await (const chunk of process.stdin) { process.stdout.write(chunk); break; }",
        "process.stdin.once('data', (it) => (process.stdout.write(it), process.stdin.unref()));
         console.log('ready');",
        "require('fs').read(0, (_, count, it) => process.stdout.write(it.subarray(0, count)));
         setTimeout(console.log, 20, 'ready');",
    ] {
        let mut dialogue = Dialogue::start(source, &[]);
        dialogue.expect("ready");
        dialogue.say("yes\n");
        dialogue.expect("yes");
        assert!(dialogue.wait().success(), "{source}");
    }
}

#[test]
fn memory_stays_flat_however_long_the_input() {
    const SOURCE: &str = "const zlib = require('zlib');
        const input = process.stdin.pipe(zlib.createGzip({ level: 1 })).pipe(zlib.createGunzip());
        let count = 0, early;
        const lines = require('readline').createInterface({ input });
        lines.on('line', () => { if (++count === 1e5) early = process.memoryUsage().rss; });
        lines.on('close', () => console.log(count, process.memoryUsage().rss - early < 60e6));";
    // With `--parallel` there is a journal too.
    let mut dialogue = Dialogue::start(SOURCE, &["--parallel", "--max-memory", "64"]);
    let piece = format!("{}\n", "x".repeat(499)).repeat(1000);
    (0..400).for_each(|_| dialogue.say(&piece));
    dialogue.child.stdin.take();
    dialogue.expect("400000 true");
    assert!(dialogue.wait().success());
}

/// Its files and its compressor are in use both before and after each launch.
const OPEN_THROUGHOUT: &str = "const fs = require('fs'), zlib = require('zlib');
const a = new Float64Array(20000), packer = zlib.createGzip();
async function main() {
  const written = require('stream/promises').pipeline(packer, fs.createWriteStream('out.gz', { flags: 'ax' }));
  for await (const digit of fs.createReadStream('in.txt', { encoding: 'utf8', highWaterMark: 1 })) {
    const step = Number(digit);
    for (let i = 0; i < a.length; i++) a[i] += i * step;
    await new Promise((resolve) => packer.write(`${a[19999]} `, resolve));
  }
  packer.end();
  await written;
  console.log(`${zlib.gunzipSync(fs.readFileSync('out.gz'))}`, a[7]);
}
main();";
const OPEN_THROUGHOUT_OUTPUT: &str = "19999 59997 119994  42\n";

fn script_with_input() -> Script {
    let script = Script::new(OPEN_THROUGHOUT);
    fs::write(script.path().with_file_name("in.txt"), "123").unwrap();
    script
}

#[test]
fn a_verified_run_repeats_no_read_or_write() {
    let flags = ["--verify", "--device", "cpu"];
    let outcome = finish(&mut script_with_input().command("run", &flags));
    assert_prints(&outcome, OPEN_THROUGHOUT_OUTPUT);
}

#[test]
fn open_files_outlive_the_device() {
    if !has_gpu() {
        return;
    }
    let mut has_run_again = false;
    for spared in 0.. {
        let script = script_with_input();
        let mut command = script.command("run", &ON_GPU);
        plan_fault(&mut command, "lost", spared);
        let outcome = finish(&mut command);
        assert_prints(&outcome, OPEN_THROUGHOUT_OUTPUT);
        has_run_again |= outcome.stderr.contains("the CPU computes again");
        if outcome.stderr.is_empty() {
            break;
        }
    }
    assert!(has_run_again);
}

#[test]
fn an_engine_without_file_access_has_no_descriptors_or_signals() {
    let builder = lateral::Engine::builder().device(lateral::DeviceChoice::Cpu);
    let mut engine = builder.build().unwrap();
    for (source, message) in [
        ("require('fs').openSync('none')", "granted file access"),
        (
            "require('fs').readSync(0, Buffer.alloc(1))",
            "granted file access",
        ),
        ("require('fs').readFileSync(0)", "granted file access"),
        ("require('fs').fstatSync(1)", "granted file access"),
        (
            "require('fs').copyFileSync('none', 'nor')",
            "granted file access",
        ),
        ("process.on('SIGWINCH', () => {})", "listening for SIGWINCH"),
        ("process.kill(process.pid, 'SIGWINCH')", "sending SIGWINCH"),
    ] {
        let error = engine.eval(source).unwrap_err().to_string();
        assert!(error.contains(message), "{source}: {error}");
    }
}
