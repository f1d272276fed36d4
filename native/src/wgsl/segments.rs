//! Cuts a graph into segments. A lane can be parked before any segment, and nowhere else.
//!
//! One starts after each call, at each loop that may take long, before an allocation that may have to
//! collect, and wherever paths from different segments meet.

use super::cost::{SEGMENT, Target};
use crate::graph::{BlockId, End, Graph, Val};
use crate::ops::Op;
use crate::plan::Plan;
use smallvec::SmallVec;

/// WGSL allows 127 nested braces.
const MAX_DEPTH: u32 = 40;
/// A segment takes at most about this share of a pipeline.
const CAPACITY_SHARE: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Block,
    /// After this call or step.
    After(Val),
    /// Before an allocation, or where the segment has grown too large.
    Middle,
}

/// A block, or a piece of one. Parts are in the order of their blocks.
pub struct Part {
    pub block: BlockId,
    pub start: Start,
    /// The needed ones. A call or a step comes last.
    pub nodes: Vec<Val>,
    pub segment: usize,
    pub predecessors: SmallVec<[usize; 2]>,
    /// Its immediate dominator, unless it is the first of its segment, and how many it has there.
    pub dominator: usize,
    depth: u32,
}

pub struct Segment {
    pub parts: Vec<usize>,
    /// Whether cells may move before it starts. Built-ins keep addresses wherever they do not allocate.
    pub may_collect: bool,
    /// What its allocations of fixed sizes take, if it may collect.
    pub words: u32,
    pub cost: u32,
    /// How many branches and exits it has.
    forks: u32,
}

#[derive(Default)]
pub struct Layout {
    pub parts: Vec<Part>,
    pub segments: Vec<Segment>,
    /// The first part of each block that can be reached.
    first_parts: Vec<Option<usize>>,
}

/// For each loop's header, the last block that jumps back to it.
fn loop_ends(graph: &Graph) -> Vec<Option<BlockId>> {
    let mut ends = vec![None; graph.blocks.len()];
    for id in graph.block_ids() {
        if let End::Jump(header, _) = graph[id].end
            && header <= id
        {
            ends[header.0 as usize] = Some(id);
        }
    }
    ends
}

struct Cutter<'a> {
    graph: &'a Graph,
    plan: &'a Plan,
    target: Target,
    first_script_pc: u32,
    layout: Layout,
}

