//! Collects a matcher's instructions while its jumps still name labels.

use lateral_vm_shader::bytecode::{Constant, Instruction, Operand, Register};
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(pub usize);

pub enum Line {
    Label(Label),
    /// A jump has its label's number in `a`.
    Instruction(Instruction),
}

/// What an instruction can read.
pub trait Input: Copy {
    fn operand(self) -> Operand;
}

impl Input for Operand {
    fn operand(self) -> Operand {
        self
    }
}

impl Input for Register {
    fn operand(self) -> Operand {
        Operand::Register(self)
    }
}

impl Input for Value {
    fn operand(self) -> Operand {
        Operand::Constant(Constant::Value(self))
    }
}

impl Input for i32 {
    fn operand(self) -> Operand {
        Value::int(self).operand()
    }
}

pub const NONE: Operand = Operand::Unused;

/// A comparison of two ints.
#[derive(Clone, Copy)]
pub enum Is {
    Equal,
    Unequal,
    Less,
    AtLeast,
    Greater,
    AtMost,
}

#[derive(Default)]
pub struct Assembler {
    pub lines: Vec<Line>,
    label_count: usize,
}

impl Assembler {
    /// Takes the labels below `label_count` to exist already.
    pub fn with_labels(label_count: usize) -> Self {
        let lines = Vec::new();
        Self { lines, label_count }
    }

    pub fn label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.lines.push(Line::Label(label));
    }

    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    pub fn push(&mut self, instruction: Instruction) {
        self.lines.push(Line::Instruction(instruction));
    }

    /// `a` is the result, or the value to store.
    pub fn emit(&mut self, op: Op, a: Register, b: impl Input, c: impl Input) {
        self.push(instruction(op, a.0.into(), b, c));
    }

    pub fn set(&mut self, result: Register, value: impl Input) {
        self.emit(Op::Move, result, value, NONE);
    }

    pub fn add(&mut self, result: Register, left: Register, right: impl Input) {
        self.emit(Op::Add, result, left, right);
    }

    pub fn give(&mut self, value: impl Input) {
        self.push(instruction(Op::Return, 0, value, NONE));
    }

    pub fn jump(&mut self, target: Label) {
        self.push(instruction(Op::Jump, target.0 as i32, NONE, NONE));
    }

    pub fn jump_if(&mut self, left: Register, test: Is, right: impl Input, target: Label) {
        let (op, flag) = match test {
            Is::Equal => (Op::JumpIfSame, false),
            Is::Unequal => (Op::JumpIfSame, true),
            Is::Less => (Op::JumpIfLess, false),
            Is::AtLeast => (Op::JumpIfLess, true),
            Is::Greater => (Op::JumpIfGreater, false),
            Is::AtMost => (Op::JumpIfGreater, true),
        };
        let jump = instruction(op, target.0 as i32, left, right);
        self.push(Instruction { flag, ..jump });
    }

    /// Each jump of the result has the index of its target in `a`.
    pub fn resolve(self) -> Vec<Instruction> {
        let mut code = Vec::with_capacity(self.lines.len());
        let mut places = vec![0; self.label_count];
        for line in self.lines {
            match line {
                Line::Label(label) => places[label.0] = code.len(),
                Line::Instruction(instruction) => code.push(instruction),
            }
        }
        retarget(&mut code, |label| places[label]);
        code
    }
}

pub fn instruction(op: Op, a: i32, b: impl Input, c: impl Input) -> Instruction {
    Instruction {
        op,
        flag: false,
        a,
        b: b.operand(),
        c: c.operand(),
        extra: 0,
    }
}

/// Where a resolved instruction may jump to.
pub fn target_of(instruction: &Instruction) -> Option<usize> {
    use Op::{Jump, JumpIfGreater, JumpIfLess, JumpIfSame, JumpIfTruthy};
    let is_jump = matches!(
        instruction.op,
        Jump | JumpIfSame | JumpIfLess | JumpIfGreater | JumpIfTruthy
    );
    is_jump.then_some(instruction.a as usize)
}

fn retarget(code: &mut [Instruction], moved: impl Fn(usize) -> usize) {
    for instruction in code {
        if let Some(target) = target_of(instruction) {
            instruction.a = moved(target) as i32;
        }
    }
}

fn retain(code: &mut Vec<Instruction>, wanted: &[bool]) {
    let mut places = Vec::with_capacity(code.len() + 1);
    places.push(0);
    for (at, &is_wanted) in wanted.iter().enumerate() {
        places.push(places[at] + usize::from(is_wanted));
    }
    let mut wanted = wanted.iter();
    code.retain(|_| wanted.next() == Some(&true));
    retarget(code, |target| places[target]);
}

/// Drops the code that cannot run, and the jumps that other jumps can stand in for.
pub fn tidy(code: &mut Vec<Instruction>) {
    // Going backwards follows a whole chain of forward jumps in one step each.
    for at in (0..code.len()).rev() {
        if let Some(target) = target_of(&code[at]).filter(|&it| code[it].op == Op::Jump) {
            code[at].a = code[target].a;
        }
    }
    let (mut reached, mut pending) = (vec![false; code.len()], vec![0]);
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut reached[at], true) {
            pending.extend(target_of(&code[at]));
            pending.extend(code[at].op.falls_through().then_some(at + 1));
        }
    }
    retain(code, &reached);
    remove_hops(code);
}

/// Removes each `Jump` to the next instruction, and each that a condition only skips.
pub fn remove_hops(code: &mut Vec<Instruction>) {
    let mut is_target = vec![false; code.len()];
    for target in code.iter().filter_map(target_of) {
        is_target[target] = true;
    }
    let mut wanted = vec![true; code.len()];
    for at in 1..code.len() {
        let (previous, jump) = (code[at - 1], code[at]);
        let is_skipped = previous.op != Op::Jump && target_of(&previous) == Some(at + 1);
        if jump.op != Op::Jump {
            continue;
        } else if target_of(&jump) == Some(at + 1) {
            wanted[at] = false;
        } else if is_skipped && !is_target[at] {
            (code[at - 1].a, code[at - 1].flag) = (jump.a, !previous.flag);
            wanted[at] = false;
        }
    }
    retain(code, &wanted);
}
