//! Evaluates integer and bool operators whose result is known during translation.
//!
//! Cranelift folds constants too, but only after the dead side of a branch has been translated.

use naga::{BinaryOperator as Op, Scalar};

use super::operand::{Num, bit_width};

pub(super) fn binary(op: Op, left: Num, right: Num) -> Option<Num> {
    let (x, y) = match (left.integer(), right.integer()) {
        (Some(x), Some(y)) => (x, y),
        (Some(_), None) => return with_one_known(op, left, right),
        (None, Some(_)) => return with_one_known(op, right, left),
        (None, None) => return None,
    };
    let shift = y as u32 % bit_width(left.ty);
    let result = match op {
        Op::Add => x + y,
        Op::Subtract => x - y,
        Op::Multiply => x.wrapping_mul(y),
        Op::Divide => x.checked_div(y).unwrap_or(x),
        Op::Modulo => x.checked_rem(y).unwrap_or(0),
        Op::And | Op::LogicalAnd => x & y,
        Op::InclusiveOr | Op::LogicalOr => x | y,
        Op::ExclusiveOr => x ^ y,
        Op::ShiftLeft => x << shift,
        Op::ShiftRight => x >> shift,
        Op::Equal => return Some(Num::bool(x == y)),
        Op::NotEqual => return Some(Num::bool(x != y)),
        Op::Less => return Some(Num::bool(x < y)),
        Op::LessEqual => return Some(Num::bool(x <= y)),
        Op::Greater => return Some(Num::bool(x > y)),
        Op::GreaterEqual => return Some(Num::bool(x >= y)),
    };
    Some(Num::constant(left.ty, result as u64))
}

/// Identities of the commutative operators.
fn with_one_known(op: Op, known: Num, other: Num) -> Option<Num> {
    let is_true = known.ty == Scalar::BOOL && known.bits() == Some(1);
    let is_zero = known.bits() == Some(0);
    match op {
        Op::And | Op::LogicalAnd | Op::Multiply if is_zero => Some(known),
        Op::InclusiveOr | Op::LogicalOr | Op::ExclusiveOr | Op::Add if is_zero => Some(other),
        Op::And | Op::LogicalAnd if is_true => Some(other),
        Op::InclusiveOr | Op::LogicalOr if is_true => Some(known),
        _ => None,
    }
}
