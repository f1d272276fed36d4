//! Decides where values wait. One that another segment uses gets a *home* in the stack, and one that
//! only an exit of its own segment uses gets a *spill*, which lasts only until the lane stops.
//! Either is written when the value is made, so an exit itself takes no code.

use super::segments::{Layout, Start};
use crate::graph::{End, ExitId, Graph, Val};
use crate::ops::Op;
use crate::places::Alias;
use crate::plan::Plan;
use crate::types::Rep;
use lateral_vm_shader::lane::FRAME_SLACK;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kept {
    #[default]
    Nowhere,
    Home(u32),
    /// Two slots hold its halves as ints, since the collector could take the whole for a pointer.
    Halves(u32),
    Spill(u32),
}

pub struct Storage {
    pub kept: Vec<Kept>,
    /// The part that makes each value.
    pub made_in: Vec<usize>,
    /// For each segment.
    pub spill_counts: Vec<u32>,
    /// The slot at which the outgoing frame starts, and the slots that the function needs in all.
    pub outgoing: u32,
    pub extent: u32,
}

/// From where a value is made to its last use, counting parts and nodes in order.
#[derive(Clone, Copy, Default)]
struct Span {
    first: u32,
    last: u32,
    needs_home: bool,
    needs_spill: bool,
}

struct Spans<'a> {
    graph: &'a Graph,
    layout: &'a Layout,
    made_in: Vec<usize>,
    spans: Vec<Span>,
    position: u32,
}

impl Spans<'_> {
    fn make(&mut self, value: Val, part: usize, needs_home: bool) {
        self.made_in[value.0 as usize] = part;
        self.spans[value.0 as usize] = Span {
            first: self.position,
            last: self.position,
            needs_home,
            needs_spill: false,
        };
    }

    fn note_use(&mut self, value: Val, part: usize, is_by_exit: bool) {
        let value = self.graph.root(value);
        if !self.graph[value].op.floats() {
            let (parts, span) = (&self.layout.parts, &mut self.spans[value.0 as usize]);
            span.last = self.position;
            span.needs_home |= parts[self.made_in[value.0 as usize]].segment != parts[part].segment;
            span.needs_spill |= is_by_exit;
        }
    }

    fn note_exit(&mut self, exit: Option<ExitId>, part: usize) {
        let graph = self.graph;
        for value in exit
            .into_iter()
            .flat_map(|it| graph.checkpoint(it).values())
        {
            self.note_use(value, part, true);
        }
    }

    fn walk(&mut self, is_needed: &[bool]) {
        let (graph, layout) = (self.graph, self.layout);
        let (mut starts, mut loops) = (Vec::new(), Vec::new());
        for (index, part) in layout.parts.iter().enumerate() {
            let block = &graph[part.block];
            self.position += 1;
            starts.push(self.position);
            match part.start {
                Start::Block => {
                    for &phi in block.phis.iter().filter(|it| is_needed[it.0 as usize]) {
                        self.make(phi, index, layout.is_root(index));
                    }
                }
                Start::After(call) if matches!(graph[call].op, Op::Call(_)) => {
                    self.note_exit(graph[call].exit, index);
                    self.make(call, index, false);
                }
                _ => {}
            }
            for &node in &part.nodes {
                self.position += 1;
                for &input in &graph[node].inputs {
                    self.note_use(input, index, false);
                }
                if !matches!(graph[node].op, Op::Call(_)) {
                    let exit = graph[node].exit;
                    self.note_exit(exit.filter(|_| layout.may_exit(graph, index, node)), index);
                    self.make(node, index, false);
                }
            }
            self.position += 1;
            match &block.end {
                _ if !layout.ends_block(index) => {}
                End::Exit(exit) => self.note_exit(Some(*exit), index),
                End::Jump(target, values) => {
                    for (phi, &value) in graph[*target].phis.iter().zip(values) {
                        if is_needed[phi.0 as usize] {
                            self.note_use(value, index, false);
                        }
                    }
                    let header = starts.get(layout.first_part(*target));
                    loops.extend(header.map(|&start| (start, self.position)));
                }
                _ => (block.end_inputs().iter()).for_each(|&it| self.note_use(it, index, false)),
            }
        }
        // What a loop uses from outside must last through all its turns.
        for span in (self.spans.iter_mut()).filter(|it| it.needs_home || it.needs_spill) {
            for &(start, end) in &loops {
                if span.first < start && start <= span.last {
                    span.last = span.last.max(end);
                }
            }
        }
    }
}

