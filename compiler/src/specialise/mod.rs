//! Compiles a launched loop, with its feedback, to WGSL. `docs/specialiser.md` describes it.
//!
//! `profile` gathers the feedback. `build` turns the region into the typed `graph`, and `emit`
//! writes that as structured WGSL, with the `exits` that lead back to the interpreter.

mod build;
mod emit;
mod exits;
mod graph;
mod profile;
mod types;

pub use exits::{Exit, ExitKind, Remains};
pub use profile::{Codes, Observer, Profile, Site, Step};

use lateral_vm_shader::bytecode::Function;
use lateral_vm_shader::kernel::{Processor, Variant};
use std::fmt;

/// What the specialiser reads of a running machine.
pub trait Machine {
    fn program(&self, address: u32) -> u64;
    fn heap(&self, address: u32) -> u64;
    /// Whether the CPU's copy of the heap word is current.
    fn is_here(&self, address: u32) -> bool;
    fn function(&self, record: u32) -> Function;
    /// Whether the top-level variable can never be assigned again once it has a value.
    fn is_assigned_once(&self, cell: u32) -> bool;
}

/// What the code is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub variant: Variant,
    pub launch: Launch,
    /// The most instructions, counting each inlined copy.
    pub budget: usize,
    /// Whether reading any address is harmless, so that a load need not wait for its guards.
    pub reads_anywhere: bool,
}

impl Request {
    fn on_gpu(&self) -> bool {
        self.variant.processor != Processor::Cpu
    }
}

/// The guesses of a launch that its code depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The registers that step, and what each turn adds.
    pub stepped: Vec<(u32, i32)>,
    /// The registers that are folded, each with its accumulator if it may use one.
    pub folded: Vec<(u32, Option<u32>)>,
    /// Whether any folded place has no accumulator, so that its terms go to the log.
    pub orders_places: bool,
    /// Whether the iterations are the inner ones of a flattened nest.
    pub is_inner: bool,
    /// The `WRITES_*` kinds of shared places that any iteration may write.
    pub writes: u32,
    /// Whether they own windows of some arrays.
    pub has_windows: bool,
    /// Whether any buffer has been detached. None is during a launch.
    pub has_detached: bool,
    /// Whether iterations allocate so much that their loops must be able to stop for a collection.
    pub collects_in_loops: bool,
    /// Whether fractions may be computed in f32, and whether sums of them may be reordered.
    pub is_fast: bool,
    pub reorders_sums: bool,
}

/// Why a region stays in the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub site: Site,
    pub why: &'static str,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.why)
    }
}

pub struct Module {
    /// Its entry point is `compiled::ENTRY_POINT`.
    pub wgsl: String,
    /// How deeply it is nested for a driver that has no early returns.
    pub depth: u32,
    /// By the number that the code reports.
    pub exits: Vec<Exit>,
    /// The stack slots that its entry needs, from the frame's base.
    pub extent: u32,
    /// How many instructions went into it.
    pub size: usize,
    pub allocates: bool,
    /// Whether it makes records, and whether its iterations need slots for elements.
    pub logs: bool,
    pub uses_slots: bool,
    /// The typed form as text, if that was asked for.
    pub typed_form: Option<String>,
}

pub fn specialise(
    machine: &dyn Machine,
    profile: &Profile,
    request: &Request,
    dumps: bool,
) -> Result<Module, Refusal> {
    let (graph, size) = build::graph(machine, profile, request)?;
    Ok(emit::module(&graph, request, size, dumps))
}
