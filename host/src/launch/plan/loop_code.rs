//! A splittable loop's bytecode, and guesses at how its registers step. Lanes check every guess.

use super::lookahead::Cursor;
use crate::machine::Machine;
use crate::machine::link::{Linked, Place};
use crate::machine::thread::Thread;
use lateral_vm_shader::bytecode::{Constant, Instruction, Loop, Operand, Register};
use lateral_vm_shader::layout::INSTRUCTION_WORDS;
use lateral_vm_shader::opcodes::{FieldA, Op};
use lateral_vm_shader::value::Value;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone)]
pub struct LoopCode {
    linked: Arc<Linked>,
    index: usize,
    pub body_pc: u32,
    pub test_pc: u32,
}

/// A register that each turn adds a fixed amount to, which may be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stepped {
    pub register: u32,
    pub step: i32,
}

impl Stepped {
    /// Moves the register on by this many turns, as the kernel does.
    pub fn advance(self, frame: &mut [Value], turns: u32) {
        let start = &mut frame[self.register as usize];
        *start = Value::tagged(
            start.tag(),
            start
                .payload()
                .wrapping_add(turns.wrapping_mul(self.step as u32)),
        );
    }

    /// How many turns it can take from this frame and still be an int.
    pub fn max_turns(self, frame: &[Value]) -> u32 {
        let start = i64::from(frame[self.register as usize].payload() as i32);
        let room = if self.step > 0 {
            i64::from(i32::MAX) - start
        } else {
            i64::from(i32::MIN) - start
        };
        room.checked_div(self.step.into())
            .map_or(u32::MAX, |turns| turns as u32)
    }
}

impl LoopCode {
    /// The loop whose test is at `pc`.
    pub fn at(machine: &Machine, pc: u32) -> Option<Self> {
        Self::around(&machine.place(pc)?)
            .into_iter()
            .find(|code| code.test_pc == pc)
    }

    /// The loops that contain the instruction, outermost first.
    pub fn around(place: &Place) -> Vec<Self> {
        let linked = &place.linked;
        let contains = |found: &Loop| {
            found.function == place.function
                && (found.body..=found.test).contains(&place.instruction)
        };
        let mut loops: Vec<Self> = (linked.unit.loops.iter().enumerate())
            .filter(|(_, found)| contains(found))
            .map(|(index, found)| Self {
                linked: Arc::clone(linked),
                index,
                body_pc: linked.pc_of(found.function, found.body),
                test_pc: linked.pc_of(found.function, found.test),
            })
            .collect();
        loops.sort_by_key(|code| std::cmp::Reverse(code.test_pc));
        loops
    }

    pub fn info(&self) -> &Loop {
        &self.linked.unit.loops[self.index]
    }

    /// The script that it is in, unless it is in a built-in.
    pub fn path(&self) -> Option<&str> {
        self.linked.source.as_ref().map(|source| &*source.path)
    }

    /// The record of its function.
    pub fn record(&self) -> u32 {
        self.linked.records[self.info().function as usize]
    }

    /// The word that says which of its runs the spine stops for.
    pub fn loop_record(&self, machine: &Machine) -> u32 {
        machine.program.low(self.test_pc + 2)
    }

    /// How far its counter is from its bound, while the spine is at its test.
    pub fn gap(&self, spine: &Thread) -> u32 {
        let read = |operand| match operand {
            Operand::Register(register) => spine.register(register.0.into()).as_number(),
            constant => read(constant, &[]).as_number(),
        };
        let [left, right] = [self.test().b, self.test().c].map(|it| read(it).unwrap_or(0.0));
        (right - left) as u32
    }

    pub fn frame_size(&self) -> u32 {
        self.linked.unit.functions[self.info().function as usize]
            .frame_size
            .into()
    }

    pub fn watch(&self) -> usize {
        self.info().watch.0.into()
    }

    pub fn carried(&self) -> impl Iterator<Item = u32> {
        self.info()
            .carried
            .iter()
            .map(|carried| carried.register.0.into())
    }

    /// What to call a register in an explanation.
    pub fn describe(&self, register: u32) -> String {
        let carried = self
            .info()
            .carried
            .iter()
            .find(|it| u32::from(it.register.0) == register);
        match carried.map(|it| it.name.filter(|_| self.path().is_some())) {
            Some(Some(name)) => format!(
                "`{}`",
                String::from_utf16_lossy(&self.linked.unit.texts[name.0 as usize])
            ),
            Some(None) => "the accumulator".to_owned(),
            None if register == u32::from(self.info().counter.0) => "the counter".to_owned(),
            None => "the bound".to_owned(),
        }
    }

    /// The body, ending with the test.
    fn code(&self) -> &[Instruction] {
        let found = self.info();
        &self.linked.unit.functions[found.function as usize].code
            [found.body as usize..=found.test as usize]
    }

    fn test(&self) -> &Instruction {
        &self.code()[self.code().len() - 1]
    }

    /// `None` unless it is a `for…of` loop.
    pub fn cursor(&self) -> Option<Cursor> {
        let [.., step, _] = self.code() else {
            return None;
        };
        match (step.op, step.b) {
            (Op::IteratorBound, Operand::Register(source)) => Some(Cursor {
                source: source.0.into(),
                index: self.info().counter.0.into(),
                bound: step.a as usize,
            }),
            _ => None,
        }
    }

