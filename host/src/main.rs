//! The `lateral` command.

use clap::{Args, Parser, Subcommand};
use lateral::standard_streams::{Waiting, write_stdout};
use lateral::{Builder, DeviceChoice, Engine, Error, Interrupter, Options, Source, Tier};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;
use std::{env, fs, process, thread};

/// How long a script that has been told to stop gets, before the process ends with no explanation.
const TIME_TO_EXPLAIN: Duration = Duration::from_secs(2);
const WATCH_PERIOD: Duration = Duration::from_millis(100);
/// What a shell reports for a process that SIGINT has ended.
const CTRL_C_STATUS: i32 = 130;

/// Runs JavaScript, and splits its independent loops across the GPU.
#[derive(Parser)]
#[command(name = "lateral", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a script
    Run(Run),
    /// List the adapters, test each, and print what a bug report needs
    Devices,
    /// Show a script's bytecode and loop analysis, or what its hot code is compiled to
    Inspect(Inspect),
    /// Finish compiling for the GPU what a run did not wait for
    #[command(hide = true)]
    FinishCompiling { digest: u64 },
}

#[derive(Args)]
struct Script {
    #[arg(value_name = "SCRIPT")]
    path: PathBuf,
    /// Treat it as a classic global script, and not as a CommonJS module
    #[arg(long = "script")]
    classic: bool,
}

#[derive(Args)]
struct Inspect {
    #[command(flatten)]
    script: Script,
    /// Run the script, and show the typed form and the WGSL of its hot code in place of its output
    #[arg(long)]
    compiled: bool,
    /// With --compiled, split independent loops
    #[arg(long, requires = "compiled")]
    parallel: bool,
    /// With --parallel, where launches go
    #[arg(long, value_enum, default_value = "cpu", requires = "parallel")]
    device: DeviceChoice,
    /// These start at process.argv[2]
    #[arg(last = true, value_name = "ARGS", requires = "compiled")]
    arguments: Vec<String>,
}

#[derive(Args)]
struct Run {
    #[command(flatten)]
    script: Script,
    /// Split independent loops
    #[arg(long)]
    parallel: bool,
    /// Where launches go
    #[arg(long, value_enum, default_value_t)]
    device: DeviceChoice,
    /// Use only these GPUs, by their numbers in `lateral devices`, as in 0,2
    #[arg(long, value_name = "NUMBERS", value_delimiter = ',')]
    gpus: Vec<usize>,
    /// How code runs
    #[arg(long, value_enum, default_value_t)]
    tier: Tier,
    /// Let the GPU compute fractions in f32 and reorder sums. Results then differ from node's
    #[arg(long)]
    fast: bool,
    /// Make Math.random repeat from run to run, serially and on every device
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Run the serial part on the GPU too
    #[arg(long)]
    resident: bool,
    /// The most live JavaScript data, in MiB
    #[arg(long, value_name = "MIB", default_value_t = 4096, value_parser = clap::value_parser!(u64).range(8..=4096))]
    max_memory: u64,
    /// End the script with a RangeError after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// Run the script again serially, with no effects, and fail at the first difference. Implies --parallel
    #[arg(long)]
    verify: bool,
    /// Fail unless the loop that starts on this line is split. May be repeated. Implies --parallel
    #[arg(long, value_name = "LINE")]
    require_parallel: Vec<u32>,
    /// Say on stderr which loops took the time, where they ran, and what blocked them
    #[arg(long)]
    explain: bool,
    /// Write the same to a file, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// These start at process.argv[2]
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("it must be a positive number of seconds")
}

fn main() {
    exit(match Cli::parse().command {
        Command::Run(run) => run_script(run),
        Command::Devices => describe_devices(),
        Command::Inspect(inspect) => inspect_script(inspect),
        Command::FinishCompiling { digest } => {
            lateral::finish_compiling(Some(digest));
            Ok(0)
        }
    })
}

fn exit(result: Result<i32, Error>) -> ! {
    let status = result.unwrap_or_else(|error| {
        let _ = writeln!(Waiting(io::stderr()), "{error}");
        if error == Error::Interrupted {
            CTRL_C_STATUS
        } else {
            1
        }
    });
    // SAFETY: all output has been flushed. Skipping the exit handlers is the point: a driver's can
    // crash while another thread is still opening the device.
    unsafe { libc::_exit(status) }
}

fn print(text: &str) -> Result<i32, Error> {
    match write_stdout(text.as_bytes()) {
        // A reader that has seen enough is no error.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::System(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(0),
    }
}

/// It prints as it goes, so that a driver which crashes has been named.
fn describe_devices() -> Result<i32, Error> {
    print(&format!(
        "Lateral {} on {} {}, {} threads\n",
        env!("CARGO_PKG_VERSION"),
        env::consts::OS,
        env::consts::ARCH,
        thread::available_parallelism().map_or(1, usize::from),
    ))?;
    let adapters = lateral::devices();
    if adapters.is_empty() {
        print("No GPU was found. Launches will use CPU lanes.\n")?;
    }
    for (number, adapter) in adapters.iter().enumerate() {
        print(&format!("{adapter}\n"))?;
        let (Ok(verdict) | Err(verdict)) = lateral::self_test(number);
        print(&format!("  test:    {verdict}\n"))?;
    }
    Ok(0)
}

