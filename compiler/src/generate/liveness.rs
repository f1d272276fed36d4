//! Finds which registers may be read before they are next written.

use super::assembler::{Assembler, Line};
use lateral_vm_shader::bytecode::Register;
use lateral_vm_shader::opcodes::Op;
use std::ops::{Range, RangeInclusive};

#[derive(Clone, PartialEq, Eq)]
pub struct RegisterSet(Vec<u64>);

impl RegisterSet {
    fn new(frame_size: usize) -> Self {
        Self(vec![0; frame_size.div_ceil(64)])
    }

    fn set(&mut self, Register(number): Register, is_member: bool) {
        let (word, bit) = (&mut self.0[usize::from(number) / 64], number % 64);
        *word = *word & !(1 << bit) | u64::from(is_member) << bit;
    }

    pub fn contains(&self, Register(number): Register) -> bool {
        self.0[usize::from(number) / 64] >> (number % 64) & 1 != 0
    }

    fn add_all(&mut self, other: &Self) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(mine, theirs)| *mine |= theirs);
    }
}

pub struct Liveness<'a> {
    code: &'a Assembler,
    frame_size: usize,
    /// Runs of lines that are entered only at their first and left only after their last.
    blocks: Vec<Range<usize>>,
    /// What is live at the start of each block.
    live: Vec<RegisterSet>,
}

impl<'a> Liveness<'a> {
    pub fn new(code: &'a Assembler, frame_size: usize) -> Self {
        let is_target = code.targets();
        let mut blocks: Vec<Range<usize>> = Vec::new();
        for (index, &is_target) in is_target.iter().enumerate() {
            match blocks.last_mut() {
                Some(block) if !is_target && code.successors(index - 1).eq([index]) => {
                    block.end += 1
                }
                _ => blocks.push(index..index + 1),
            }
        }
        let live = vec![RegisterSet::new(frame_size); blocks.len()];
        let mut liveness = Self {
            code,
            frame_size,
            blocks,
            live,
        };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for block in (0..liveness.blocks.len()).rev() {
                let live = liveness.walk_back(block, |_, _| {});
                has_changed |= live != liveness.live[block];
                liveness.live[block] = live;
            }
        }
        liveness
    }

    /// What is live at a line that starts a block.
    fn at(&self, line: usize) -> &RegisterSet {
        &self.live[self.blocks.partition_point(|block| block.start < line)]
    }

    /// Adds what the line's exception handler needs.
    fn add_caught(&self, line: &Line, live: &mut RegisterSet) {
        if let Some(catcher) = line.catcher {
            let was_live = live.contains(catcher.exception);
            live.add_all(self.at(self.code.position(catcher.target)));
            live.set(catcher.exception, was_live);
        }
    }

    /// Shows `visit` each line of a block with what is live after it. Returns what is live before.
    fn walk_back(&self, block: usize, mut visit: impl FnMut(usize, &RegisterSet)) -> RegisterSet {
        let lines = self.blocks[block].clone();
        let mut live = RegisterSet::new(self.frame_size);
        for successor in self.code.successors(lines.end - 1) {
            live.add_all(self.at(successor));
        }
        for index in lines.rev() {
            let line = &self.code.lines[index];
            visit(index, &live);
            if let Some(result) = line.result() {
                live.set(result, false);
            }
            line.reads().for_each(|register| live.set(register, true));
            self.add_caught(line, &mut live);
        }
        live
    }

    /// Whether each line is needed. A `Move` is not, if nothing reads its result and that is a
    /// register from `first_local` on.
    pub fn needed_lines(&self, first_local: Register) -> Vec<bool> {
        let mut needed = vec![true; self.code.lines.len()];
        for block in 0..self.blocks.len() {
            self.walk_back(block, |index, live| {
                let line = &self.code.lines[index];
                let is_dead = |result| result >= first_local && !live.contains(result);
                needed[index] =
                    line.instruction.op != Op::Move || !line.result().is_some_and(is_dead);
            });
        }
        needed
    }

    /// The registers that a loop writes, and that are live at its start or where it is left.
    pub fn carried(&self, lines: RangeInclusive<usize>) -> Vec<Register> {
        let mut live = self.at(*lines.start()).clone();
        let mut written = RegisterSet::new(self.frame_size);
        for index in lines.clone() {
            let line = &self.code.lines[index];
            for successor in self
                .code
                .successors(index)
                .filter(|next| !lines.contains(next))
            {
                live.add_all(self.at(successor));
            }
            match line.catcher {
                Some(catcher) if lines.contains(&self.code.position(catcher.target)) => {
                    written.set(catcher.exception, true);
                }
                _ => self.add_caught(line, &mut live),
            }
            for register in line.result().into_iter().chain(line.watch) {
                written.set(register, true);
            }
        }
        let all = (0..self.frame_size as u16).map(Register);
        all.filter(|&r| live.contains(r) && written.contains(r))
            .collect()
    }
}
