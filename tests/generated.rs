//! Generates programs from seeds, and compares each mode's output with the serial interpreter's.
//! See `generated/README.md`.

mod generated {
    pub mod expand;
    pub mod grammar;
    pub mod modes;
    pub mod node;
    pub mod shrink;
}

use generated::grammar::Grammar;
use generated::modes::{DEFAULT_MODES, GPU, Mode, REFERENCE, Run, Runner, UNREPORTED};
use generated::{expand, shrink::shrink};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Mutex;
use std::time::Duration;

/// No more programs are started after this many failures.
const MAX_FAILURES: usize = 3;
/// A mode's runs are too few to judge its coverage below this.
const MIN_SAMPLE: u32 = 8;

fn setting<T: FromStr>(name: &str, default: impl Into<T>) -> T {
    let name = format!("LATERAL_GENERATED_{name}");
    let parse = |text: String| {
        let value = text.parse();
        value.unwrap_or_else(|_| panic!("{name} cannot be `{text}`"))
    };
    std::env::var(&name).map_or_else(|_| default.into(), parse)
}

fn read_grammar() -> Grammar {
    let own = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/generated");
    Grammar::read(&setting::<PathBuf>("GRAMMAR", own))
}

/// Counts of programs.
#[derive(Clone, Copy, Debug, Default)]
struct Coverage {
    agreed: u32,
    split: u32,
    compiled: u32,
}

struct Campaign {
    grammar: Grammar,
    runner: Runner,
    modes: Vec<Mode>,
    gpu_every: u64,
    saved: PathBuf,
    keeps_all: bool,
    coverage: Mutex<BTreeMap<&'static str, Coverage>>,
    failures: Mutex<Vec<String>>,
}

fn agreement(expected: &Run, actual: Run) -> Result<Run, String> {
    if actual.stdout == expected.stdout {
        return Ok(actual);
    }
    let ended = |run: &Run| format!("{}(the end)", run.stdout);
    let (expected, actual) = (ended(expected), ended(&actual));
    let mut pairs = actual.lines().zip(expected.lines());
    let (actual, expected) = pairs.find(|(a, b)| a != b).unwrap_or_default();
    Err(format!("printed `{actual}` in place of `{expected}`"))
}

impl Campaign {
    fn from_environment() -> Self {
        let binary: PathBuf = setting("BINARY", env!("CARGO_BIN_EXE_lateral"));
        let runner = Runner {
            binary: binary.canonicalize().expect("the binary exists"),
            time_limit: Duration::from_secs(setting("SECONDS", 30_u64)),
        };
        let names: String = setting("MODES", DEFAULT_MODES);
        let mut modes: Vec<Mode> = names.split(',').map(Mode::named).collect();
        // Asking also fills the kernel cache, so that the first programs do not all compile it.
        if modes.iter().any(|mode| mode.needs_gpu())
            && let Err(why) = runner.run("", GPU)
        {
            let is_required = std::env::var("LATERAL_REQUIRE_GPU").is_ok_and(|value| value == "1");
            assert!(!is_required, "a GPU is required: {why}");
            println!("skipping the GPU's modes: {why}");
            modes.retain(|mode| !mode.needs_gpu());
        }
        Self {
            grammar: read_grammar(),
            runner,
            modes,
            gpu_every: setting("GPU_EVERY", 6_u64),
            saved: setting("FOLDER", concat!(env!("CARGO_TARGET_TMPDIR"), "/generated")),
            keeps_all: setting("KEEP", false),
            coverage: Mutex::default(),
            failures: Mutex::default(),
        }
    }

    fn save(&self, name: &str, program: &str) -> PathBuf {
        let path = self.saved.join(Path::new(name).with_extension("js"));
        fs::create_dir_all(&self.saved).expect("the folder for programs can be made");
        fs::write(&path, program).expect("the program can be saved");
        path
    }

    fn fail(&self, seed: u64, mode: Mode, why: &str, program: &str) {
        let (name, flags) = (mode.name, mode.flags().join(" "));
        let path = self.save(&seed.to_string(), program);
        let message = format!("seed {seed}, mode {name} ({flags}), {path:?}: {why}");
        println!("{message}");
        fs::write(path.with_extension("txt"), &message).expect("the message can be saved");
        self.failures.lock().unwrap().push(message);
    }

    fn compare(&self, program: &str, mode: Mode, expected: &Run) -> Result<Run, String> {
        agreement(expected, self.runner.run(program, mode)?)
    }

    fn save_shrunk(&self, seed: u64, mode: Mode, program: &str) {
        let still_fails = |smaller: &str| {
            let expected = self.runner.run(smaller, REFERENCE);
            expected.is_ok_and(|expected| self.compare(smaller, mode, &expected).is_err())
        };
        let name = format!("{seed}-{}", mode.name);
        let path = self.save(&name, &shrink(program, still_fails));
        println!("seed {seed} is shrunk to {path:?}");
    }

    fn check(&self, seed: u64) {
        if self.failures.lock().unwrap().len() >= MAX_FAILURES {
            return;
        }
        let program = expand::program(&self.grammar, seed);
        if self.keeps_all {
            self.save(&seed.to_string(), &program);
        }
        let expected = match self.runner.run(&program, REFERENCE) {
            Ok(run) => run,
            Err(why) => return self.fail(seed, REFERENCE, &why, &program),
        };
        let applies = |mode: &&Mode| !mode.needs_gpu() || seed.is_multiple_of(self.gpu_every);
        for &mode in self.modes.iter().filter(applies) {
            match self.compare(&program, mode, &expected) {
                Ok(run) => {
                    let mut coverage = self.coverage.lock().unwrap();
                    let counts = coverage.entry(mode.name).or_default();
                    counts.agreed += 1;
                    counts.split += u32::from(run.was_split);
                    counts.compiled += u32::from(run.was_compiled);
                }
                Err(why) => {
                    self.fail(seed, mode, &why, &program);
                    return self.save_shrunk(seed, mode, &program);
                }
            }
        }
    }
}

#[test]
fn every_mode_prints_what_the_serial_interpreter_prints() {
    let campaign = Campaign::from_environment();
    let first: u64 = setting("SEED", 0_u64);
    let seeds = first..first + setting::<u64>("COUNT", 48_u64);
    seeds.par_bridge().for_each(|seed| campaign.check(seed));

    let coverage = campaign.coverage.into_inner().unwrap();
    for (name, counts) in &coverage {
        println!("{name}: {counts:?}");
    }
    let failures = campaign.failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{}", failures.join("\n"));

    // Agreement says little if every loop stayed on the spine, or in the interpreter.
    for (name, counts) in coverage {
        let mode = Mode::named(name);
        let is_fair = |programs| counts.agreed < MIN_SAMPLE || programs * 4 >= counts.agreed;
        if matches!(mode.device, Some("cpu" | "gpu")) {
            assert!(is_fair(counts.split), "{name} split too few programs");
        }
        if mode.tier == Some("compiled") && name != UNREPORTED {
            assert!(is_fair(counts.compiled), "{name} compiled too few programs");
        }
    }
}

#[test]
fn the_seed_decides_the_program() {
    let program = |seed| expand::program(&read_grammar(), seed);
    assert_eq!(program(1), program(1));
    assert_ne!(program(1), program(2));
}
