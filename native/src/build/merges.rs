//! Joins the paths that lead to one instruction.

use super::*;
use crate::graph::End;

/// A place in a state that holds a value.
#[derive(Clone, Copy)]
pub enum Holder {
    Register(usize),
    /// A word of a virtual cell.
    Word(Val, usize),
}

impl State {
    pub fn words(&self, cell: Val) -> Option<&Arc<Vec<Val>>> {
        let found = self.virtuals.iter().find(|&&(it, _)| it == cell);
        found.map(|(_, words)| words)
    }

    pub fn held(&self, holder: Holder) -> Option<Val> {
        match holder {
            Holder::Register(index) => Some(self.registers[index]),
            Holder::Word(cell, index) => self.words(cell).map(|words| words[index]),
        }
    }

    pub fn hold(&mut self, holder: Holder, value: Val) {
        match holder {
            Holder::Register(index) => self.registers[index] = value,
            Holder::Word(cell, index) => {
                for (_, words) in self.virtuals.iter_mut().filter(|(it, _)| *it == cell) {
                    Arc::make_mut(words)[index] = value;
                }
            }
        }
    }

    pub fn holders(&self) -> impl Iterator<Item = Holder> {
        let words = (self.virtuals.iter())
            .flat_map(|(cell, words)| (0..words.len()).map(|index| Holder::Word(*cell, index)));
        (0..self.registers.len()).map(Holder::Register).chain(words)
    }
}

impl Builder<'_> {
    /// Drops what nothing will read from the instruction in hand on.
    pub fn prune(&mut self) {
        let frame = self.frames.last().expect("a function is being walked");
        let registers = &mut self.state.registers[frame.first_register..];
        for (register, value) in (0..).zip(registers) {
            if *value != DEAD && !frame.needs(register) {
                *value = DEAD;
            }
        }
        self.state.allocated.clear();
        if !self.state.virtuals.is_empty() {
            self.state.virtuals = self.reachable(self.state.registers.iter().copied());
        }
    }

    /// Does something at the end of a path that has been put aside.
    fn at_end<T>(&mut self, edge: &mut Edge, work: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.state, &mut edge.state);
        self.block = edge.block;
        let result = work(self);
        std::mem::swap(&mut self.state, &mut edge.state);
        result
    }

    /// The places that all the paths have, and in which they hold different values.
    fn disagreements(&self, edges: &[Edge]) -> Vec<Holder> {
        let differs = |&holder: &Holder| {
            let first = edges[0].state.held(holder);
            let mut others = edges[1..].iter().map(|edge| edge.state.held(holder));
            others.clone().all(|it| it.is_some()) && others.any(|it| it != first)
        };
        edges[0].state.holders().filter(differs).collect()
    }

    /// A cell stays virtual only if every path has it in the same places.
    fn allocate_disputed(&mut self, edges: &mut [Edge]) -> Vec<Holder> {
        loop {
            let disputed = self.disagreements(edges);
            let mut has_allocated = false;
            for edge in edges.iter_mut() {
                for &holder in &disputed {
                    let is_virtual = |value: &Val| self.graph[*value].op == Op::Virtual;
                    if let Some(cell) = edge.state.held(holder).filter(is_virtual) {
                        self.at_end(edge, |this| this.escape(cell));
                        has_allocated = true;
                    }
                }
            }
            if !has_allocated {
                return disputed;
            }
        }
    }

    pub fn merge(&mut self, mut edges: Vec<Edge>) -> Flow {
        if edges.len() <= 1 {
            return self.enter(edges.pop());
        }
        for edge in &mut edges {
            self.at_end(edge, Self::prune);
        }
        let disputed = self.allocate_disputed(&mut edges);
        let blocks = edges.iter().map(|edge| edge.block);
        let dominator = blocks.reduce(|a, b| self.graph.common_dominator(a, b))?;
        let is_cold = edges.iter().all(|edge| self.graph[edge.block].is_cold);
        let block = self.graph.add_block(dominator, is_cold);
        let mut state = self.shared_state(&edges);
        let mut passed = vec![Vec::new(); edges.len()];
        for holder in disputed {
            let held = edges.iter().filter_map(|edge| edge.state.held(holder));
            let mut values: Vec<Val> = held.collect();
            let root = self.graph.root(values[0]);
            if values.iter().all(|&it| self.graph.root(it) == root) {
                state.hold(holder, root);
                continue;
            }
            for (value, edge) in values.iter_mut().zip(&mut edges) {
                *value = self.at_end(edge, |this| this.best(*value));
            }
            let ty = values.iter().map(|&it| self.ty(it)).reduce(Type::join)?;
            for ((value, edge), passed) in values.iter().zip(&mut edges).zip(&mut passed) {
                passed.push(self.at_end(edge, |this| this.converted(*value, ty)));
            }
            state.hold(holder, self.add_to(block, Op::Phi, &[], ty));
        }
        for (edge, values) in edges.iter().zip(passed) {
            self.graph[edge.block].end = End::Jump(block, values);
        }
        self.enter(Some(Edge { block, state }))
    }

    /// The first path's state, less what does not hold on the others.
    fn shared_state(&mut self, edges: &[Edge]) -> State {
        let mut state = edges[0].state.clone();
        self.last_version += 1;
        for Edge { state: other, .. } in &edges[1..] {
            for (mine, &theirs) in state.versions.iter_mut().zip(&other.versions) {
                if *mine != theirs {
                    *mine = self.last_version;
                }
            }
            state.published = state.published.min(other.published);
            state.checkpoint = state.checkpoint.filter(|&it| Some(it) == other.checkpoint);
            state.youngest = state.youngest.filter(|&it| Some(it) == other.youngest);
            state.virtuals.retain(|&(it, _)| other.words(it).is_some());
        }
        state
    }
}
