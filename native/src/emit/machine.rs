//! Machine code, from Cranelift's back end for this processor.

use super::MUTABLE;
use super::target::{MAX_OPERANDS, Target, signature};
use crate::Prepared;
use crate::context::Context;
use clif_machine::Machine;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Function, InstBuilder, UserFuncName};
use cranelift_codegen::isa::CallConv;
use std::cell::RefCell;
use std::mem::offset_of;

/// The processor's features that code may use, to key a cache with.
pub fn describe_target() -> String {
    Machine::native()
        .map(|it| it.describe())
        .unwrap_or_default()
}

pub fn machine_code(prepared: &Prepared, digest: u64) -> Result<Vec<u8>, String> {
    let machine = Machine::native()?;
    let target = Target::Machine(machine.call_conv());
    compile(&machine, super::function(prepared, digest, target)?)
}

fn compile(machine: &Machine, function: Function) -> Result<Vec<u8>, String> {
    thread_local! {
        /// It keeps the register allocator's memory from one function to the next.
        static CONTEXT: RefCell<cranelift_codegen::Context> = RefCell::new(cranelift_codegen::Context::new());
    }
    CONTEXT.with_borrow_mut(|context| {
        context.clear();
        context.func = function;
        machine.compile(context)
    })
}

/// Code that calls a helper and keeps every register, so that a rare call costs the common path nothing.
pub fn trampoline() -> Result<Vec<u8>, String> {
    let machine = Machine::native()?;
    let own = signature(CallConv::PreserveAll, 2 + MAX_OPERANDS);
    let mut function = Function::with_name_signature(UserFuncName::default(), own);
    let called = function.import_signature(signature(machine.call_conv(), 1 + MAX_OPERANDS));
    let mut cursor = FuncCursor::new(&mut function);
    let entry = cursor.func.dfg.make_block();
    cursor.insert_block(entry);
    let parameter = |_| cursor.func.dfg.append_block_param(entry, I64);
    let mut operands: Vec<_> = (0..2 + MAX_OPERANDS).map(parameter).collect();
    let (context, number) = (operands[0], operands.remove(1));
    let offset = cursor.ins().ishl_imm_u(number, 3);
    let entry = cursor.ins().iadd(context, offset);
    let helper = (cursor.ins()).load(I64, MUTABLE, entry, offset_of!(Context, helpers) as i32);
    let call = cursor.ins().call_indirect(called, helper, &operands);
    let result = cursor.func.dfg.first_result(call);
    (cursor.ins()).store(MUTABLE, result, context, offset_of!(Context, result) as i32);
    cursor.ins().return_(&[]);
    compile(&machine, function)
}
