//! How to run a script.

/// Where launches go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(not(target_family = "wasm"), derive(clap::ValueEnum))]
pub enum DeviceChoice {
    /// Wherever they are expected to be fastest, but never on a software GPU
    #[default]
    Auto,
    /// Every loop that can split goes to the GPU, which must exist
    Gpu,
    /// Every loop that can split goes to CPU lanes
    Cpu,
}

/// How code runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(not(target_family = "wasm"), derive(clap::ValueEnum))]
pub enum Tier {
    /// Hot code is compiled
    #[default]
    Auto,
    Interpreter,
    /// Code is compiled as soon as it has run a little, and launches wait for that
    Compiled,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether to split independent loops.
    pub parallel: bool,
    pub device: DeviceChoice,
    /// The GPUs to use, by their numbers in [`devices`](crate::devices). With none, all may be used.
    pub gpus: Vec<usize>,
    pub tier: Tier,
    /// Whether compiled GPU code may compute fractions in f32 and reorder sums, and so be inexact.
    pub fast: bool,
    /// Whether to keep the text of compiled code for [`Engine::take_listing`](crate::Engine::take_listing).
    pub lists_code: bool,
    /// Whether the spine runs on the GPU too.
    pub resident: bool,
    /// Whether the script is a classic global script, and not a CommonJS module.
    pub classic: bool,
    /// Whether the report must count every iteration and time compiled code, which slows short loops a little.
    pub counts_iterations: bool,
    /// Whether no report will be read, so that loops which cannot gain need not be counted at all.
    pub is_unreported: bool,
    /// Whether the report gives each loop's share of the time, which slows all loops a little.
    pub times_loops: bool,
    /// Whether output is kept for [`Engine::take_output`](crate::Engine::take_output), and not printed.
    pub captures_output: bool,
    /// Makes `Math.random` give the same numbers in every run, wherever its loops go.
    pub seed: Option<u64>,
    /// Whether a launch that takes over a second shows a bar, if stderr is a terminal.
    pub shows_progress: bool,
    /// Whether [`Engine::run`](crate::Engine::run) runs the script again serially, with no effects,
    /// and fails if the two runs differ.
    pub verifies: bool,
    /// `process.argv`
    pub arguments: Vec<String>,
    pub(crate) script_digest: Option<u64>,
}

impl Options {
    /// Names the script that will run, so that the engine can start from what its earlier runs have
    /// learnt, and the GPU can load its code while it opens.
    pub fn expect_script(&mut self, source: &crate::Source) {
        self.script_digest = Some(source.digest());
    }
}
