//! Lets a shader reach buffers that are larger than one binding, as arrays of bindings.

use crate::kernel::Binding;
use std::fmt::Write;

/// What is banked, in the order of the bindings of group 1: its name, type and bytes an entry.
pub const BANKED: [(Binding, &str, &str, u64); 3] = [
    (Binding::Heap, "heap", "u64", 8),
    (Binding::HeapHalves, "heap_halves", "atomic<u32>", 4),
    (Binding::Marks, "marks", "atomic<u32>", 4),
];

const DIRECTIVE: &str = "enable wgpu_binding_array;\n";

/// Both are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Banks {
    pub bytes: u64,
    pub count: u32,
}

/// Whether the module came from [`Banks::apply`].
pub fn is_banked(wgsl: &str) -> bool {
    wgsl.starts_with(DIRECTIVE)
}

/// Splits the text after an opening bracket at the bracket that closes it.
fn split_index(text: &str) -> (&str, &str) {
    let mut depth = 1;
    let end = text.find(|character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        depth == 0
    });
    let end = end.expect("brackets are balanced");
    (&text[..end], &text[end + 1..])
}

impl Banks {
    /// Makes each access of a banked buffer choose its bank. Indexes must have no effects.
    pub fn apply(self, wgsl: &str) -> String {
        let mut text = DIRECTIVE.to_owned() + &self.redirect(wgsl);
        for (number, (_, name, entry, _)) in BANKED.iter().enumerate() {
            let _ = writeln!(
                text,
                "struct Bank{number} {{ entries: array<{entry}> }}\n@group(1) @binding({number}) \
                 var<storage, read_write> {name}_banks: binding_array<Bank{number}, {}>;",
                self.count
            );
        }
        text
    }

    fn redirect(self, mut rest: &str) -> String {
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once('[') {
            let name = before
                .rsplit(|it: char| !it.is_alphanumeric() && it != '_')
                .next();
            text += before;
            rest = after;
            let Some((.., entry_bytes)) = BANKED.iter().find(|it| Some(it.1) == name) else {
                text.push('[');
                continue;
            };
            let index;
            (index, rest) = split_index(after);
            let (index, entries) = (self.redirect(index), self.bytes / entry_bytes);
            // A read that does not wait for its guards may have any address.
            let _ = write!(
                text,
                "_banks[(({index}) >> {}u) & {}u].entries[({index}) & {}u]",
                entries.ilog2(),
                self.count - 1,
                entries - 1
            );
        }
        text + rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_banked_buffers_are_redirected() {
        let banks = Banks {
            bytes: 64,
            count: 2,
        };
        assert_eq!(
            banks.redirect("my_heap[marks[rows[i] + 1u]]"),
            "my_heap[marks_banks[((rows[i] + 1u) >> 4u) & 1u].entries[(rows[i] + 1u) & 15u]]"
        );
    }
}
