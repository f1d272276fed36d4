//! Finds where each part goes among a segment's nested statements. A part with one way in is written
//! inside the branch that leads to it. Any other follows its dominator, or the loop that it leaves.

use super::segments::Layout;
use crate::graph::{End, Graph};

pub struct Nesting {
    /// For each part, the header of the innermost loop that it is in, among those that can turn
    /// without leaving the segment.
    pub loop_of: Vec<Option<usize>>,
    /// For each header, that of the loop around its own.
    outer: Vec<Option<usize>>,
    /// The parts that follow each part's statements, and each header's whole loop.
    pub followers: Vec<Vec<usize>>,
    pub after_loop: Vec<Vec<usize>>,
    pub is_follower: Vec<bool>,
}

impl Nesting {
    pub fn new(graph: &Graph, layout: &Layout) -> Self {
        let count = layout.parts.len();
        let mut nesting = Self {
            loop_of: vec![None; count],
            outer: vec![None; count],
            followers: vec![Vec::new(); count],
            after_loop: vec![Vec::new(); count],
            is_follower: vec![false; count],
        };
        // An inner loop has the later header, so it has the last word.
        (0..count).for_each(|header| nesting.find_loop(layout, header));
        for (index, part) in layout.parts.iter().enumerate() {
            let only_exits = part.nodes.is_empty() && matches!(graph[part.block].end, End::Exit(_));
            let ways_in = part.predecessors.iter().filter(|&&it| it < index).count();
            if layout.is_root(index) || (only_exits && ways_in == 1) {
                continue;
            }
            let loops = nesting.loops_around(part.dominator);
            let left = loops.filter(|&it| !nesting.contains(it, index)).last();
            match left {
                Some(header) => nesting.after_loop[header].push(index),
                None if ways_in > 1 => nesting.followers[part.dominator].push(index),
                None => continue,
            }
            nesting.is_follower[index] = true;
        }
        nesting
    }

    fn find_loop(&mut self, layout: &Layout, header: usize) {
        let Layout { parts, .. } = layout;
        let is_turn = |&&it: &&usize| it >= header && parts[it].segment == parts[header].segment;
        let mut work: Vec<usize> = parts[header]
            .predecessors
            .iter()
            .filter(is_turn)
            .copied()
            .collect();
        if !work.is_empty() {
            self.outer[header] = self.loop_of[header].replace(header);
        }
        while let Some(part) = work.pop() {
            if self.loop_of[part].replace(header) != Some(header) {
                work.extend(&parts[part].predecessors);
            }
        }
    }

    /// The headers of the loops that the part is in, from the innermost out.
    fn loops_around(&self, part: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.loop_of[part], |&header| self.outer[header])
    }

    pub fn contains(&self, header: usize, part: usize) -> bool {
        self.loops_around(part).any(|it| it == header)
    }
}
