//! The text of single nodes, and the dump of the typed form.

use crate::specialise::graph::{Departure, End, Graph, Operation, Val};
use crate::specialise::types::Type;
use std::fmt::Write;

/// The inputs that the node's text names.
pub fn used_inputs(graph: &Graph, value: Val) -> impl Iterator<Item = Val> {
    let node = &graph[value];
    let is_used = move |index: usize| match node.operation {
        Operation::Compute(text) | Operation::Effect(text) => text
            .as_bytes()
            .windows(2)
            .any(|pair| pair == [b'$', b'0' + index as u8]),
        _ => true,
    };
    node.inputs
        .iter()
        .enumerate()
        .filter(move |&(index, _)| is_used(index))
        .map(|(_, &input)| input)
}

pub fn wgsl_type(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::Int(_) | Type::Pointer(_) | Type::Single | Type::Void => "u32",
        Type::Wide(_) | Type::Boxed(_) => "u64",
        Type::Double | Type::Number => "Real",
    }
}

/// The node's expression, with `name` giving those of its inputs.
pub fn expression(graph: &Graph, value: Val, mut name: impl FnMut(Val) -> String) -> String {
    let node = &graph[value];
    match (&node.operation, wgsl_type(node.ty)) {
        (Operation::Constant(bits), "bool") => (*bits != 0).to_string(),
        (Operation::Constant(bits), "u32") => format!("{bits}u"),
        (Operation::Constant(bits), "u64") => format!("{bits:#x}lu"),
        (Operation::Constant(bits), _) => format!("real({bits:#x}lu)"),
        (Operation::Settled(cell), "u32") => format!("low(heap[{cell}u])"),
        (Operation::Settled(cell), _) => format!("real(heap[{cell}u])"),
        (Operation::Compute(text) | Operation::Effect(text), _) => {
            let mut parts = text.split('$');
            let start = parts.next().unwrap_or_default().to_owned();
            parts.fold(start, |text, part| {
                text + &name(node.inputs[usize::from(part.as_bytes()[0] - b'0')]) + &part[1..]
            })
        }
        _ => String::new(),
    }
}

pub fn typed_form(graph: &Graph, is_live: &[bool]) -> String {
    let name = |value: Val| match (graph[value].block, graph[value].ty, graph.constant(value)) {
        (_, Type::Double, Some(bits)) => format!("{:?}", f64::from_bits(bits)),
        (None, ..) => expression(graph, value, |_| String::new()),
        _ => format!("v{}", value.0),
    };
    let exit = |it: &Departure| format!("exit {:?} at pc {}", it.kind, it.checkpoint.pc);
    let live = |values: &[Val]| {
        values
            .iter()
            .copied()
            .filter(|it| is_live[it.0 as usize])
            .collect::<Vec<_>>()
    };
    let mut text = String::new();
    for (number, block) in graph.blocks.iter().enumerate() {
        let phis: Vec<_> = live(&block.phis)
            .into_iter()
            .map(|phi| format!("{}: {}", name(phi), graph[phi].ty))
            .collect();
        if block.dominator.is_none() {
            let _ = write!(text, "segment {}, ", block.segment);
        }
        let _ = writeln!(text, "block {number}({}):", phis.join(", "));
        for node in live(&block.nodes) {
            let _ = match (&graph[node].operation, graph[node].ty) {
                (Operation::Guard(it), _) => writeln!(
                    text,
                    "    guard {} else {}",
                    name(graph[node].inputs[0]),
                    exit(it)
                ),
                (_, Type::Void) => writeln!(text, "    {}", expression(graph, node, name)),
                (_, ty) => writeln!(
                    text,
                    "    {}: {ty} = {}",
                    name(node),
                    expression(graph, node, name)
                ),
            };
        }
        let _ = match &block.end {
            End::Jump(target, values) => {
                let passed = graph[*target]
                    .phis
                    .iter()
                    .zip(values)
                    .filter(|(phi, _)| is_live[phi.0 as usize]);
                let passed: Vec<_> = passed.map(|(_, &value)| name(value)).collect();
                writeln!(text, "    jump block {}({})", target.0, passed.join(", "))
            }
            End::Branch(condition, yes, no) => writeln!(
                text,
                "    if {} block {} else block {}",
                name(*condition),
                yes.0,
                no.0
            ),
            End::Dispatch(segment) => writeln!(text, "    dispatch {}", name(*segment)),
            End::Leave(departure) => writeln!(text, "    {}", exit(departure)),
            End::Open => writeln!(text, "    unreachable"),
        };
    }
    text
}
