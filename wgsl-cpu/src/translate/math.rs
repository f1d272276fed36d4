//! WGSL's built-in functions on scalars. Only those with an exact result are translated.

use cranelift_codegen::ir::InstBuilder;
use naga::ScalarKind::{Float, Sint};
use naga::{BinaryOperator as Op, MathFunction as Math, Scalar, UnaryOperator};

use super::Translator;
use super::operand::{Num, bit_width};
use crate::error::{Result, unsupported};

fn unsigned(value: u32) -> Num {
    Num::constant(Scalar::U32, value.into())
}

impl Translator<'_> {
    pub(super) fn math(&mut self, function: Math, arguments: &[Num]) -> Result<Num> {
        let x = arguments[0];
        let constant = |bits| Num::constant(x.ty, bits);
        Ok(match function {
            Math::Min => self.min(x, arguments[1]),
            Math::Max => self.max(x, arguments[1]),
            Math::Clamp => {
                let raised = self.max(x, arguments[1]);
                self.min(raised, arguments[2])
            }
            Math::Fract => {
                let floor = self.instruction(Math::Floor, x)?;
                self.binary(Op::Subtract, x, floor)
            }
            Math::Sign => {
                let [above, below] = [Op::Greater, Op::Less].map(|op| {
                    let holds = self.binary(op, x, constant(0));
                    self.convert(holds, x.ty)
                });
                self.binary(Op::Subtract, above, below)
            }
            Math::FirstLeadingBit => {
                let top = bit_width(x.ty) - 1;
                let mut magnitude = x;
                if x.ty.kind == Sint {
                    let sign = self.binary(Op::ShiftRight, x, unsigned(top));
                    magnitude = self.binary(Op::ExclusiveOr, x, sign);
                }
                let zeros = self.instruction(Math::CountLeadingZeros, magnitude)?;
                self.binary(Op::Subtract, constant(top.into()), zeros)
            }
            Math::FirstTrailingBit => {
                let zeros = self.instruction(Math::CountTrailingZeros, x)?;
                let empty = self.binary(Op::Equal, x, constant(0));
                self.select(empty, constant(u64::MAX), zeros)
            }
            Math::ExtractBits => self.extract_bits(x, arguments[1], arguments[2]),
            Math::InsertBits => self.insert_bits(x, arguments[1], arguments[2], arguments[3]),
            _ => self.instruction(function, x)?,
        })
    }

    /// The functions that are one Cranelift instruction.
    fn instruction(&mut self, function: Math, num: Num) -> Result<Num> {
        let x = self.value(num);
        let mut cursor = self.cursor();
        let ins = cursor.ins();
        let result = match function {
            Math::Abs if num.ty.kind == Float => ins.fabs(x),
            Math::Abs if num.ty.kind == Sint => ins.iabs(x),
            Math::Abs => x,
            Math::Floor => ins.floor(x),
            Math::Ceil => ins.ceil(x),
            Math::Trunc => ins.trunc(x),
            Math::Round => ins.nearest(x),
            Math::Sqrt => ins.sqrt(x),
            Math::CountLeadingZeros => ins.clz(x),
            Math::CountTrailingZeros => ins.ctz(x),
            Math::CountOneBits => ins.popcnt(x),
            Math::ReverseBits => ins.bitrev(x),
            other => return unsupported(format!("the function {other:?}")),
        };
        Ok(Num::computed(num.ty, result))
    }

    fn min(&mut self, x: Num, y: Num) -> Num {
        let smaller = self.binary(Op::Less, y, x);
        self.select(smaller, y, x)
    }

    fn max(&mut self, x: Num, y: Num) -> Num {
        let larger = self.binary(Op::Less, x, y);
        self.select(larger, y, x)
    }

    /// Clamps a bit field to the width of `ty`. Returns its offset, how many bits are not in it,
    /// and whether it is empty.
    fn field(&mut self, ty: Scalar, offset: Num, count: Num) -> (Num, Num, Num) {
        let width = unsigned(bit_width(ty));
        let offset = self.min(offset, width);
        let room = self.binary(Op::Subtract, width, offset);
        let count = self.min(count, room);
        (
            offset,
            self.binary(Op::Subtract, width, count),
            self.binary(Op::Equal, count, unsigned(0)),
        )
    }

    fn extract_bits(&mut self, x: Num, offset: Num, count: Num) -> Num {
        let (offset, outside, empty) = self.field(x.ty, offset, count);
        let field = if x.ty.kind == Sint {
            let above = self.binary(Op::Subtract, outside, offset);
            let at_top = self.binary(Op::ShiftLeft, x, above);
            self.binary(Op::ShiftRight, at_top, outside)
        } else {
            let mask = self.binary(Op::ShiftRight, Num::constant(x.ty, u64::MAX), outside);
            let at_bottom = self.binary(Op::ShiftRight, x, offset);
            self.binary(Op::And, at_bottom, mask)
        };
        self.select(empty, Num::constant(x.ty, 0), field)
    }

    fn insert_bits(&mut self, x: Num, bits: Num, offset: Num, count: Num) -> Num {
        let (offset, outside, empty) = self.field(x.ty, offset, count);
        let ones = Num::constant(
            Scalar {
                kind: naga::ScalarKind::Uint,
                ..x.ty
            },
            u64::MAX,
        );
        let mask = self.binary(Op::ShiftRight, ones, outside);
        let mask = Num {
            ty: x.ty,
            ..self.binary(Op::ShiftLeft, mask, offset)
        };
        let others = self.unary(UnaryOperator::BitwiseNot, mask);
        let kept = self.binary(Op::And, x, others);
        let moved = self.binary(Op::ShiftLeft, bits, offset);
        let inserted = self.binary(Op::And, moved, mask);
        let result = self.binary(Op::InclusiveOr, kept, inserted);
        self.select(empty, x, result)
    }
}