    /// The pc from which a turn writes none of these registers again, if a call or a loop lies beyond it.
    pub fn pc_after_writes(&self, registers: &[u32]) -> Option<u32> {
        let (_, body) = self.code().split_last()?;
        let writes = |it: &Instruction| {
            it.op.info().a == FieldA::Result && registers.contains(&(it.a as u32))
        };
        let goes_back = |it: &Instruction| it.op.info().a == FieldA::Offset && it.a <= 0;
        let mut last = body.iter().rposition(writes)?;
        for (at, it) in body.iter().enumerate() {
            if at > last && goes_back(it) && at.saturating_add_signed(it.a as isize) <= last {
                last = at;
            }
        }
        let is_long = |it: &Instruction| goes_back(it) || it.op == Op::Call;
        let pc = self.body_pc + (last as u32 + 1) * INSTRUCTION_WORDS;
        body[last + 1..].iter().any(is_long).then_some(pc)
    }

    /// Guesses from the last instruction that writes the register. A stepping value is given its
    /// int form in the frame.
    pub fn guess_step(&self, register: u32, frame: &mut [Value]) -> Stepped {
        let step = self.step_of(register, frame, true);
        let start = &mut frame[register as usize];
        match step.zip(start.as_int()) {
            Some((step, whole)) => {
                *start = Value::int(whole);
                Stepped { register, step }
            }
            None => Stepped { register, step: 0 },
        }
    }

    /// With `follows`, a register made from a stepping one, as in `i + 3 <= n`, takes that one's step.
    fn step_of(&self, register: u32, frame: &[Value], follows: bool) -> Option<i32> {
        let writes =
            |it: &&Instruction| it.op.info().a == FieldA::Result && it.a == register as i32;
        let mut all = self.code().iter().rev().filter(writes);
        let last = all.next()?;
        let is_cursor =
            last.op == Op::Increment || last.b == Operand::Register(Register(register as u16));
        let last = self.step_by(last, register, frame, follows)?;
        // A cursor may move several times in a turn.
        let others = all.map(|write| self.step_by(write, register, frame, false));
        let others = others
            .sum::<Option<i64>>()
            .filter(|_| is_cursor && self.is_straight());
        (last + others.unwrap_or(0)).try_into().ok()
    }

    fn is_straight(&self) -> bool {
        let body = &self.code()[..self.code().len() - 1];
        body.iter().all(|it| it.op.info().a != FieldA::Offset)
    }

    fn step_by(
        &self,
        write: &Instruction,
        register: u32,
        frame: &[Value],
        follows: bool,
    ) -> Option<i64> {
        let is_itself =
            |operand| matches!(operand, Operand::Register(it) if u32::from(it.0) == register);
        let inherited = || match write.b {
            Operand::Register(origin) if follows && !is_itself(write.b) => {
                self.step_of(origin.0.into(), frame, false)
            }
            _ => None,
        };
        let step = match write.op {
            Op::ToNumeric if is_itself(write.b) => Some(0),
            Op::Add if is_itself(write.c) => read(write.b, frame).as_int(),
            Op::Increment => read(write.c, frame).as_int(),
            Op::Add => inherited().or_else(|| read(write.c, frame).as_int()),
            Op::Subtract => inherited().or_else(|| read(write.c, frame).as_int()?.checked_neg()),
            Op::Move | Op::ToNumeric => inherited(),
            _ => None,
        };
        step.map(i64::from)
    }

    /// Whether the counter's step is the same for every frame.
    pub fn has_fixed_step(&self) -> bool {
        let counter = self.info().counter;
        let is_fixed = |it| !matches!(it, Operand::Register(register) if register != counter);
        let writes =
            |it: &&Instruction| it.op.info().a == FieldA::Result && it.a == i32::from(counter.0);
        let reads_one = |it: &Instruction| it.b != it.c && is_fixed(it.b) && is_fixed(it.c);
        self.code().iter().filter(writes).all(reads_one)
    }

    /// The counter and, unless it is a constant, the bound.
    pub fn test_registers(&self, frame: &mut [Value]) -> Vec<Stepped> {
        let counter = self.info().counter;
        let mut stepped = vec![self.guess_step(counter.0.into(), frame)];
        for operand in [self.test().b, self.test().c] {
            if let Operand::Register(bound) = operand
                && bound != counter
            {
                stepped.push(Stepped {
                    register: bound.0.into(),
                    step: 0,
                });
            }
        }
        stepped
    }

    /// How many turns are left if the counter keeps its step and the bound stays. `None` if the
    /// counter does not step towards the bound, or would stop being an int.
    pub fn trips(&self, counter: Stepped, frame: &[Value]) -> Option<u32> {
        let test = self.test();
        let gap = read(test.c, frame).as_number()? - read(test.b, frame).as_number()?;
        let counts_up = test.b == Operand::Register(self.info().counter);
        let stride = if counts_up {
            f64::from(counter.step)
        } else {
            -f64::from(counter.step)
        };
        if stride <= 0.0 || frame[counter.register as usize].tag() != Value::int(0).tag() {
            return None;
        }
        // The bound becomes a whole number first, so that rounding cannot add a turn.
        let start = f64::from(frame[counter.register as usize].payload() as i32);
        let bound = read(if counts_up { test.c } else { test.b }, frame).as_number()?;
        let (start, bound) = if counts_up {
            (start, bound)
        } else {
            (-start, -bound)
        };
        let last = if test.op == Op::LoopIfLess {
            bound.ceil() - 1.0
        } else {
            bound.floor()
        };
        let trips = if gap >= 0.0 {
            ((last - start) / stride).floor() + 1.0
        } else {
            0.0
        };
        Some((trips as u32).min(counter.max_turns(frame)))
    }
}

fn read(operand: Operand, frame: &[Value]) -> Value {
    match operand {
        Operand::Register(register) => frame[usize::from(register.0)],
        Operand::Constant(Constant::Value(value)) => value,
        _ => Value::UNDEFINED,
    }
}
