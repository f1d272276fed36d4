//! Searching long strings, which the processor's vector instructions do far faster than bytecode.

use super::{Arguments, HostCall, Reply};
use lateral_vm_shader::layout::{TAG_STRING, UNIT_STRING_WORDS, UNIT_STRINGS};
use lateral_vm_shader::value::Value;
use memchr::memmem::Finder;

pub const CALLS: &[HostCall] = &[
    HostCall::pure("indexOf", index_of),
    HostCall::pure("split", split),
];

/// Where `search`, which is not empty, occurs from `from` on, with no two places overlapping.
fn occurrences<'a>(
    text: &'a [u16],
    search: &'a [u16],
    from: usize,
) -> impl Iterator<Item = usize> + 'a {
    let bytes: &[u8] = bytemuck::cast_slice(text);
    let finder = Finder::new(bytemuck::cast_slice::<u16, u8>(search));
    let mut at = from.saturating_mul(2);
    std::iter::from_fn(move || {
        loop {
            at += finder.find(bytes.get(at..)?)?;
            if at.is_multiple_of(2) {
                let index = at / 2;
                at += 2 * search.len().max(1);
                return Some(index);
            }
            // The bytes matched across the middle of a unit.
            at += 1;
        }
    })
}

/// `(text, search, from)`: the first index from `from` on, or -1.
fn index_of(arguments: &dyn Arguments) -> Reply {
    let from = arguments.number(2) as usize;
    let found = occurrences(arguments.text(0), arguments.text(1), from).next();
    Reply::Value(Value::int(found.map_or(-1, |index| index as i32)))
}

/// `(text, separator)`: the parts between the separators.
fn split(arguments: &dyn Arguments) -> Reply {
    let (text, separator) = (arguments.text(0), arguments.text(1));
    let mut start = 0;
    let parts = occurrences(text, separator, 0)
        .chain([text.len()])
        .map(|end| {
            let units = &text[start..end];
            start = end + separator.len();
            part(units)
        });
    Reply::List(parts.collect())
}

/// Strings of one small unit exist already.
fn part(units: &[u16]) -> Reply {
    match *units {
        [unit @ 0..256] => {
            let address = UNIT_STRINGS + u32::from(unit) * UNIT_STRING_WORDS;
            Reply::Value(Value::tagged(TAG_STRING, address))
        }
        _ => Reply::Text(units.to_vec()),
    }
}
