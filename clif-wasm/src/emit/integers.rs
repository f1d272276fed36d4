//! Instructions on integers alone.

use super::*;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16};

impl Emitter<'_> {
    /// Copies the sign of an `i8` or `i16` through the `i32` that holds it.
    pub(super) fn spread_sign(&mut self, ty: Type) {
        match ty {
            I8 => self.put([I32Extend8S]),
            I16 => self.put([I32Extend16S]),
            _ => {}
        }
    }

    /// Clears the bits above an `i8` or `i16`.
    fn trim(&mut self, ty: Type) {
        if ty.bits() < 32 {
            self.put([I32Const((1 << ty.bits()) - 1), I32And]);
        }
    }

    fn push_signed(&mut self, inst: Inst, is_signed: bool) -> Result<()> {
        for (value, demand) in self.demands.operands(inst) {
            self.push(value, demand)?;
            if is_signed {
                self.spread_sign(self.ty(value));
            }
        }
        Ok(())
    }

    pub(super) fn compare(&mut self, ty: Type, condition: IntCC) {
        let (narrow, wide) = match condition {
            IntCC::Equal => (I32Eq, I64Eq),
            IntCC::NotEqual => (I32Ne, I64Ne),
            IntCC::SignedLessThan => (I32LtS, I64LtS),
            IntCC::SignedLessThanOrEqual => (I32LeS, I64LeS),
            IntCC::SignedGreaterThan => (I32GtS, I64GtS),
            IntCC::SignedGreaterThanOrEqual => (I32GeS, I64GeS),
            IntCC::UnsignedLessThan => (I32LtU, I64LtU),
            IntCC::UnsignedLessThanOrEqual => (I32LeU, I64LeU),
            IntCC::UnsignedGreaterThan => (I32GtU, I64GtU),
            IntCC::UnsignedGreaterThanOrEqual => (I32GeU, I64GeU),
        };
        self.put_for(ty, narrow, wide);
    }

    pub(super) fn on_integers(&mut self, inst: Inst, ty: Type) -> Result<()> {
        use Opcode::*;
        let data = self.function.dfg.insts[inst];
        let (opcode, operands) = (data.opcode(), self.function.dfg.inst_args(inst));
        let from = operands.first().map_or(ty, |&it| self.ty(it));
        if let Ishl | Ushr | Sshr = opcode {
            return self.shift(inst, ty);
        }
        let is_signed = matches!(opcode, Sdiv | Srem | Smin | Smax | Iabs | Sextend)
            || data.cond_code().is_some_and(|it| it != it.unsigned());
        self.push_signed(inst, is_signed)?;
        let [a, b, _] = self.scratch(ty);
        match (opcode, data.cond_code()) {
            (Icmp, Some(condition)) => self.compare(from, condition),
            (Ireduce, _) => {}
            (Uextend, _) if ty == I64 => self.put([I64ExtendI32U]),
            (Sextend, _) if ty == I64 => self.put([I64ExtendI32S]),
            (Uextend | Sextend | Bitcast, _) => {}
            (Iabs, _) => {
                self.put([LocalSet(a)]);
                self.integer(ty, 0);
                self.put([LocalGet(a)]);
                self.put_for(ty, I32Sub, I64Sub);
                self.put([LocalGet(a)]);
                self.binary(Smax, ty, [a, b]);
            }
            (Clz | Ctz | Bitrev | SaddOverflow | SsubOverflow | SmulOverflow, _)
                if ty.bits() < 32 =>
            {
                return self.unsupported(inst);
            }
            (Clz, _) => self.put_for(ty, I32Clz, I64Clz),
            (Ctz, _) => self.put_for(ty, I32Ctz, I64Ctz),
            (Popcnt, _) => self.put_for(ty, I32Popcnt, I64Popcnt),
            (Bitrev, _) => self.reverse_bits(ty),
            (SaddOverflow, _) if ty == I32 => self.with_overflow(I64Add),
            (SsubOverflow, _) if ty == I32 => self.with_overflow(I64Sub),
            (SmulOverflow, _) if ty == I32 => self.with_overflow(I64Mul),
            (SmulOverflow, _) => self.wide_product_with_overflow(),
            _ if self.binary(opcode, ty, [a, b]) => {}
            _ => return self.unsupported(inst),
        }
        if opcode != Icmp && (is_signed || matches!(opcode, Iadd | Isub | Imul | Ireduce)) {
            self.trim(ty);
        }
        Ok(())
    }

    /// Joins the two operands on the stack. Gives false if it is not such an operation.
    pub(super) fn binary(&mut self, opcode: Opcode, ty: Type, [a, b]: [u32; 2]) -> bool {
        let mut choose = |condition| {
            self.put([
                LocalSet(b),
                LocalTee(a),
                LocalGet(b),
                LocalGet(a),
                LocalGet(b),
            ]);
            self.compare(ty, condition);
            (Select, Select)
        };
        let (narrow, wide) = match opcode {
            Opcode::Iadd => (I32Add, I64Add),
            Opcode::Isub => (I32Sub, I64Sub),
            Opcode::Imul => (I32Mul, I64Mul),
            Opcode::Sdiv => (I32DivS, I64DivS),
            Opcode::Udiv => (I32DivU, I64DivU),
            Opcode::Srem => (I32RemS, I64RemS),
            Opcode::Urem => (I32RemU, I64RemU),
            Opcode::Band => (I32And, I64And),
            Opcode::Bor => (I32Or, I64Or),
            Opcode::Bxor => (I32Xor, I64Xor),
            Opcode::Smin => choose(IntCC::SignedLessThan),
            Opcode::Smax => choose(IntCC::SignedGreaterThan),
            Opcode::Umin => choose(IntCC::UnsignedLessThan),
            Opcode::Umax => choose(IntCC::UnsignedGreaterThan),
            _ => return false,
        };
        self.put_for(ty, narrow, wide);
        true
    }

    /// The distance may be of any type, and counts modulo the width.
    fn shift(&mut self, inst: Inst, ty: Type) -> Result<()> {
        let dfg = &self.function.dfg;
        let (opcode, operands) = (dfg.insts[inst].opcode(), dfg.inst_args(inst));
        self.push(
            operands[0],
            if ty == I64 { Demand::All } else { Demand::Low },
        )?;
        if opcode == Opcode::Sshr {
            self.spread_sign(ty);
        }
        if let Some(distance) = constant(dfg, operands[1]) {
            self.integer(ty, distance % u64::from(ty.bits()));
        } else {
            self.push(operands[1], Demand::Low)?;
            match ty {
                I64 => self.put([I64ExtendI32U]),
                I32 => {}
                _ => self.put([I32Const(ty.bits() as i32 - 1), I32And]),
            }
        }
        match opcode {
            Opcode::Ishl => self.put_for(ty, I32Shl, I64Shl),
            Opcode::Ushr => self.put_for(ty, I32ShrU, I64ShrU),
            _ => self.put_for(ty, I32ShrS, I64ShrS),
        }
        self.trim(ty);
        Ok(())
    }

    /// Swaps neighbouring bits, then pairs, and so on.
    fn reverse_bits(&mut self, ty: Type) {
        let [value, ..] = self.scratch(ty);
        for distance in (0..ty.bits().ilog2()).map(|it| 1 << it) {
            let lower_halves = u64::MAX / ((1 << distance) + 1);
            self.put([LocalTee(value)]);
            self.integer(ty, distance);
            self.put_for(ty, I32ShrU, I64ShrU);
            self.integer(ty, lower_halves);
            self.put_for(ty, I32And, I64And);
            self.put([LocalGet(value)]);
            self.integer(ty, lower_halves);
            self.put_for(ty, I32And, I64And);
            self.integer(ty, distance);
            self.put_for(ty, I32Shl, I64Shl);
            self.put_for(ty, I32Or, I64Or);
        }
    }

    /// Wrapping changes a product by at least 2^64, which is far more than doubles are off by.
    fn wide_product_with_overflow(&mut self) {
        let [a, b, product] = self.scratch(I64);
        self.put([
            LocalSet(b),
            LocalTee(a),
            LocalGet(b),
            I64Mul,
            LocalTee(product),
        ]);
        self.put([
            LocalGet(a),
            F64ConvertI64S,
            LocalGet(b),
            F64ConvertI64S,
            F64Mul,
        ]);
        self.put([LocalGet(product), F64ConvertI64S, F64Sub, F64Abs]);
        self.put([F64Const(((1u64 << 63) as f64).into()), F64Gt]);
    }

    /// Two `i32`s give an exact result in 64 bits.
    fn with_overflow(&mut self, operation: Instruction) {
        let (second, exact) = (self.scratch(I32)[0], self.scratch(I64)[0]);
        self.put([
            LocalSet(second),
            I64ExtendI32S,
            LocalGet(second),
            I64ExtendI32S,
        ]);
        self.put([operation, LocalTee(exact), I32WrapI64]);
        self.put([LocalGet(exact), LocalGet(exact), I64Extend32S, I64Ne]);
    }
}
