//! Machine code, from Cranelift's back end for this processor.

use super::MUTABLE;
use super::target::{MAX_OPERANDS, Target, signature};
use crate::Prepared;
use crate::context::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Function, InstBuilder, UserFuncName};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use std::cell::RefCell;
use std::mem::offset_of;
use std::sync::OnceLock;

const SETTINGS: [(&str, &str); 6] = [
    (
        "enable_verifier",
        if cfg!(debug_assertions) {
            "true"
        } else {
            "false"
        },
    ),
    ("opt_level", "speed"),
    ("is_pic", "true"),
    ("unwind_info", "false"),
    ("enable_probestack", "true"),
    ("probestack_strategy", "inline"),
];

fn isa() -> Result<&'static dyn TargetIsa, String> {
    static ISA: OnceLock<Result<OwnedTargetIsa, String>> = OnceLock::new();
    let make = || {
        let mut flags = settings::builder();
        for (name, value) in SETTINGS {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa = cranelift_native::builder()?.finish(settings::Flags::new(flags));
        isa.map_err(|error| error.to_string())
    };
    ISA.get_or_init(make).as_deref().map_err(Clone::clone)
}

/// The processor's features that code may use, to key a cache with.
pub fn describe_target() -> String {
    let flags = isa().map(|isa| isa.isa_flags()).unwrap_or_default();
    flags.iter().map(ToString::to_string).collect()
}

pub fn machine_code(prepared: &Prepared, digest: u64) -> Result<Vec<u8>, String> {
    let isa = isa()?;
    let target = Target::Machine(isa.default_call_conv());
    compile(isa, super::function(prepared, digest, target)?)
}

fn compile(isa: &dyn TargetIsa, function: Function) -> Result<Vec<u8>, String> {
    thread_local! {
        /// It keeps the register allocator's memory from one function to the next.
        static CONTEXT: RefCell<cranelift_codegen::Context> = RefCell::new(cranelift_codegen::Context::new());
    }
    CONTEXT.with_borrow_mut(|context| {
        context.clear();
        context.func = function;
        let compiled = context.compile(isa, &mut ControlPlane::default());
        let compiled = compiled.map_err(|error| format!("{:?}", error.inner))?;
        match compiled.buffer.relocs() {
            [] => Ok(compiled.code_buffer().to_vec()),
            _ => Err("this processor lacks an instruction that it needs".to_owned()),
        }
    })
}

/// Code that calls a helper and keeps every register, so that a rare call costs the common path nothing.
pub fn trampoline() -> Result<Vec<u8>, String> {
    let isa = isa()?;
    let own = signature(CallConv::PreserveAll, 2 + MAX_OPERANDS);
    let mut function = Function::with_name_signature(UserFuncName::default(), own);
    let called = function.import_signature(signature(isa.default_call_conv(), 1 + MAX_OPERANDS));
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
    compile(isa, function)
}
