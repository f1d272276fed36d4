//! Blocks, loops and branches. A list of tasks stands in for recursion, since nesting is deep.

use super::*;
use crate::graph::Edge;
use std::collections::HashMap;
use wasm_encoder::BlockType::Empty;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Label {
    /// A block that this node follows.
    Before(usize),
    Loop(usize),
    Dispatcher,
    Unnamed,
}

/// The constructs that are open.
#[derive(Default)]
pub struct Labels {
    open: Vec<Label>,
    levels: HashMap<Label, usize>,
}

enum Task<'a> {
    Node(usize),
    /// It has its source.
    Edge(usize, &'a Edge),
    Close,
}

impl<'a> Emitter<'a> {
    pub(super) fn nodes(&mut self) -> Result<()> {
        let mut tasks = Vec::new();
        if !self.nesting.dispatched.is_empty() {
            self.put([I32Const(0), LocalSet(self.selector())]);
            self.open(Loop(Empty), Label::Dispatcher);
            tasks.push(Task::Close);
        }
        tasks.push(Task::Node(0));
        while let Some(task) = tasks.pop() {
            match task {
                Task::Node(node) => self.node(node, &mut tasks)?,
                Task::Edge(source, edge) => self.edge(source, edge, &mut tasks)?,
                Task::Close => self.close(),
            }
        }
        Ok(())
    }

    /// The local that tells the dispatcher where to go. Nothing runs between its setting and its use.
    fn selector(&self) -> u32 {
        self.scratch(I32)[0]
    }

    fn open(&mut self, construct: Instruction, label: Label) {
        self.put([construct]);
        self.labels.open.push(label);
        self.labels.levels.insert(label, self.labels.open.len());
    }

    fn close(&mut self) {
        self.put([End]);
        self.labels.open.pop();
    }

    fn depth(&self, label: Label) -> u32 {
        (self.labels.open.len() - self.labels.levels[&label]) as u32
    }

    fn open_blocks(&mut self, followers: &[usize], tasks: &mut Vec<Task>) {
        for &follower in followers.iter().rev() {
            self.open(Block(Empty), Label::Before(follower));
            tasks.extend([Task::Node(follower), Task::Close]);
        }
    }

    fn node(&mut self, node: usize, tasks: &mut Vec<Task<'a>>) -> Result<()> {
        let place = &self.nesting.places[node];
        self.open_blocks(&place.loop_followers, tasks);
        if self.nesting.starts_loop(node) {
            self.open(Loop(Empty), Label::Loop(node));
            tasks.push(Task::Close);
        }
        self.open_blocks(&place.followers, tasks);
        if node == 0 && !self.nesting.dispatched.is_empty() {
            self.dispatcher();
        }
        let list = &self.statements.lists[node];
        let (last, others) = list.split_last().expect("every block has a terminator");
        others.iter().try_for_each(|it| self.statement(it.inst))?;
        let own = &self.graph.nodes[node];
        match self.function.dfg.insts[last.inst] {
            InstructionData::Brif { arg, .. } if own.edges.len() == 2 => {
                self.branch(node, arg, tasks)?
            }
            InstructionData::BranchTable { arg, .. } => self.table(node, arg, tasks)?,
            data => match data.opcode() {
                Opcode::Jump | Opcode::Brif => tasks.push(Task::Edge(node, &own.edges[0])),
                Opcode::Return => {
                    self.push_operands(last.inst)?;
                    self.put([Return]);
                }
                Opcode::Trap => self.put([Unreachable]),
                _ => return self.unsupported(last.inst),
            },
        }
        Ok(())
    }

    /// Goes to the node whose number is in the selector.
    fn dispatcher(&mut self) {
        self.open(Block(Empty), Label::Unnamed);
        let depth = |node| match self.nesting.is_dispatched_to(node) {
            true => self.depth(Label::Before(node)),
            false => 0,
        };
        let depths = (0..self.graph.nodes.len()).map(depth).collect();
        self.put([LocalGet(self.selector()), BrTable(depths, 0)]);
        self.close();
    }

