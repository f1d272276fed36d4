//! Operators on numbers. Whole numbers stay in integers for as long as that is exact.

use super::Builder;
use crate::specialise::graph::Val;
use crate::specialise::types::{Span, Tags, Type};
use lateral_vm_shader::bytecode::Operand;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::{Extra, Op};
use lateral_vm_shader::value::Value;

const PRODUCT: &str = "int_product($0, $1)";

/// For a sum, a difference or a product: its text for whole numbers, and what it does to their spans.
pub fn whole_operation(op: Op) -> (&'static str, fn(i64, i64) -> i64) {
    match op {
        Op::Subtract => ("$0 - $1", i64::saturating_sub),
        Op::Multiply => (PRODUCT, i64::saturating_mul),
        _ => ("$0 + $1", i64::saturating_add),
    }
}

impl Builder<'_> {
    /// The operands of an instruction whose fast path takes numbers, and the original `Math`.
    fn numbers(&mut self) -> Option<(Val, Val)> {
        let instruction = self.instruction();
        let info = instruction.op.info();
        if info.extra == Extra::Guard && instruction.extra != 0 {
            let patch = self.register(instruction.extra);
            let is_original = self.has_tags(patch, Tags::tag(TAG_UNDEFINED));
            self.require(is_original)?;
        }
        let left = self.operand_with(0, Tags::NUMBER)?;
        Some((
            left,
            if info.operands == 2 {
                self.operand_with(1, Tags::NUMBER)?
            } else {
                left
            },
        ))
    }

    fn spans(&self, a: Val, b: Val) -> Option<(Span, Span)> {
        self.ty(a).span().zip(self.ty(b).span())
    }

    pub(super) fn are_ints(&self, a: Val, b: Val) -> bool {
        matches!((self.ty(a), self.ty(b)), (Type::Int(_), Type::Int(_)))
    }

    /// An operation on doubles. With an operand that is certainly a double, so is the result.
    pub(super) fn on_doubles(&mut self, text: &'static str, a: Val, b: Val) -> Val {
        if let Some(result) = self.on_singles(text, a, b) {
            return result;
        }
        let is_double = |it: Val| self.ty(it) == Type::Double && self.graph[it].origin.is_none();
        let ty = if is_double(a) || is_double(b) {
            Type::Double
        } else {
            self.real_type()
        };
        let inputs = [self.double(a), self.double(b)];
        self.compute(text, ty, &inputs)
    }

    /// An operation on whole numbers whose result lies in the span.
    fn on_wholes(&mut self, text: &'static str, a: Val, b: Val, span: Span, proof: Val) -> Val {
        if span.is_within(Span::INT) && self.are_ints(a, b) {
            return self.compute(text, Type::Int(span), &[a, b, proof]);
        }
        let wide = self.on_wides(text, [a, b], span, proof);
        if span.is_within(Span::INT) {
            self.narrowed(wide, span)
        } else {
            wide
        }
    }

    pub(super) fn on_wides(
        &mut self,
        text: &'static str,
        [a, b]: [Val; 2],
        span: Span,
        proof: Val,
    ) -> Val {
        if text == PRODUCT && self.are_ints(a, b) {
            return self.compute("exact_product($0, $1)", Type::Wide(span), &[a, b, proof]);
        }
        let text = [text, "wide_product($0, $1)"][usize::from(text == PRODUCT)];
        let inputs = [self.wide(a), self.wide(b), proof];
        self.compute(text, Type::Wide(span), &inputs)
    }

    /// Whether the next instruction cuts the result to 32 bits, as in `(a + b) | 0`.
    fn is_wrapped_next(&self) -> bool {
        let result = self.instruction().a;
        let next = self.frame().code.instruction(self.frame().at + 1);
        matches!(next.op, Op::BitOr | Op::BitAnd | Op::ShiftRightUnsigned)
            && matches!(next.b, Operand::Register(register) if i32::from(register.0) == result)
    }

    pub(super) fn sum_or_product(&mut self, op: Op) -> Option<()> {
        let (a, b) = self.numbers()?;
        let (whole, operation) = whole_operation(op);
        let real = match op {
            Op::Subtract => "real_sub($0, $1)",
            Op::Multiply => "real_mul($0, $1)",
            _ => "real_add($0, $1)",
        };
        let as_double = |builder: &mut Self| {
            let result = builder.on_doubles(real, a, b);
            builder.give(result)
        };
        let Some((left, right)) = self.spans(a, b) else {
            return as_double(self);
        };
        let span = left.combine(right, operation);
        // The guard on a constant step is cheap, and keeps the range.
        let may_overflow = op != Op::Multiply && self.int_of(b).is_none() && self.is_wrapped_next();
        let stays_int = self.are_ints(a, b)
            && !self.seen().result.meets(Tags::DOUBLE)
            && !self.is_distrusted()
            && !may_overflow;
        let may_be_negative_zero = op == Op::Multiply
            && ((left.contains(0) && right.low < 0) || (right.contains(0) && left.low < 0));
        if (may_be_negative_zero && (self.seen().is_odd || self.is_distrusted()))
            || !(stays_int || span.is_within(Span::EXACT))
        {
            return as_double(self);
        }
        let needs_guards = !span.is_within(Span::INT) || may_be_negative_zero;
        if stays_int
            && needs_guards
            && let Some(result) = self.checked_ahead((op, a, b), span, may_be_negative_zero)
        {
            return self.give(result);
        }
        let result = if stays_int && !span.is_within(Span::INT) {
            self.checked_int(op, whole, a, b, span)?
        } else {
            self.on_wholes(whole, a, b, span, super::ALWAYS)
        };
        if may_be_negative_zero {
            let inputs = [self.wide(result), self.wide(a), self.wide(b)];
            let is_plain = match self.are_ints(a, b) && self.are_ints(result, a) {
                true => self.test("is_plain_product($0, $1 | $2)", &[result, a, b]),
                false => self.test("($0 != 0lu) | (high($1 | $2) < INT_SIGN)", &inputs),
            };
            self.guard(is_plain)?;
        }
        self.note_exact(result, op, a, b);
        self.give(result)
    }

    /// An operation on ints that is guarded against overflow.
    fn checked_int(
        &mut self,
        op: Op,
        text: &'static str,
        a: Val,
        b: Val,
        span: Span,
    ) -> Option<Val> {
        let step = self
            .int_of(b)
            .filter(|_| op != Op::Multiply)
            .map(|bits| i64::from(bits as i32));
        let Some(step) = step.map(|step| if op == Op::Subtract { -step } else { step }) else {
            let wide = self.on_wides(text, [a, b], span, super::ALWAYS);
            return self.exact_int(wide);
        };
        let fits = if step > 0 {
            let most = self.whole(Span::INT.high - step);
            self.is_less(a, most, true)
        } else {
            let least = self.whole(Span::INT.low - step);
            self.is_less(least, a, true)
        };
        let proof = self.guard(fits)?;
        Some(self.compute(text, Type::Int(span.clamped(Span::INT)), &[a, b, proof]))
    }

    pub(super) fn divide(&mut self) -> Option<()> {
        let (a, b) = self.numbers()?;
        let divisor = self.value_of(b).and_then(Value::as_number);
        let quotient = match divisor
            .filter(|it| it.to_bits() << 12 == 0 && it.is_normal() && it.recip().is_normal())
        {
            // Dividing by a power of two is multiplying by another.
            Some(power) => {
                let inputs = [
                    self.double(a),
                    self.constant(power.recip().to_bits(), Type::Double),
                ];
                self.on_singles("real_div($0, $1)", a, b)
                    .unwrap_or_else(|| self.compute("real_mul($0, $1)", self.real_type(), &inputs))
            }
            None => self.on_doubles("real_div($0, $1)", a, b),
        };
        // A quotient of ints that has been whole a few times is often a fraction the next.
        if self.frame().code.is_builtin() {
            self.give_number(quotient)
        } else {
            self.give(quotient)
        }
    }

    /// Guards that the number is whole and at least `least`.
    fn at_least(&mut self, value: Val, least: i64) -> Option<(Val, Span, Val)> {
        let (value, span) = match self.ty(value).span() {
            Some(span) => (value, span),
            None => {
                let whole = self.compute("wide_of_real($0)", Type::Wide(Span::EXACT), &[value]);
                let is_exact = self.test("is_natural($0, $1)", &[whole, value]);
                self.require(is_exact)?;
                (whole, Span::EXACT)
            }
        };
        let bound = self.whole(least);
        let is_enough = self.is_less(bound, value, true);
        let proof = self.require(is_enough)?;
        Some((
            value,
            span.clamped(Span::new(least, Span::EXACT.high)),
            proof,
        ))
    }

    pub(super) fn remainder(&mut self) -> Option<()> {
        let (a, b) = self.numbers()?;
        if self.seen().is_odd || self.is_distrusted() || self.slow_context().is_some() {
            let inputs = [self.double(a), self.double(b)];
            let bits = self.compute(
                "float_whole_remainder(bits_of($0), bits_of($1))",
                Type::ANY,
                &inputs,
            );
            let has_result = self.test("$0 != FLOAT_NO_RESULT", &[bits]);
            self.require(has_result)?;
            let result = self.compute("real($0)", Type::Number, &[bits]);
            return self.give_number(result);
        }
        let (a, left, first) = self.at_least(a, 0)?;
        let (b, right, second) = self.at_least(b, 1)?;
        let (span, proof) = (
            Span::new(0, left.high.min(right.high - 1)),
            self.later(first, second),
        );
        if let Some((a, b)) = self.int_of(a).zip(self.int_of(b)) {
            let result = self.bits(a % b);
            return self.give(result);
        }
        let result = if left.is_within(Span::UNSIGNED) && right.is_within(Span::NATURAL) {
            let inputs = [self.wrapped(a), self.wrapped(b), proof];
            self.compute("$0 % $1", Type::Int(span), &inputs)
        } else {
            self.on_wholes("$0 % $1", a, b, span, proof)
        };
        self.give_number(result)
    }

    pub(super) fn bitwise(&mut self, op: Op) -> Option<()> {
        let (a, b) = self.numbers()?;
        let (a, mut b) = (
            self.wrapped(a),
            if op == Op::BitNot {
                self.bits(u32::MAX)
            } else {
                self.wrapped(b)
            },
        );
        if matches!(op, Op::ShiftLeft | Op::ShiftRight | Op::ShiftRightUnsigned) {
            let mask = self.bits(31);
            b = match self.int_of(b) {
                Some(count) => self.bits(count & 31),
                None => self.compute("$0 & $1", Type::Int(Span::new(0, 31)), &[b, mask]),
            };
        }
        let (left, right) = self.spans(a, b)?;
        let are_constant = left.low == left.high && right.low == right.high;
        let exactly = |number: i64| Span::new(number, number);
        let (x, y) = (left.low as i32, right.low as i32);
        let ones = |span: Span| Span::new(0, (span.high as u64 + 1).next_power_of_two() as i64 - 1);
        let (text, span) = match op {
            Op::BitAnd if are_constant => ("", exactly((x & y).into())),
            Op::BitOr if are_constant => ("", exactly((x | y).into())),
            Op::BitXor | Op::BitNot if are_constant => ("", exactly((x ^ y).into())),
            Op::ShiftLeft if are_constant => ("", exactly((x << y).into())),
            Op::BitOr | Op::BitXor | Op::ShiftLeft | Op::ShiftRight if right == exactly(0) => {
                return self.give(a);
            }
            Op::BitAnd => {
                let most = [left, right]
                    .into_iter()
                    .filter(|it| it.low >= 0)
                    .map(|it| it.high)
                    .min();
                ("$0 & $1", most.map_or(Span::INT, |most| Span::new(0, most)))
            }
            Op::BitOr | Op::BitXor | Op::BitNot => {
                let span = if left.low >= 0 && right.low >= 0 {
                    ones(left.hull(right))
                } else {
                    Span::INT
                };
                (
                    if op == Op::BitOr {
                        "$0 | $1"
                    } else {
                        "$0 ^ $1"
                    },
                    span,
                )
            }
            Op::ShiftLeft => {
                let span = left.combine(right, |a, count| a << count);
                (
                    "$0 << $1",
                    if span.is_within(Span::INT) {
                        span
                    } else {
                        Span::INT
                    },
                )
            }
            Op::ShiftRight => (
                "shift_right($0, $1)",
                left.combine(right, |a, count| a >> count),
            ),
            Op::ShiftRightUnsigned => {
                let unsigned = match left.low {
                    0.. => left,
                    _ if left.high < 0 => Span::new(left.low + (1 << 32), left.high + (1 << 32)),
                    _ => Span::UNSIGNED,
                };
                let span = unsigned.combine(right, |a, count| a >> count);
                (
                    if span.is_within(Span::INT) {
                        "$0 >> $1"
                    } else {
                        "u64($0 >> $1)"
                    },
                    span,
                )
            }
            _ => (PRODUCT, Span::INT),
        };
        let result = self.compute(text, Type::whole(span), &[a, b]);
        self.give(result)
    }

    pub(super) fn unary(&mut self, op: Op) -> Option<()> {
        let (a, _) = self.numbers()?;
        let int = self.ty(a).span().filter(|_| self.are_ints(a, a));
        let stays_int = !self.seen().result.meets(Tags::DOUBLE) && !self.is_distrusted();
        let result = match (op, int) {
            (Op::Floor, _) if self.ty(a).span().is_some() => a,
            (Op::Floor, _) => {
                let floor = self.compute("real_floor($0)", self.real_type(), &[a]);
                return self.give_number(floor);
            }
            (Op::Abs, Some(Span { low: 0.., .. })) => a,
            (Op::Abs | Op::Negate, Some(span)) if stays_int => {
                // Zero and the least int have no negation among the ints.
                let has_int = self.test(
                    if op == Op::Abs {
                        "$0 != INT_SIGN"
                    } else {
                        "($0 << 1u) != 0u"
                    },
                    &[a],
                );
                let proof = self.guard(has_int)?;
                let negated = Span::new(-span.high, -span.low).clamped(Span::INT);
                match op {
                    Op::Abs => self.compute("magnitude($0)", Type::NATURAL, &[a, proof]),
                    _ => self.compute("0u - $0", Type::Int(negated), &[a, proof]),
                }
            }
            (Op::Abs, _) => self.on_doubles("real_abs($0)", a, a),
            (Op::Negate, _) => self.on_doubles("real_negate($0)", a, a),
            _ => self.on_singles("real_sqrt($0)", a, a).unwrap_or_else(|| {
                let a = self.double(a);
                self.compute("real_sqrt($0)", Type::Double, &[a])
            }),
        };
        self.give(result)
    }

    pub(super) fn extreme(&mut self, op: Op) -> Option<()> {
        let (a, b) = self.numbers()?;
        let wants_greater = op == Op::Max;
        let result = match self.spans(a, b) {
            Some((left, right)) if self.are_ints(a, b) => {
                let span = left.combine(right, if wants_greater { i64::max } else { i64::min });
                self.compute(
                    if wants_greater {
                        "int_max($0, $1)"
                    } else {
                        "int_min($0, $1)"
                    },
                    Type::Int(span),
                    &[a, b],
                )
            }
            _ => {
                let inputs = [self.double(a), self.double(b), self.boolean(wants_greater)];
                self.compute("real_extreme($0, $1, $2)", self.real_type(), &inputs)
            }
        };
        self.give(result)
    }

    pub(super) fn math_guard(&mut self) -> Option<()> {
        let is_original = self.is_protected(PROTECT_MATH);
        self.require(is_original)?;
        let undefined = self.undefined();
        self.give(undefined)
    }

    /// For two numbers.
    pub(super) fn is_less(&mut self, a: Val, b: Val, or_equal: bool) -> Val {
        let texts = match self.spans(a, b) {
            Some((left, right)) => {
                let slack = i64::from(or_equal);
                if left.high < right.low + slack || left.low >= right.high + slack {
                    return self.boolean(left.high < right.low + slack);
                }
                if self.are_ints(a, b) {
                    return self.test(
                        ["int_less($0, $1)", "int_less_equal($0, $1)"][usize::from(or_equal)],
                        &[a, b],
                    );
                }
                let inputs = [self.wide(a), self.wide(b)];
                return self.test(
                    ["wide_less($0, $1)", "!wide_less($1, $0)"][usize::from(or_equal)],
                    &inputs,
                );
            }
            None => ["real_less($0, $1)", "real_less_equal($0, $1)"],
        };
        let (text, inputs) = (
            texts[usize::from(or_equal)],
            [self.double(a), self.double(b)],
        );
        self.on_singles(text, a, b)
            .unwrap_or_else(|| self.test(text, &inputs))
    }

    /// For two numbers.
    pub(super) fn is_equal(&mut self, a: Val, b: Val) -> Val {
        let Some((left, right)) = self.spans(a, b) else {
            let inputs = [self.double(a), self.double(b)];
            return self.test("real_equal($0, $1)", &inputs);
        };
        if a == b || left.high < right.low || right.high < left.low {
            return self.boolean(a == b);
        }
        let inputs = if self.are_ints(a, b) {
            [a, b]
        } else {
            [self.wide(a), self.wide(b)]
        };
        self.test("$0 == $1", &inputs)
    }
}
