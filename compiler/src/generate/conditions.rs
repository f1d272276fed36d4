//! Tests, and the expressions that choose between values.

use super::*;
use crate::fold;
use crate::tree::{Expr, ExprKind, Logic};
use lateral_vm_shader::opcodes::FieldA;

/// Whether the expression is made only of tests, so that its value follows from branching on it.
pub fn is_boolean(expr: &Expr, depth: u32) -> bool {
    const MAX_DEPTH: u32 = 24;
    match &expr.kind {
        ExprKind::Not(_) => true,
        ExprKind::Opcode(op, _) => op.info().a == FieldA::Offset,
        ExprKind::Logical(Logic::And | Logic::Or, left, right) if depth < MAX_DEPTH => {
            is_boolean(right, depth + 1) && is_boolean(left, depth + 1)
        }
        _ => false,
    }
}

impl Generator<'_> {
    /// Jumps if the truth of `test` is `when`.
    pub(super) fn branch(&mut self, test: &Expr, when: bool, target: Label) {
        match fold::constant(self.program, test) {
            Some(constant) if constant.is_truthy() == when => self.jump(target),
            Some(_) => {}
            None => self.at(test.place, |this| {
                this.scoped(|this| this.branch_kind(test, when, target));
            }),
        }
    }

    fn branch_kind(&mut self, test: &Expr, when: bool, target: Label) {
        match &test.kind {
            ExprKind::Not(inner) => self.branch(inner, !when, target),
            ExprKind::Logical(logic @ (Logic::And | Logic::Or), left, right) => {
                let deciding = *logic == Logic::Or;
                let end = self.code.label();
                self.branch(left, deciding, if deciding == when { target } else { end });
                self.branch(right, when, target);
                self.code.bind(end);
            }
            ExprKind::Opcode(op, inputs) if op.info().a == FieldA::Offset => {
                let mut operands = [NONE; 2];
                for (operand, input) in operands.iter_mut().zip(inputs) {
                    *operand = self.operand(input, test.period);
                }
                match (op, operands) {
                    (Op::JumpIfEqual, [other, null] | [null, other])
                        if null == UNDEFINED || null == value(Value::NULL) =>
                    {
                        self.jump_if(Op::JumpIfNullish, other, NONE, when, target)
                    }
                    (_, [b, c]) => self.jump_if(*op, b, c, when, target),
                };
            }
            _ => {
                let operand = self.immediate(test);
                self.jump_if(Op::JumpIfTruthy, operand, NONE, when, target);
            }
        }
    }

    /// Computes a test as a boolean.
    pub(super) fn truth(&mut self, test: &Expr, result: Register) {
        let (otherwise, end) = (self.code.label(), self.code.label());
        self.branch(test, false, otherwise);
        self.copy(result, boolean(true));
        self.jump(end);
        self.code.bind(otherwise);
        self.copy(result, boolean(false));
        self.code.bind(end);
    }

    /// Jumps if `left` settles the outcome of a logical operator.
    pub(super) fn short_circuit(&mut self, logic: Logic, left: Operand, target: Label) {
        match logic {
            Logic::Coalesce => self.jump_if(Op::JumpIfNullish, left, NONE, false, target),
            _ => self.jump_if(Op::JumpIfTruthy, left, NONE, logic == Logic::Or, target),
        };
    }

    pub(super) fn logical(&mut self, logic: Logic, left: &Expr, right: &Expr, result: Register) {
        let (register, end) = (self.scratch(result), self.code.label());
        self.compute(left, register);
        self.short_circuit(logic, held(register), end);
        self.compute(right, register);
        self.code.bind(end);
        self.copy(result, held(register));
    }

    pub(super) fn conditional(&mut self, parts: &[Expr; 3], result: Register) {
        if self.selected_value(parts, result) {
            return;
        }
        let [test, if_true, if_false] = parts;
        let (otherwise, end) = (self.code.label(), self.code.label());
        self.branch(test, false, otherwise);
        self.compute(if_true, result);
        self.jump(end);
        self.code.bind(otherwise);
        self.compute(if_false, result);
        self.code.bind(end);
    }

    /// Emits an optional chain, and what happens instead of its rest when it is cut short.
    pub(super) fn chain<T>(
        &mut self,
        body: impl FnOnce(&mut Self) -> T,
        if_cut: impl FnOnce(&mut Self),
    ) -> T {
        let (cut, end) = (self.code.label(), self.code.label());
        self.chain_ends.push(cut);
        let outcome = body(self);
        self.chain_ends.pop();
        self.jump(end);
        self.code.bind(cut);
        if_cut(self);
        self.code.bind(end);
        outcome
    }

    pub(super) fn cut_if_nullish(&mut self, operand: Operand) {
        let cut = *self.chain_ends.last().expect("a chain is open");
        self.jump_if(Op::JumpIfNullish, operand, NONE, true, cut);
    }

    /// Replaces `undefined` in a register by a default.
    pub(super) fn apply_default(&mut self, register: Register, default: Option<&Expr>) {
        if let Some(default) = default {
            let test = (Op::JumpIfSame, held(register), UNDEFINED);
            self.only_if(test, true, |this| this.compute(default, register));
        }
    }
}
