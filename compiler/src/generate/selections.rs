//! Comparisons that keep the larger or the smaller value, as in `if (x > best) best = x`.
//!
//! In a lane `best` is a token. The comparison then goes to a second copy of its branch, which
//! records the choice with `foldSelect` instead of making it.

use super::*;
use crate::bindings::{Period, Reference};
use crate::fold;
use crate::tree::{Expr, ExprKind, Pattern, Stmt};
use lateral_vm_shader::runtime::Runtime;

/// What `foldSelect` calls the relation that an opcode tests.
pub fn relation_number(op: Op) -> Option<u32> {
    use Op::*;
    let relations = [
        JumpIfLess,
        JumpIfLessEqual,
        JumpIfGreater,
        JumpIfGreaterEqual,
    ];
    (0..)
        .zip(relations)
        .find_map(|(number, relation)| (relation == op).then_some(number))
}

struct Comparison<'a> {
    op: Op,
    relation: u32,
    sides: [&'a Expr; 2],
}

impl<'a> Comparison<'a> {
    fn of(test: &'a Expr) -> Option<Self> {
        let ExprKind::Opcode(op, sides) = &test.kind else {
            return None;
        };
        Some(Self {
            op: *op,
            relation: relation_number(*op)?,
            sides: [sides.first()?, sides.get(1)?],
        })
    }

    /// Which operand is spelled like `expr`.
    fn side_like(&self, expr: &Expr) -> Option<usize> {
        self.sides.iter().position(|side| is_same(side, expr))
    }
}

/// Whether two expressions are alike, and made only of reads and arithmetic.
fn is_same(one: &Expr, other: &Expr) -> bool {
    use ExprKind::*;
    match (&one.kind, &other.kind) {
        (Literal(one), Literal(other)) => one == other,
        (Variable(one), Variable(other)) => one.binding == other.binding,
        (Member(object, key), Member(other_object, other_key)) => {
            is_same(key, other_key) && is_same(object, other_object)
        }
        (Binary(op, left, right), Binary(other_op, other_left, other_right)) => {
            op == other_op && is_same(right, other_right) && is_same(left, other_left)
        }
        (Math(op, _, arguments), Math(other_op, _, others)) => {
            let mut pairs = arguments.iter().zip(others);
            op == other_op && arguments.len() == others.len() && pairs.all(|(a, b)| is_same(a, b))
        }
        _ => false,
    }
}

/// Collects `variable = value` steps. Fails if the expression does anything else.
fn plain_assignments<'a>(expr: &'a Expr, found: &mut Vec<(&'a Expr, &'a Expr)>) -> Option<()> {
    match &expr.kind {
        ExprKind::Sequence(None, steps) => {
            steps.iter().try_for_each(|e| plain_assignments(e, found))
        }
        ExprKind::Assign(pattern, source) => {
            let Pattern::Target(target) = &**pattern else {
                return None;
            };
            variable(target).map(|_| found.push((target, source)))
        }
        _ => None,
    }
}

fn variable(expr: &Expr) -> Option<Reference> {
    match expr.kind {
        ExprKind::Variable(reference) => Some(reference),
        _ => None,
    }
}

