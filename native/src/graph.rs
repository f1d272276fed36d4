//! The typed SSA form. Blocks are numbered so that every jump goes forwards but a loop's.

use crate::exits::Cause;
use crate::ops::Op;
use crate::types::Type;
use smallvec::SmallVec;
use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// A node, and the value that it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Val(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

pub const ENTRY: BlockId = BlockId(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CheckpointId(pub u32);

/// One way out of the code: why it is taken, and the state that the interpreter gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExitId(pub u32);

#[derive(Hash)]
pub struct Node {
    pub op: Op,
    pub inputs: SmallVec<[Val; 4]>,
    pub ty: Type,
    pub block: BlockId,
    pub exit: Option<ExitId>,
}

#[derive(Default, Hash)]
pub enum End {
    #[default]
    Open,
    /// With a value for each phi.
    Jump(BlockId, Vec<Val>),
    Branch(Val, BlockId, BlockId),
    Return(Val),
    Exit(ExitId),
}

#[derive(Default, Hash)]
pub struct Block {
    pub phis: Vec<Val>,
    pub nodes: Vec<Val>,
    pub end: End,
    pub is_cold: bool,
    /// Whether it is the header of a loop that may outlast a dispatch on the GPU.
    pub starts_long_loop: bool,
    /// Its immediate dominator, and how many it has in all.
    dominator: BlockId,
    depth: u32,
    /// A dominator further up, which makes a search take logarithmic time.
    shortcut: BlockId,
}

/// An interpreter's frame. Its base and slots count from the compiled function's own frame.
#[derive(Hash)]
pub struct FrameState {
    pub base: u32,
    pub pc: u32,
    /// The slot that takes an exception from the instruction, if it has a handler.
    pub exception_slot: Option<u32>,
}

/// The interpreter's state before an instruction, or while it waits for a call.
#[derive(Hash)]
pub struct Checkpoint {
    pub frames: SmallVec<[FrameState; 2]>,
    pub slots: Vec<(u32, Val)>,
    pub virtuals: Vec<(Val, Arc<Vec<Val>>)>,
    pub is_waiting: bool,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub checkpoints: Vec<Checkpoint>,
    pub exits: Vec<(CheckpointId, Cause)>,
    /// The slots that the function's frame and those inlined in it take.
    pub frame_slots: u32,
    /// The most slots of the outgoing frame that it fills.
    pub outgoing_slots: u32,
    /// The parameters that become `undefined` if no argument was passed for them.
    pub parameters: u32,
    /// Whether a float may hold a NaN that would read as a boxed value.
    pub has_odd_nans: bool,
    /// The records of the functions that are inlined in it.
    pub inlined: Vec<u32>,
}

impl Index<Val> for Graph {
    type Output = Node;

    fn index(&self, value: Val) -> &Node {
        &self.nodes[value.0 as usize]
    }
}

impl Index<BlockId> for Graph {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.0 as usize]
    }
}

impl IndexMut<BlockId> for Graph {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.0 as usize]
    }
}

impl Block {
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match self.end {
            End::Jump(target, _) => SmallVec::from_slice(&[target]),
            End::Branch(_, yes, no) => SmallVec::from_slice(&[yes, no]),
            _ => SmallVec::new(),
        }
    }

    /// The values that its end uses, but for those of an exit.
    pub fn end_inputs(&self) -> &[Val] {
        match &self.end {
            End::Jump(_, values) => values,
            End::Branch(value, ..) | End::Return(value) => std::slice::from_ref(value),
            End::Open | End::Exit(_) => &[],
        }
    }
}

impl Checkpoint {
    /// Where a virtual cell starts among the words that an exit allocates.
    pub fn offset_of(&self, cell: Val) -> u32 {
        let before = self.virtuals.iter().take_while(|it| it.0 != cell);
        before.map(|(_, words)| words.len() as u32).sum()
    }

