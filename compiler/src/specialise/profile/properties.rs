//! Finds out how the kernel would reach a named property.

use crate::specialise::Machine;
use lateral_vm_shader::lane::TABLE_FACTOR;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::value::Value;
use serde::{Deserialize, Serialize};

const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Read,
    Getter,
    Missing,
    Write,
    /// The object moves to this shape.
    Add(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Property {
    /// The atom.
    pub key: u32,
    /// Of the receiver, and of each prototype that is searched.
    pub headers: Vec<u64>,
    pub slot: u32,
    pub access: Access,
    /// Whether the search must reach the end of the prototypes.
    pub is_exhaustive: bool,
}

/// The high half of the table's first entry for the atom that passes the test.
fn probe(machine: &dyn Machine, table: u32, atom: u32, test: impl Fn(u32) -> bool) -> Option<u32> {
    let mask = machine.program(table) as u32;
    (atom.wrapping_mul(TABLE_FACTOR) >> 12..)
        .map(|index| Value(machine.program(table + 1 + (index & mask))))
        .take_while(|entry| entry.payload() != 0)
        .find(|entry| entry.payload() == atom && test(entry.tag()))
        .map(Value::tag)
}

/// `None` where the kernel takes a slow path. `visit` gets each prototype that is searched.
pub fn resolve(
    machine: &dyn Machine,
    op: Op,
    receiver: u32,
    key: u32,
    mut visit: impl FnMut(u32),
) -> Option<Property> {
    let defines = matches!(op, Op::DefineProperty | Op::DefineElement);
    let writes = defines || matches!(op, Op::SetProperty | Op::SetElement);
    let flags = Value(machine.heap(key + KEY_WORD)).tag();
    let is_private = flags & KEY_PRIVATE != 0;
    let own_only = is_private || defines || (writes && flags & KEY_GUARDED == 0);
    let (mut holder, mut headers) = (receiver, Vec::new());
    let entry = loop {
        headers.push(machine.heap(holder));
        let shape = Value(machine.program(machine.heap(holder) as u32));
        if shape.payload() & SHAPE_OPAQUE != 0 || headers.len() > MAX_DEPTH {
            return None;
        }
        let is_in_shape = |entry| entry & FOUND_SLOT_MASK < shape.payload() & SHAPE_END_MASK;
        let entry = probe(machine, shape.tag(), key, is_in_shape);
        let prototype = Value(machine.heap(holder + OBJECT_PROTOTYPE));
        if entry.is_some() || own_only || prototype.tag() != TAG_OBJECT {
            break entry;
        }
        holder = prototype.payload();
        visit(holder);
    };
    let attributes = entry.map(|entry| entry >> FOUND_ATTRIBUTES_SHIFT);
    let mut slot = entry.unwrap_or(0) & FOUND_SLOT_MASK;
    let is_plain = |it: u32| it & (PROPERTY_WRITABLE | PROPERTY_WATCHED) == PROPERTY_WRITABLE;
    let access = match attributes {
        None if !writes => (!own_only && op != Op::GetGlobal).then_some(Access::Missing)?,
        Some(it) if !writes && it & PROPERTY_ACCESSOR != 0 => {
            (op != Op::GetGlobal).then_some(Access::Getter)?
        }
        Some(_) if !writes => Access::Read,
        Some(it) if defines || !is_plain(it) => return None,
        Some(_) if headers.len() == 1 => Access::Write,
        _ => {
            let own = Value(headers[0]);
            if (is_private && !defines) || own.tag() & (OBJECT_NOT_EXTENSIBLE | OBJECT_WATCHED) != 0
            {
                return None;
            }
            slot = machine.program(own.payload()) as u32 & SHAPE_END_MASK;
            let transitions = machine.program(own.payload() + 1) as u32;
            let is_default = |entry| entry >> FOUND_ATTRIBUTES_SHIFT == PROPERTY_DEFAULT;
            Access::Add(probe(machine, transitions, key, is_default)? & FOUND_SLOT_MASK)
        }
    };
    Some(Property {
        key,
        headers,
        slot,
        access,
        is_exhaustive: entry.is_none() && !own_only,
    })
}