impl Generator<'_> {
    /// The assignments of a branch that is a selection, with that of the compared variable first.
    fn selected<'t>(&self, test: &Comparison, body: &'t Stmt) -> Option<Vec<(&'t Expr, &'t Expr)>> {
        let statements = match body {
            Stmt::Block(scope, statements) => {
                let declares = scope.is_some_and(|s| !self.program.scopes[s.0].bindings.is_empty());
                (!declares).then_some(&statements[..])?
            }
            single => std::slice::from_ref(single),
        };
        let mut steps = Vec::new();
        for statement in statements {
            let Stmt::Expr(expr) = statement else {
                return None;
            };
            plain_assignments(expr, &mut steps)?;
        }
        let main = steps.iter().position(|(target, source)| {
            let sides = (test.side_like(target), test.side_like(source));
            matches!(sides, (Some(0), Some(1)) | (Some(1), Some(0)))
        })?;
        steps.swap(0, main);
        let times_assigned = |expr: &Expr| steps.iter().filter(|(t, _)| is_same(t, expr)).count();
        let is_simple = |(target, source): &(&Expr, &Expr)| {
            let is_at_hand = variable(source).is_some()
                || test.side_like(source).is_some()
                || fold::constant(self.program, source).is_some();
            let is_stable = !self.reads_any(source, &steps);
            is_at_hand && is_stable && times_assigned(target) == 1
        };
        steps.iter().all(is_simple).then_some(steps)
    }

    /// Whether an expression that `is_same` accepts reads one of the assigned variables.
    fn reads_any(&self, expr: &Expr, steps: &[(&Expr, &Expr)]) -> bool {
        match &expr.kind {
            ExprKind::Member(left, right) | ExprKind::Binary(_, left, right) => {
                self.reads_any(left, steps) || self.reads_any(right, steps)
            }
            ExprKind::Math(_, _, arguments) => arguments.iter().any(|e| self.reads_any(e, steps)),
            _ => steps.iter().any(|(target, _)| is_same(target, expr)),
        }
    }

    /// Emits the comparison, which jumps if it fails. Returns its operands and its fold's label.
    fn compare(&mut self, test: &Comparison, otherwise: Label) -> ([Operand; 2], Label) {
        let operands = test.sides.map(|side| self.operand(side, Period::NEVER));
        let fold = self.code.label();
        self.jump_if(test.op, operands[0], operands[1], false, otherwise)
            .fold = Some(fold);
        (operands, fold)
    }

    /// Emits `if (test) body` and returns true, if that is a selection.
    pub(super) fn selection(&mut self, test: &Expr, body: &Stmt) -> bool {
        let Some(comparison) = Comparison::of(test).filter(|_| !self.program.is_builtins) else {
            return false;
        };
        let Some(steps) = self.selected(&comparison, body) else {
            return false;
        };
        let end = self.code.label();
        let (operands, fold) = self.at(test.place, |this| this.compare(&comparison, end));
        self.statement(body);
        self.jump(end);

        self.code.bind(fold);
        let [b, c] = operands.map(|operand| {
            let copy = self.temporary();
            self.copy(copy, operand);
            held(copy)
        });
        for (target, source) in steps {
            self.scoped(|this| {
                let chosen = match comparison.side_like(source) {
                    Some(side) => [b, c][side],
                    None => this.immediate(source),
                };
                let arguments = [
                    int(comparison.relation),
                    b,
                    c,
                    chosen,
                    this.immediate(target),
                ];
                let (target, outcome) = (this.target(target, Period::NEVER), this.temporary());
                this.call_runtime(Runtime::FoldSelect, &arguments, outcome);
                this.store(&target, held(outcome));
            });
        }
        self.code.bind(end);
        true
    }

    /// Computes `a > b ? a : b` and returns true, if the conditional has such a form.
    pub(super) fn selected_value(&mut self, parts: &[Expr; 3], result: Register) -> bool {
        let [test, if_true, if_false] = parts;
        let Some(comparison) = Comparison::of(test).filter(|_| !self.program.is_builtins) else {
            return false;
        };
        let sides = [if_true, if_false].map(|outcome| comparison.side_like(outcome));
        let ([Some(chosen @ 0), Some(other @ 1)] | [Some(chosen @ 1), Some(other @ 0)]) = sides
        else {
            return false;
        };
        let (otherwise, end) = (self.code.label(), self.code.label());
        let ([b, c], fold) = self.compare(&comparison, otherwise);
        self.compute(if_true, result);
        self.jump(end);
        self.code.bind(fold);
        let arguments = [
            int(comparison.relation),
            b,
            c,
            [b, c][chosen],
            [b, c][other],
        ];
        self.call_runtime(Runtime::FoldSelect, &arguments, result);
        self.jump(end);
        self.code.bind(otherwise);
        self.compute(if_false, result);
        self.code.bind(end);
        true
    }
}
