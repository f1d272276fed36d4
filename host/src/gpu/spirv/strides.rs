//! naga gives every array type a stride, but Vulkan allows one only in a buffer.

use super::{HEADER_WORDS, instructions};
use ::spirv::{Decoration, Op, StorageClass};

/// Drops the strides of the arrays that functions keep. No buffer of Lateral's has an array of such a type.
pub fn drop_local_strides(module: &[u32]) -> Vec<u32> {
    let local_types: Vec<_> = instructions(module)
        .filter(|(op, _)| *op == Some(Op::TypePointer))
        .filter(|(_, words)| words[2] == StorageClass::Function as u32)
        .map(|(_, words)| words[3])
        .collect();
    let mut output = module[..HEADER_WORDS].to_vec();
    for (op, words) in instructions(module) {
        let is_stride = op == Some(Op::Decorate) && words[2] == Decoration::ArrayStride as u32;
        if !(is_stride && local_types.contains(&words[1])) {
            output.extend(words);
        }
    }
    output
}
