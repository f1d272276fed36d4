//! The operations on 64-bit integers. Those that only move halves about are written in place, so that
//! the driver has less to inline. The others call `routines.wgsl`.

use crate::value::Value;
use crate::{Error, Result};
use naga::{BinaryOperator as Operator, MathFunction, Scalar, ScalarKind, UnaryOperator};

pub fn is_wide(scalar: Scalar) -> bool {
    scalar == Scalar::U64 || scalar == Scalar::I64
}

fn call(routine: &str, a: &Value, b: &Value) -> Value {
    Value::varying(format!("u64_{routine}({a}, {b})"))
}

pub fn unary(operator: UnaryOperator, a: &Value) -> Value {
    match operator {
        UnaryOperator::Negate => call("subtract", &Value::wide(0), a),
        _ => Value::of(format!("(~{a})"), [a]),
    }
}

pub fn binary(operator: Operator, scalar: Scalar, a: &Value, b: &Value) -> Result<Value> {
    let is_signed = scalar.kind == ScalarKind::Sint;
    let less = |a, b| call(if is_signed { "signed_less" } else { "less" }, a, b);
    let not = |test| Value::varying(format!("(!{test})"));
    Ok(match operator {
        Operator::Add => call("add", a, b),
        Operator::Subtract => call("subtract", a, b),
        Operator::Multiply => call("multiply", a, b),
        Operator::Divide if !is_signed => call("divide", a, b),
        Operator::Modulo if !is_signed => call("remainder", a, b),
        Operator::Equal => Value::of(format!("all({a} == {b})"), [a, b]),
        Operator::NotEqual => Value::of(format!("any({a} != {b})"), [a, b]),
        Operator::Less => less(a, b),
        Operator::Greater => less(b, a),
        Operator::LessEqual => not(less(b, a)),
        Operator::GreaterEqual => not(less(a, b)),
        Operator::And => bitwise('&', a, b),
        Operator::InclusiveOr => bitwise('|', a, b),
        Operator::ExclusiveOr => bitwise('^', a, b),
        Operator::ShiftLeft => shift_left(a, b),
        Operator::ShiftRight if !is_signed => shift_right(a, b),
        _ => return Err(Error::unsupported((operator, scalar))),
    })
}

pub fn math(function: MathFunction, scalar: Scalar, operands: &[Value]) -> Result<Value> {
    match (function, scalar, operands) {
        (MathFunction::Min, Scalar::U64, [a, b]) => Ok(call("min", a, b)),
        (MathFunction::Max, Scalar::U64, [a, b]) => Ok(call("max", a, b)),
        _ => Err(Error::unsupported((function, scalar))),
    }
}

/// At least one of the types is wide.
pub fn convert(a: Value, from: Scalar, to: Scalar) -> Result<Value> {
    let zero = Value::unsigned(0);
    Ok(match (from, to) {
        _ if is_wide(from) && is_wide(to) => a,
        (Scalar::U32, _) => Value::joined(a, zero),
        (Scalar::BOOL, _) => Value::joined(Value::of(format!("u32({a})"), [&a]), zero),
        (Scalar::I32, _) => Value::varying(format!("u64_of_signed({a})")),
        (_, Scalar::U32) => a.low(),
        (_, Scalar::I32) => Value::of(format!("bitcast<i32>({})", a.low()), [&a.low()]),
        _ => return Err(Error::unsupported((from, to))),
    })
}

fn bitwise(operator: char, a: &Value, b: &Value) -> Value {
    let whole = |a: &Value, b: &Value| Value::of(format!("({a} {operator} {b})"), [a, b]);
    let half = |a: &Value, b: &Value| match (operator, a.literal, b.literal) {
        ('|' | '^', Some(0), _) => b.clone(),
        ('|' | '^', _, Some(0)) => a.clone(),
        _ => whole(a, b),
    };
    match (a.known_halves(), b.known_halves()) {
        (Some(a), Some(b)) => Value::joined(half(&a[0], &b[0]), half(&a[1], &b[1])),
        _ => whole(a, b),
    }
}

fn shift_half(half: Value, operator: &str, places: u32) -> Value {
    match places {
        0 => half,
        _ => Value::varying(format!("({} {operator} {places}u)", half.hidden("u32"))),
    }
}

fn shift_left(a: &Value, places: &Value) -> Value {
    match places.literal {
        Some(0..32) => call("nudge_left", a, places),
        Some(far @ 32..64) => {
            Value::joined(Value::unsigned(0), shift_half(a.low(), "<<", far - 32))
        }
        _ => call("shift_left", a, places),
    }
}

fn shift_right(a: &Value, places: &Value) -> Value {
    match places.literal {
        Some(0..32) => call("nudge_right", a, places),
        Some(far @ 32..64) => {
            Value::joined(shift_half(a.high(), ">>", far - 32), Value::unsigned(0))
        }
        _ => call("shift_right", a, places),
    }
}
