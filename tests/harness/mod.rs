//! Runs the `lateral` binary and reads what it leaves behind.

use serde::Deserialize;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// Ends a run that hangs. It leaves room for a software GPU to compile the kernel.
const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(Debug)]
pub struct Outcome {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug, Deserialize)]
pub struct Report {
    pub loops: Vec<LoopReport>,
}

#[derive(Debug, Deserialize)]
pub struct LoopReport {
    pub file: PathBuf,
    pub line: usize,
    #[allow(dead_code, reason = "only some of the test binaries read it")]
    pub tier: String,
    pub iterations: Iterations,
}

#[derive(Debug, Default, Deserialize)]
pub struct Iterations {
    pub serial: u64,
    pub cpu: u64,
    pub gpu: u64,
}

impl Report {
    pub fn read(path: &Path) -> Self {
        let text = fs::read_to_string(path).expect("the report is written");
        serde_json::from_str(&text).expect("the report has its documented fields")
    }

    pub fn loops_at(&self, script: &Path, line: usize) -> impl Iterator<Item = &LoopReport> {
        // The report may be from an emulated Windows.
        let name = script.file_name().and_then(|it| it.to_str());
        let is_there = move |it: &&LoopReport| {
            it.line == line && it.file.to_string_lossy().rsplit(['/', '\\']).next() == name
        };
        self.loops.iter().filter(is_there)
    }

    /// The total over all loops that start on a line of the script.
    pub fn iterations_at(&self, script: &Path, line: usize) -> Iterations {
        let mut total = Iterations::default();
        for entry in self.loops_at(script, line) {
            total.serial += entry.iterations.serial;
            total.cpu += entry.iterations.cpu;
            total.gpu += entry.iterations.gpu;
        }
        total
    }
}

pub fn scratch_folder() -> TempDir {
    TempDir::new().expect("a temporary folder can be made")
}

/// The binary, with a cache that all tests share and that is not the user's.
pub fn lateral() -> Command {
    let chosen = std::env::var_os("LATERAL_TEST_COMMAND");
    let mut command = Command::new(chosen.unwrap_or(env!("CARGO_BIN_EXE_lateral").into()));
    command.env(
        "LATERAL_CACHE_DIR",
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"),
    );
    command.env("TZ", "UTC").env("LC_ALL", "C");
    command
}

/// Runs the command to its end. Output goes to files, which cannot fill up as a pipe does.
pub fn finish(command: &mut Command) -> Outcome {
    let folder = scratch_folder();
    let create = |name| File::create(folder.path().join(name)).expect("an output file can be made");
    let read = |name| fs::read_to_string(folder.path().join(name)).expect("output is UTF-8");
    command
        .stdin(Stdio::null())
        .stdout(create("stdout"))
        .stderr(create("stderr"));
    let mut child = command.spawn().expect("lateral starts");
    let deadline = Instant::now() + TIME_LIMIT;
    loop {
        if let Some(status) = child.try_wait().expect("lateral can be waited for") {
            return Outcome {
                status: status.code(),
                stdout: read("stdout"),
                stderr: read("stderr"),
            };
        }
        if Instant::now() > deadline {
            child
                .kill()
                .and_then(|()| child.wait())
                .expect("lateral can be stopped");
            panic!(
                "still running after {TIME_LIMIT:?}: {command:?}\n{}",
                read("stderr")
            );
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}
