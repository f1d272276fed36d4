//! Operators and conversions on scalars.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use naga::ScalarKind::{Bool, Float, Sint};
use naga::{BinaryOperator as Op, Scalar, UnaryOperator};

use super::operand::{Num, bit_width, machine_type};
use super::{Translator, fold};

/// The condition for unsigned, signed and floating-point operands, if `op` is a comparison.
fn conditions(op: Op) -> Option<(IntCC, IntCC, FloatCC)> {
    let (signed, float) = match op {
        Op::Equal => (IntCC::Equal, FloatCC::Equal),
        Op::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
        Op::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
        Op::LessEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        Op::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
        Op::GreaterEqual => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        _ => return None,
    };
    Some((signed.unsigned(), signed, float))
}

impl Translator<'_> {
    pub(super) fn unary(&mut self, op: UnaryOperator, x: Num) -> Num {
        match op {
            UnaryOperator::Negate if x.ty.kind == Float => {
                let value = self.value(x);
                Num::computed(x.ty, self.cursor().ins().fneg(value))
            }
            UnaryOperator::Negate => self.binary(Op::Subtract, Num::constant(x.ty, 0), x),
            UnaryOperator::LogicalNot => self.binary(Op::ExclusiveOr, x, Num::bool(true)),
            UnaryOperator::BitwiseNot => {
                self.binary(Op::ExclusiveOr, x, Num::constant(x.ty, u64::MAX))
            }
        }
    }

    pub(super) fn binary(&mut self, op: Op, left: Num, mut right: Num) -> Num {
        if let Some(folded) = fold::binary(op, left, right) {
            return folded;
        }
        let kind = left.ty.kind;
        if matches!(op, Op::Divide | Op::Modulo) && kind != Float {
            right = self.safe_divisor(left, right);
        }
        let (x, y) = (self.value(left), self.value(right));
        if kind == Float && op == Op::Modulo {
            return Num::computed(left.ty, self.float_remainder(x, y));
        }
        let mut cursor = self.cursor();
        let ins = cursor.ins();
        if let Some((unsigned, signed, float)) = conditions(op) {
            let result = match kind {
                Float => ins.fcmp(float, x, y),
                Sint => ins.icmp(signed, x, y),
                _ => ins.icmp(unsigned, x, y),
            };
            return Num::computed(Scalar::BOOL, result);
        }
        let result = match (op, kind) {
            (Op::Add, Float) => ins.fadd(x, y),
            (Op::Add, _) => ins.iadd(x, y),
            (Op::Subtract, Float) => ins.fsub(x, y),
            (Op::Subtract, _) => ins.isub(x, y),
            (Op::Multiply, Float) => ins.fmul(x, y),
            (Op::Multiply, _) => ins.imul(x, y),
            (Op::Divide, Float) => ins.fdiv(x, y),
            (Op::Divide, Sint) => ins.sdiv(x, y),
            (Op::Divide, _) => ins.udiv(x, y),
            (Op::Modulo, Sint) => ins.srem(x, y),
            (Op::Modulo, _) => ins.urem(x, y),
            (Op::And | Op::LogicalAnd, _) => ins.band(x, y),
            (Op::InclusiveOr | Op::LogicalOr, _) => ins.bor(x, y),
            (Op::ExclusiveOr, _) => ins.bxor(x, y),
            (Op::ShiftLeft, _) => ins.ishl(x, y),
            (Op::ShiftRight, Sint) => ins.sshr(x, y),
            (Op::ShiftRight, _) => ins.ushr(x, y),
            _ => unreachable!("comparisons are handled above"),
        };
        Num::computed(left.ty, result)
    }

    /// WGSL defines `x / 0` and `MIN / -1`, and their remainders, as if the divisor were 1.
    fn safe_divisor(&mut self, dividend: Num, divisor: Num) -> Num {
        let constant = |bits| Num::constant(divisor.ty, bits);
        let mut traps = self.binary(Op::Equal, divisor, constant(0));
        if divisor.ty.kind == Sint {
            let lowest = self.binary(
                Op::Equal,
                dividend,
                constant(1 << (bit_width(divisor.ty) - 1)),
            );
            let minus_one = self.binary(Op::Equal, divisor, constant(u64::MAX));
            let overflows = self.binary(Op::And, lowest, minus_one);
            traps = self.binary(Op::InclusiveOr, traps, overflows);
        }
        self.select(traps, constant(1), divisor)
    }

    /// WGSL's `x - y * trunc(x / y)`, which is not the exact remainder.
    fn float_remainder(&mut self, x: Value, y: Value) -> Value {
        let mut cursor = self.cursor();
        let quotient = cursor.ins().fdiv(x, y);
        let whole = cursor.ins().trunc(quotient);
        let product = cursor.ins().fmul(y, whole);
        cursor.ins().fsub(x, product)
    }

    pub(super) fn select(&mut self, condition: Num, accept: Num, reject: Num) -> Num {
        match condition.bits() {
            Some(0) => reject,
            Some(_) => accept,
            None if accept == reject => accept,
            None => {
                let [condition, x, y] = [condition, accept, reject].map(|num| self.value(num));
                Num::computed(accept.ty, self.cursor().ins().select(condition, x, y))
            }
        }
    }

    pub(super) fn convert(&mut self, num: Num, to: Scalar) -> Num {
        let from = num.ty;
        if from == to {
            return num;
        }
        if to.kind == Bool {
            return self.binary(Op::NotEqual, num, Num::constant(from, 0));
        }
        if let Some(integer) = num.integer().filter(|_| to.kind != Float) {
            return Num::constant(to, integer as u64);
        }
        if (from.kind, to.kind) == (Bool, Float) {
            let integer = self.convert(num, Scalar::I32);
            return self.convert(integer, to);
        }
        let (x, ty) = (self.value(num), machine_type(to));
        let mut cursor = self.cursor();
        let ins = cursor.ins();
        let result = match (from.kind, to.kind) {
            (Float, Float) if to.width > from.width => ins.fpromote(ty, x),
            (Float, Float) => ins.fdemote(ty, x),
            (Float, Sint) => ins.fcvt_to_sint_sat(ty, x),
            (Float, _) => ins.fcvt_to_uint_sat(ty, x),
            (Sint, Float) => ins.fcvt_from_sint(ty, x),
            (_, Float) => ins.fcvt_from_uint(ty, x),
            _ if to.width == from.width => x,
            _ if to.width < from.width => ins.ireduce(ty, x),
            (Sint, _) => ins.sextend(ty, x),
            _ => ins.uextend(ty, x),
        };
        Num::computed(to, result)
    }

    /// Reinterprets `nums` as scalars of type `to`, splitting or pairing them if the widths differ.
    pub(super) fn bitcast_all(&mut self, nums: &[Num], to: Scalar) -> Vec<Num> {
        let half = Num::constant(Scalar::U32, 32);
        let mut resized = Vec::new();
        match (nums[0].ty.width, to.width) {
            (8, 4) => {
                for &num in nums {
                    let whole = self.bitcast(num, Scalar::U64);
                    let high = self.binary(Op::ShiftRight, whole, half);
                    resized.extend([whole, high].map(|part| self.convert(part, Scalar::U32)));
                }
            }
            (4, 8) => {
                for &pair in nums.as_chunks().0 {
                    let [low, high] = pair.map(|part| {
                        let bits = self.bitcast(part, Scalar::U32);
                        self.convert(bits, Scalar::U64)
                    });
                    let high = self.binary(Op::ShiftLeft, high, half);
                    resized.push(self.binary(Op::InclusiveOr, low, high));
                }
            }
            _ => resized.extend(nums),
        }
        resized
            .into_iter()
            .map(|num| self.bitcast(num, to))
            .collect()
    }

    fn bitcast(&mut self, num: Num, to: Scalar) -> Num {
        if num.bits().is_some() || machine_type(num.ty) == machine_type(to) {
            return Num { ty: to, ..num };
        }
        let value = self.value(num);
        // Cranelift would move the value between register files and back.
        let dfg = &self.function.dfg;
        if let Some(inst) = dfg.value_def(value).inst()
            && dfg.insts[inst].opcode() == cranelift_codegen::ir::Opcode::Bitcast
        {
            return Num::computed(to, dfg.inst_args(inst)[0]);
        }
        Num::computed(
            to,
            self.cursor()
                .ins()
                .bitcast(machine_type(to), MemFlagsData::new(), value),
        )
    }
}
