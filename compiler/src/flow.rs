//! A linked function, with its loops and the registers that are live at each instruction.

pub use crate::verify::reads;
use lateral_vm_shader::bytecode::{Constant, Function, Handler, Instruction, Operand, Unit};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::{Extra, FieldA, Op};
use std::collections::BTreeMap;
use std::sync::OnceLock;

/// A function whose liveness would take more words than this stays in the interpreter.
const MAX_LIVENESS_WORDS: usize = 1 << 22;

pub struct Code {
    pub record: u32,
    pub function: Function,
    /// The first and the last instruction of each loop. They nest.
    pub loops: BTreeMap<u32, u32>,
    /// The last instruction that reads surplus arguments.
    pub packs_at: Option<u32>,
    /// Whether it is a mathematical built-in, whose rare cases are as likely as any script's.
    pub takes_doubles_apart: bool,
    /// The watch register of each splittable loop's test.
    watches: BTreeMap<u32, u32>,
    live: OnceLock<Vec<u64>>,
}

/// For each of the unit's cells, whether nothing assigns it but one instruction of the top level,
/// outside any loop.
pub fn single_assignments(unit: &Unit) -> Vec<bool> {
    let mut counts = vec![0; unit.cell_count as usize];
    for (index, function) in unit.functions.iter().enumerate() {
        let mut loop_start = usize::MAX;
        for (at, instruction) in function.code.iter().enumerate().rev() {
            if instruction.op.info().a == FieldA::Offset && instruction.a <= 0 {
                loop_start = loop_start.min(at.wrapping_add_signed(instruction.a as isize));
            }
            let cell = match (instruction.op, instruction.b) {
                (Op::SetCell, Operand::Constant(Constant::Cell(cell))) => cell as usize,
                (Op::SetCell, Operand::Constant(Constant::Runtime(binding))) => binding as usize,
                _ => continue,
            };
            if let Some(count) = counts.get_mut(cell) {
                *count += if index == 0 && at < loop_start { 1 } else { 2 };
            }
        }
    }
    counts.into_iter().map(|count| count == 1).collect()
}

impl Code {
    pub fn new(record: u32, function: Function, program: impl Fn(u32) -> u64) -> Self {
        let packs_at = function
            .code
            .iter()
            .rposition(|it| it.op == Op::PackArguments);
        let mut code = Self {
            record,
            takes_doubles_apart: function.code.iter().any(|it| it.op == Op::ToDouble),
            function,
            loops: BTreeMap::new(),
            packs_at: packs_at.map(|at| at as u32),
            watches: BTreeMap::new(),
            live: OnceLock::new(),
        };
        let tests =
            (0..code.len()).filter(|&at| code.instruction(at).op.info().extra == Extra::Loop);
        code.watches = tests
            .map(|at| (at, (program(code.pc(at) + 2) >> 32) as u32))
            .collect();
        code.find_loops();
        code
    }

    #[expect(clippy::len_without_is_empty, reason = "code always has a return")]
    pub fn len(&self) -> u32 {
        self.function.code.len() as u32
    }

    pub fn instruction(&self, at: u32) -> &Instruction {
        &self.function.code[at as usize]
    }

    pub fn pc(&self, at: u32) -> u32 {
        self.record + RECORD_WORDS + at * INSTRUCTION_WORDS
    }

    pub fn index_of(&self, pc: u32) -> u32 {
        (pc - self.record - RECORD_WORDS) / INSTRUCTION_WORDS
    }

    pub fn starts_loop(&self, pc: u32) -> bool {
        self.loops.contains_key(&self.index_of(pc))
    }

    pub fn frame_size(&self) -> u32 {
        self.function.frame_size.into()
    }

    pub fn is_builtin(&self) -> bool {
        self.function.flags & FUNCTION_IS_BUILTIN != 0
    }

    pub fn is_too_large(&self) -> bool {
        self.function.code.len() * self.stride() > MAX_LIVENESS_WORDS
    }

