//! Writes a graph as WGSL: a function for each segment, and what the kernel's library needs to know.

mod depth;
mod nesting;
mod statements;
mod text;

use super::exits::Exit;
use super::graph::{BlockId, End, Graph, Operation, Val};
use super::{Module, Request};
use lateral_vm_shader::compiled::{self, Facts};
use std::fmt::Write;

/// What the node reads, in its own text or in its exit.
fn uses(graph: &Graph, value: Val) -> Vec<Val> {
    let mut used: Vec<Val> = text::used_inputs(graph, value).collect();
    if let Operation::Guard(departure) = &graph[value].operation {
        used.extend(departure.checkpoint.spills(graph));
    }
    used
}

/// What the end of the block reads, apart from what it passes to phis.
fn uses_at_end(graph: &Graph, block: BlockId) -> Vec<Val> {
    match &graph[block].end {
        End::Branch(value, ..) | End::Dispatch(value) => vec![*value],
        End::Leave(departure) => departure.checkpoint.spills(graph),
        End::Jump(..) | End::Open => Vec::new(),
    }
}

/// Which nodes an effect, a guard or a jump depends on.
fn find_live(graph: &Graph) -> Vec<bool> {
    let mut passed: Vec<Vec<Val>> = vec![Vec::new(); graph.nodes.len()];
    let mut work = Vec::new();
    for (number, block) in (0..).zip(&graph.blocks) {
        let must_run = |node: &&Val| !matches!(graph[**node].operation, Operation::Compute(_));
        work.extend(block.nodes.iter().filter(must_run));
        work.extend(uses_at_end(graph, BlockId(number)));
        if let End::Jump(target, values) = &block.end {
            for (phi, &value) in graph[*target].phis.iter().zip(values) {
                passed[phi.0 as usize].push(value);
            }
        }
    }
    let mut is_live = vec![false; graph.nodes.len()];
    while let Some(value) = work.pop() {
        if !std::mem::replace(&mut is_live[value.0 as usize], true) {
            work.extend(uses(graph, value));
            work.extend(&passed[value.0 as usize]);
        }
    }
    is_live
}

pub fn module(graph: &Graph, request: &Request, size: usize, dumps: bool) -> Module {
    let is_live = find_live(graph);
    let on_gpu = request.on_gpu();
    let mut writer = statements::Writer::new(graph, &is_live, on_gpu, request.reads_anywhere);
    let mut code = String::new();
    for segment in 0..graph.segments.len() {
        let _ = writeln!(
            code,
            "fn segment_{segment}() -> u32 {{\n{}}}",
            writer.segment(segment)
        );
    }
    code += &writer.exit_functions();
    let exits = writer.exits;
    let facts = Facts {
        segments: graph.segments.len() as u32,
        extent: graph.extent,
        exit_words: exits.iter().map(Exit::words).max().unwrap_or(0),
        allocates: graph.allocates,
        has_odd_nans: graph.has_odd_nans,
        is_inner: request.launch.is_inner,
        partials: graph.partials.clone(),
    };
    Module {
        wgsl: compiled::source(request.variant, &facts, &code),
        depth: depth::deepest(&code),
        exits,
        extent: graph.extent,
        size,
        allocates: graph.allocates,
        logs: graph.logs,
        uses_slots: graph.uses_slots,
        typed_form: dumps.then(|| text::typed_form(graph, &is_live)),
    }
}
