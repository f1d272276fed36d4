//! Runs each script in each mode, and compares its output with node's. See `README.md`.

mod harness;

use harness::{Report, finish, lateral, scratch_folder};
use libtest_mimic::{Arguments, Trial};
use pretty_assertions::assert_str_eq;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const AS_FUNCTIONS: &str = include_str!("as-functions.txt");
const BASE: &str = include_str!("base.txt");
const COMPILED_ON_GPU: &str = include_str!("compiled-on-gpu.txt");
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
    Portable,
    Resident,
    Compiled,
    CompiledCpu,
    CompiledGpu,
    CompiledPortable,
    Functions,
    StressedFunctions,
    PortableFunctions,
    Base,
    CompiledBase,
    BaseFunctions,
}

impl Mode {
    const ALL: [(Self, &str); 15] = [
        (Self::Serial, "serial"),
        (Self::Cpu, "cpu"),
        (Self::Gpu, "gpu"),
        (Self::Portable, "portable"),
        (Self::Resident, "resident"),
        (Self::Compiled, "compiled"),
        (Self::CompiledCpu, "compiled-cpu"),
        (Self::CompiledGpu, "compiled-gpu"),
        (Self::CompiledPortable, "compiled-portable"),
        (Self::Functions, "functions"),
        (Self::StressedFunctions, "stressed-functions"),
        (Self::PortableFunctions, "portable-functions"),
        (Self::Base, "base"),
        (Self::CompiledBase, "compiled-base"),
        (Self::BaseFunctions, "base-functions"),
    ];

    fn device_flags(self) -> &'static [&'static str] {
        match self {
            Self::Serial | Self::Compiled => &[],
            Self::Cpu | Self::CompiledCpu => &["--parallel", "--device", "cpu"],
            Self::Resident => &["--resident"],
            _ => &["--parallel", "--device", "gpu"],
        }
    }

    fn compiles(self) -> bool {
        !matches!(
            self,
            Self::Serial | Self::Cpu | Self::Gpu | Self::Portable | Self::Base | Self::Resident
        )
    }

    /// The variables that it sets to 1.
    fn switches(self) -> &'static [&'static str] {
        match self {
            Self::Portable | Self::CompiledPortable => &["LATERAL_PORTABLE"],
            Self::Functions => &["LATERAL_GPU_FUNCTIONS"],
            Self::StressedFunctions => &["LATERAL_GPU_FUNCTIONS", "LATERAL_COLLECT_EVERY"],
            Self::PortableFunctions => &["LATERAL_GPU_FUNCTIONS", "LATERAL_PORTABLE"],
            Self::Base | Self::CompiledBase => &["LATERAL_BASE"],
            Self::BaseFunctions => &["LATERAL_GPU_FUNCTIONS", "LATERAL_BASE"],
            _ => &[],
        }
    }

    fn needs_gpu(self) -> bool {
        !matches!(
            self,
            Self::Serial | Self::Cpu | Self::Compiled | Self::CompiledCpu
        )
    }

    fn applies_to(self, script: &Script) -> bool {
        let name = script.name.as_str();
        let is_about_numbers = name.starts_with("cases/numbers/");
        let is_about_functions = name.starts_with("scripts/functions/");
        let is_about_loops = !name.starts_with("scripts/") || name.starts_with("scripts/compiled/");
        // A software driver takes seconds over each compiled loop.
        let is_affordable = is_set("LATERAL_TEST_ALL") || lists(COMPILED_ON_GPU, script);
        match self {
            Self::Serial | Self::Cpu | Self::Gpu | Self::Compiled => true,
            Self::Portable => is_about_numbers,
            Self::Resident => lists(RESIDENT, script),
            Self::CompiledCpu => is_about_loops || is_set("LATERAL_TEST_ALL"),
            Self::CompiledGpu => is_about_loops && is_affordable,
            Self::CompiledPortable => is_about_numbers && is_affordable,
            Self::Functions => {
                lists(AS_FUNCTIONS, script)
                    || is_about_functions
                    || (is_about_loops && is_set("LATERAL_TEST_ALL"))
            }
            Self::StressedFunctions | Self::PortableFunctions => is_about_functions,
            Self::Base => lists(BASE, script) || is_set("LATERAL_TEST_ALL"),
            Self::CompiledBase | Self::BaseFunctions => {
                lists(BASE, script)
                    || ((is_about_loops || is_about_functions) && is_set("LATERAL_TEST_ALL"))
            }
        }
    }
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| value == "1")
}

fn lists(list: &str, script: &Script) -> bool {
    names_in(list).any(|name| name == script.name)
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
    for name in [AS_FUNCTIONS, BASE, COMPILED_ON_GPU, RESIDENT]
        .into_iter()
        .flat_map(names_in)
    {
        assert!(
            scripts.iter().any(|script| script.name == name),
            "{name} is listed but missing"
        );
    }
    scripts
}

/// The line of the loop that the promise is about, if the script starts with that.
fn hot_line(script: &Script, promise: &str) -> Option<usize> {
    let source = fs::read_to_string(&script.path).expect("the script can be read");
    source.starts_with(promise).then(|| {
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
        .args(mode.device_flags())
        .args(["--tier", if mode.compiles() { "compiled" } else { "auto" }])
        .arg("--report")
        .arg(&report);
    command.envs(mode.switches().iter().map(|name| (name, "1")));
    if mode.compiles() {
        // Mesa's software driver would take far longer to optimise a loop than to run it.
        command.env("GALLIVM_PERF", "nopt");
    }
    let outcome = finish(&mut command);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    let expected = fs::read_to_string(&script.expected).expect("node's output is recorded");
    assert_str_eq!(outcome.stdout, expected);

    let report = Report::read(&report);
    let is_for_cpu = hot_line(script, "// parallel: must on the CPU").is_some();
    let split = hot_line(script, "// parallel: must").filter(|_| !is_for_cpu || !mode.needs_gpu());
    let compiled = hot_line(script, "// tier: compiled").or(split);
    if let Some(line) = compiled.filter(|_| mode.compiles()) {
        let loops: Vec<_> = report.loops_at(&script.path, line).collect();
        assert!(
            loops.iter().any(|it| it.tier == "compiled"),
            "line {line} was not compiled: {loops:?}"
        );
    }
    let Some(line) = split.filter(|_| mode.device_flags().contains(&"--parallel")) else {
        return;
    };
    let ran = report.iterations_at(&script.path, line);
    assert!(
        ran.cpu + ran.gpu > ran.serial,
        "line {line} was not split: {ran:?}"
    );
    if mode.needs_gpu() {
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
    finish(
        lateral()
            .arg("run")
            .arg(script)
            .args(Mode::Gpu.device_flags()),
    )
    .status
        == Some(0)
}

fn main() -> ExitCode {
    let uses_gpu = gpu_opens() || is_set("LATERAL_REQUIRE_GPU");
    let scripts = all_scripts();
    let mut trials = Vec::new();
    for (mode, name) in Mode::ALL {
        for script in scripts
            .iter()
            .filter(|script| mode.applies_to(script))
            .cloned()
        {
            let trial = Trial::test(format!("{name}/{}", script.name), move || {
                check(&script, mode);
                Ok(())
            });
            trials.push(trial.with_ignored_flag(mode.needs_gpu() && !uses_gpu));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