    pub fn watch(&self, test: u32) -> Option<u32> {
        self.watches.get(&test).copied()
    }

    pub fn jump_target(&self, at: u32) -> Option<u32> {
        let instruction = self.instruction(at);
        (instruction.op.info().a == FieldA::Offset).then(|| at.wrapping_add_signed(instruction.a))
    }

    /// Where its fold code starts, if it has any.
    pub fn fold_target(&self, at: u32) -> Option<u32> {
        let Instruction { op, extra, .. } = *self.instruction(at);
        (op.info().extra == Extra::FoldOffset && extra != 0).then(|| at.wrapping_add(extra))
    }

    pub fn successors(&self, at: u32) -> impl Iterator<Item = u32> + use<> {
        let next = self.instruction(at).op.falls_through().then_some(at + 1);
        self.jump_target(at).into_iter().chain(next)
    }

    pub fn written(&self, at: u32) -> Option<u32> {
        let instruction = self.instruction(at);
        (instruction.op.info().a == FieldA::Result).then_some(instruction.a as u32)
    }

    /// Fold code jumps backwards too, but makes no loop.
    fn find_loops(&mut self) {
        let mut is_reached = vec![false; self.function.code.len()];
        let mut work: Vec<u32> = self.function.handlers.iter().map(|it| it.target).collect();
        work.push(0);
        while let Some(at) = work.pop() {
            if std::mem::replace(&mut is_reached[at as usize], true) {
                continue;
            }
            work.extend(self.successors(at));
            if let Some(header) = self.jump_target(at).filter(|&target| target <= at) {
                let end = self.loops.entry(header).or_default();
                *end = at.max(*end);
            }
        }
        for header in self.loops.keys().rev().copied().collect::<Vec<_>>() {
            let inner = self.loops.range(header..=self.loops[&header]);
            let end = inner.map(|(_, &end)| end).max();
            self.loops.extend(end.map(|end| (header, end)));
        }
    }

    fn stride(&self) -> usize {
        usize::from(self.function.frame_size).div_ceil(64)
    }

    pub fn is_live(&self, at: u32, register: u32) -> bool {
        let live = self.live.get_or_init(|| self.find_live());
        register < self.frame_size()
            && live[at as usize * self.stride() + register as usize / 64] >> (register % 64) & 1
                != 0
    }

    /// Whether the register is still needed while the instruction waits for a call.
    pub fn is_live_across(&self, at: u32, register: u32) -> bool {
        let is_read_later = self.successors(at).any(|next| self.is_live(next, register));
        (is_read_later && self.written(at) != Some(register))
            || self
                .handler(at)
                .is_some_and(|handler| self.is_live(handler.target, register))
    }

    pub fn handler(&self, at: u32) -> Option<&Handler> {
        let handlers = &self.function.handlers;
        handlers.iter().find(|it| it.covers.contains(&at))
    }

    fn find_live(&self) -> Vec<u64> {
        let stride = self.stride();
        let row = |at: u32| at as usize * stride..(at as usize + 1) * stride;
        let mut live = vec![0; self.function.code.len() * stride];
        let mut set = vec![0; stride];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for at in (0..self.len()).rev() {
                let take_in = |set: &mut [u64], from: u32| {
                    set.iter_mut()
                        .zip(&live[row(from)])
                        .for_each(|(mine, theirs)| *mine |= theirs);
                };
                set.fill(0);
                for next in self.successors(at).chain(self.fold_target(at)) {
                    take_in(&mut set, next);
                }
                if let Some(register) = self.written(at) {
                    set[register as usize / 64] &= !(1 << (register % 64));
                }
                if let Some(handler) = self.handler(at) {
                    take_in(&mut set, handler.target);
                }
                let read = reads(self.instruction(at)).map(|register| u32::from(register.0));
                for register in read.chain(self.watch(at)) {
                    set[register as usize / 64] |= 1 << (register % 64);
                }
                has_changed |= live[row(at)] != set[..];
                live[row(at)].copy_from_slice(&set);
            }
        }
        live
    }
}
