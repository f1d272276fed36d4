//! The sections around the function.

use crate::demand::value_type;
use crate::emit::Body;
use crate::{Result, Unsupported};
use cranelift_codegen::ir::{AbiParam, Function};
use wasm_encoder::*;

/// The limits that all browsers share.
const MAX_LOCALS: usize = 50_000;
const MAX_FUNCTION_BYTES: usize = 7_654_321;

const MEMORY: MemoryType = MemoryType {
    minimum: 0,
    maximum: None,
    memory64: false,
    shared: false,
    page_size_log2: None,
};
const TABLE: TableType = TableType {
    element_type: RefType::FUNCREF,
    table64: false,
    minimum: 0,
    maximum: None,
    shared: false,
};
const STACK: GlobalType = GlobalType {
    val_type: ValType::I32,
    mutable: false,
    shared: false,
};

fn value_types(parameters: &[AbiParam]) -> Result<Vec<ValType>> {
    parameters
        .iter()
        .map(|it| value_type(it.value_type))
        .collect()
}

pub fn encode(function: &Function, body: &Body) -> Result<Vec<u8>> {
    if body.locals > MAX_LOCALS || body.code.byte_len() > MAX_FUNCTION_BYTES {
        return Err(Unsupported("a function of this size".to_owned()));
    }
    // A signature's type has the same number as the signature, and the function's own comes last.
    let mut types = TypeSection::new();
    for signature in function
        .dfg
        .signatures
        .values()
        .chain([&function.signature])
    {
        (types.ty()).function(
            value_types(&signature.params)?,
            value_types(&signature.returns)?,
        );
    }
    let mut imports = ImportSection::new();
    imports.import("env", "memory", MEMORY);
    imports.import("env", "table", TABLE);
    if !function.sized_stack_slots.is_empty() {
        imports.import("env", "stack", STACK);
    }
    let mut hints = BranchHints::new();
    hints.function_hints(0, body.hints.iter().copied());
    let mut module = Module::new();
    module
        .section(&types)
        .section(&imports)
        .section(FunctionSection::new().function(types.len() - 1))
        .section(ExportSection::new().export("run", ExportKind::Func, 0))
        .section(&hints)
        .section(CodeSection::new().function(&body.code));
    Ok(module.finish())
}
