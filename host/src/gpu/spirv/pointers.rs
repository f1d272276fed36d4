//! Turns each access to the bindings `ADDRESSED_WORDS` and `ADDRESSED_HALVES` into one by address.
//! WGSL has no such pointers, so a shader writes the address as the index.

use super::{HEADER_WORDS, emit, instructions};
use ::spirv::{AddressingModel, Capability, Decoration, MemoryAccess, Op, StorageClass};
use lateral_vm_shader::lane::{ADDRESSED_HALVES, ADDRESSED_WORDS};
use rustc_hash::FxHashMap;

/// The header's word that is above every id.
const BOUND: usize = 3;

/// A module that has neither binding stays as it is.
pub fn use_addresses(module: Vec<u32>) -> Vec<u32> {
    // The bytes of an element, for each variable, each pointer to its array and each to an element.
    let (mut arrays, mut elements) = (FxHashMap::default(), FxHashMap::default());
    // For each type of pointer to an element, the one that replaces it.
    let (mut types, mut bound) = (FxHashMap::default(), module[BOUND]);
    let mut bindings = Vec::new();
    for (op, words) in instructions(&module) {
        match (op, words) {
            (Some(Op::Decorate), &[_, id, kind, number]) if kind == Decoration::Binding as u32 => {
                match number {
                    ADDRESSED_WORDS => drop(arrays.insert(id, 8)),
                    ADDRESSED_HALVES => drop(arrays.insert(id, 4)),
                    _ => bindings.push(id),
                }
            }
            (Some(Op::AccessChain), &[_, ty, id, base, _]) if arrays.contains_key(&base) => {
                // naga wraps an array in a structure, and steps into that first.
                let is_variable = !elements.contains_key(&base);
                elements.insert(id, arrays[&base]);
                if is_variable {
                    arrays.insert(id, arrays[&base]);
                } else {
                    types.entry(ty).or_insert_with(|| {
                        bound += 1;
                        bound - 1
                    });
                }
            }
            _ => {}
        }
    }
    if arrays.is_empty() {
        return module;
    }

    let mut output = module[..HEADER_WORDS].to_vec();
    output[BOUND] = bound;
    emit(
        &mut output,
        Op::Capability,
        &[Capability::PhysicalStorageBufferAddresses as u32],
    );
    let aligned = |pointer| [MemoryAccess::ALIGNED.bits(), elements[&pointer]];
    for (op, words) in instructions(&module) {
        match (op, words) {
            (Some(Op::MemoryModel), &[_, _, model]) => {
                emit(
                    &mut output,
                    Op::MemoryModel,
                    &[AddressingModel::PhysicalStorageBuffer64 as u32, model],
                );
            }
            (Some(Op::EntryPoint), _) => {
                // The last word of the name has a zero in its last byte, and the variables follow it.
                let name = words[3..].iter().take_while(|&&it| it >> 24 != 0).count();
                let (head, variables) = words[1..].split_at(3 + name);
                let kept = variables.iter().filter(|it| !arrays.contains_key(it));
                emit(
                    &mut output,
                    Op::EntryPoint,
                    &Vec::from_iter(head.iter().chain(kept).copied()),
                );
            }
            (Some(Op::Decorate), &[_, id, ..])
            | (Some(Op::Variable | Op::AccessChain), &[_, _, id, ..])
                if arrays.contains_key(&id) => {}
            // Addresses lead to the same memory as bindings do.
            (Some(Op::Decorate), &[_, id, kind, _])
                if kind == Decoration::Binding as u32 && bindings.contains(&id) =>
            {
                output.extend(words);
                emit(&mut output, Op::Decorate, &[id, Decoration::Aliased as u32]);
            }
            (Some(Op::TypePointer), &[_, id, _, pointee]) if types.contains_key(&id) => {
                output.extend(words);
                let class = StorageClass::PhysicalStorageBuffer as u32;
                emit(&mut output, Op::TypePointer, &[types[&id], class, pointee]);
            }
            (Some(Op::AccessChain), &[_, ty, id, _, address]) if elements.contains_key(&id) => {
                emit(&mut output, Op::ConvertUToPtr, &[types[&ty], id, address]);
            }
            (Some(op @ Op::Load), &[_, _, _, pointer])
            | (Some(op @ Op::Store), &[_, pointer, _])
                if elements.contains_key(&pointer) =>
            {
                emit(&mut output, op, &[&words[1..], &aligned(pointer)].concat());
            }
            _ => output.extend(words),
        }
    }
    output
}