/// Hands out numbers to spans that come in the order of their starts.
#[derive(Clone, Default)]
struct Pool {
    taken: BinaryHeap<Reverse<(u32, u32)>>,
    count: u32,
}

impl Pool {
    fn take(&mut self, span: Span) -> u32 {
        let number = match self.taken.peek() {
            Some(&Reverse((last, number))) if last < span.first => {
                self.taken.pop();
                number
            }
            _ => {
                self.count += 1;
                self.count - 1
            }
        };
        self.taken.push(Reverse((span.last, number)));
        number
    }
}

/// The values that may be any bits. A built-in drops such a word before anything can collect.
fn find_raw_words(graph: &Graph) -> Vec<bool> {
    let is_raw = |op| match op {
        Op::Load(place) | Op::LoadShared(place) | Op::LoadUntracked(place) => {
            place.alias == Alias::RAW
        }
        _ => op == Op::Join,
    };
    let mut raw: Vec<bool> = graph.nodes.iter().map(|it| is_raw(it.op)).collect();
    let mut flows = Vec::new();
    for block in &graph.blocks {
        for &node in block.nodes.iter().filter(|&&it| graph[it].op == Op::Select) {
            flows.extend(graph[node].inputs.iter().map(|&input| (input, node)));
        }
        if let End::Jump(target, values) = &block.end {
            flows.extend(values.iter().copied().zip(graph[*target].phis.clone()));
        }
    }
    let mut spreads = |&(from, to): &(Val, Val)| {
        raw[graph.root(from).0 as usize] && !std::mem::replace(&mut raw[to.0 as usize], true)
    };
    while flows.iter().filter(|it| spreads(it)).count() > 0 {}
    raw
}

impl Storage {
    pub fn new(graph: &Graph, plan: &Plan, layout: &Layout) -> Result<Self, &'static str> {
        let mut walker = Spans {
            graph,
            layout,
            made_in: vec![0; graph.nodes.len()],
            spans: vec![Span::default(); graph.nodes.len()],
            position: 0,
        };
        walker.walk(&plan.is_needed);
        let Spans { made_in, spans, .. } = walker;
        let raw = find_raw_words(graph);
        let mut values: Vec<usize> = (0..spans.len()).collect();
        values.retain(|&it| spans[it].needs_home || spans[it].needs_spill);
        values.sort_by_key(|&it| spans[it].first);

        let mut kept = vec![Kept::Nowhere; spans.len()];
        let (mut homes, mut pairs) = (Pool::default(), Pool::default());
        let mut spills = vec![Pool::default(); layout.segments.len()];
        for value in values {
            let (span, node) = (spans[value], &graph.nodes[value]);
            // The CPU's plan gives a home to just those pointers that are alive while cells may move.
            let may_be_raw = raw[value] && node.ty.may_move() && plan.homes[value].is_none();
            kept[value] = if !span.needs_home {
                Kept::Spill(spills[layout.parts[made_in[value]].segment].take(span))
            } else if may_be_raw || node.ty.rep == Rep::Wide || node.op == Op::AsBits {
                Kept::Halves(pairs.take(span))
            } else {
                Kept::Home(graph.frame_slots + homes.take(span))
            };
        }
        let first_pair = graph.frame_slots + homes.count;
        for place in &mut kept {
            if let Kept::Halves(number) = place {
                *number = first_pair + 2 * *number;
            }
        }
        // The way back lies just below the outgoing frame.
        let outgoing = first_pair + 2 * pairs.count + 1;
        if outgoing > u16::MAX.into() {
            return Err("its frame is too large");
        }
        // An exit uses the outgoing frame to swap the registers that the function was entered with.
        let is_register = |it: &&crate::graph::Node| matches!(it.op, Op::Register(_));
        let registers = graph.nodes.iter().filter(is_register).count() as u32;
        Ok(Self {
            kept,
            made_in,
            spill_counts: spills.iter().map(|it| it.count).collect(),
            outgoing,
            extent: outgoing + graph.outgoing_slots.max(registers) + FRAME_SLACK,
        })
    }
}
