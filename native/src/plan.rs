//! Decides which nodes are needed, where pointers wait while cells may move, and what exits write.
//!
//! The collector knows nothing of native code. So a pointer that is alive across a call or an
//! allocation gets a *home*: a slot of the stack, above the frames and below the outgoing one. It is
//! stored there when it is made, and loaded again after anything that may collect.

use crate::Conditions;
use crate::exits::{Recipe, Source};
use crate::graph::{BlockId, Checkpoint, End, ExitId, Graph, Val};
use crate::ops::{Effects, Op};
use fixedbitset::FixedBitSet;
use lateral_vm_shader::lane::FRAME_SLACK;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::hash::{DefaultHasher, Hash, Hasher};

/// A link has this many bits for the distance between frames.
const MAX_FRAME_SLOTS: u32 = u16::MAX as u32;

pub struct Plan {
    pub is_needed: Vec<bool>,
    pub homes: Vec<Option<u32>>,
    /// For each checkpoint, the values that its exit stores in the spills.
    pub spills: Vec<Vec<Val>>,
    /// Whether the block starts a loop in which cells may move.
    pub starts_collecting_loop: Vec<bool>,
    /// How many loops each block is in.
    pub loop_depths: Vec<u32>,
    /// The slot at which the outgoing frame starts, and the slots that the function needs in all.
    pub outgoing: u32,
    pub extent: u32,
    pub makes_calls: bool,
    pub size: usize,
}

fn collects(graph: &Graph, node: Val) -> bool {
    graph[node].op.effects().has(Effects::COLLECTS)
}

fn exit_values(graph: &Graph, exit: Option<ExitId>) -> impl Iterator<Item = Val> {
    exit.into_iter()
        .flat_map(|it| graph.checkpoint(it).values())
}

fn exit_at_end(graph: &Graph, block: BlockId) -> Option<ExitId> {
    match graph[block].end {
        End::Exit(exit) => Some(exit),
        _ => None,
    }
}

fn find_needed(graph: &Graph) -> Vec<bool> {
    let mut incoming = vec![Vec::new(); graph.nodes.len()];
    let mut work = Vec::new();
    for id in graph.block_ids() {
        let block = &graph[id];
        work.extend(block.nodes.iter().filter(|&&it| graph[it].op.is_required()));
        work.extend(exit_values(graph, exit_at_end(graph, id)));
        match &block.end {
            End::Jump(target, values) => {
                for (phi, &value) in graph[*target].phis.iter().zip(values) {
                    incoming[phi.0 as usize].push(value);
                }
            }
            _ => work.extend(block.end_inputs()),
        }
    }
    let mut is_needed = vec![false; graph.nodes.len()];
    while let Some(value) = work.pop() {
        let value = graph.root(value);
        if !std::mem::replace(&mut is_needed[value.0 as usize], true) {
            work.extend(&graph[value].inputs);
            work.extend(&incoming[value.0 as usize]);
            work.extend(exit_values(graph, graph[value].exit));
        }
    }
    is_needed
}

/// Where the values that may be pointers are alive.
struct Liveness<'a> {
    graph: &'a Graph,
    is_needed: &'a [bool],
    /// Those values, and the number of each among them.
    pointers: Vec<Val>,
    numbers: Vec<Option<usize>>,
    at_start: Vec<FixedBitSet>,
    /// The first and the last block in which each is alive.
    spans: Vec<(BlockId, BlockId)>,
    crosses_collection: FixedBitSet,
}

