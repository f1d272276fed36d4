//! The ways to run a program, and what each run leaves behind.

use super::node;
use serde_json::Value;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// The modes that are compared with `REFERENCE` unless `LATERAL_GENERATED_MODES` names others.
pub const DEFAULT_MODES: &str = "cpu,gpu,shared,compiled,warm-cpu";

/// A report makes native code count every turn, so this mode asks for none.
pub const UNREPORTED: &str = "unreported";

pub const REFERENCE: Mode = Mode::lateral("interpreter", "interpreter", None);
pub const GPU: Mode = Mode::lateral("gpu", "interpreter", Some("gpu"));

const MODES: [Mode; 18] = [
    Mode::lateral("cpu", "interpreter", Some("cpu")),
    GPU,
    Mode::lateral("compiled", "compiled", None),
    Mode::lateral("compiled-cpu", "compiled", Some("cpu")),
    Mode::lateral("compiled-gpu", "compiled", Some("gpu")),
    Mode::lateral("functions", "compiled", Some("gpu")).with_functions(),
    Mode::lateral("collecting-functions", "compiled", Some("gpu"))
        .with_functions()
        .collecting(),
    Mode::lateral("shared", "interpreter", Some("gpu")).sharing(),
    Mode::lateral("compiled-shared", "compiled", Some("gpu")).sharing(),
    Mode::lateral("auto", "auto", Some("auto")),
    Mode::lateral("warm-cpu", "compiled", Some("cpu")).warm(),
    Mode::lateral("warm-gpu", "compiled", Some("gpu")).warm(),
    Mode::lateral(UNREPORTED, "compiled", Some("auto")),
    Mode::lateral("collecting", "interpreter", None).collecting(),
    Mode::lateral("collecting-cpu", "interpreter", Some("cpu")).collecting(),
    Mode::lateral("collecting-compiled", "compiled", Some("cpu")).collecting(),
    Mode::lateral("collecting-native", "compiled", None).collecting(),
    Mode {
        name: "node",
        tier: None,
        device: None,
        collects_always: false,
        prefers_functions: false,
        shares_always: false,
        is_warm: false,
    },
];

/// A run has this many times as long if it may have to compile the GPU's kernel, or always collects.
const PATIENCE: u32 = 20;

#[derive(Clone, Copy)]
pub struct Mode {
    pub name: &'static str,
    /// `None` for node.
    pub tier: Option<&'static str>,
    /// `None` for a serial run.
    pub device: Option<&'static str>,
    collects_always: bool,
    prefers_functions: bool,
    shares_always: bool,
    /// Whether the program is first run once more, so that the cache has its plans and profiles.
    is_warm: bool,
}

impl Mode {
    const fn lateral(name: &'static str, tier: &'static str, device: Option<&'static str>) -> Self {
        Self {
            name,
            tier: Some(tier),
            device,
            collects_always: false,
            prefers_functions: false,
            shares_always: false,
            is_warm: false,
        }
    }

    const fn with_functions(mut self) -> Self {
        self.prefers_functions = true;
        self
    }

    const fn collecting(mut self) -> Self {
        self.collects_always = true;
        self
    }

    const fn sharing(mut self) -> Self {
        self.shares_always = true;
        self
    }

    const fn warm(mut self) -> Self {
        self.is_warm = true;
        self
    }

    pub fn named(name: &str) -> Self {
        let found = MODES.into_iter().find(|mode| mode.name == name);
        found.unwrap_or_else(|| panic!("`{name}` is not among {:?}", MODES.map(|mode| mode.name)))
    }

    pub fn needs_gpu(self) -> bool {
        self.device == Some("gpu")
    }

    pub fn flags(self) -> Vec<&'static str> {
        let tier = self.tier.map(|tier| vec!["--tier", tier]);
        let device = self.device.map(|on| vec!["--parallel", "--device", on]);
        tier.into_iter().chain(device).flatten().collect()
    }
}

