//! Comparisons and conditional jumps. A side that has never run becomes a guard.

use super::memory::Class;
use super::{ALWAYS, Builder, Entry};
use crate::specialise::graph::{Operation, Val};
use crate::specialise::profile::Site;
use crate::specialise::types::{Span, Tags, Type};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;

/// Code that has never run is compiled anyway if it is this short and needs no feedback.
const MAX_COLD_INSTRUCTIONS: usize = 64;
/// What gives the atom of one character.
pub const CHARACTER: &str = "UNIT_STRINGS + $0 * UNIT_STRING_WORDS";

fn needs_no_feedback(op: Op) -> bool {
    use Op::*;
    let computes = matches!(
        op,
        Move | Add | Subtract | Multiply | Divide | Increment | Negate | ToNumber | ToNumeric
    );
    let uses_bits = matches!(
        op,
        BitAnd | BitOr | BitXor | BitNot | ShiftLeft | ShiftRight | ShiftRightUnsigned
    );
    let is_math = matches!(
        op,
        MathGuard
            | Sqrt
            | Floor
            | Abs
            | Imul
            | Min
            | Max
            | HighBits
            | LowBits
            | ToDouble
            | FromBits
    );
    let compares = matches!(
        op,
        JumpIfLess | JumpIfLessEqual | JumpIfGreater | JumpIfGreaterEqual | JumpIfSame
    );
    computes || uses_bits || is_math || compares || matches!(op, Jump | LeaveLoop | Return)
}

