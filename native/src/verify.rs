//! Checks a graph against the table of operations and the rules of SSA.

use crate::graph::{BlockId, End, ExitId, Graph, Val};
use crate::ops::{Effects, Kind, Op};
use crate::types::Rep;

type Verdict = Result<(), String>;

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    holds.then_some(()).ok_or_else(complaint)
}

pub fn verify(graph: &Graph) -> Verdict {
    for block in graph.block_ids() {
        for &value in &graph[block].nodes {
            node(graph, value).map_err(|why| format!("v{}: {why}", value.0))?;
        }
        end(graph, block).map_err(|why| format!("the end of block {}: {why}", block.0))?;
    }
    Ok(())
}

/// The nodes of a block are in the order of their numbers.
fn is_available(graph: &Graph, input: Val, block: BlockId, user: Val) -> Verdict {
    let home = graph[input].block;
    let is_ready = graph[input].op.floats()
        || (home == block && (input < user || graph[input].op == Op::Phi))
        || (home != block && graph.dominates(home, block));
    require(is_ready, || format!("v{} does not dominate it", input.0))
}

fn operand(graph: &Graph, input: Val, block: BlockId, user: Val) -> Verdict {
    let is_real = graph[input].op != Op::Virtual;
    require(is_real, || format!("v{} is virtual", input.0))?;
    is_available(graph, input, block, user)
}

fn exit(graph: &Graph, exit: ExitId, block: BlockId, user: Val) -> Verdict {
    let checkpoint = graph.checkpoint(exit);
    checkpoint.values().try_for_each(|value| {
        let is_listed = || checkpoint.virtuals.iter().any(|&(it, _)| it == value);
        let has_words = graph[value].op != Op::Virtual || is_listed();
        require(has_words, || format!("its exit lacks v{}", value.0))?;
        is_available(graph, value, block, user)
    })
}

fn node(graph: &Graph, value: Val) -> Verdict {
    let node = &graph[value];
    let row = node.op.row();
    let has_all = node.inputs.len() == row.operands.len();
    require(has_all, || "it has the wrong number of operands".to_owned())?;
    let mut like = None;
    let reps = node.inputs.iter().map(|&input| graph[input].ty.rep);
    let operands = row.operands.iter().copied().zip(reps);
    for (kind, rep) in operands.chain([(row.result, node.ty.rep)]) {
        let fits = match kind {
            Kind::Is(wanted) => rep == wanted,
            Kind::Like => rep == *like.get_or_insert(rep),
            Kind::Any => rep != Rep::Nothing,
        };
        require(fits, || format!("{:?} cannot have a {rep:?}", node.op))?;
    }
    for &input in &node.inputs {
        operand(graph, input, node.block, value)?;
    }
    let exits = row.effects.has(Effects::EXITS);
    require(exits == node.exit.is_some(), || {
        "its exit does not match its effects".to_owned()
    })?;
    node.exit
        .map_or(Ok(()), |it| exit(graph, it, node.block, value))
}

fn end(graph: &Graph, block: BlockId) -> Verdict {
    let last = Val(u32::MAX);
    let inputs = graph[block].end_inputs();
    for &input in inputs {
        operand(graph, input, block, last)?;
    }
    let rep_of = |value: &Val| graph[*value].ty.rep;
    let wanted = match &graph[block].end {
        End::Open => return Err("it is open".to_owned()),
        End::Exit(it) => return exit(graph, *it, block, last),
        End::Branch(..) => vec![Rep::Bool],
        End::Return(_) => vec![Rep::Tagged],
        End::Jump(target, _) => {
            let is_ordered = *target > block || graph.dominates(*target, block);
            require(is_ordered, || "it jumps back but makes no loop".to_owned())?;
            graph[*target].phis.iter().map(rep_of).collect()
        }
    };
    let fits = inputs.iter().map(rep_of).eq(wanted.iter().copied());
    require(fits, || format!("it must give {wanted:?}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::{ENTRY, Node};
    use crate::types::{Tags, Type};

    fn add(graph: &mut Graph, op: Op, inputs: &[Val], ty: Type, block: BlockId) -> Val {
        graph.add(Node {
            op,
            inputs: inputs.into(),
            ty,
            block,
            exit: None,
        })
    }

    /// Returns `op` of an int, boxed, from the second of two branches.
    fn returning(op: Op, made_in: BlockId) -> Verdict {
        let mut graph = Graph::new();
        let [yes, no] = [(); 2].map(|()| graph.add_block(ENTRY, false));
        let truth = add(&mut graph, Op::Constant(1), &[], Type::BOOL, ENTRY);
        let count = add(&mut graph, Op::ArgumentCount, &[], Type::INT, ENTRY);
        let result = add(&mut graph, op, &[count], Type::INT, made_in);
        graph[ENTRY].end = End::Branch(truth, yes, no);
        for (block, value) in [(yes, count), (no, result)] {
            let boxed = Type::tagged(Tags::INT);
            graph[block].end = End::Return(add(&mut graph, Op::Box, &[value], boxed, block));
        }
        verify(&graph)
    }

    #[test]
    fn finds_wrong_types_counts_and_places() {
        assert_eq!(returning(Op::LeadingZeros, ENTRY), Ok(()));
        let fault = |op, block| returning(op, block).unwrap_err();
        assert!(fault(Op::Low, ENTRY).contains("cannot have a Int"));
        assert!(fault(Op::Add, ENTRY).contains("number of operands"));
        assert!(fault(Op::LeadingZeros, BlockId(1)).contains("does not dominate"));
    }
}