fn file_error(verb: &str, path: &Path, error: &io::Error) -> Error {
    Error::System(format!("cannot {verb} {}: {error}", path.display()))
}

fn read(path: &Path) -> Result<Source, Error> {
    let bytes = fs::read(path).map_err(|error| file_error("read", path, &error))?;
    Ok(Source::new(
        &lateral::real_path(path)
            .or_else(|_| std::path::absolute(path))?
            .to_string_lossy(),
        &String::from_utf8_lossy(&bytes),
    ))
}

/// As node's `path.resolve` does, it follows no links.
fn resolve_in_text(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
    }
    Ok(resolved)
}

fn options_for(script: &Script, arguments: Vec<String>) -> Result<Options, Error> {
    let mut options = Options::default();
    options.classic = script.classic;
    options.arguments = vec![
        env::current_exe()?.to_string_lossy().into_owned(),
        resolve_in_text(&script.path)?
            .to_string_lossy()
            .into_owned(),
    ];
    options.arguments.extend(arguments);
    Ok(options)
}

fn inspect_script(inspect: Inspect) -> Result<i32, Error> {
    let source = read(&inspect.script.path)?;
    if !inspect.compiled {
        return print(&lateral::inspect(&source, inspect.script.classic)?);
    }
    let mut options = options_for(&inspect.script, inspect.arguments)?;
    (options.tier, options.device, options.parallel) =
        (Tier::Compiled, inspect.device, inspect.parallel);
    (options.lists_code, options.captures_output) = (true, true);
    let mut engine = Engine::with_options(options)?;
    let status = engine.run(source);
    print(&engine.take_listing()).and(status)
}

/// An interrupter for Ctrl-C. It ends the process if the script is too slow to stop.
fn watched_interrupter() -> Result<Interrupter, Error> {
    let interrupter = Interrupter::default();
    let watched = interrupter.clone();
    thread::Builder::new().spawn(move || {
        while !watched.is_pending() {
            thread::sleep(WATCH_PERIOD);
        }
        thread::sleep(TIME_TO_EXPLAIN);
        exit(Err(Error::Interrupted))
    })?;
    Ok(interrupter)
}

fn run_script(mut run: Run) -> Result<i32, Error> {
    if let Some(limit) = run.timeout {
        let grace = if run.explain {
            TIME_TO_EXPLAIN
        } else {
            Duration::ZERO
        };
        // Output is never held back, so the process can end wherever it is.
        thread::Builder::new().spawn(move || {
            thread::sleep(limit.saturating_add(grace));
            exit(Err(Error::TimedOut(limit)))
        })?;
    }
    run.parallel |= run.verify || !run.require_parallel.is_empty();
    let source = read(&run.script.path)?;
    let path = source.path.clone();
    let mut options = options_for(&run.script, run.arguments)?;
    options.parallel = run.parallel;
    options.expect_script(&source);
    options.device = run.device;
    options.gpus = run.gpus;
    options.tier = run.tier;
    options.fast = run.fast;
    options.seed = run.seed;
    options.verifies = run.verify;
    options.resident = run.resident;
    options.shows_progress = true;
    options.counts_iterations =
        run.explain || run.report.is_some() || !run.require_parallel.is_empty();
    options.is_unreported = !options.counts_iterations;
    options.times_loops = run.explain;
    let builder = Builder::from(options).file_access(true).copy_results(false);
    let mut builder = builder.max_memory(run.max_memory << 20);
    if run.explain {
        builder = builder.interrupter(&watched_interrupter()?);
        if let Some(limit) = run.timeout {
            builder = builder.timeout(limit);
        }
    }

    // The process is about to end, so tearing the device down would only take time.
    let mut engine = std::mem::ManuallyDrop::new(builder.build()?);
    engine.grant_signals()?;
    let status = match engine.run(source) {
        stopped @ Err(Error::TimedOut(_) | Error::Interrupted) => stopped,
        finished => Ok(finished?),
    };
    if run.explain {
        let hint = if run.parallel {
            ""
        } else {
            "Every loop ran on the spine. Pass --parallel to split them.\n"
        };
        let _ = write!(Waiting(io::stderr()), "{}{hint}", engine.report());
    }
    if let Some(path) = &run.report {
        let json = serde_json::to_vec_pretty(&engine.report()).map_err(io::Error::from)?;
        fs::write(path, json).map_err(|error| file_error("write", path, &error))?;
    }
    let mut status = status?;
    for &line in &run.require_parallel {
        if let Some(why) = engine.report().why_not_split(&path, line) {
            let _ = writeln!(
                Waiting(io::stderr()),
                "lateral: {path}:{line}: the loop was not split: {why}"
            );
            status = if status == 0 { 1 } else { status };
        }
    }
    if let Some(digest) = engine.unfinished_compiles() {
        // A script that always ends before the driver does would otherwise never get the GPU.
        let mut finisher = process::Command::new(env::current_exe()?);
        finisher.args(["finish-compiling", &digest.to_string()]);
        let _ = lateral::start_compiler(finisher);
    }
    Ok(status)
}
