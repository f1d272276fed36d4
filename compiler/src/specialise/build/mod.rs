//! Builds the graph by running the bytecode on what is known of its values.
//!
//! A pass is optimistic about loops and about functions that are not inlined. When it finds that it
//! assumed too much it corrects the assumption, and another pass follows. Most methods return
//! `None` when control does not go on from the current state.

mod allocation;
mod arithmetic;
mod branches;
mod calls;
mod counters;
mod elements;
mod folds;
mod guards;
mod intrinsics;
mod iterations;
mod loops;
mod memory;
mod nodes;
mod properties;
mod segments;
mod selections;
mod singles;
mod state;
mod typed;
mod values;
mod walk;

use super::graph::{BlockId, Graph, Operation, Val};
use super::profile::{ContextId, Profile, Seen, Site};
use super::types::Type;
use super::{Launch, Machine, Refusal, Request};
use crate::flow::Code;
use lateral_vm_shader::bytecode::Instruction;
use loops::{LoopAssumption, LoopKey, LoopScope};
use rustc_hash::{FxHashMap, FxHashSet};
use segments::Known;
use state::State;
use std::collections::BTreeMap;
use std::rc::Rc;

const MAX_PASSES: usize = 48;

/// A function that is not inlined, and whether it is being constructed.
type Outlined = (ContextId, bool);

/// What passes have learnt. It only ever gets more cautious.
#[derive(Default)]
struct Assumptions {
    loops: FxHashMap<LoopKey, LoopAssumption>,
    /// The first slots of the frames of outlined functions.
    parameters: FxHashMap<Outlined, Vec<Option<Known>>>,
    have_changed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    /// The region's own frame.
    Root,
    Outlined,
    /// With this many arguments.
    Inlined(u32),
}

/// A frame whose bytecode is being run.
struct Activation<'a> {
    code: &'a Code,
    context: ContextId,
    entry: Entry,
    is_construction: bool,
    /// Its first slot.
    offset: u32,
    at: u32,
    seen: &'a Seen,
    /// What has shown that the callee is this function.
    proof: Val,
    /// The states that have reached each later instruction, or the start of a loop.
    pending: BTreeMap<u32, Vec<State>>,
    /// The states that need the current instruction's slow path.
    detours: Vec<State>,
    /// Each has the result in its last slot.
    returns: Vec<State>,
}

/// What identifies a computation: its text and its inputs.
type Key = (&'static str, [Val; 4]);

struct Builder<'a> {
    machine: &'a dyn Machine,
    profile: &'a Profile,
    request: &'a Request,
    /// The feedback of an instruction that has never run.
    unseen: &'a Seen,
    assumptions: &'a mut Assumptions,
    graph: Graph,
    state: State,
    frames: Vec<Activation<'a>>,
    loops: Vec<LoopScope>,
    /// Each value is good in the blocks that its block dominates.
    known: FxHashMap<Key, Vec<(Val, BlockId)>>,
    constants: FxHashMap<(u64, Type, bool), Val>,
    /// How the results of arithmetic on ints were made.
    exact: FxHashMap<Val, counters::Exact>,
    /// Cells that this code has allocated.
    own_cells: FxHashSet<Val>,
    /// The fold that each token of a heap place stands for.
    chains: FxHashMap<Val, Rc<folds::Chain>>,
    outlined: Vec<(Outlined, BlockId)>,
    /// Whether what has been built may have added to a shared array.
    has_appended: bool,
    /// Whether a loop inside the iteration collects between its turns.
    offers_collections: bool,
    size: usize,
    refusal: Option<Refusal>,
}

/// Orders nothing. It is the first node of every graph.
const ALWAYS: Val = Val(0);

/// Returns the graph and the number of instructions in it.
pub fn graph(
    machine: &dyn Machine,
    profile: &Profile,
    request: &Request,
) -> Result<(Graph, usize), Refusal> {
    if let Some(site) = profile.asks_for_host
        && request.on_gpu()
    {
        let why = "it uses a built-in that works differently on the GPU";
        return Err(Refusal { site, why });
    }
    let mut assumptions = Assumptions::default();
    let unseen = Seen::default();
    for _ in 0..MAX_PASSES {
        let mut builder = Builder {
            machine,
            profile,
            request,
            unseen: &unseen,
            assumptions: &mut assumptions,
            graph: Graph::default(),
            state: State::default(),
            frames: Vec::new(),
            loops: Vec::new(),
            known: FxHashMap::default(),
            constants: FxHashMap::default(),
            exact: FxHashMap::default(),
            own_cells: FxHashSet::default(),
            chains: FxHashMap::default(),
            outlined: Vec::new(),
            has_appended: false,
            offers_collections: false,
            size: 0,
            refusal: None,
        };
        builder.graph.add(Operation::Marker, Type::Void, &[], None);
        builder.build_region();
        let Builder {
            graph,
            size,
            refusal,
            ..
        } = builder;
        if let Some(refusal) = refusal {
            return Err(refusal);
        }
        if !std::mem::take(&mut assumptions.have_changed) {
            return Ok((graph, size));
        }
    }
    Err(Refusal {
        site: Site {
            context: 0,
            at: profile.entry,
        },
        why: "its types do not settle",
    })
}

impl<'a> Builder<'a> {
    fn frame(&self) -> &Activation<'a> {
        self.frames.last().expect("code is built inside a frame")
    }

    fn frame_mut(&mut self) -> &mut Activation<'a> {
        self.frames
            .last_mut()
            .expect("code is built inside a frame")
    }

    fn site(&self) -> Site {
        Site {
            context: self.frame().context,
            at: self.frame().at,
        }
    }

    fn seen(&self) -> &'a Seen {
        self.frame().seen
    }

    fn instruction(&self) -> &'a Instruction {
        self.frame().code.instruction(self.frame().at)
    }

    fn pc(&self) -> u32 {
        self.frame().code.pc(self.frame().at)
    }

    fn launch(&self) -> &'a Launch {
        &self.request.launch
    }

    fn on_gpu(&self) -> bool {
        self.request.on_gpu()
    }

    /// Whether the feedback has proved too narrow to guess from.
    fn is_distrusted(&self) -> bool {
        self.seen().failures >= 2
    }

    /// Gives up on the whole region.
    fn refuse<T>(&mut self, why: &'static str) -> Option<T> {
        let site = self.site();
        self.refusal.get_or_insert(Refusal { site, why });
        None
    }

    fn push_frame(&mut self, context: ContextId, entry: Entry, is_construction: bool, offset: u32) {
        let code = self.profile.code(context);
        self.graph.extent = self.graph.extent.max(offset + code.frame_size());
        self.frames.push(Activation {
            code,
            context,
            entry,
            is_construction,
            offset,
            at: 0,
            seen: self.unseen,
            proof: ALWAYS,
            pending: BTreeMap::new(),
            detours: Vec::new(),
            returns: Vec::new(),
        });
        if code.is_too_large() {
            self.refuse::<()>("a function is too large to compile");
        }
    }
}
