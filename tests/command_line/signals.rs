//! Signals and terminals, as a script sees them.

use super::streaming::Dialogue;
use super::{Script, assert_fails, assert_prints, run};
use rustix::process::{Pid, Signal, kill_process};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;

fn send(dialogue: &Dialogue, signal: Signal) {
    kill_process(Pid::from_child(&dialogue.child), signal).unwrap();
}

#[test]
fn a_signal_goes_to_its_listener_and_has_its_usual_effect_without_one() {
    for (flags, ending) in [
        (&[][..], (None, Some(2))),
        (&["--explain"], (Some(130), None)),
    ] {
        let mut dialogue = Dialogue::start(
            "process.once('SIGINT', (name, number) => console.log(name, number));
             process.stdin.resume();
             console.log('ready');",
            flags,
        );
        dialogue.expect("ready");
        send(&dialogue, Signal::INT);
        dialogue.expect("SIGINT 2");
        send(&dialogue, Signal::INT);
        let status = dialogue.wait();
        assert_eq!((status.code(), status.signal()), ending);
    }
}

#[test]
fn a_script_that_is_always_busy_hears_a_signal_between_its_tasks() {
    let mut dialogue = Dialogue::start(
        "process.on('SIGTERM', () => process.exit(5));
         (function work() { setImmediate(work); })();
         console.log('ready');",
        &[],
    );
    dialogue.expect("ready");
    send(&dialogue, Signal::TERM);
    assert_eq!(dialogue.wait().code(), Some(5));
}

#[test]
fn a_script_can_signal_only_its_own_process() {
    let source = "const timer = setTimeout(() => {}, 1e5);
        process.on('SIGUSR2', (name) => (console.log(name), clearTimeout(timer)));
        console.log(process.kill(process.pid, 'SIGUSR2'));";
    assert_prints(&run(source, &[]), "true\nSIGUSR2\n");
    assert_prints(&run(source, &["--verify"]), "true\nSIGUSR2\n");
    assert_eq!(run("process.kill(process.pid);", &[]).status, None);
    let other = run("process.kill(process.ppid, 0);", &[]);
    assert_fails(&other, 1, &["script.js:1", "another process"]);
    assert_fails(
        &run("process.on('SIGKILL', () => {});", &[]),
        1,
        &["EINVAL"],
    );
}

#[test]
fn a_terminal_is_known_by_its_size() {
    let mut options = File::options();
    let terminal = options.read(true).write(true).open("/dev/ptmx").unwrap();
    let size: [u16; 4] = [24, 100, 0, 0];
    // SAFETY: this request reads a `winsize`, which is four such numbers.
    let status = unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCSWINSZ, size.as_ptr()) };
    assert_eq!(status, 0);
    let script = Script::new(
        "const { stderr, stdout } = process;
         console.log(stderr.isTTY, stderr.columns, stderr.rows, stderr.getColorDepth({ TERM: 'xterm' }));
         console.log(stdout.isTTY, stdout.columns, [1, 2].map(require('tty').isatty));",
    );
    let output = script.command("run", &[]).stderr(terminal).output();
    assert_eq!(
        String::from_utf8(output.unwrap().stdout).unwrap(),
        "true 100 24 4\nundefined undefined [ false, true ]\n"
    );
}
