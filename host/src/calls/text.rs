//! Text operations that need Unicode's tables.

use super::{Arguments, HostCall, Reply};
use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

pub const CALLS: &[HostCall] = &[
    HostCall::pure("normalize", normalize),
    HostCall::pure("changeCase", change_case),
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
    convert_runs(arguments.text(0), |run| {
        let normalized = match form.as_str() {
            "NFD" => DecomposingNormalizerBorrowed::new_nfd().normalize(run),
            "NFKC" => ComposingNormalizerBorrowed::new_nfkc().normalize(run),
            "NFKD" => DecomposingNormalizerBorrowed::new_nfkd().normalize(run),
            _ => ComposingNormalizerBorrowed::new_nfc().normalize(run),
        };
        normalized.into_owned()
    })
}

/// `(text, language, case)`, where the case is `upper` or `lower`.
fn change_case(arguments: &dyn Arguments) -> Reply {
    let language = arguments.string(1).parse();
    let language = &language.unwrap_or(LanguageIdentifier::UNKNOWN);
    let is_upper = arguments.string(2) == "upper";
    convert_runs(arguments.text(0), |run| match is_upper {
        true => CaseMapper::new().uppercase_to_string(run, language).into(),
        false => CaseMapper::new().lowercase_to_string(run, language).into(),
    })
}
