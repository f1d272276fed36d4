//! Runs each script on the CPU and then with its spine or its loops on the GPU, and reports those
//! that differ. One GPU stays open for all of them.
//!
//! `cargo bench --bench resident -- [--script] [--parallel TIER] [--seconds N] FILE...`

use clap::Parser;
use lateral::{Builder, DeviceChoice, Error, Options, SharedGpu, Source, Tier};
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

#[derive(Parser)]
struct Arguments {
    files: Vec<PathBuf>,
    /// Treat them as classic global scripts
    #[arg(long = "script")]
    classic: bool,
    /// Leave the spine on the CPU, and split loops across the GPU in this tier
    #[arg(long, value_enum, value_name = "TIER")]
    parallel: Option<Tier>,
    /// The longest that one run may take
    #[arg(long, default_value_t = 10)]
    seconds: u64,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

/// All that a run shows.
#[derive(Debug, PartialEq)]
struct Outcome {
    status: Result<i32, Error>,
    output: String,
}

struct Runner {
    arguments: Arguments,
    gpu: SharedGpu,
    /// How many scripts have had a loop split across the GPU.
    split: Cell<usize>,
}

impl Runner {
    /// `None` if it ran out of time.
    fn run(&self, source: &Source, on_gpu: bool) -> Result<Option<Outcome>, Error> {
        let mut options = Options::default();
        (options.classic, options.tier) = (self.arguments.classic, Tier::Interpreter);
        match self.arguments.parallel.filter(|_| on_gpu) {
            Some(tier) => {
                (options.parallel, options.device, options.tier) = (true, DeviceChoice::Gpu, tier);
            }
            None => options.resident = on_gpu,
        }
        let builder = Builder::from(options).capture_output(true);
        let builder = builder.timeout(Duration::from_secs(self.arguments.seconds));
        let mut engine = builder.file_access(true).shared_gpu(&self.gpu).build()?;
        let status = engine.run(source.clone());
        let report = engine.report();
        if on_gpu && let Some(why) = report.no_gpu {
            return Err(Error::Gpu(why));
        }
        let was_split = report.loops.iter().any(|it| it.iterations.gpu > 0);
        self.split.set(self.split.get() + usize::from(was_split));
        let (has_ended, output) = (
            !matches!(status, Err(Error::TimedOut(_))),
            engine.take_output(),
        );
        Ok(has_ended.then_some(Outcome { status, output }))
    }

    /// Prints one line, or more for a difference. Returns whether the two runs agree.
    fn compare(&self, path: &Path) -> Result<bool, Error> {
        let name = path.to_string_lossy();
        let bytes =
            std::fs::read(path).map_err(|error| Error::System(format!("{name}: {error}")))?;
        let source = Source::new(&name, &String::from_utf8_lossy(&bytes));
        let on_cpu = self.run(&source, false)?;
        let started = Instant::now();
        let Some((on_cpu, on_gpu)) = on_cpu.zip(self.run(&source, true)?) else {
            println!("timeout {name}");
            return Ok(false);
        };
        if on_cpu != on_gpu {
            println!("differs {name}\n  CPU: {on_cpu:?}\n  GPU: {on_gpu:?}");
            return Ok(false);
        }
        let ending = if on_gpu.status == Ok(0) {
            "ok"
        } else {
            "fails"
        };
        println!("same {name} {ending} {} ms", started.elapsed().as_millis());
        Ok(true)
    }

    fn compare_all(&self) -> Result<bool, Error> {
        let files = &self.arguments.files;
        let mut agreed = 0;
        for path in files {
            agreed += usize::from(self.compare(path)?);
        }
        println!("{agreed} of {} agree on {:?}", files.len(), self.gpu);
        if self.arguments.parallel.is_some() {
            println!("{} had a loop split there", self.split.get());
        }
        Ok(agreed == files.len())
    }
}

fn main() -> ExitCode {
    let runner = Runner {
        arguments: Arguments::parse(),
        gpu: SharedGpu::default(),
        split: Cell::default(),
    };
    let all_agree = runner
        .compare_all()
        .inspect_err(|error| eprintln!("{error}"));
    ExitCode::from(u8::from(all_agree != Ok(true)))
}
