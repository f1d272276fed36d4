//! Instructions that take or give a float.

use super::*;
use cranelift_codegen::ir::condcodes::FloatCC;

impl Emitter<'_> {
    pub(super) fn on_floats(&mut self, inst: Inst, ty: Type) -> Result<()> {
        use Opcode::*;
        let data = self.function.dfg.insts[inst];
        let operands = self.function.dfg.inst_args(inst);
        let from = operands.first().map_or(ty, |&it| self.ty(it));
        if data.fp_cond_code() == Some(FloatCC::Unordered) {
            return self.has_nan(operands, from);
        }
        self.push_operands(inst)?;
        if data.opcode() == FcvtFromSint {
            self.spread_sign(from);
        }
        let same = |it: Instruction<'static>| (it.clone(), it);
        // The operand's width chooses between the two.
        let (narrow, wide) = match (data.opcode(), ty) {
            (Fadd, _) => (F32Add, F64Add),
            (Fsub, _) => (F32Sub, F64Sub),
            (Fmul, _) => (F32Mul, F64Mul),
            (Fdiv, _) => (F32Div, F64Div),
            (Fmin, _) => (F32Min, F64Min),
            (Fmax, _) => (F32Max, F64Max),
            (Fneg, _) => (F32Neg, F64Neg),
            (Fabs, _) => (F32Abs, F64Abs),
            (Sqrt, _) => (F32Sqrt, F64Sqrt),
            (Floor, _) => (F32Floor, F64Floor),
            (Ceil, _) => (F32Ceil, F64Ceil),
            (Trunc, _) => (F32Trunc, F64Trunc),
            (Nearest, _) => (F32Nearest, F64Nearest),
            (Fpromote, _) => same(F64PromoteF32),
            (Fdemote, _) => same(F32DemoteF64),
            (Bitcast, _) if ty == from => same(Instruction::Nop),
            (Bitcast, F32 | F64) => (F32ReinterpretI32, F64ReinterpretI64),
            (Bitcast, _) => (I32ReinterpretF32, I64ReinterpretF64),
            (FcvtFromSint, F32) => (F32ConvertI32S, F32ConvertI64S),
            (FcvtFromSint, F64) => (F64ConvertI32S, F64ConvertI64S),
            (FcvtFromUint, F32) => (F32ConvertI32U, F32ConvertI64U),
            (FcvtFromUint, F64) => (F64ConvertI32U, F64ConvertI64U),
            (FcvtToSintSat, I32) => (I32TruncSatF32S, I32TruncSatF64S),
            (FcvtToSintSat, I64) => (I64TruncSatF32S, I64TruncSatF64S),
            (FcvtToUintSat, I32) => (I32TruncSatF32U, I32TruncSatF64U),
            (FcvtToUintSat, I64) => (I64TruncSatF32U, I64TruncSatF64U),
            _ => match data {
                InstructionData::UnaryIeee32 { imm, .. } => {
                    same(F32Const(wasm_encoder::Ieee32::new(imm.bits())))
                }
                InstructionData::UnaryIeee64 { imm, .. } => {
                    same(F64Const(wasm_encoder::Ieee64::new(imm.bits())))
                }
                InstructionData::FloatCompare { cond, .. } => match cond {
                    FloatCC::Equal => (F32Eq, F64Eq),
                    FloatCC::NotEqual => (F32Ne, F64Ne),
                    FloatCC::LessThan => (F32Lt, F64Lt),
                    FloatCC::LessThanOrEqual => (F32Le, F64Le),
                    FloatCC::GreaterThan => (F32Gt, F64Gt),
                    FloatCC::GreaterThanOrEqual => (F32Ge, F64Ge),
                    _ => return self.unsupported(inst),
                },
                _ => return self.unsupported(inst),
            },
        };
        self.put_for(from, narrow, wide);
        Ok(())
    }

    /// Only a NaN differs from itself. There are no scratch locals for floats, so each waits as bits.
    fn has_nan(&mut self, operands: &[Value], ty: Type) -> Result<()> {
        let [bits, ..] = self.scratch(ty.as_int());
        for &operand in operands {
            self.push(operand, Demand::All)?;
            if let Some(local) = self.local(operand) {
                self.put([LocalGet(local)]);
            } else {
                self.put_for(ty, I32ReinterpretF32, I64ReinterpretF64);
                for read in [LocalTee(bits), LocalGet(bits)] {
                    self.put([read]);
                    self.put_for(ty, F32ReinterpretI32, F64ReinterpretI64);
                }
            }
            self.put_for(ty, F32Ne, F64Ne);
        }
        self.put([I32Or]);
        Ok(())
    }
}