impl<'a> Liveness<'a> {
    fn find(graph: &'a Graph, is_needed: &'a [bool]) -> Self {
        let is_pointer = |value: &Val| {
            let node = &graph[*value];
            is_needed[value.0 as usize] && node.ty.may_move() && !node.op.floats()
        };
        let pointers: Vec<Val> = (0..graph.nodes.len() as u32)
            .map(Val)
            .filter(is_pointer)
            .collect();
        let mut numbers = vec![None; graph.nodes.len()];
        for (number, pointer) in pointers.iter().enumerate() {
            numbers[pointer.0 as usize] = Some(number);
        }
        let empty = FixedBitSet::with_capacity(pointers.len());
        let mut liveness = Self {
            graph,
            is_needed,
            spans: pointers
                .iter()
                .map(|&it| (graph[it].block, graph[it].block))
                .collect(),
            pointers,
            numbers,
            at_start: vec![empty.clone(); graph.blocks.len()],
            crosses_collection: empty,
        };
        while graph
            .block_ids()
            .rev()
            .filter(|&it| liveness.update(it))
            .count()
            > 0
        {}
        liveness
    }

    fn add(&self, live: &mut FixedBitSet, values: impl Iterator<Item = Val>) {
        live.extend(values.filter_map(|it| self.numbers[self.graph.root(it).0 as usize]));
    }

    /// Gives whether a loop must be gone through again.
    fn update(&mut self, id: BlockId) -> bool {
        let (graph, block) = (self.graph, &self.graph[id]);
        let mut live = FixedBitSet::with_capacity(self.pointers.len());
        for next in block.successors() {
            live.union_with(&self.at_start[next.0 as usize]);
        }
        let is_passed = |&(index, _): &(usize, &Val)| match block.end {
            End::Jump(target, _) => self.is_needed[graph[target].phis[index].0 as usize],
            _ => true,
        };
        let inputs = block.end_inputs().iter().enumerate().filter(is_passed);
        self.add(&mut live, inputs.map(|(_, &value)| value));
        self.add(&mut live, exit_values(graph, exit_at_end(graph, id)));
        let needed = |value: &&Val| self.is_needed[value.0 as usize];
        for &value in block.phis.iter().chain(&block.nodes).filter(needed).rev() {
            if let Some(number) = self.numbers[value.0 as usize] {
                live.remove(number);
            }
            self.add(&mut live, exit_values(graph, graph[value].exit));
            if collects(graph, value) {
                self.crosses_collection.union_with(&live);
            }
            self.add(&mut live, graph[value].inputs.iter().copied());
        }
        if live == self.at_start[id.0 as usize] {
            return false;
        }
        for number in live.ones() {
            self.spans[number].1 = self.spans[number].1.max(id);
        }
        self.at_start[id.0 as usize] = live;
        true
    }

    /// Gives each value its home, from the slot `first` up, and gives the end of the homes.
    fn assign_homes(&self, first: u32, homes: &mut [Option<u32>]) -> u32 {
        let mut homeless: Vec<usize> = self.crosses_collection.ones().collect();
        homeless.sort_by_key(|&number| self.spans[number].0);
        let (mut taken, mut end) = (BinaryHeap::new(), first);
        for number in homeless {
            let (start, last) = self.spans[number];
            let slot = match taken.peek() {
                Some(&Reverse((free_after, slot))) if free_after < start => {
                    taken.pop();
                    slot
                }
                _ => {
                    end += 1;
                    end - 1
                }
            };
            taken.push(Reverse((last, slot)));
            homes[self.pointers[number].0 as usize] = Some(slot);
        }
        end
    }
}

