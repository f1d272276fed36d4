//! What code is made for, and the signatures that it uses.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Function, SigRef, Signature, UserFuncName};
use cranelift_codegen::isa::CallConv;

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    #[cfg(not(target_arch = "wasm32"))]
    Machine(CallConv),
    Wasm,
}

/// The most operands that a helper is given.
pub const MAX_OPERANDS: usize = 4;

/// By the number of operands that follow the context.
pub struct Signatures {
    pub plain: [SigRef; MAX_OPERANDS + 1],
    /// Of calls of the trampoline, which also take the helper's number.
    pub preserving: [SigRef; MAX_OPERANDS + 1],
}

#[cfg(target_arch = "wasm32")]
pub fn describe_target() -> String {
    "wasm32".to_owned()
}

pub fn signature(convention: CallConv, parameters: usize) -> Signature {
    let results = usize::from(convention != CallConv::PreserveAll);
    Signature {
        params: vec![AbiParam::new(I64); parameters],
        returns: vec![AbiParam::new(I64); results],
        call_conv: convention,
    }
}

/// An empty [`Function`](crate::Function).
pub fn new_function(target: Target) -> (Function, Signatures) {
    let plain = match target {
        #[cfg(not(target_arch = "wasm32"))]
        Target::Machine(convention) => convention,
        Target::Wasm => CallConv::Fast,
    };
    let mut function = Function::with_name_signature(UserFuncName::default(), signature(plain, 3));
    let mut import = |convention, fixed: usize| {
        std::array::from_fn(|count| function.import_signature(signature(convention, fixed + count)))
    };
    let signatures = Signatures {
        plain: import(plain, 1),
        preserving: import(CallConv::PreserveAll, 2),
    };
    (function, signatures)
}