/// A run that ended with status 0.
pub struct Run {
    pub stdout: String,
    /// Whether a loop on a line that ends with `// hot` ran on the mode's device.
    pub was_split: bool,
    /// Whether such a loop was compiled.
    pub was_compiled: bool,
}

pub struct Runner {
    pub binary: PathBuf,
    pub time_limit: Duration,
}

impl Runner {
    fn command(&self, mode: Mode) -> Command {
        let mut lateral = Command::new(&self.binary);
        lateral.args(["run", "program.js"]).args(mode.flags());
        if mode.name != UNREPORTED {
            lateral.args(["--report", "report.json"]);
        }
        if mode.collects_always {
            lateral.env("LATERAL_COLLECT_EVERY", "1");
        }
        if mode.prefers_functions {
            lateral.env("LATERAL_GPU_FUNCTIONS", "1");
        }
        if mode.shares_always {
            lateral.env("LATERAL_SHARE_ALWAYS", "1");
        }
        if std::env::var_os("LATERAL_CACHE_DIR").is_none() {
            let shared_with_other_tests = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache");
            lateral.env("LATERAL_CACHE_DIR", shared_with_other_tests);
        }
        lateral
    }

    pub fn run(&self, program: &str, mode: Mode) -> Result<Run, String> {
        if mode.tier.is_none() {
            let stdout = node::stdout_of(program, self.time_limit)?;
            return Ok(observe(program, mode, stdout, ""));
        }
        let folder = TempDir::new().expect("a temporary folder can be made");
        let first = self.run_in(&folder, program, mode)?;
        if !mode.is_warm {
            return Ok(first);
        }
        let second = self.run_in(&folder, program, mode)?;
        match first.stdout == second.stdout {
            true => Ok(second),
            false => Err("printed something else once the cache was warm".to_owned()),
        }
    }

    fn run_in(&self, folder: &TempDir, program: &str, mode: Mode) -> Result<Run, String> {
        let path = |name: &str| folder.path().join(name);
        let read = |name| fs::read_to_string(path(name)).unwrap_or_default();
        let [stdout, stderr] = ["stdout", "stderr"]
            .map(|name| File::create(path(name)).expect("an output file can be made"));
        fs::write(path("program.js"), program).expect("the program can be written");

        let mut command = self.command(mode);
        command.current_dir(folder).stdin(Stdio::null());
        let started = command.stdout(stdout).stderr(stderr).spawn();
        let mut child = started.unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let is_slow = mode.needs_gpu() || mode.collects_always;
        let limit = self.time_limit * if is_slow { PATIENCE } else { 1 };
        let start = Instant::now();
        while start.elapsed() < limit && matches!(child.try_wait(), Ok(None)) {
            std::thread::sleep(Duration::from_millis(2));
        }
        child.kill().expect("the run has ended or can be stopped");
        let status = child.wait().expect("the run can be waited for");
        if status.success() {
            Ok(observe(program, mode, read("stdout"), &read("report.json")))
        } else if start.elapsed() >= limit {
            Err(format!("still running after {limit:?}"))
        } else {
            Err(format!("ended with {status}\n{}", read("stderr")))
        }
    }
}

fn observe(program: &str, mode: Mode, stdout: String, report: &str) -> Run {
    let report: Value = serde_json::from_str(report).unwrap_or_default();
    let hot_lines: Vec<Value> = (1..)
        .zip(program.lines())
        .filter(|(_, line)| line.ends_with("// hot"))
        .map(|(number, _)| Value::from(number))
        .collect();
    let loops = report["loops"].as_array().into_iter().flatten();
    let mut hot = loops.filter(|entry| hot_lines.contains(&entry["line"]));
    let on_device = |entry: &Value| entry["iterations"][mode.device?].as_u64();
    Run {
        stdout,
        was_split: hot.clone().any(|entry| on_device(entry) > Some(0)),
        was_compiled: hot.any(|entry| entry["tier"] == "compiled"),
    }
}
