//! Recognises the loops whose test compares a counter with a bound, and emits that test.

use super::exits::Route;
use super::loops::{LoopTest, SUSPENDS};
use super::*;
use crate::bindings::{Period, Reference};
use crate::tree::{Expr, ExprKind, Logic, LoopHead, Operator};

const NO_COUNTER: &str = "its test does not compare a counter with a bound";

/// A test that starts with such a comparison.
pub struct Counted<'a> {
    comparison: &'a Expr,
    variable: Reference,
    /// Which operand steps. It is `None` for a test such as `n--`, which has no operands.
    side: Option<usize>,
    /// What must also be true.
    conditions: Vec<&'a Expr>,
}

impl Generator<'_> {
    /// The variable that a loop changes, in `i`, `i++`, `i + k`, `k + i` or `i - k`.
    fn stepping_variable(&self, expr: &Expr, during: Period) -> Option<Reference> {
        let plain = |expr: &Expr| match expr.kind {
            ExprKind::Variable(it)
                if self.program.binding(it.binding).is_written_during(during) =>
            {
                Some(it)
            }
            _ => None,
        };
        match &expr.kind {
            ExprKind::Update { target, .. } => plain(target),
            ExprKind::Binary(Operator::Opcode(op), left, right) => {
                match (op, plain(left), plain(right)) {
                    (Op::Add | Op::Subtract, found, None) | (Op::Add, None, found) => found,
                    _ => None,
                }
            }
            _ => plain(expr),
        }
    }

    /// Finds the counter, or says why there is none.
    pub(super) fn counted<'t>(&self, node: &'t tree::Loop) -> Result<Counted<'t>, &'static str> {
        let mut comparison = node.test.as_ref().ok_or("it has no test")?;
        if node.head.suspends || !node.head.may_split {
            return Err(SUSPENDS);
        }
        let mut conditions = Vec::new();
        while let ExprKind::Logical(Logic::And, left, right) = &comparison.kind {
            conditions.insert(0, &**right);
            comparison = left;
        }
        let stepping = |expr| self.stepping_variable(expr, node.period);
        let (side, variable) = match &comparison.kind {
            ExprKind::Update { step: -1, .. } => (None, stepping(comparison)),
            ExprKind::Opcode(op, sides) if selections::relation_number(*op).is_some() => {
                match (stepping(&sides[0]), stepping(&sides[1])) {
                    (Some(_), Some(_)) => return Err("both sides of its test change"),
                    (None, right) => (Some(1), right),
                    (left, None) => (Some(0), left),
                }
            }
            _ => (None, None),
        };
        let variable = variable.ok_or(NO_COUNTER)?;
        let binding = self.program.binding(variable.binding);
        if variable.is_inner || binding.is_written_from_afar {
            Err("other functions can change its counter")
        } else if binding.scope == node.head.scope && self.register_of(variable).is_none() {
            Err("closures share its counter with its body or its header")
        } else if self.needs_check(variable) {
            Err(NO_COUNTER)
        } else {
            Ok(Counted {
                comparison,
                variable,
                side,
                conditions,
            })
        }
    }

    pub(super) fn counted_loop(
        &mut self,
        node: &tree::Loop,
        test: &Counted,
        iteration: impl FnOnce(&mut Self),
    ) {
        // A counter that closures only read gets a register too, for the length of the loop.
        let own_register = self.register_of(test.variable);
        if own_register.is_none() {
            let register = self.temporary();
            self.load_variable(test.variable, register);
            self.own(test.variable.binding, register);
        }
        // The first turn of a do...while loop comes before all of its test, conditions included.
        let entry = (!node.tests_first).then(|| self.code.label());
        let iteration = |this: &mut Self| {
            this.break_unless(&node.head, &test.conditions);
            entry.inspect(|&entry| this.code.bind(entry));
            iteration(this);
        };
        self.at(test.comparison.place, |this| {
            this.splittable(&node.head, entry, iteration, |this| {
                this.compare_counter(test)
            });
        });
        self.tables.variables[test.variable.binding.0] = own_register;
    }

    fn break_unless(&mut self, head: &LoopHead, conditions: &[&Expr]) {
        let Some((last, others)) = conditions.split_last() else {
            return;
        };
        let (stop, go_on) = (self.code.label(), self.code.label());
        others
            .iter()
            .for_each(|other| self.branch(other, false, stop));
        self.branch(last, true, go_on);
        self.code.bind(stop);
        self.leave(Route::Break(head.id), NONE);
        self.code.bind(go_on);
    }

    /// Like `operand`, but `++i` gives the variable's own register, so that a launch sees it step.
    fn test_operand(&mut self, side: &Expr, later: Period) -> Operand {
        match &side.kind {
            ExprKind::Update {
                target,
                is_prefix: true,
                ..
            } if matches!(target.kind, ExprKind::Variable(it) if self.register_of(it).is_some()) => {
                self.effect(side);
                self.operand(target, later)
            }
            _ => self.operand(side, later),
        }
    }

    fn compare_counter(&mut self, test: &Counted) -> LoopTest {
        let (ExprKind::Opcode(op, sides), Some(side)) = (&test.comparison.kind, test.side) else {
            let counter = self.fresh(test.comparison);
            return LoopTest {
                goes_on_if_negative: true,
                ..LoopTest::new(Op::LoopIfLess, [int(0), held(counter)], counter)
            };
        };
        let mut operands = [
            self.test_operand(&sides[0], sides[1].period),
            self.test_operand(&sides[1], Period::NEVER),
        ];
        let counter = self.in_register(operands[side]);
        let is_mirrored = matches!(op, Op::JumpIfGreater | Op::JumpIfGreaterEqual);
        if is_mirrored {
            operands.reverse();
        }
        let op = match op {
            Op::JumpIfLess | Op::JumpIfGreater => Op::LoopIfLess,
            _ => Op::LoopIfLessEqual,
        };
        LoopTest {
            is_mirrored,
            ..LoopTest::new(op, operands, counter)
        }
    }
}
