//! Runs each script in each mode, and compares its output with node's. See `README.md`.

mod harness;

use harness::{Report, finish, lateral, scratch_folder};
use libtest_mimic::{Arguments, Trial};
use pretty_assertions::assert_str_eq;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const NEEDS_HOST: &str = include_str!("needs-host.txt");
const RESIDENT: &str = include_str!("resident.txt");

#[derive(Clone)]
struct Script {
    /// Such as `cases/console/nested`.
    name: String,
    path: PathBuf,
    expected: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Serial,
    Cpu,
    Gpu,
    SoftFloat,
    Resident,
}

impl Mode {
    const ALL: [Self; 5] = [
        Self::Serial,
        Self::Cpu,
        Self::Gpu,
        Self::SoftFloat,
        Self::Resident,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Serial => "serial",
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
            Self::SoftFloat => "soft-float",
            Self::Resident => "resident",
        }
    }

    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Serial => &[],
            Self::Cpu => &["--parallel", "--device", "cpu"],
            Self::Gpu | Self::SoftFloat => &["--parallel", "--device", "gpu"],
            Self::Resident => &["--resident"],
        }
    }

    fn needs_gpu(self) -> bool {
        !matches!(self, Self::Serial | Self::Cpu)
    }

    fn applies_to(self, script: &Script) -> bool {
        match self {
            Self::SoftFloat => script.name.starts_with("cases/numbers/"),
            Self::Resident => names_in(RESIDENT).any(|name| name == script.name),
            _ => true,
        }
    }
}

fn names_in(list: &str) -> impl Iterator<Item = &str> {
    list.lines().filter(|line| !line.starts_with('#'))
}

/// Adds the scripts under `folder`, whose outputs have the extension `output`.
fn find_scripts(folder: &Path, name: &str, output: &str, found: &mut Vec<Script>) {
    for entry in fs::read_dir(folder).expect("the folder of scripts exists") {
        let path = entry.expect("the folder can be listed").path();
        let name = format!("{name}/{}", path.file_stem().unwrap_or_default().display());
        if path.is_dir() {
            find_scripts(&path, &name, output, found);
        } else if path.extension().is_some_and(|extension| extension == "js") {
            found.push(Script {
                name,
                expected: path.with_extension(output),
                path,
            });
        }
    }
}

fn all_scripts() -> Vec<Script> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut scripts = Vec::new();
    find_scripts(&root.join("tests/cases"), "cases", "out", &mut scripts);
    find_scripts(&root.join("tests/scripts"), "scripts", "out", &mut scripts);
    find_scripts(
        &root.join("benches/workloads"),
        "workloads",
        "small.out",
        &mut scripts,
    );
    scripts.sort_by(|a, b| a.name.cmp(&b.name));
    for name in names_in(NEEDS_HOST).chain(names_in(RESIDENT)) {
        assert!(
            scripts.iter().any(|script| script.name == name),
            "{name} is listed but missing"
        );
    }
    scripts
}

/// The line of the loop that must be split, if the script has one.
fn hot_line(script: &Script) -> Option<usize> {
    let source = fs::read_to_string(&script.path).expect("the script can be read");
    source.starts_with("// parallel: must").then(|| {
        let index = source
            .lines()
            .position(|line| line.trim_end().ends_with("// hot"));
        index.expect("a line ends with `// hot`") + 1
    })
}

fn check(script: &Script, mode: Mode) {
    let folder = scratch_folder();
    let report = folder.path().join("report.json");
    let mut command = lateral();
    command
        .arg("run")
        .arg(&script.path)
        .args(mode.flags())
        .arg("--report")
        .arg(&report);
    if mode == Mode::SoftFloat {
        command.env("LATERAL_SOFT_FLOAT", "1");
    }
    let outcome = finish(&mut command);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    let expected = fs::read_to_string(&script.expected).expect("node's output is recorded");
    assert_str_eq!(outcome.stdout, expected);

    let Some(line) = hot_line(script).filter(|_| mode.flags().contains(&"--parallel")) else {
        return;
    };
    let ran = Report::read(&report).iterations_at(&script.path, line);
    assert!(
        ran.cpu + ran.gpu > ran.serial,
        "line {line} was not split: {ran:?}"
    );
    if mode.needs_gpu() && !names_in(NEEDS_HOST).any(|name| name == script.name) {
        assert!(
            ran.gpu > ran.serial + ran.cpu,
            "line {line} did not run on the GPU: {ran:?}"
        );
    }
}

/// Asking also fills the kernel cache, so that the first tests do not all compile at once.
fn gpu_opens() -> bool {
    let folder = scratch_folder();
    let script = folder.path().join("empty.js");
    fs::write(&script, "").expect("a script can be written");
    finish(lateral().arg("run").arg(script).args(Mode::Gpu.flags())).status == Some(0)
}

fn main() -> ExitCode {
    let gpu_is_required = std::env::var_os("LATERAL_REQUIRE_GPU").is_some_and(|value| value == "1");
    let uses_gpu = gpu_opens() || gpu_is_required;
    let scripts = all_scripts();
    let mut trials = Vec::new();
    for mode in Mode::ALL {
        for script in scripts
            .iter()
            .filter(|script| mode.applies_to(script))
            .cloned()
        {
            let trial = Trial::test(format!("{}/{}", mode.name(), script.name), move || {
                check(&script, mode);
                Ok(())
            });
            trials.push(trial.with_ignored_flag(mode.needs_gpu() && !uses_gpu));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