impl Cutter<'_> {
    fn is_in_script(&self, node: Val) -> bool {
        let checkpoint = self.graph[node].exit.map(|it| self.graph.checkpoint(it));
        let innermost = checkpoint.and_then(|it| it.frames.last());
        innermost.is_some_and(|frame| frame.pc >= self.first_script_pc)
    }

    fn has_most_forks(&self, part: usize) -> bool {
        self.layout.segments[self.layout.parts[part].segment].forks >= self.target.forks
    }

    /// Starts a part, and with `may_collect` a new segment.
    fn begin(&mut self, block: BlockId, start: Start, from: &[usize], may_collect: Option<bool>) {
        let Layout {
            parts, segments, ..
        } = &mut self.layout;
        let index = parts.len();
        let common = |mut a: usize, mut b: usize| {
            while a != b {
                (a, b) = (a.min(b), parts[a.max(b)].dominator);
            }
            a
        };
        let (segment, dominator, depth) = match may_collect {
            Some(may_collect) => {
                segments.push(Segment {
                    parts: Vec::new(),
                    may_collect,
                    words: 0,
                    cost: SEGMENT,
                    forks: 0,
                });
                (segments.len() - 1, index, 0)
            }
            None => {
                let dominator = from.iter().copied().fold(from[0], common);
                let parent = &parts[dominator];
                (parent.segment, dominator, parent.depth + 1)
            }
        };
        segments[segment].parts.push(index);
        segments[segment].forks += 1;
        parts.push(Part {
            block,
            start,
            nodes: Vec::new(),
            segment,
            predecessors: from.into(),
            dominator,
            depth,
        });
    }

    fn add(&mut self, block: BlockId, node: Val) {
        let last = self.layout.parts.len() - 1;
        let segment = &self.layout.segments[self.layout.parts[last].segment];
        let op = self.graph[node].op;
        let collects = matches!(op, Op::Allocate(_) | Op::AllocateFilled);
        let is_covered = segment.may_collect && op != Op::AllocateFilled;
        let is_full =
            segment.cost > self.target.capacity / CAPACITY_SHARE || self.has_most_forks(last);
        if (collects && !is_covered) || is_full {
            self.begin(block, Start::Middle, &[last], Some(collects));
        }
        let last = self.layout.parts.len() - 1;
        self.layout.parts[last].nodes.push(node);
        let segment = &mut self.layout.segments[self.layout.parts[last].segment];
        segment.cost += self.target.cost(self.graph, node);
        segment.forks += u32::from(self.graph[node].exit.is_some());
        match op {
            Op::Allocate(words) => segment.words += words,
            Op::Call(_) | Op::Step(..) => {
                let may_collect = self.is_in_script(node);
                self.begin(block, Start::After(node), &[last], Some(may_collect));
            }
            _ => {}
        }
    }

    /// Gives the headers of the loops that have turned out to span segments.
    fn cut(&mut self, is_root: &[bool]) -> Vec<BlockId> {
        let (graph, plan) = (self.graph, self.plan);
        self.layout = Layout::default();
        let mut arrivals = vec![SmallVec::<[usize; 2]>::new(); graph.blocks.len()];
        let mut spanning = Vec::new();
        for id in graph.block_ids() {
            let (block, from) = (&graph[id], std::mem::take(&mut arrivals[id.0 as usize]));
            let parts = &self.layout.parts;
            let is_reached = parts.is_empty() || !from.is_empty();
            (self.layout.first_parts).push(is_reached.then_some(parts.len()));
            let only_exits = block.nodes.is_empty() && matches!(block.end, End::Exit(_));
            let may_collect = match from[..] {
                _ if !is_reached => continue,
                [] => {
                    let first = block.nodes.iter().find(|&&it| graph[it].exit.is_some());
                    Some(first.is_some_and(|&it| self.is_in_script(it)))
                }
                [_] if only_exits => None,
                [first, ..] => {
                    let is_apart = |&it: &usize| {
                        parts[it].segment != parts[first].segment
                            || parts[it].depth >= MAX_DEPTH
                            || self.has_most_forks(it)
                    };
                    (is_root[id.0 as usize] || from.iter().any(is_apart)).then_some(false)
                }
            };
            self.begin(id, Start::Block, &from, may_collect);
            for &node in &block.nodes {
                if plan.is_needed[node.0 as usize] {
                    self.add(id, node);
                }
            }
            let last = self.layout.parts.len() - 1;
            for next in block.successors() {
                if next > id {
                    arrivals[next.0 as usize].push(last);
                    continue;
                }
                let (header, parts) = (self.layout.first_part(next), &mut self.layout.parts);
                parts[header].predecessors.push(last);
                if parts[header].dominator != header && parts[header].segment != parts[last].segment
                {
                    spanning.push(next);
                }
            }
        }
        spanning
    }
}

impl Layout {
    pub fn new(graph: &Graph, plan: &Plan, target: Target, first_script_pc: u32) -> Self {
        // Only an innermost loop that is not known to be long may run with no chance to stop.
        let ends = loop_ends(graph);
        let is_resumable = |header: BlockId| {
            let index = header.0 as usize;
            ends[index].is_some_and(|end| {
                let has_inner = ends[index..=end.0 as usize].iter().flatten().count() > 1;
                has_inner || graph[header].starts_long_loop || plan.starts_collecting_loop[index]
            })
        };
        let mut is_root: Vec<bool> = graph.block_ids().map(is_resumable).collect();
        let mut cutter = Cutter {
            graph,
            plan,
            target,
            first_script_pc,
            layout: Self::default(),
        };
        loop {
            let spanning = cutter.cut(&is_root);
            if spanning.is_empty() {
                return cutter.layout;
            }
            for header in spanning {
                is_root[header.0 as usize] = true;
            }
        }
    }

    pub fn first_part(&self, block: BlockId) -> usize {
        self.first_parts[block.0 as usize].expect("a jump leads to it")
    }

    pub fn is_root(&self, part: usize) -> bool {
        self.parts[part].dominator == part
    }

    /// Whether the part is the last of its block, and so has the block's end.
    pub fn ends_block(&self, part: usize) -> bool {
        (self.parts.get(part + 1)).is_none_or(|next| next.start == Start::Block)
    }

    pub fn nodes_in(&self, segment: usize) -> impl Iterator<Item = Val> {
        let parts = self.segments[segment].parts.iter();
        parts.flat_map(|&part| self.parts[part].nodes.iter().copied())
    }

    /// Whether the node's exit can be taken. Some have been made needless by the cuts.
    pub fn may_exit(&self, graph: &Graph, part: usize, node: Val) -> bool {
        match graph[node].op {
            Op::Allocate(_) | Op::AllocateFilled => false,
            Op::Tick => !self.is_root(part),
            _ => graph[node].exit.is_some(),
        }
    }
}
