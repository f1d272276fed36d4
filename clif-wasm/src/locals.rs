//! Gives each value a local that no other needs while it lives. In SSA form, doing so greedily in
//! an order that puts dominators first takes the fewest locals.

use crate::demand::Demands;
use crate::graph::Graph;
use crate::statements::Statements;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Function, Value};
use wasm_encoder::ValType;

#[derive(Default)]
pub struct Locals {
    pub types: Vec<ValType>,
    pub homes: SecondaryMap<Value, Option<usize>>,
    is_taken: Vec<bool>,
    /// A block parameter that the value is passed to.
    destinations: SecondaryMap<Value, Option<Value>>,
    /// For a block parameter, the local that would save a move.
    wishes: SecondaryMap<Value, Option<usize>>,
}

/// For each node, the values of other nodes that it, or what follows it, reads.
fn live_on_entry(function: &Function, graph: &Graph, statements: &Statements) -> Vec<Vec<Value>> {
    let dfg = &function.dfg;
    let mut reads = Vec::new();
    for (node, list) in statements.lists.iter().enumerate() {
        reads.extend(list.iter().flat_map(|it| &it.reads).map(|&it| (it, node)));
    }
    // Each value is finished before the next, so a list that has it has it last.
    reads.sort_unstable();
    let (mut live, mut waiting) = (vec![Vec::new(); graph.nodes.len()], Vec::new());
    for (value, reader) in reads {
        let definition = dfg.value_def(value);
        let own_block = match definition.inst() {
            Some(inst) => function.layout.inst_block(inst),
            None => Some(definition.unwrap_block()),
        };
        waiting.push(reader);
        while let Some(node) = waiting.pop() {
            if Some(graph.nodes[node].block) != own_block && live[node].last() != Some(&value) {
                live[node].push(value);
                waiting.extend(&graph.nodes[node].predecessors);
            }
        }
    }
    live
}

impl Locals {
    pub fn of(
        function: &Function,
        graph: &Graph,
        demands: &Demands,
        statements: &Statements,
    ) -> Self {
        let (mut this, live) = (Self::default(), live_on_entry(function, graph, statements));
        let edges = graph.nodes.iter().flat_map(|it| &it.edges);
        for &(parameter, argument) in edges.flat_map(|it| &it.moves) {
            this.destinations[argument] = Some(parameter);
        }
        let mut last_reads = SecondaryMap::<Value, Option<usize>>::new();
        for ((node, list), on_entry) in graph.nodes.iter().zip(&statements.lists).zip(&live) {
            for (index, statement) in list.iter().enumerate() {
                (statement.reads.iter()).for_each(|&it| last_reads[it] = Some(index));
            }
            let on_exit = node.edges.iter().flat_map(|it| &live[it.target]);
            on_exit.for_each(|&it| last_reads[it] = None);

            this.is_taken.fill(false);
            on_entry.iter().for_each(|&it| this.mark(it, true));
            this.assign(function.dfg.block_params(node.block), demands);
            for (index, statement) in list.iter().enumerate() {
                for &value in &statement.reads {
                    this.mark(value, last_reads[value] != Some(index));
                }
                this.assign(function.dfg.inst_results(statement.inst), demands);
            }
            for &(parameter, argument) in node.edges.iter().flat_map(|it| &it.moves) {
                this.wishes[parameter] = this.wishes[parameter].or(this.homes[argument]);
            }
        }
        this
    }

    fn mark(&mut self, value: Value, is_taken: bool) {
        self.is_taken[self.homes[value].expect("a definition dominates its uses")] = is_taken;
    }

    fn assign(&mut self, values: &[Value], demands: &Demands) {
        for &value in values.iter().filter(|&&it| demands.is_live(it)) {
            let ty = demands.held(value);
            let onward = self.destinations[value].and_then(|it| self.homes[it].or(self.wishes[it]));
            let wishes = [self.wishes[value], onward].into_iter().flatten();
            let mut candidates = wishes.chain(0..self.types.len());
            let free = candidates.find(|&it| !self.is_taken[it] && self.types[it] == ty);
            self.homes[value] = Some(free.unwrap_or(self.types.len()));
            if free.is_none() {
                self.types.push(ty);
                self.is_taken.push(true);
            }
            self.mark(value, true);
        }
    }
}
