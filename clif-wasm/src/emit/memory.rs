//! Loads, stores, atomics and stack slots.

use super::*;
use crate::STACK_BYTES;
use cranelift_codegen::ir::AtomicRmwOp;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16};
use wasm_encoder::MemArg;

pub fn slot_offsets(function: &Function) -> Result<SecondaryMap<StackSlot, u32>> {
    let (mut offsets, mut end) = (SecondaryMap::new(), 0u64);
    for (slot, data) in &function.sized_stack_slots {
        let start = end.next_multiple_of(1 << data.align_shift);
        offsets[slot] = start as u32;
        end = start + u64::from(data.size);
    }
    match end <= STACK_BYTES.into() {
        true => Ok(offsets),
        false => Err(Unsupported(format!("{end} bytes of stack slots"))),
    }
}

fn place(stored: Type, offset: u64) -> MemArg {
    MemArg {
        offset,
        align: stored.bytes().ilog2(),
        target: wasm_encoder::MemArgTarget::Memory(0),
        ordering: None,
    }
}

impl Emitter<'_> {
    /// `ty` is that of the result, or of the value to store.
    pub(super) fn access(&mut self, inst: Inst, ty: Type) -> Result<()> {
        use Opcode::*;
        let data = self.function.dfg.insts[inst];
        let opcode = data.opcode();
        let stored = match opcode {
            Load | Store | AtomicLoad | AtomicStore => ty,
            Uload8 | Sload8 | Istore8 => I8,
            Uload16 | Sload16 | Istore16 => I16,
            Uload32 | Sload32 | Istore32 => I32,
            AtomicRmw | AtomicCas if ty.bits() >= 32 => return self.exchange(inst, ty),
            _ => return self.unsupported(inst),
        };
        let operands: Vec<_> = self.demands.operands(inst).collect();
        self.push(operands[operands.len() - 1].0, Demand::Low)?;
        // An instruction's own offset cannot be negative.
        let offset = data.load_store_offset().unwrap_or(0);
        if offset < 0 {
            self.put([I32Const(offset), I32Add]);
        }
        let offset = offset.max(0) as u64;
        if let [(value, demand), _] = operands[..] {
            self.push(value, demand)?;
            self.store(stored, offset);
            return Ok(());
        }
        let is_signed = matches!(opcode, Sload8 | Sload16 | Sload32);
        self.load(stored, is_signed, offset);
        match (ty, is_signed) {
            (I64, true) => self.put([I64ExtendI32S]),
            (I64, false) if stored != I64 => self.put([I64ExtendI32U]),
            (I16, true) => self.put([I32Const(0xFFFF), I32And]),
            _ => {}
        }
        Ok(())
    }

    fn load(&mut self, stored: Type, is_signed: bool, offset: u64) {
        let load = match (stored, is_signed) {
            (I8, false) => I32Load8U,
            (I8, true) => I32Load8S,
            (I16, false) => I32Load16U,
            (I16, true) => I32Load16S,
            (I32, _) => I32Load,
            (F32, _) => F32Load,
            (F64, _) => F64Load,
            _ => I64Load,
        };
        self.put([load(place(stored, offset))]);
    }

    fn store(&mut self, stored: Type, offset: u64) {
        let store = match stored {
            I8 => I32Store8,
            I16 => I32Store16,
            I32 => I32Store,
            F32 => F32Store,
            F64 => F64Store,
            _ => I64Store,
        };
        self.put([store(place(stored, offset))]);
    }

    /// Leaves the old value on the stack.
    fn exchange(&mut self, inst: Inst, ty: Type) -> Result<()> {
        let (address, [a, b, _]) = (self.scratch(I32)[2], self.scratch(ty));
        self.push_operands(inst)?;
        let Some(operation) = self.function.dfg.insts[inst].atomic_rmw_op() else {
            self.put([LocalSet(b), LocalSet(a), LocalTee(address)]);
            self.load(ty, false, 0);
            self.put([LocalGet(address)]);
            self.load(ty, false, 0);
            self.put([LocalGet(a)]);
            self.compare(ty, IntCC::Equal);
            self.put([
                If(wasm_encoder::BlockType::Empty),
                LocalGet(address),
                LocalGet(b),
            ]);
            self.store(ty, 0);
            self.put([End]);
            return Ok(());
        };
        self.put([LocalSet(b), LocalTee(address)]);
        self.load(ty, false, 0);
        self.put([LocalTee(a), LocalGet(address)]);
        let opcode = match operation {
            AtomicRmwOp::Xchg => None,
            AtomicRmwOp::Add => Some(Opcode::Iadd),
            AtomicRmwOp::Sub => Some(Opcode::Isub),
            AtomicRmwOp::And => Some(Opcode::Band),
            AtomicRmwOp::Or => Some(Opcode::Bor),
            AtomicRmwOp::Xor => Some(Opcode::Bxor),
            AtomicRmwOp::Smin => Some(Opcode::Smin),
            AtomicRmwOp::Smax => Some(Opcode::Smax),
            AtomicRmwOp::Umin => Some(Opcode::Umin),
            AtomicRmwOp::Umax => Some(Opcode::Umax),
            AtomicRmwOp::Nand => return self.unsupported(inst),
        };
        if let Some(opcode) = opcode {
            self.put([LocalGet(a), LocalGet(b)]);
            self.binary(opcode, ty, [a, b]);
        } else {
            self.put([LocalGet(b)]);
        }
        self.store(ty, 0);
        Ok(())
    }
}
