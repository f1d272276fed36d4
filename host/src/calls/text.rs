//! Text operations that need Unicode's tables.

use super::{Arguments, HostCall, Reply};
use unicode_normalization::UnicodeNormalization;

pub const CALLS: &[HostCall] = &[HostCall::pure("normalize", normalize)];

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
