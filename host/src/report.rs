//! Where each hot loop ran, as `--report` and `--explain` show it.

use crate::gpu::Device;
use serde::Serialize;
use std::fmt;

/// Loops that have been timed are ranked, and only this many are printed.
const SHOWN_LOOPS: usize = 8;

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The GPU, if one was opened.
    pub adapter: Option<String>,
    /// The GPUs beside it that are open.
    pub other_gpus: Vec<OtherGpu>,
    /// Why there is none, if one was wanted.
    pub no_gpu: Option<String>,
    /// The most GPU memory in use at once.
    pub gpu_bytes: u64,
    /// How long the GPU's kernel took to compile, or to load from the cache.
    pub gpu_compile_ms: f64,
    /// How much of the time since the engine started ran compiled code, if that was measured.
    pub compiled_share: Option<f64>,
    pub loops: Vec<LoopReport>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LoopReport {
    pub file: String,
    /// Where the loop or the call of the array method starts.
    pub line: u32,
    /// `"interpreter"`, or `"compiled"` if compiled code has run it.
    pub tier: &'static str,
    /// What kept it in the interpreter, if a compiler tried it.
    pub tier_reason: Option<String>,
    /// Whether `--fast` has made it inexact.
    pub fast: bool,
    /// Why some or all of it ran on the spine, or on CPU lanes in place of the GPU.
    pub reason: Option<String>,
    /// More about that, if the script's own code was the cause.
    pub blocker: Option<Blocker>,
    /// Its share of the time since the engine started, with all that it calls, if that was measured.
    pub time_share: Option<f64>,
    pub iterations: Iterations,
    pub launches: u64,
    /// The time taken by its probes and launches, including those that were undone.
    pub launch_ms: f64,
    /// How much of that ran compiled code whose results were kept, if that was measured.
    pub compiled_share: Option<f64>,
    /// Tells it from the other loops on its line.
    #[serde(skip)]
    pub(crate) site: (u32, u32),
}

/// A GPU that shares launches with the first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OtherGpu {
    pub adapter: String,
    /// Those that it has run. In a flattened nest, the inner ones count.
    pub iterations: u64,
}

/// What stopped a launch.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Blocker {
    /// Where the iteration was, and then the calls that led there, as far as they are known.
    pub places: Vec<SourcePlace>,
    /// For a conflict, with `--explain`: what iterations meet at, such as "the variable `seed`".
    pub subject: Option<String>,
    /// Likewise where that is written, and the calls that led there. `places` then has the read.
    pub writes: Vec<SourcePlace>,
    /// What to change.
    pub advice: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SourcePlace {
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The line, or the part of it that is near the column.
    pub text: String,
}

/// The iterations whose results were kept, by where they ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Iterations {
    pub serial: u64,
    pub cpu: u64,
    pub gpu: u64,
}

impl Iterations {
    pub fn total(&self) -> u64 {
        self.serial + self.cpu + self.gpu
    }

    /// `on_gpus` is the share of them that GPUs have run.
    pub(crate) fn add(&mut self, on_gpus: f64, count: u64) {
        let gpu = ((count as f64 * on_gpus).round() as u64).min(count);
        (self.gpu, self.cpu) = (self.gpu + gpu, self.cpu + count - gpu);
    }
}

impl LoopReport {
    pub(crate) fn new(file: &str, line: u32) -> Self {
        Self {
            file: file.to_owned(),
            line,
            tier: "interpreter",
            tier_reason: None,
            fast: false,
            reason: None,
            blocker: None,
            time_share: None,
            iterations: Iterations::default(),
            launches: 0,
            launch_ms: 0.0,
            compiled_share: None,
            site: (0, 0),
        }
    }
}

impl Report {
    /// `None` if lanes ran most iterations of a loop that starts on the line.
    pub fn why_not_split(&self, file: &str, line: u32) -> Option<&str> {
        let loops = || {
            self.loops
                .iter()
                .filter(|it| it.file == file && it.line == line)
        };
        if loops().any(|it| it.iterations.cpu + it.iterations.gpu > it.iterations.serial) {
            return None;
        }
        Some(match loops().next() {
            Some(_) => loops()
                .find_map(|it| it.reason.as_deref())
                .unwrap_or("most of it ran on the spine"),
            None => "no hot loop starts on this line",
        })
    }

