//! Runs each script on the CPU and then with its spine on the GPU, and reports those that differ.
//! One GPU stays open for all of them.
//!
//! `cargo bench --bench resident -- [--script] [--seconds N] FILE...`

use clap::Parser;
use lateral::{Builder, Error, Options, SharedGpu, Source, Tier};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

#[derive(Parser)]
struct Arguments {
    files: Vec<PathBuf>,
    /// Treat them as classic global scripts
    #[arg(long = "script")]
    classic: bool,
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
}

impl Runner {
    /// `None` if it ran out of time.
    fn run(&self, source: &Source, resident: bool) -> Result<Option<Outcome>, Error> {
        let mut options = Options::default();
        (options.resident, options.classic) = (resident, self.arguments.classic);
        let builder = Builder::from(options).tier(Tier::Interpreter);
        let builder = builder.capture_output(true).file_access(true);
        let builder = builder.timeout(Duration::from_secs(self.arguments.seconds));
        let mut engine = builder.shared_gpu(&self.gpu).build()?;
        let status = engine.run(source.clone());
        if resident && let Some(why) = engine.report().no_gpu {
            return Err(Error::Gpu(why));
        }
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
        Ok(agreed == files.len())
    }
}

fn main() -> ExitCode {
    let runner = Runner {
        arguments: Arguments::parse(),
        gpu: SharedGpu::default(),
    };
    let all_agree = runner
        .compare_all()
        .inspect_err(|error| eprintln!("{error}"));
    ExitCode::from(u8::from(all_agree != Ok(true)))
}