    /// Every value that it holds, the virtual ones too.
    pub fn values(&self) -> impl Iterator<Item = Val> {
        let words = self.virtuals.iter().flat_map(|(_, words)| words.iter());
        (self.slots.iter().map(|(_, value)| value).chain(words)).copied()
    }
}

impl Graph {
    pub fn new() -> Self {
        Self {
            blocks: vec![Block::default()],
            ..Self::default()
        }
    }

    pub fn add(&mut self, node: Node) -> Val {
        let value = Val(self.nodes.len() as u32);
        match node.op {
            Op::Phi => self[node.block].phis.push(value),
            op if op.floats() => {}
            _ => self[node.block].nodes.push(value),
        }
        self.nodes.push(node);
        value
    }

    pub fn add_block(&mut self, dominator: BlockId, is_cold: bool) -> BlockId {
        let parent = &self[dominator];
        let (first, depth) = (&self[parent.shortcut], parent.depth);
        let is_even = depth - first.depth == first.depth - self[first.shortcut].depth;
        self.blocks.push(Block {
            is_cold,
            dominator,
            depth: depth + 1,
            shortcut: if is_even { first.shortcut } else { dominator },
            ..Block::default()
        });
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn dominates(&self, earlier: BlockId, mut later: BlockId) -> bool {
        while later > earlier {
            let block = &self[later];
            later = match block.shortcut >= earlier {
                true => block.shortcut,
                false => block.dominator,
            };
        }
        later == earlier
    }

    pub fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            (a, b) = (a.min(b), self[a.max(b)].dominator);
        }
        a
    }

    pub fn constant(&self, value: Val) -> Option<u64> {
        match self[value].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// The value that a chain of refinements stands for.
    pub fn root(&self, mut value: Val) -> Val {
        while self[value].op == Op::Refine {
            value = self[value].inputs[0];
        }
        value
    }

    pub fn checkpoint(&self, exit: ExitId) -> &Checkpoint {
        &self.checkpoints[self.exits[exit.0 as usize].0.0 as usize]
    }

    fn show(&self, value: Val) -> String {
        let Node { op, ty, .. } = self[value];
        match op {
            Op::Constant(bits) if ty.is_whole() => (bits as i64).to_string(),
            Op::Constant(bits) => format!("{bits:#x}"),
            Op::Register(_) | Op::Settled(_) => format!("{op:?}"),
            _ => format!("v{}", value.0),
        }
    }

    fn show_all(&self, values: &[Val]) -> String {
        let shown: Vec<_> = values.iter().map(|&value| self.show(value)).collect();
        shown.join(", ")
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, block) in self.blocks.iter().enumerate() {
            let cold = if block.is_cold { " cold" } else { "" };
            writeln!(f, "block {number}{cold}:")?;
            for &value in block.phis.iter().chain(&block.nodes) {
                let Node { op, inputs, ty, .. } = &self[value];
                let inputs = self.show_all(inputs);
                writeln!(f, "    v{}: {:?} = {op:?} {inputs}", value.0, ty.rep)?;
            }
            let inputs = self.show_all(block.end_inputs());
            match block.end {
                End::Open => Ok(()),
                End::Jump(target, _) => writeln!(f, "    jump {} {inputs}", target.0),
                End::Branch(_, yes, no) => writeln!(f, "    if {inputs}: {} else {}", yes.0, no.0),
                End::Return(_) => writeln!(f, "    return {inputs}"),
                End::Exit(exit) => writeln!(f, "    exit {:?}", self.exits[exit.0 as usize].1),
            }?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortcuts_agree_with_the_tree_of_dominators() {
        let mut graph = Graph::new();
        for number in 1..200 {
            graph.add_block(BlockId(number - 1 - (number - 1) % 3), false);
        }
        for a in graph.block_ids() {
            for b in graph.block_ids() {
                assert_eq!(graph.dominates(a, b), graph.common_dominator(a, b) == a);
            }
        }
    }
}
