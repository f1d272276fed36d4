//! Evaluates constant expressions.

use crate::tree::{Expr, ExprKind, Literal, Operator, Program};
use lateral_vm_shader::layout::TAG_BOOLEAN;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::value::Value;

/// Deeper expressions are left alone, so that asking at every level stays cheap.
const MAX_DEPTH: u32 = 24;
const MAX_TEXT_LENGTH: usize = 4096;

impl Literal {
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Value(value) => value.as_number(),
            Self::Text(_) => None,
        }
    }

    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Text(text) => !text.is_empty(),
            Self::Value(value) => match value.as_number() {
                Some(number) => number != 0.0 && !number.is_nan(),
                None => value.tag() == TAG_BOOLEAN && value.payload() != 0,
            },
        }
    }
}

/// Whether `constant` could succeed, given the right variables.
pub fn may_be_constant(expr: &Expr) -> bool {
    fn check(expr: &Expr, depth: u32) -> bool {
        let inner = |operand| depth < MAX_DEPTH && check(operand, depth + 1);
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Variable(_) => true,
            ExprKind::Binary(_, left, right) => inner(right) && inner(left),
            ExprKind::Not(operand) => inner(operand),
            ExprKind::Opcode(_, operands) => operands.iter().all(inner),
            _ => false,
        }
    }
    check(expr, 0)
}

/// The value of `expr`, if it is known and computing it has no effect.
pub fn constant(program: &Program, expr: &Expr) -> Option<Literal> {
    evaluate(program, expr, 0)
}

fn evaluate(program: &Program, expr: &Expr, depth: u32) -> Option<Literal> {
    let inner = |operand| (depth < MAX_DEPTH).then(|| evaluate(program, operand, depth + 1))?;
    let value = match &expr.kind {
        ExprKind::Literal(literal) => return Some(literal.clone()),
        ExprKind::Variable(reference) => {
            let constant = program.binding(reference.binding).constant.as_ref()?;
            return program.is_ready(*reference).then(|| constant.clone());
        }
        ExprKind::Binary(operator, left, right) => match (inner(right)?, inner(left)?) {
            (Literal::Text(right), Literal::Text(left)) => {
                let fits = left.len() + right.len() <= MAX_TEXT_LENGTH;
                return (fits && *operator == Operator::Opcode(Op::Add))
                    .then(|| Literal::Text([left, right].concat().into()));
            }
            (right, left) => Value::number(arithmetic(
                *operator,
                left.as_number()?,
                right.as_number()?,
            )?),
        },
        ExprKind::Not(operand) => Value::boolean(!inner(operand)?.is_truthy()),
        ExprKind::Opcode(op, operands) => match (op, &operands[..]) {
            (Op::Negate, [operand]) => Value::number(-inner(operand)?.as_number()?),
            (Op::BitNot, [operand]) => Value::int(!to_int32(inner(operand)?.as_number()?)),
            (Op::ToNumber, [operand]) => Value::number(inner(operand)?.as_number()?),
            _ => return None,
        },
        _ => return None,
    };
    Some(Literal::Value(value))
}

fn to_int32(number: f64) -> i32 {
    (number % 2f64.powi(32)) as i64 as i32
}

fn arithmetic(operator: Operator, left: f64, right: f64) -> Option<f64> {
    let Operator::Opcode(op) = operator else {
        return exact_power(left, right);
    };
    let (left_bits, right_bits) = (to_int32(left), to_int32(right));
    let count = right_bits & 31;
    Some(match op {
        Op::Add => left + right,
        Op::Subtract => left - right,
        Op::Multiply => left * right,
        Op::Divide => left / right,
        Op::Remainder => left % right,
        Op::BitAnd => (left_bits & right_bits).into(),
        Op::BitOr => (left_bits | right_bits).into(),
        Op::BitXor => (left_bits ^ right_bits).into(),
        Op::ShiftLeft => (left_bits << count).into(),
        Op::ShiftRight => (left_bits >> count).into(),
        Op::ShiftRightUnsigned => (left_bits as u32 >> count).into(),
        _ => return None,
    })
}

/// Only powers of two, since the built-ins' `pow` alone says how the others round.
fn exact_power(base: f64, exponent: f64) -> Option<f64> {
    let is_normal = exponent.fract() == 0.0 && exponent.abs() <= 1022.0;
    (base == 2.0 && is_normal).then(|| f64::from_bits(((exponent + 1023.0) as u64) << 52))
}
