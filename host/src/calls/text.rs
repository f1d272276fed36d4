//! Text operations that need Unicode's tables.

mod collation;

use super::{Arguments, HostCall, Reply};
use collation::Collator;
use lateral_vm_shader::value::Value;
use unicode_normalization::UnicodeNormalization;

pub const CALLS: &[HostCall] = &[
    HostCall::pure("normalize", normalize),
    HostCall::pure("collate", collate),
];

/// Converts each well-formed run of `units`, and keeps the unpaired surrogates between them.
fn convert_runs(units: &[u16], convert: impl Fn(&str) -> String) -> Reply {
    let mut converted = Vec::with_capacity(units.len());
    let mut run = String::with_capacity(units.len());
    for decoded in char::decode_utf16(units.iter().copied()) {
        match decoded {
            Ok(character) => run.push(character),
            Err(lone) => {
                converted.extend(convert(&run).encode_utf16());
                converted.push(lone.unpaired_surrogate());
                run.clear();
            }
        }
    }
    converted.extend(convert(&run).encode_utf16());
    Reply::Text(converted)
}

/// `(text, form)`
fn normalize(arguments: &dyn Arguments) -> Reply {
    let form = arguments.string(1);
    convert_runs(arguments.text(0), |run| match form.as_str() {
        "NFD" => run.nfd().collect(),
        "NFKC" => run.nfkc().collect(),
        "NFKD" => run.nfkd().collect(),
        _ => run.nfc().collect(),
    })
}

/// `(a, b, numeric, caseFirst, sensitivity, ignorePunctuation)`: -1, 0 or 1. The options are
/// optional.
fn collate(arguments: &dyn Arguments) -> Reply {
    let is_set = |index| arguments.value(index) == Value::boolean(true);
    let sensitivity = arguments.string(4);
    let collator = Collator {
        numeric: is_set(2),
        capitals_first: arguments.string(3) == "upper",
        ignores_accents: matches!(sensitivity.as_str(), "base" | "case"),
        ignores_case: matches!(sensitivity.as_str(), "base" | "accent"),
        ignores_punctuation: is_set(5),
    };
    let order = collator.compare(&arguments.string(0), &arguments.string(1));
    Reply::number((order as i8).into())
}