/// Gives the recipe, and the values that it expects in the spills.
fn recipe(graph: &Graph, homes: &[Option<u32>], checkpoint: &Checkpoint) -> (Recipe, Vec<Val>) {
    let mut spills: Vec<Val> = Vec::new();
    let mut source = |value: Val| {
        let value = graph.root(value);
        let ty = graph[value].ty;
        match (graph[value].op, homes[value.0 as usize]) {
            (Op::Constant(bits), _) => Source::Constant(ty.boxed(bits)),
            (Op::Register(slot), _) | (_, Some(slot)) => Source::Slot(slot),
            (Op::Settled(cell), _) => Source::Variable(cell),
            (Op::Virtual, _) => {
                let offset = checkpoint.offset_of(value);
                Source::Cell(ty.tags.only().unwrap_or_default(), offset)
            }
            _ => {
                let index = spills.iter().position(|&it| it == value);
                spills.extend(index.is_none().then_some(value));
                Source::Spill(index.unwrap_or(spills.len() - 1) as u32, ty)
            }
        }
    };
    let words = checkpoint
        .virtuals
        .iter()
        .flat_map(|(_, words)| words.iter());
    let frames = checkpoint.frames.iter();
    let innermost = checkpoint.frames.last().filter(|_| !checkpoint.is_waiting);
    let recipe = Recipe {
        cells: words.map(|&value| source(value)).collect(),
        slots: (checkpoint
            .slots
            .iter()
            .map(|&(slot, it)| (slot, source(it))))
        .collect(),
        catches: (frames.filter_map(|it| Some((it.base, it.exception_slot?)))).collect(),
        pcs: checkpoint.frames.iter().map(|frame| frame.pc).collect(),
        resumes_at: innermost.map(|frame| (frame.base, frame.pc)),
    };
    (recipe, spills)
}

fn loop_depths(graph: &Graph) -> Vec<u32> {
    let mut depths = vec![0; graph.blocks.len()];
    let mut last_turns = BTreeMap::new();
    for id in graph.block_ids() {
        if let End::Jump(header, _) = graph[id].end
            && header <= id
        {
            last_turns.insert(header, id);
        }
    }
    // A block is in a loop if it leads back to the header.
    let mut leads_to = vec![None; graph.blocks.len()];
    for (header, last) in last_turns {
        for id in (header.0..=last.0).rev() {
            let leads =
                |next: &BlockId| *next == header || leads_to[next.0 as usize] == Some(header);
            if graph[BlockId(id)].successors().iter().any(leads) {
                leads_to[id as usize] = Some(header);
                depths[id as usize] += 1;
            }
        }
    }
    depths
}

/// Gives the plan, and a recipe for each checkpoint.
pub fn make(graph: &Graph) -> Result<(Plan, Vec<Recipe>), &'static str> {
    let is_needed = find_needed(graph);
    let mut homes = vec![None; graph.nodes.len()];
    let outgoing = Liveness::find(graph, &is_needed).assign_homes(graph.frame_slots, &mut homes);
    if outgoing > MAX_FRAME_SLOTS {
        return Err("its frame is too large");
    }
    let checkpoints = graph.checkpoints.iter();
    let (recipes, spills) = checkpoints.map(|it| recipe(graph, &homes, it)).unzip();

    let mut starts_collecting_loop = vec![false; graph.blocks.len()];
    let mut last_collecting = None;
    for id in graph.block_ids() {
        if graph[id].nodes.iter().any(|&node| collects(graph, node)) {
            last_collecting = Some(id);
        }
        if let End::Jump(header, _) = graph[id].end {
            starts_collecting_loop[header.0 as usize] |= last_collecting >= Some(header);
        }
    }
    let plan = Plan {
        size: is_needed.iter().filter(|&&it| it).count(),
        is_needed,
        homes,
        spills,
        starts_collecting_loop,
        loop_depths: loop_depths(graph),
        outgoing,
        extent: outgoing + graph.outgoing_slots + FRAME_SLACK,
        makes_calls: graph.nodes.iter().any(|it| matches!(it.op, Op::Call(_))),
    };
    Ok((plan, recipes))
}

impl Plan {
    /// Sums up all that the machine code and its recipes follow from.
    pub fn digest(&self, graph: &Graph, conditions: Conditions) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&graph.nodes, &graph.blocks, &graph.checkpoints).hash(&mut hasher);
        for (checkpoint, cause) in &graph.exits {
            (checkpoint, cause.reason, cause.culprit).hash(&mut hasher);
        }
        let sizes = (
            self.outgoing,
            self.extent,
            graph.frame_slots,
            graph.parameters,
        );
        (sizes, graph.has_odd_nans, conditions).hash(&mut hasher);
        hasher.finish()
    }
}
