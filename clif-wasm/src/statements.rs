//! Joins instructions into expressions, so that a value with one use stays on the operand stack.

use crate::demand::{Demands, has_effect};
use crate::graph::{Graph, Node};
use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::{Block, Function, Inst, Opcode, Value};

/// Expressions are written by recursion.
const MAX_DEPTH: u32 = 16;

/// The root of an expression, and the values that the whole of it reads from locals.
pub struct Statement {
    pub inst: Inst,
    pub reads: Vec<Value>,
}

pub struct Statements {
    /// For each node, ending with its terminator.
    pub lists: Vec<Vec<Statement>>,
}

/// Where a value is used.
#[derive(Clone, Copy)]
struct Use {
    block: Block,
    /// It counts from the block's end.
    statement: usize,
    /// How many effects there are from that statement to the block's end.
    effects: u32,
    depth: u32,
}

fn is_constant(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Iconst | F32const | F64const | StackAddr)
}

/// The node's live instructions, from the last, with the values that each uses.
fn live_insts<'a>(
    function: &'a Function,
    node: &'a Node,
    demands: &'a Demands,
) -> impl Iterator<Item = (Inst, impl Iterator<Item = Value>)> {
    let dfg = &function.dfg;
    let is_live = move |&inst: &Inst| {
        has_effect(&dfg.insts[inst]) || dfg.inst_results(inst).iter().any(|&it| demands.is_live(it))
    };
    let insts = function.layout.block_insts(node.block).rev();
    insts.filter(is_live).enumerate().map(move |(index, inst)| {
        let edges = if index == 0 { &node.edges[..] } else { &[] };
        let moves = edges.iter().flat_map(|it| &it.moves);
        let passed = moves.filter(|it| demands.is_live(it.0)).map(|it| it.1);
        (inst, dfg.inst_args(inst).iter().copied().chain(passed))
    })
}

impl Statements {
    pub fn of(function: &Function, graph: &Graph, demands: &Demands) -> Self {
        let dfg = &function.dfg;
        let mut counts = SecondaryMap::<Value, u32>::new();
        for node in &graph.nodes {
            let operands = live_insts(function, node, demands).flat_map(|it| it.1);
            operands.for_each(|it| counts[it] += 1);
        }
        let mut uses = SecondaryMap::<Value, Option<Use>>::new();
        let (mut lists, mut folded) = (Vec::new(), EntitySet::new());
        for node in &graph.nodes {
            let (mut list, mut effects) = (Vec::new(), 0);
            for (inst, operands) in live_insts(function, node, demands) {
                let data = &dfg.insts[inst];
                if is_constant(data.opcode()) {
                    folded.insert(dfg.first_result(inst));
                    continue;
                }
                effects += u32::from(has_effect(data));
                let only_use = match dfg.inst_results(inst) {
                    &[result] if counts[result] == 1 && !has_effect(data) => uses[result],
                    _ => None,
                };
                let only_use = only_use.filter(|it| {
                    let may_wait = it.effects == effects || !data.opcode().can_load();
                    may_wait && it.block == node.block && it.depth < MAX_DEPTH
                });
                let mut place = only_use.unwrap_or(Use {
                    block: node.block,
                    statement: list.len(),
                    effects,
                    depth: 0,
                });
                if only_use.is_some() {
                    folded.insert(dfg.first_result(inst));
                } else {
                    let reads = Vec::new();
                    list.push(Statement { inst, reads });
                }
                place.depth += 1;
                for operand in operands {
                    uses[operand] = Some(place);
                    list[place.statement].reads.push(operand);
                }
            }
            for statement in &mut list {
                statement.reads.retain(|&it| !folded.contains(it));
            }
            list.reverse();
            lists.push(list);
        }
        Self { lists }
    }
}
