//! Where each node goes among WebAssembly's blocks and loops, after Ramsey's "Beyond Relooper".
//!
//! A node with one way in is written at that branch. Any other follows a `block` around its
//! immediate dominator. Unlike in the paper, what comes after a loop is put outside it, since
//! browsers make a phi of every local that is set inside.
//!
//! An edge back to a node that does not dominate its source goes through the dispatcher, which is
//! a `br_table` in a loop around the whole function.

use crate::graph::Graph;
use std::collections::BTreeSet;

#[derive(Clone, Default)]
pub struct Place {
    /// Whether it follows a `block`, and so is reached by `br`.
    pub has_label: bool,
    /// The nodes that follow blocks around this one, in order: inside its loop, and outside it.
    pub followers: Vec<usize>,
    pub loop_followers: Vec<usize>,
    /// The header of the innermost loop that it is in.
    header: Option<usize>,
    /// For a header, that of the next loop out.
    outer: Option<usize>,
}

pub struct Nesting {
    pub places: Vec<Place>,
    /// The targets and sources of the edges that go through the dispatcher.
    pub dispatched: BTreeSet<(usize, usize)>,
}

impl Nesting {
    pub fn of(graph: &Graph) -> Self {
        let mut nesting = Self {
            places: vec![Place::default(); graph.nodes.len()],
            dispatched: BTreeSet::new(),
        };
        // The dispatcher's own edges may give further loops a second entrance.
        let dominators = loop {
            let dominators = nesting.dominators(graph);
            let count = nesting.dispatched.len();
            for (target, node) in graph.nodes.iter().enumerate() {
                let sources = (node.predecessors.iter().copied()).filter(|&it| {
                    it >= target && common_dominator(&dominators, it, target) != target
                });
                nesting.dispatched.extend(sources.map(|it| (target, it)));
            }
            if nesting.dispatched.len() == count {
                break dominators;
            }
        };
        for header in (0..graph.nodes.len()).rev() {
            nesting.find_loop(graph, header);
        }
        for (node, &dominator) in dominators.iter().enumerate().skip(1) {
            nesting.place(graph, node, dominator);
        }
        nesting
    }

    pub fn starts_loop(&self, node: usize) -> bool {
        self.places[node].header == Some(node)
    }

    pub fn is_dispatched_to(&self, node: usize) -> bool {
        let mut edges = self.dispatched.range((node, 0)..(node + 1, 0));
        edges.next().is_some()
    }

    /// The dispatcher counts as part of the entry.
    fn earlier_sources<'a>(
        &self,
        graph: &'a Graph,
        node: usize,
    ) -> impl Iterator<Item = usize> + use<'a> {
        let sources = graph.nodes[node].predecessors.iter().copied();
        (sources.filter(move |&it| it < node)).chain(self.is_dispatched_to(node).then_some(0))
    }

    /// The immediate dominators by forward edges, which in a reducible graph are the true ones.
    fn dominators(&self, graph: &Graph) -> Vec<usize> {
        let mut dominators = Vec::new();
        for node in 0..graph.nodes.len() {
            let sources = self.earlier_sources(graph, node);
            let common = sources.reduce(|a, b| common_dominator(&dominators, a, b));
            dominators.push(common.unwrap_or(0));
        }
        dominators
    }

    /// The loops that are inside this one must have been found.
    fn find_loop(&mut self, graph: &Graph, header: usize) {
        let mut waiting = graph.nodes[header].predecessors.clone();
        waiting.retain(|&it| it >= header && !self.dispatched.contains(&(header, it)));
        if !waiting.is_empty() {
            self.places[header].header = Some(header);
        }
        while let Some(mut node) = waiting.pop() {
            match self.loops_around(node).last() {
                Some(outermost) if outermost == header => continue,
                Some(outermost) => {
                    self.places[outermost].outer = Some(header);
                    node = outermost;
                }
                None => self.places[node].header = Some(header),
            }
            waiting.extend(self.earlier_sources(graph, node));
        }
    }

    /// Their headers, from the innermost.
    fn loops_around(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.places[node].header, |&it| self.places[it].outer)
    }

    fn place(&mut self, graph: &Graph, node: usize, dominator: usize) {
        let is_left = |header: &usize| self.loops_around(node).all(|it| it != *header);
        let outermost_left = self.loops_around(dominator).take_while(is_left).last();
        match outermost_left {
            Some(header) => self.places[header].loop_followers.push(node),
            None if self.earlier_sources(graph, node).count() == 1 => return,
            None => self.places[dominator].followers.push(node),
        }
        self.places[node].has_label = true;
    }
}

fn common_dominator(dominators: &[usize], mut a: usize, mut b: usize) -> usize {
    while a != b {
        (a, b) = (a.min(b), dominators[a.max(b)]);
    }
    a
}
