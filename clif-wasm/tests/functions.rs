//! Calls, very deep graphs, and what is refused.

mod node;

use clif_wasm::translate;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::*;

/// It takes two `i64`s and gives one.
fn function(body: impl FnOnce(&mut FuncCursor, [Value; 2]) -> Value) -> Function {
    let mut function = Function::new();
    function.signature.params = vec![AbiParam::new(I64); 2];
    function.signature.returns = vec![AbiParam::new(I64)];
    let mut cursor = FuncCursor::new(&mut function);
    let entry = cursor.func.dfg.make_block();
    cursor.insert_block(entry);
    let parameters = [(); 2].map(|()| cursor.func.dfg.append_block_param(entry, I64));
    let result = body(&mut cursor, parameters);
    cursor.ins().return_(&[result]);
    function
}

fn load(function: Function) -> u64 {
    node::load(&translate(function).unwrap().bytes)
}

#[test]
fn a_code_address_is_a_slot_of_the_table() {
    let callee = load(function(|cursor, [address, value]| {
        cursor.ins().store(MemFlagsData::new(), value, address, 0);
        value
    }));
    let caller = load(function(|cursor, [callee, address]| {
        let signature = cursor.func.signature.clone();
        let signature = cursor.func.import_signature(signature);
        let before = cursor.ins().load(I64, MemFlagsData::new(), address, 0);
        let value = cursor.ins().iconst(I64, 1 << 40);
        let call = cursor
            .ins()
            .call_indirect(signature, callee, &[address, value]);
        let result = cursor.func.dfg.first_result(call);
        cursor.ins().isub(result, before)
    }));
    let mut data = 7u64.to_le_bytes();
    let result = node::run(caller, &mut data, &format!("{callee}n {}n", node::START));
    assert_eq!((result, u64::from_le_bytes(data)), ((1 << 40) - 7, 1 << 40));
}

#[test]
fn a_deep_function_needs_little_stack_and_few_locals() {
    let deep = function(|cursor, [mut count, _]| {
        let end = cursor.func.dfg.make_block();
        let result = cursor.func.dfg.append_block_param(end, I64);
        for step in 0..3000 {
            let (next, step) = (cursor.func.dfg.make_block(), cursor.ins().iconst(I64, step));
            cursor.ins().brif(count, next, &[], end, &[step.into()]);
            cursor.insert_block(next);
            count = cursor.ins().iadd_imm_s(count, -1);
        }
        let sum = (0..3000).fold(count, |sum, _| cursor.ins().iadd_imm_s(sum, 2));
        cursor.ins().jump(end, &[sum.into()]);
        cursor.insert_block(end);
        result
    });
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    let module = thread
        .spawn(|| translate(deep))
        .unwrap()
        .join()
        .unwrap()
        .unwrap();
    assert!(module.locals < 12, "{}", module.locals);
    let slot = node::load(&module.bytes);
    assert_eq!(node::run(slot, &mut [], "2500n 0n"), 2500);
    assert_eq!(node::run(slot, &mut [], "3001n 0n"), 6001);
}

#[test]
fn what_cannot_be_translated_is_named() {
    let refusal = |function| translate(function).err().unwrap().to_string();
    let rotation = refusal(function(|cursor, [a, b]| cursor.ins().rotl(a, b)));
    assert!(rotation.contains("rotl"), "{rotation}");
    let mut large = function(|_, [a, _]| a);
    large.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 2 << 20, 3));
    assert!(refusal(large).contains("2097152 bytes of stack slots"));
}
