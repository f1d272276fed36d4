//! Searching long strings, which the processor's vector instructions do far faster than bytecode.

use super::{Arguments, HostCall, Reply};
use lateral_vm_shader::value::Value;
use memchr::memmem::Finder;

pub const CALLS: &[HostCall] = &[HostCall::pure("indexOf", index_of)];

/// `(text, search, from)`: the first index from `from` on, or -1. `search` is not empty.
fn index_of(arguments: &dyn Arguments) -> Reply {
    let found = find(
        arguments.text(0),
        arguments.text(1),
        arguments.number(2) as usize,
    );
    Reply::Value(Value::int(found.map_or(-1, |index| index as i32)))
}

fn find(text: &[u16], search: &[u16], from: usize) -> Option<usize> {
    let bytes: &[u8] = bytemuck::cast_slice(text);
    let finder = Finder::new(bytemuck::cast_slice::<u16, u8>(search));
    let mut at = from.saturating_mul(2);
    loop {
        at += finder.find(bytes.get(at..)?)?;
        if at.is_multiple_of(2) {
            return Some(at / 2);
        }
        // The bytes matched across the middle of a unit.
        at += 1;
    }
}