    pub(crate) fn of_device(device: Option<&Device>) -> Self {
        device.map_or_else(Self::default, |device| Self {
            adapter: Some(device.name().to_owned()),
            gpu_bytes: device.peak_bytes(),
            gpu_compile_ms: device.compile_time().as_secs_f64() * 1e3,
            ..Self::default()
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(adapter) = &self.adapter {
            writeln!(
                f,
                "GPU: {adapter}, kernel ready in {:.0} ms, {} MiB used",
                self.gpu_compile_ms,
                self.gpu_bytes >> 20
            )?;
        }
        if let Some(why) = &self.no_gpu {
            writeln!(f, "No GPU, so launches use CPU lanes: {why}")?;
        }
        let share = |entry: &LoopReport| entry.time_share.unwrap_or(0.0);
        let mut ranked: Vec<&LoopReport> = self.loops.iter().collect();
        ranked.sort_by(|a, b| share(b).total_cmp(&share(a)));
        let is_timed = ranked.iter().any(|entry| entry.time_share.is_some());
        let shown = if is_timed { SHOWN_LOOPS } else { usize::MAX };
        (ranked.iter().take(shown)).try_for_each(|entry| writeln!(f, "{entry}"))?;
        if let Some(next) = ranked.get(shown) {
            writeln!(
                f,
                "The other loops, {} in all, took at most {:.0}% each. --report lists them.",
                ranked.len() - shown,
                (share(next) * 100.0).ceil()
            )?;
        }
        (self.compiled_share.iter()).try_for_each(|share| {
            writeln!(
                f,
                "Compiled code ran for {:.0}% of the time.",
                share * 100.0
            )
        })
    }
}

impl fmt::Display for LoopReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Iterations { serial, cpu, gpu } = self.iterations;
        let places = [
            (gpu, "on the GPU"),
            (cpu, "on CPU lanes"),
            (serial, "on the spine"),
        ];
        let used: Vec<String> = places
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, place)| format!("{count} {place}"))
            .collect();
        if let Some(share) = self.time_share {
            write!(f, "{:3.0}% ", share * 100.0)?;
        }
        write!(f, "{}:{}: ", self.file, self.line)?;
        match used.is_empty() {
            true => write!(f, "always on the spine")?,
            false => write!(f, "iterations: {}", used.join(", "))?,
        }
        if self.launches > 0 {
            let plural = if self.launches == 1 { "" } else { "es" };
            write!(
                f,
                " ({} launch{plural}, {:.1} ms",
                self.launches, self.launch_ms
            )?;
            if let Some(share) = self.compiled_share {
                write!(f, ", {:.0}% compiled", share * 100.0)?;
            }
            write!(f, ")")?;
        }
        write!(f, "; tier: {}", self.tier)?;
        if self.fast {
            write!(f, ", fast and inexact")?;
        }
        if let Some(why) = &self.tier_reason {
            write!(f, " ({why})")?;
        }
        if let Some(reason) = &self.reason {
            write!(f, "; {reason}")?;
        }
        // Advice would only distract from a loop that was split after all.
        match &self.blocker {
            Some(blocker) if serial >= cpu + gpu => write!(f, "{blocker}"),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Blocker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(subject) = &self.subject {
            write!(f, "\n       They meet at {subject}.")?;
        }
        let sides = match (&self.writes[..], &self.places[..]) {
            ([], places) => vec![("at", places)],
            (writes, places) if writes == places => vec![("written at", writes)],
            (writes, places) => vec![("written at", writes), ("read at", places)],
        };
        for (first, places) in sides {
            for (depth, place) in places.iter().enumerate() {
                let SourcePlace {
                    file,
                    line,
                    column,
                    text,
                } = place;
                let how = if depth == 0 { first } else { "  from" };
                write!(f, "\n       {how} {file}:{line}:{column}: {text}")?;
            }
        }
        write!(f, "\n       {}", self.advice)
    }
}
