//! Collects a function's instructions while its jumps still name labels.

use crate::source::Place;
use lateral_vm_shader::bytecode::*;
use lateral_vm_shader::opcodes::{Extra, FieldA, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(usize);

/// Where exceptions go, and the register that takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Catcher {
    pub target: Label,
    pub exception: Register,
}

pub struct Line {
    pub instruction: Instruction,
    pub jump: Option<Label>,
    /// Where a comparison goes when an operand is a token.
    pub fold: Option<Label>,
    pub catcher: Option<Catcher>,
    pub place: Place,
    /// What an error message calls the callee or the variable.
    pub subject: Option<TextId>,
    /// For the test of a splittable loop.
    pub watch: Option<Register>,
}

impl Line {
    pub fn result(&self) -> Option<Register> {
        let Instruction { op, a, .. } = self.instruction;
        (op.info().a == FieldA::Result).then_some(Register(a as u16))
    }

    /// The registers that it reads.
    pub fn reads(&self) -> impl Iterator<Item = Register> {
        crate::verify::reads(&self.instruction).chain(self.watch)
    }

    pub fn is_call(&self) -> bool {
        let op = self.instruction.op;
        op.info().extra == Extra::Window || matches!(op, Op::CallList | Op::ConstructList)
    }
}

#[derive(Default)]
pub struct Assembler {
    pub lines: Vec<Line>,
    labels: Vec<usize>,
}

impl Assembler {
    pub fn label(&mut self) -> Label {
        self.labels.push(usize::MAX);
        Label(self.labels.len() - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0] = self.lines.len();
    }

    pub fn position(&self, label: Label) -> usize {
        self.labels[label.0]
    }

    /// The lines that can follow a line when nothing is thrown.
    pub fn successors(&self, index: usize) -> impl Iterator<Item = usize> {
        let line = &self.lines[index];
        let next = line.instruction.op.falls_through().then_some(index + 1);
        let jumps = line.jump.into_iter().chain(line.fold);
        jumps.map(|label| self.position(label)).chain(next)
    }

    /// Drops the lines that are not wanted. Their labels move to the next line that is.
    pub fn retain(&mut self, wanted: &[bool]) {
        let mut new_positions = vec![0];
        for &is_wanted in wanted {
            new_positions.push(new_positions[new_positions.len() - 1] + usize::from(is_wanted));
        }
        for position in &mut self.labels {
            *position = new_positions.get(*position).copied().unwrap_or(usize::MAX);
        }
        let mut wanted = wanted.iter();
        self.lines.retain(|_| wanted.next() == Some(&true));
    }

    /// Removes code that cannot run, and jumps that only lead to other jumps.
    pub fn tidy(&mut self, first_local: Register) {
        self.thread_jumps();
        self.return_early(first_local);
        self.retain(&self.reachable());
        self.remove_hops();
    }

    fn thread_jumps(&mut self) {
        const MAX_HOPS: usize = 4;
        for index in 0..self.lines.len() {
            let Some(mut label) = self.lines[index].jump else {
                continue;
            };
            if self.lines[index].watch.is_some() {
                continue;
            }
            for _ in 0..MAX_HOPS {
                match self.lines.get(self.position(label)) {
                    Some(next) if next.instruction.op == Op::Jump => {
                        label = next.jump.unwrap_or(label)
                    }
                    _ => break,
                }
            }
            self.lines[index].jump = Some(label);
        }
    }

    /// Turns a `Jump` to a `Return`, and a `Move` of what is then returned, into that `Return`.
    fn return_early(&mut self, first_local: Register) {
        for index in (0..self.lines.len()).rev() {
            let (line, next) = (&self.lines[index], self.successors(index).next());
            let Some(exit) = next
                .and_then(|next| self.lines.get(next))
                .map(|line| line.instruction)
            else {
                continue;
            };
            // A parameter's `Move` must stay, and the caller reads `this` after some returns.
            let is_local = |register: Register| {
                register.0 >= first_local.0 && exit.b == Operand::Register(register)
            };
            let b = match line.instruction.op {
                _ if exit.op != Op::Return => continue,
                Op::Jump => exit.b,
                Op::Move if line.result().is_some_and(is_local) => line.instruction.b,
                _ => continue,
            };
            self.lines[index].instruction = Instruction { b, ..exit };
            self.lines[index].jump = None;
        }
    }

    fn reachable(&self) -> Vec<bool> {
        let mut reached = vec![false; self.lines.len()];
        let mut pending = vec![0];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                pending.extend(self.successors(index));
                let catcher = self.lines[index].catcher;
                pending.extend(catcher.map(|catcher| self.position(catcher.target)));
            }
        }
        reached
    }

    /// Whether a jump, a fold or an exception leads to each line.
    pub fn targets(&self) -> Vec<bool> {
        let mut is_target = vec![false; self.lines.len()];
        for line in &self.lines {
            let labels = [line.jump, line.fold, line.catcher.map(|c| c.target)];
            for label in labels.into_iter().flatten() {
                is_target[self.position(label)] = true;
            }
        }
        is_target
    }

    /// Removes each `Jump` to the next line, and each that a condition only skips.
    fn remove_hops(&mut self) {
        let is_target = self.targets();
        let mut wanted = vec![true; self.lines.len()];
        for index in 1..self.lines.len() {
            let (previous, line) = (&self.lines[index - 1], &self.lines[index]);
            let leads_past = |line: &Line| line.jump.map(|l| self.position(l)) == Some(index + 1);
            let is_condition = previous.instruction.op != Op::Jump && previous.watch.is_none();
            if line.instruction.op != Op::Jump {
                continue;
            } else if leads_past(line) {
                wanted[index] = false;
            } else if is_condition && leads_past(previous) && !is_target[index] {
                self.lines[index - 1].jump = line.jump;
                self.lines[index - 1].instruction.flag ^= true;
                wanted[index] = false;
            }
        }
        self.retain(&wanted);
    }

    /// Fills in the function's code and the tables that refer to it.
    pub fn write(&self, function: &mut Function, has_positions: bool) {
        for (index, line) in self.lines.iter().enumerate() {
            let at = index as u32;
            let distance = |label| self.position(label) as i32 - index as i32;
            let mut instruction = line.instruction;
            instruction.a = line.jump.map_or(instruction.a, distance);
            instruction.extra = line.fold.map_or(instruction.extra, |l| distance(l) as u32);
            function.code.push(instruction);
            function
                .labels
                .extend(line.subject.map(|subject| (at, subject)));

            let previous = index.checked_sub(1).map(|index| &self.lines[index]);
            if has_positions && previous.map(|line| line.place) != Some(line.place) {
                let Place { line, column } = line.place;
                function.positions.push(Position { at, line, column });
            }
            let Some(catcher) = line.catcher else {
                continue;
            };
            match function.handlers.last_mut() {
                Some(last) if previous.is_some_and(|line| line.catcher == Some(catcher)) => {
                    last.covers.end += 1;
                }
                _ => function.handlers.push(Handler {
                    covers: at..at + 1,
                    target: self.position(catcher.target) as u32,
                    exception: catcher.exception,
                }),
            }
        }
    }
}
