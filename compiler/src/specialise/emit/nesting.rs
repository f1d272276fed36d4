//! Finds where each block goes among nested statements. A block with one way in is written inside
//! the branch that leads to it. Any other follows its dominator, or the loop that it leaves.

use super::text::used_inputs;
use super::{uses, uses_at_end};
use crate::specialise::graph::{BlockId, End, Graph, Val};
use std::collections::{BTreeMap, BTreeSet};

/// A block that would be nested deeper follows its dominator instead. WGSL allows 127 levels.
const MAX_BRANCH_DEPTH: u32 = 12;

#[derive(Default)]
pub struct Nesting {
    /// The header of the innermost loop that each block is in, and of the one around each loop.
    loop_of: BTreeMap<BlockId, BlockId>,
    outer: BTreeMap<BlockId, BlockId>,
    /// The blocks that follow a block's statements, or with `true` its whole loop.
    pub followers: BTreeMap<(BlockId, bool), Vec<BlockId>>,
    pub is_follower: BTreeSet<BlockId>,
    /// Values that are used outside the scope that makes them.
    pub variables: BTreeSet<Val>,
    /// Values that a loop computes with, and that are made outside it.
    pub invariants: BTreeSet<Val>,
}

fn blocks(graph: &Graph) -> impl Iterator<Item = BlockId> + use<> {
    (0..graph.blocks.len() as u32).map(BlockId)
}

impl Nesting {
    pub fn new(graph: &Graph, is_live: &[bool]) -> Self {
        let mut predecessors = vec![Vec::new(); graph.blocks.len()];
        for block in blocks(graph) {
            for next in graph[block].successors() {
                predecessors[next.0 as usize].push(block);
            }
        }
        let mut nesting = Self::default();
        nesting.find_loops(graph, &predecessors);
        let scopes = nesting.place_blocks(graph, &predecessors);
        nesting.find_variables(graph, is_live, &scopes);
        nesting.find_invariants(graph, is_live);
        nesting
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.loop_of.get(&block) == Some(&block)
    }

    /// Blocks are made after those that lead to them, so only a loop's jumps go backwards.
    fn find_loops(&mut self, graph: &Graph, predecessors: &[Vec<BlockId>]) {
        for header in blocks(graph) {
            let mut work = predecessors[header.0 as usize].clone();
            work.retain(|&latch| latch >= header);
            if !work.is_empty() {
                self.outer.extend(
                    self.loop_of
                        .insert(header, header)
                        .map(|outer| (header, outer)),
                );
            }
            while let Some(block) = work.pop() {
                if self.loop_of.insert(block, header) != Some(header) {
                    work.extend(&predecessors[block.0 as usize]);
                }
            }
        }
    }

    /// The headers of the loops that the block is in, innermost first.
    fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.loop_of.get(&block).copied(), |header| {
            self.outer.get(header).copied()
        })
    }

    /// Returns for each block the nearest one whose values it can name.
    fn place_blocks(
        &mut self,
        graph: &Graph,
        predecessors: &[Vec<BlockId>],
    ) -> Vec<Option<BlockId>> {
        let mut scopes = vec![None; graph.blocks.len()];
        let mut depths = vec![0; graph.blocks.len()];
        for block in blocks(graph) {
            let Some(dominator) = graph[block].dominator else {
                continue;
            };
            let entries = predecessors[block.0 as usize]
                .iter()
                .filter(|&&it| it < block)
                .count();
            let is_dead_end = matches!(graph[block].end, End::Leave(_)) && entries == 1;
            let is_around = |header: &BlockId| self.loops_around(block).any(|it| it == *header);
            let left = self
                .loops_around(dominator)
                .take_while(|header| !is_around(header))
                .last();
            let mut anchor = match left {
                Some(header) if !is_dead_end => Some((header, true)),
                _ => (entries > 1).then_some((dominator, false)),
            };
            let is_nested = matches!(graph[dominator].end, End::Branch(..)) && anchor.is_none();
            let mut depth = depths[dominator.0 as usize] + u32::from(is_nested);
            if depth > MAX_BRANCH_DEPTH && !is_dead_end && left.is_none() {
                // Going back to the top of the loop or segment ends a long chain of `else`s.
                let chain = std::iter::successors(Some(dominator), |it| scopes[it.0 as usize]);
                let is_top = |it: &BlockId| depths[it.0 as usize] == 0 || self.is_header(*it);
                let top = { chain }.find(is_top).unwrap_or(dominator);
                (anchor, depth) = (Some((top, false)), 1);
            }
            depths[block.0 as usize] = if self.is_header(block) { 0 } else { depth };
            scopes[block.0 as usize] = match anchor {
                Some((header, true)) => scopes[header.0 as usize],
                Some((top, false)) => Some(top),
                None => Some(dominator),
            };
            if let Some(anchor) = self.after_predecessors(anchor, block, predecessors, &scopes) {
                if anchor.0 != dominator {
                    scopes[block.0 as usize] = if anchor.1 {
                        scopes[anchor.0.0 as usize]
                    } else {
                        Some(anchor.0)
                    };
                }
                self.followers.entry(anchor).or_default().push(block);
                self.is_follower.insert(block);
            }
        }
        scopes
    }

    /// Moves the anchor outwards until all the ways into the block are written before it.
    fn after_predecessors(
        &self,
        anchor: Option<(BlockId, bool)>,
        block: BlockId,
        predecessors: &[Vec<BlockId>],
        scopes: &[Option<BlockId>],
    ) -> Option<(BlockId, bool)> {
        let around =
            |start: BlockId| std::iter::successors(Some(start), |it| scopes[it.0 as usize]);
        let (mut top, mut follows_loop) = anchor?;
        for &entry in predecessors[block.0 as usize]
            .iter()
            .filter(|&&it| it < block)
        {
            let is_after_loop = |it: BlockId| {
                follows_loop
                    && around(entry).any(|at| {
                        self.followers
                            .get(&(it, true))
                            .is_some_and(|after| after.contains(&at))
                    })
            };
            if !around(entry).any(|it| it == top) && !is_after_loop(top) {
                top = around(top).find(|it| around(entry).any(|other| other == *it))?;
                follows_loop = false;
            }
        }
        Some((top, follows_loop))
    }

    fn find_invariants(&mut self, graph: &Graph, is_live: &[bool]) {
        for (&block, &header) in &self.loop_of {
            let nodes = graph[block]
                .nodes
                .iter()
                .filter(|it| is_live[it.0 as usize]);
            let inputs = nodes.flat_map(|&node| used_inputs(graph, node));
            self.invariants.extend(
                inputs.filter(|&input| graph[input].block.is_some_and(|home| home < header)),
            );
        }
    }

    fn find_variables(&mut self, graph: &Graph, is_live: &[bool], scopes: &[Option<BlockId>]) {
        for block in blocks(graph) {
            let nodes = graph[block]
                .nodes
                .iter()
                .filter(|it| is_live[it.0 as usize]);
            let mut used: Vec<Val> = nodes.flat_map(|&node| uses(graph, node)).collect();
            used.extend(uses_at_end(graph, block));
            if let End::Jump(_, values) = &graph[block].end {
                used.extend(values);
            }
            let visible: BTreeSet<BlockId> =
                std::iter::successors(Some(block), |it| scopes[it.0 as usize]).collect();
            used.retain(|&value| {
                graph[value]
                    .block
                    .is_some_and(|home| !visible.contains(&home))
            });
            self.variables.extend(used);
        }
    }
}
