//! Compiles a hot function, with its feedback, to machine code or WGSL. `docs/native.md` describes it.
//!
//! `build` runs the bytecode on what is known of its values, and makes a `graph` of the typed `ops`.
//! `plan` decides where values wait during calls and what each of the `exits` must write, and `emit`
//! hands the rest to Cranelift. `wgsl` is the GPU's back end. The crate does no I/O and runs nothing.

mod build;
mod context;
mod emit;
mod exits;
mod feedback;
mod graph;
mod ops;
mod places;
mod plan;
mod types;
mod verify;
pub mod wgsl;

pub use context::{Address, Context, Function, HELPER_COUNT, Helper, HelperFunction, UNWOUND};
pub use emit::describe_target;
#[cfg(not(target_arch = "wasm32"))]
pub use emit::trampoline;
pub use exits::{Cause, Reason, Recipe, Remains, Strikes};

use lateral_compiler::flow::Code;
use std::sync::Arc;

/// What the compiler reads of a running machine.
pub trait Machine {
    fn program(&self, address: u32) -> u64;
    fn heap(&self, address: u32) -> u64;
    fn feedback(&self, address: u32) -> u64;
    /// The function that has this record or pc.
    fn code(&self, address: u32) -> Arc<Code>;
    /// Whether the top-level variable can never be assigned again once it has a value.
    fn is_assigned_once(&self, cell: u32) -> bool;
}

/// What code takes for granted. It must be dropped when any of this changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Conditions {
    pub in_lane: bool,
    pub on_gpu: bool,
    /// The `WRITES_*` kinds of shared places that lanes may write. Others are read with no check.
    pub writes: u32,
    /// Whether GPU lanes have private copies. Code for CPU lanes always allows for them.
    pub has_copies: bool,
    /// The pcs, or zeros, of instructions that only the interpreter may run, since GPU lanes park
    /// at the first of them and the others are the calls that lead there.
    pub stops: [u32; 6],
    /// The `PROTECT_*` bits.
    pub protectors: u32,
    /// Whether pages may be stale, or clean.
    pub has_mirror: bool,
    /// Whether the spine stops at the loops that the host wants to see.
    pub watches_loops: bool,
    /// Whether the host must be asked now and then if the thread may go on.
    pub may_be_stopped: bool,
}

pub struct Request<'a> {
    /// A function's record, or the pc at which a running frame will enter the code.
    pub entry: u32,
    /// The watch register of the loop, if the code is only for the iterations of its launch.
    pub launched: Option<u32>,
    pub conditions: Conditions,
    pub strikes: &'a Strikes,
}

/// A function that is ready for the back end, which needs nothing more of the machine.
pub struct Prepared {
    graph: graph::Graph,
    plan: plan::Plan,
    conditions: Conditions,
}

/// What the host must keep of a compiled function.
pub struct Description {
    /// Equal numbers stand for equal machine code, in any run. An exit reports it.
    pub digest: u64,
    /// For each exit, its cause and the number of its recipe.
    pub exits: Vec<(Cause, u32)>,
    pub recipes: Vec<Recipe>,
    /// How many operations it has.
    pub size: usize,
    /// For each splittable loop in it, the pcs of its test and of the calls that it is inlined in.
    pub loops: Vec<Vec<u32>>,
}

/// Fails only for a function that is too large.
pub fn prepare(
    machine: &dyn Machine,
    request: &Request,
) -> Result<(Prepared, Description), &'static str> {
    let (graph, loops) = build::graph(machine, request)?;
    let (plan, recipes) = plan::make(&graph)?;
    let description = Description {
        digest: plan.digest(&graph, request.conditions),
        exits: (graph.exits.iter().map(|&(it, cause)| (cause, it.0))).collect(),
        recipes,
        size: plan.size,
        loops,
    };
    let prepared = Prepared {
        graph,
        plan,
        conditions: request.conditions,
    };
    Ok((prepared, description))
}

impl Prepared {
    /// A [`Function`], for `code-memory` to load. An error is a fault in this crate.
    pub fn compile(&self, digest: u64) -> Result<Vec<u8>, String> {
        #[cfg(target_arch = "wasm32")]
        return Ok(self.compile_to_wasm(digest)?.bytes);
        #[cfg(not(target_arch = "wasm32"))]
        emit::machine_code(self, digest)
    }

    /// The form that a browser gets, on any host.
    pub fn compile_to_wasm(&self, digest: u64) -> Result<clif_wasm::Module, String> {
        let function = emit::function(self, digest, emit::Target::Wasm)?;
        clif_wasm::translate(function).map_err(|error| error.to_string())
    }

    /// The typed form, as text.
    pub fn listing(&self) -> String {
        self.graph.to_string()
    }
}
