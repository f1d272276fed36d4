//! The typed SSA form. A *segment* is a tree of dominated blocks that is entered only at its root,
//! with all live values in the stack. Calls that are not inlined go from one segment to another.

use super::exits::{Checkpoint, ExitKind};
use super::profile::Site;
use super::types::Type;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

/// A node, and the value that it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Val(pub u32);

/// Blocks are numbered in the order in which they were made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

pub enum Operation {
    /// Its bits, as its type holds them.
    Constant(u64),
    /// The top-level variable at this address, which has been given its only value.
    Settled(u32),
    Phi,
    /// An object that has not been allocated. States hold its words.
    Virtual(Site, u32),
    /// A state of memory, or the outcome of a branch.
    Marker,
    /// WGSL with `$0`, `$1`… for its inputs. Inputs that it does not name only order it.
    Compute(&'static str),
    /// The same, but it is kept even if nothing uses its value.
    Effect(&'static str),
    /// Leaves compiled code unless its input is true.
    Guard(Box<Departure>),
}

/// A way back to the interpreter.
#[derive(Clone)]
pub struct Departure {
    pub kind: ExitKind,
    pub checkpoint: Rc<Checkpoint>,
    /// What to blame: an instruction, or the loops around it, outermost first.
    pub sites: Vec<Site>,
}

pub struct Node {
    pub operation: Operation,
    pub inputs: Vec<Val>,
    pub ty: Type,
    /// `None` if every segment has it.
    pub block: Option<BlockId>,
    /// The boxed value that it was taken from.
    pub origin: Option<Val>,
}

#[derive(Default)]
pub enum End {
    /// The pass that made it will be run again.
    #[default]
    Open,
    /// With a value for each phi.
    Jump(BlockId, Vec<Val>),
    Branch(Val, BlockId, BlockId),
    /// Goes to the segment with this number.
    Dispatch(Val),
    Leave(Departure),
}

#[derive(Default)]
pub struct Block {
    pub phis: Vec<Val>,
    pub nodes: Vec<Val>,
    pub end: End,
    pub segment: usize,
    /// Its immediate dominator, and how many it has in all.
    pub dominator: Option<BlockId>,
    pub depth: u32,
    /// Guards that follow it stay inside this many loops.
    pub floor: usize,
}

impl Block {
    pub fn successors(&self) -> Vec<BlockId> {
        match self.end {
            End::Jump(target, _) => vec![target],
            End::Branch(_, yes, no) => vec![yes, no],
            _ => Vec::new(),
        }
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// The root of each segment. The first is the entry.
    pub segments: Vec<BlockId>,
    /// The most stack slots that a function and those inlined in it take.
    pub extent: u32,
    pub allocates: bool,
    pub logs: bool,
    pub uses_slots: bool,
    /// Whether a double may hold a NaN that would read as a boxed value.
    pub has_odd_nans: bool,
    /// The accumulator and the `FOLD_*` of each partial result that a lane keeps.
    pub partials: Vec<(u32, u32)>,
}

impl Index<Val> for Graph {
    type Output = Node;

    fn index(&self, value: Val) -> &Node {
        &self.nodes[value.0 as usize]
    }
}

impl IndexMut<Val> for Graph {
    fn index_mut(&mut self, value: Val) -> &mut Node {
        &mut self.nodes[value.0 as usize]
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

impl Graph {
    pub fn add(
        &mut self,
        operation: Operation,
        ty: Type,
        inputs: &[Val],
        block: Option<BlockId>,
    ) -> Val {
        let value = Val(self.nodes.len() as u32);
        match (&operation, block) {
            (Operation::Phi, Some(block)) => self[block].phis.push(value),
            (Operation::Compute(_) | Operation::Effect(_) | Operation::Guard(_), Some(block)) => {
                self[block].nodes.push(value);
            }
            _ => {}
        }
        self.nodes.push(Node {
            operation,
            inputs: inputs.to_vec(),
            ty,
            block,
            origin: None,
        });
        value
    }

    pub fn add_block(&mut self, dominator: BlockId) -> BlockId {
        let Block {
            segment,
            depth,
            floor,
            ..
        } = self[dominator];
        self.blocks.push(Block {
            segment,
            dominator: Some(dominator),
            depth: depth + 1,
            floor,
            ..Block::default()
        });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Returns its root.
    pub fn add_segment(&mut self) -> BlockId {
        let root = BlockId(self.blocks.len() as u32);
        self.blocks.push(Block {
            segment: self.segments.len(),
            ..Block::default()
        });
        self.segments.push(root);
        root
    }

    fn ancestor_at(&self, mut block: BlockId, depth: u32) -> BlockId {
        while let Some(dominator) = self[block].dominator.filter(|_| self[block].depth > depth) {
            block = dominator;
        }
        block
    }

    pub fn dominates(&self, earlier: BlockId, later: BlockId) -> bool {
        self[earlier].segment == self[later].segment
            && self.ancestor_at(later, self[earlier].depth) == earlier
    }

    /// For two blocks of one segment.
    pub fn common_dominator(&self, a: BlockId, b: BlockId) -> BlockId {
        let mut depth = self[a].depth.min(self[b].depth);
        let (mut a, mut b) = (self.ancestor_at(a, depth), self.ancestor_at(b, depth));
        while a != b {
            depth -= 1;
            (a, b) = (self.ancestor_at(a, depth), self.ancestor_at(b, depth));
        }
        a
    }

    pub fn constant(&self, value: Val) -> Option<u64> {
        match self[value].operation {
            Operation::Constant(bits) => Some(bits),
            _ => None,
        }
    }
}
