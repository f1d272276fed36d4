//! Arithmetic, comparisons and conversions of unboxed values.

use super::*;
use crate::ops::Relation;
use crate::types::Tags;
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::F32;

impl Emitter<'_> {
    fn as_float(&mut self, bits: Value) -> Value {
        self.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    fn float_from(&mut self, value: Value, ty: Type) -> Value {
        match ty.rep {
            Rep::Float => return value,
            Rep::Tagged => {}
            _ => return self.ins().fcvt_from_sint(F64, value),
        }
        let ((done, result), double) = (self.meeting(F64), self.as_float(value));
        let is_double = self.has_tag(value, ty.tags, Tags::DOUBLE);
        self.divert(is_double, true, done, &[double], false);
        if ty.tags.meets(Tags::UNDEFINED) {
            let (is_undefined, nan) = (
                self.has_tag(value, ty.tags, Tags::UNDEFINED),
                self.ins().f64const(f64::NAN),
            );
            self.divert(is_undefined, true, done, &[nan], false);
        }
        let int = self.ins().ireduce(I32, value);
        let converted = self.ins().fcvt_from_sint(F64, int);
        self.arrive(done, &[converted]);
        result
    }

    fn checked_float(&mut self, word: Value, node: &Node) -> Value {
        let ((done, result), high, double) =
            (self.meeting(F64), self.high(word), self.as_float(word));
        let is_double = self.test(IntCC::UnsignedLessThan, high, TAG_INT);
        self.divert(is_double, true, done, &[double], true);
        let (is_int, int) = (
            self.test(IntCC::Equal, high, TAG_INT),
            self.ins().ireduce(I32, word),
        );
        let converted = self.ins().fcvt_from_sint(F64, int);
        self.finish_or_exit(is_int, done, &[converted], node.exit);
        result
    }

    fn int_from(&mut self, value: Value, ty: Type) -> Value {
        let (done, result) = match ty.rep {
            Rep::Bool => return self.ins().uextend(I32, value),
            Rep::Wide => return self.ins().ireduce(I32, value),
            _ => self.meeting(I32),
        };
        let mut double = value;
        if ty.rep == Rep::Tagged {
            let (is_double, low) = (
                self.has_tag(value, ty.tags, Tags::DOUBLE),
                self.ins().ireduce(I32, value),
            );
            self.divert(is_double, false, done, &[low], false);
            double = self.as_float(value);
        }
        // The two ends of the range, which stand for all beyond it, are next to each other.
        let whole = self.ins().fcvt_to_sint_sat(I64, double);
        let (low, end) = (self.ins().ireduce(I32, whole), self.i64(i64::MAX as u64));
        let distance = self.ins().isub(whole, end);
        let is_exact = self
            .ins()
            .icmp_imm_u(IntCC::UnsignedGreaterThan, distance, 1);
        self.divert(is_exact, true, done, &[low], true);
        let wrapped = self.call_rarely(Helper::Wrap, &[double]);
        let wrapped = self.ins().ireduce(I32, wrapped);
        self.arrive(done, &[wrapped]);
        result
    }

    /// Most are of positive whole numbers, for which an integer division is exact.
    fn float_remainder(&mut self, operands: [Value; 2]) -> Value {
        let ((done, result), slow) = (self.meeting(F64), self.new_block(true));
        let [dividend, divisor] = operands.map(|float| {
            let whole = self.ins().fcvt_to_sint_sat(I64, float);
            let back = self.ins().fcvt_from_sint(F64, whole);
            let is_exact = self.ins().fcmp(FloatCC::Equal, back, float);
            self.divert(is_exact, false, slow, &[], false);
            // Adding one wraps the greatest value, which may stand for a greater one.
            let next = self.ins().iadd_imm_s(whole, 1);
            let is_positive = self.ins().icmp_imm_s(IntCC::SignedGreaterThan, next, 1);
            self.divert(is_positive, false, slow, &[], false);
            whole
        });
        let remainder = self.ins().urem(dividend, divisor);
        let remainder = self.ins().fcvt_from_sint(F64, remainder);
        self.jump(done, &[remainder]);
        self.switch_to(slow);
        let bits = self.call_rarely(Helper::Remainder, &operands);
        let remainder = self.as_float(bits);
        self.arrive(done, &[remainder]);
        result
    }

    fn on_floats(&mut self, op: Op, a: Value, b: Value) -> Value {
        let ins = self.ins();
        match op {
            Op::Add => ins.fadd(a, b),
            Op::Subtract => ins.fsub(a, b),
            Op::Multiply => ins.fmul(a, b),
            Op::Divide => ins.fdiv(a, b),
            Op::Min => ins.fmin(a, b),
            Op::Max => ins.fmax(a, b),
            Op::Negate => ins.fneg(a),
            Op::Abs => ins.fabs(a),
            Op::Sqrt => ins.sqrt(a),
            Op::Floor => ins.floor(a),
            Op::Compare(Relation::Equal) => ins.fcmp(FloatCC::Equal, a, b),
            Op::Compare(Relation::Less) => ins.fcmp(FloatCC::LessThan, a, b),
            Op::Compare(_) => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            Op::Remainder => self.float_remainder([a, b]),
            Op::AsBits => self.widened(a),
            Op::ToWide => ins.fcvt_to_sint_sat(I64, a),
            Op::ToSingleBits => {
                let single = ins.fdemote(F32, a);
                self.ins().bitcast(I32, MemFlagsData::new(), single)
            }
            Op::Clamp => {
                let rounded = ins.nearest(a);
                let whole = self.ins().fcvt_to_sint_sat(I32, rounded);
                let [least, most] = [0, 255].map(|it| self.i32(it));
                let raised = self.ins().smax(whole, least);
                self.ins().smin(raised, most)
            }
            _ => unreachable!("the table gives {op:?} no float"),
        }
    }

    fn on_integers(&mut self, node: &Node, a: Value, b: Value) -> Value {
        let ins = self.ins();
        let (result, has_overflowed) = match node.op {
            Op::CheckedAdd => ins.sadd_overflow(a, b),
            Op::CheckedSubtract => ins.ssub_overflow(a, b),
            Op::CheckedMultiply => ins.smul_overflow(a, b),
            Op::Add => return ins.iadd(a, b),
            Op::Subtract => return ins.isub(a, b),
            Op::Multiply => return ins.imul(a, b),
            Op::Remainder => return ins.urem(a, b),
            Op::Quotient => return ins.sdiv(a, b),
            Op::Min => return ins.smin(a, b),
            Op::Max => return ins.smax(a, b),
            Op::Abs => return ins.iabs(a),
            Op::And => return ins.band(a, b),
            Op::Or => return ins.bor(a, b),
            Op::Xor => return ins.bxor(a, b),
            Op::Not => return ins.icmp_imm_u(IntCC::Equal, a, 0),
            Op::ShiftLeft => return ins.ishl(a, b),
            Op::ShiftRight => return ins.sshr(a, b),
            Op::ShiftRightUnsigned => return ins.ushr(a, b),
            Op::LeadingZeros => return ins.clz(a),
            Op::Compare(Relation::Equal) => return ins.icmp(IntCC::Equal, a, b),
            Op::Compare(Relation::Less) => return ins.icmp(IntCC::SignedLessThan, a, b),
            Op::Compare(Relation::LessEqual) => {
                return ins.icmp(IntCC::SignedLessThanOrEqual, a, b);
            }
            Op::Compare(Relation::Below) => return ins.icmp(IntCC::UnsignedLessThan, a, b),
            Op::ToWide => return ins.sextend(I64, a),
            Op::ToUnsigned => return ins.uextend(I64, a),
            Op::AsFloat => return self.as_float(a),
            Op::FromSingleBits => {
                let single = ins.bitcast(F32, MemFlagsData::new(), a);
                return self.ins().fpromote(F64, single);
            }
            op => unreachable!("the table gives {op:?} no integer"),
        };
        self.exit_if(has_overflowed, true, node.exit);
        result
    }

    pub fn on_numbers(&mut self, node: &Node, inputs: &[Value]) -> Value {
        let (a, b, ty) = (inputs[0], inputs[inputs.len() - 1], self.ty(node.inputs[0]));
        match node.op {
            Op::Select => self.ins().select(a, inputs[1], b),
            Op::ToFloat => self.float_from(a, ty),
            Op::CheckedFloat => self.checked_float(a, node),
            Op::ToInt => self.int_from(a, ty),
            op if ty.rep == Rep::Float => self.on_floats(op, a, b),
            _ => self.on_integers(node, a, b),
        }
    }
}
