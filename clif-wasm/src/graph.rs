//! The blocks that can be reached, numbered in reverse postorder.

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, Function, Value};

#[derive(PartialEq)]
pub struct Edge {
    pub target: usize,
    /// Each parameter of the target, and its argument.
    pub moves: Vec<(Value, Value)>,
}

pub struct Node {
    pub block: Block,
    /// No two are equal.
    pub edges: Vec<Edge>,
    /// The edge of each of the terminator's destinations. A table's default comes first.
    pub destinations: Vec<usize>,
    /// One for each edge that leads here.
    pub predecessors: Vec<usize>,
}

pub struct Graph {
    pub nodes: Vec<Node>,
}

impl Graph {
    pub fn of(function: &Function) -> Self {
        let tree =
            DominatorTree::with_function(function, &ControlFlowGraph::with_function(function));
        let mut numbers = SecondaryMap::new();
        for (number, &block) in tree.cfg_rpo().enumerate() {
            numbers[block] = number;
        }
        let node = |&block| Node::of(function, block, &numbers);
        let mut nodes: Vec<Node> = tree.cfg_rpo().map(node).collect();
        for source in 0..nodes.len() {
            for edge in 0..nodes[source].edges.len() {
                let target = nodes[source].edges[edge].target;
                nodes[target].predecessors.push(source);
            }
        }
        Self { nodes }
    }
}

impl Node {
    fn of(function: &Function, block: Block, numbers: &SecondaryMap<Block, usize>) -> Self {
        let dfg = &function.dfg;
        let last = (function.layout.last_inst(block)).expect("every block has a terminator");
        let (mut edges, mut destinations) = (Vec::new(), Vec::new());
        for call in dfg.insts[last].branch_destination(&dfg.jump_tables, &dfg.exception_tables) {
            let target = call.block(&dfg.value_lists);
            let arguments = call.args(&dfg.value_lists).filter_map(|it| it.as_value());
            let edge = Edge {
                target: numbers[target],
                moves: (dfg.block_params(target).iter().copied().zip(arguments)).collect(),
            };
            let known = edges.iter().position(|it| *it == edge);
            destinations.push(known.unwrap_or(edges.len()));
            edges.extend(known.is_none().then_some(edge));
        }
        Self {
            block,
            edges,
            destinations,
            predecessors: Vec::new(),
        }
    }
}
