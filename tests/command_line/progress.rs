//! The progress bar, as a terminal gets it.

use super::Script;
use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;
use std::ptr::{null, null_mut};

/// It adds work until a launch has taken long enough for a bar, whatever the machine.
const LONG_LAUNCH: &str = "const cells = new Int32Array(20000);
function launch(turns) {
  const start = performance.now();
  for (let i = 0; i < cells.length; i++) {
    let x = i, left = turns;
    while (left--) x = Math.imul(x, 31) + 7 | 0;
    cells[i] = x;
  }
  return performance.now() - start;
}
for (let turns = 8, long = 0; long < 2; ) {
  const took = launch(turns);
  long = took > 1300 ? long + 1 : 0;
  if (!long) turns = Math.ceil(turns * Math.min(8, 1600 / took));
}
console.log('done');";
const CLEAR_LINE: &str = "\r\x1b[2K";

/// All that a terminal gets as stdout and stderr.
fn run_on_terminal(source: &str, device: &str) -> String {
    let (mut outer, mut inner) = (0, 0);
    // SAFETY: the two results have room, and the other arguments are optional.
    let status = unsafe { libc::openpty(&mut outer, &mut inner, null_mut(), null(), null()) };
    assert_eq!(status, 0);
    // SAFETY: both are open, and nothing else owns them.
    let [mut outer, inner] = [outer, inner].map(|file| unsafe { File::from_raw_fd(file) });
    // Unlike the original, a clone is not inherited by what other tests start.
    let [stdout, stderr] = [(); 2].map(|()| inner.try_clone().unwrap());
    drop(inner);
    let script = Script::new(source);
    let mut command = script.command("run", &["--parallel", "--device", device]);
    command.env("TERM", "xterm").stdout(stdout).stderr(stderr);
    let mut child = command.spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    // It ends with an error once the other side has closed.
    let _ = outer.read_to_end(&mut shown);
    child.wait().unwrap();
    String::from_utf8(shown).unwrap()
}

#[test]
fn a_long_launch_shows_a_bar_and_clears_it() {
    let has_gpu = std::env::var_os("LATERAL_REQUIRE_GPU").is_some_and(|value| value == "1");
    for device in ["cpu", "gpu"].into_iter().take(1 + usize::from(has_gpu)) {
        let shown = run_on_terminal(LONG_LAUNCH, device);
        let start = format!("{} [==", device.to_uppercase());
        assert!(
            shown.contains(&start) && shown.contains("of 20,000 iterations"),
            "{shown:?}"
        );
        assert!(
            shown.ends_with(&format!("{CLEAR_LINE}done\r\n")),
            "{shown:?}"
        );
    }
}

#[test]
fn a_short_launch_shows_none() {
    let source = "const a = new Int32Array(500).map((_, i) => i); console.log('done');";
    assert_eq!(run_on_terminal(source, "cpu"), "done\r\n");
}