impl Builder<'_> {
    fn has_run(&self, at: u32) -> bool {
        self.profile.seen(Site { at, ..self.site() }).is_some()
    }

    /// Whether all paths from here soon get back to code that has run, using only numbers.
    fn is_plain_code(&self, start: u32) -> bool {
        let code = self.frame().code;
        let (mut cold, mut work) = (Vec::new(), vec![start]);
        while let Some(at) = work.pop() {
            if self.has_run(at) || cold.contains(&at) {
                continue;
            }
            if !needs_no_feedback(code.instruction(at).op) || cold.len() == MAX_COLD_INSTRUCTIONS {
                return false;
            }
            cold.push(at);
            work.extend(code.successors(at));
        }
        true
    }

    /// Sends the states in which the condition holds to the target, and goes on with the others.
    pub(super) fn fork(&mut self, condition: Val, target: u32) -> Option<()> {
        let (yes, no) = self.split(condition, target > self.frame().at);
        if let Some(state) = yes {
            self.state = state;
            self.go_to(target);
        }
        self.state = no?;
        Some(())
    }

    /// `is_numeric` says that the condition depends on data, so a side may only be rare.
    fn branch(&mut self, condition: Val, is_numeric: bool) -> Option<()> {
        let condition = if self.instruction().flag {
            self.not(condition)
        } else {
            condition
        };
        let (code, at) = (self.frame().code, self.frame().at);
        let target = code.jump_target(at)?;
        let is_wanted = |side: u32| {
            let leaves_region =
                self.frame().entry == Entry::Root && !self.profile.extent().contains(&side);
            let may_be_cold = is_numeric || !code.is_builtin() || code.takes_doubles_apart;
            leaves_region || self.has_run(side) || (may_be_cold && self.is_plain_code(side))
        };
        let (jumps, falls) = (is_wanted(target), is_wanted(at + 1));
        if jumps != falls && self.outcome(condition).is_none() {
            let expected = if jumps {
                condition
            } else {
                self.not(condition)
            };
            self.guard(expected)?;
        }
        self.fork(condition, target)
    }

    fn are_doubles(&self, a: Val, b: Val) -> bool {
        [a, b]
            .iter()
            .any(|&it| matches!(self.ty(it), Type::Double | Type::Number))
    }

    pub(super) fn jump_if_ordered(&mut self, op: Op) -> Option<()> {
        let (a, b) = (
            self.operand_with(0, Tags::NUMBER)?,
            self.operand_with(1, Tags::NUMBER)?,
        );
        let or_equal = matches!(op, Op::JumpIfLessEqual | Op::JumpIfGreaterEqual);
        let condition = match op {
            Op::JumpIfLess | Op::JumpIfLessEqual => self.is_less(a, b, or_equal),
            _ => self.is_less(b, a, or_equal),
        };
        self.branch(condition, self.are_doubles(a, b))
    }

    /// Whether it is equal to nothing but its own bits.
    fn has_identity(&self, value: Val) -> bool {
        !self
            .ty(value)
            .tags()
            .meets(Tags::NUMBER | Tags::STRING | Tags::tag(TAG_BIGINT))
    }

    fn is_atom(&self, value: Val) -> bool {
        self.ty(value) == Type::Pointer(TAG_STRING)
            && matches!(
                self.graph[value].operation,
                Operation::Constant(_) | Operation::Compute(CHARACTER)
            )
    }

    pub(super) fn same_bits(&mut self, a: Val, b: Val) -> Val {
        let (a, b) = (self.resolve(a), self.resolve(b));
        let is_virtual = |it| self.state.objects.contains_key(&it);
        if a == b || !self.ty(a).tags().meets(self.ty(b).tags()) || is_virtual(a) || is_virtual(b) {
            return self.boolean(a == b);
        }
        if let Some((a, b)) = self.value_of(a).zip(self.value_of(b)) {
            return self.boolean(a == b);
        }
        let are_alike =
            self.ty(a) == self.ty(b) && matches!(self.ty(a), Type::Pointer(_) | Type::Bool);
        let inputs = if are_alike {
            [a, b]
        } else {
            [self.boxed(a), self.boxed(b)]
        };
        self.test("$0 == $1", &inputs)
    }

    pub(super) fn jump_if_same(&mut self, op: Op) -> Option<()> {
        let [a, b] = [0, 1].map(|which| self.operand(which));
        let is_nullish = |it: Val| self.ty(it).tags().is_within(Tags::NULLISH);
        let settled = if op == Op::JumpIfSame {
            self.has_identity(a) || self.has_identity(b)
        } else {
            is_nullish(a) || is_nullish(b)
        };
        let (a, b) = match settled {
            true => (a, b),
            false => (
                self.guess(a, self.seen().operands[0])?,
                self.guess(b, self.seen().operands[1])?,
            ),
        };
        self.refuse_token(a)?;
        self.refuse_token(b)?;
        let (left, right) = (self.ty(a).tags(), self.ty(b).tags());
        let is_strict = op == Op::JumpIfSame || (left == right && left.only_tag().is_some());
        let are_disjoint =
            !(left.meets(right) || (left.meets(Tags::NUMBER) && right.meets(Tags::NUMBER)));
        let condition = if self.ty(a).is_numeric() && self.ty(b).is_numeric() {
            self.is_equal(a, b)
        } else if !is_strict && (left.is_within(Tags::NULLISH) || right.is_within(Tags::NULLISH)) {
            self.has_tags(
                if left.is_within(Tags::NULLISH) { b } else { a },
                Tags::NULLISH,
            )
        } else if is_strict
            && (are_disjoint
                || self.has_identity(a)
                || self.has_identity(b)
                || (self.is_atom(a) && self.is_atom(b)))
        {
            self.same_bits(a, b)
        } else {
            let inputs = [
                self.boxed(a),
                self.boxed(b),
                self.state.memory[Class::TEXT.0],
            ];
            let text = if is_strict {
                "compare_values($0, $1)"
            } else {
                "compare_loosely($0, $1)"
            };
            let answer = self.compute(text, Type::INT, &inputs);
            let is_settled = self.test("$0 != UNSETTLED", &[answer]);
            self.require(is_settled)?;
            self.test("$0 != 0u", &[answer])
        };
        self.branch(condition, self.are_doubles(a, b))
    }

    fn is_truthy(&mut self, value: Val) -> Option<Val> {
        let value = self.guess(value, self.seen().operands[0])?;
        self.refuse_token(value)?;
        let by_payload = Tags::INT | Tags::NULLISH | Tags::BOOLEAN | Tags::OBJECT;
        let seen = self.seen().operands[0];
        Some(match self.ty(value) {
            Type::Bool => value,
            Type::Int(_) | Type::Wide(_) => {
                let zero = self.bits(0);
                let is_zero = self.is_equal(value, zero);
                self.not(is_zero)
            }
            Type::Pointer(TAG_OBJECT | TAG_SYMBOL | TAG_BLOCK) => self.boolean(true),
            Type::Boxed(tags) if tags.is_within(Tags::NULLISH) => self.boolean(false),
            Type::Boxed(tags)
                if tags.meets(by_payload)
                    && seen != Tags::NONE
                    && seen.is_within(by_payload)
                    && !self.is_distrusted() =>
            {
                let fits = self.has_tags(value, by_payload);
                self.guard(fits)?;
                self.test("low($0) != 0u", &[value])
            }
            _ => {
                let value = self.boxed(value);
                self.test("is_truthy($0)", &[value])
            }
        })
    }

    pub(super) fn jump_if(&mut self, op: Op) -> Option<()> {
        let value = self.operand(0);
        if matches!(
            op,
            Op::JumpIfNullish | Op::JumpIfTag | Op::JumpIfNumber | Op::JumpIfPlainArray
        ) {
            self.refuse_token(value)?;
        }
        let condition = match op {
            Op::JumpIfTruthy => self.is_truthy(value)?,
            Op::JumpIfNullish => self.has_tags(value, Tags::NULLISH),
            Op::JumpIfNumber => self.has_tags(value, Tags::NUMBER),
            Op::JumpIfTag => {
                let tag = self.operand(1);
                match self.int_of(tag).filter(|&tag| tag >= TAG_INT) {
                    Some(tag) => self.has_tags(value, Tags::tag(tag)),
                    None => {
                        let inputs = [self.boxed(value), self.wrapped(tag)];
                        self.test("high($0) == $1", &inputs)
                    }
                }
            }
            Op::JumpIfPlainArray => self.is_plain_array(value)?,
            Op::JumpIfInLane => self.boolean(true),
            Op::JumpIfHostIsNear => self.boolean(!self.on_gpu()),
            _ => self.is_shared(value),
        };
        self.branch(condition, false)
    }

    pub(super) fn type_of(&mut self) -> Option<()> {
        let value = self.operand(0);
        let value = self.guess(value, self.seen().operands[0])?;
        self.refuse_token(value)?;
        let tags = self.ty(value).tags();
        let tag = if tags.is_within(Tags::NUMBER) {
            Some(TAG_INT)
        } else {
            tags.only_tag()
        };
        let name = match tag.filter(|&tag| tag != TAG_OBJECT) {
            Some(tag) => self.literal(lateral_vm_shader::value::Value(
                self.machine.heap(TYPE_NAMES + tag - TAG_INT),
            )),
            None => {
                let value = self.boxed(value);
                self.compute("type_name($0)", Type::Pointer(TAG_STRING), &[value])
            }
        };
        self.give(name)
    }

    /// The class of an object, or -1.
    pub(super) fn class_of(&mut self, value: Val) -> Option<Val> {
        let value = self.guess(value, self.seen().operands[0])?;
        self.refuse_token(value)?;
        let any_class = Type::Int(Span::new(-1, OBJECT_CLASS_MASK.into()));
        Some(match self.ty(value) {
            Type::Pointer(TAG_OBJECT) => {
                let header = self.fixed_word(value, 0, ALWAYS);
                let header = self.boxed(header);
                match self.value_of(header) {
                    Some(header) => {
                        self.bits(header.tag() >> OBJECT_CLASS_SHIFT & OBJECT_CLASS_MASK)
                    }
                    None => self.compute("class_of($0)", any_class, &[header]),
                }
            }
            ty if ty.tags().meets(Tags::OBJECT) => {
                self.compute("class_or_none($0)", any_class, &[value])
            }
            _ => self.bits(u32::MAX),
        })
    }
}