    /// `None` if the target is written at the branch.
    fn label(&self, source: usize, &Edge { target, .. }: &Edge) -> Option<Label> {
        if self.nesting.dispatched.contains(&(target, source)) {
            Some(Label::Dispatcher)
        } else if target <= source {
            Some(Label::Loop(target))
        } else {
            (self.nesting.places[target].has_label).then_some(Label::Before(target))
        }
    }

    fn moves(&self, edge: &Edge) -> Vec<(Value, Value)> {
        let is_needed = |&(to, from): &(Value, Value)| {
            self.local(to).is_some() && self.local(to) != self.local(from)
        };
        edge.moves.iter().copied().filter(is_needed).collect()
    }

    /// The label to branch to, if the edge needs nothing else.
    fn bare_label(&self, source: usize, edge: &Edge) -> Option<Label> {
        (self.label(source, edge))
            .filter(|&it| it != Label::Dispatcher && self.moves(edge).is_empty())
    }

    fn edge(&mut self, source: usize, edge: &Edge, tasks: &mut Vec<Task>) -> Result<()> {
        // All the arguments wait on the operand stack, which makes the moves parallel.
        let moves = self.moves(edge);
        (moves.iter()).try_for_each(|&(to, from)| self.push(from, self.demands.on(to)))?;
        moves.iter().rev().for_each(|it| self.set(it.0));
        match self.label(source, edge) {
            None => tasks.push(Task::Node(edge.target)),
            Some(label @ Label::Before(_)) if self.depth(label) == 0 => {}
            Some(label) => {
                if label == Label::Dispatcher {
                    self.put([I32Const(edge.target as i32), LocalSet(self.selector())]);
                }
                self.put([Br(self.depth(label))]);
            }
        }
        Ok(())
    }

    fn branch(&mut self, node: usize, test: Value, tasks: &mut Vec<Task<'a>>) -> Result<()> {
        let edges = &self.graph.nodes[node].edges;
        let is_cold =
            |edge: &Edge| (self.function.layout).is_cold(self.graph.nodes[edge.target].block);
        // One edge is set aside, and the code goes straight on to the other.
        let rank = |edge| {
            let (is_bare, label) = (
                self.bare_label(node, edge).is_some(),
                self.label(node, edge),
            );
            (is_bare, is_cold(edge), label.map(|it| self.depth(it)))
        };
        let truth = rank(&edges[0]) >= rank(&edges[1]);
        let [aside, onward] = [!truth, truth].map(|it| &edges[usize::from(it)]);
        let hint = (is_cold(aside) != is_cold(onward)).then(|| is_cold(onward));
        self.push_condition(test, truth)?;
        self.body.hints.extend(hint.map(|is_taken| BranchHint {
            branch_func_offset: self.body.code.byte_len() as u32,
            branch_hint_value: is_taken.into(),
        }));
        tasks.push(Task::Edge(node, onward));
        match self.bare_label(node, aside) {
            Some(label) => self.put([BrIf(self.depth(label))]),
            None => {
                self.open(If(Empty), Label::Unnamed);
                tasks.extend([Task::Close, Task::Edge(node, aside)]);
            }
        }
        Ok(())
    }

    fn table(&mut self, node: usize, index: Value, tasks: &mut Vec<Task<'a>>) -> Result<()> {
        let own = &self.graph.nodes[node];
        let mut levels = Vec::new();
        for edge in &own.edges {
            let label = self.bare_label(node, edge).unwrap_or_else(|| {
                self.open(Block(Empty), Label::Unnamed);
                tasks.extend([Task::Edge(node, edge), Task::Close]);
                Label::Unnamed
            });
            levels.push(self.labels.levels[&label]);
        }
        let depth = |&edge: &usize| (self.labels.open.len() - levels[edge]) as u32;
        let depths: Vec<u32> = own.destinations.iter().map(depth).collect();
        self.push(index, Demand::All)?;
        self.put([BrTable(depths[1..].into(), depths[0])]);
        Ok(())
    }
}
