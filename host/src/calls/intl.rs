//! What `Intl` takes from ICU4X. A call's first argument is a locale, unless it needs none.
//!
//! ICU4X's formatters have other options than `Intl`'s, and give no parts. So these calls mostly
//! fetch its data, once for each format, and `builtins/node/intl-*.js` puts the text together.

mod dates;
mod numbers;
mod words;

use super::{Arguments, HostCall, Reply};
use icu_locale::{Locale, LocaleCanonicalizer, LocaleExpander};
use icu_provider::prelude::*;

/// `record-patterns.mjs` describes its lines.
const PATTERNS: &str = include_str!("intl/patterns.txt");

macro_rules! calls {
    ($($name:literal => $function:path,)*) => {
        &[$(HostCall::pure($name, |call| $function(call).unwrap_or(Reply::UNDEFINED))),*]
    };
}

/// Each replies `undefined` if there is no such thing.
pub const CALLS: &[HostCall] = calls![
    "canonicalLocale" => canonical_locale,
    "longestLocale" => longest_locale,
    "shortestLocale" => shortest_locale,
    "localePatterns" => patterns,
    "dateNames" => dates::names,
    "zoneTitle" => dates::zone_title,
    "numberSymbols" => numbers::symbols,
    "compactPatterns" => numbers::compact_patterns,
    "currencyTexts" => numbers::currency,
    "currencyDigits" => numbers::currency_digits,
    "unitPatterns" => numbers::unit_patterns,
    "pluralCategory" => numbers::plural_category,
    "pluralCategories" => numbers::plural_categories,
    "joinList" => words::join_list,
    "segmentText" => words::segment,
];

fn locale(call: &dyn Arguments) -> Option<Locale> {
    call.string(0).parse().ok()
}

fn canonical_locale(call: &dyn Arguments) -> Option<Reply> {
    let mut locale = locale(call)?;
    LocaleCanonicalizer::new_extended().canonicalize(&mut locale);
    Some(Reply::string(&locale.to_string()))
}

/// With its likely script and region.
fn longest_locale(call: &dyn Arguments) -> Option<Reply> {
    let mut locale = locale(call)?;
    LocaleExpander::new_extended().maximize(&mut locale.id);
    Some(Reply::string(&locale.to_string()))
}

fn shortest_locale(call: &dyn Arguments) -> Option<Reply> {
    let mut locale = locale(call)?;
    LocaleExpander::new_extended().minimize(&mut locale.id);
    Some(Reply::string(&locale.to_string()))
}

/// The rest of the locale's line.
fn patterns(call: &dyn Arguments) -> Option<Reply> {
    let start = format!("\n{} ", call.string(0));
    let offset = memchr::memmem::find(PATTERNS.as_bytes(), start.as_bytes())?;
    PATTERNS[offset + start.len()..]
        .lines()
        .next()
        .map(Reply::string)
}

/// `attributes` picks among the locale's entries, such as those for each currency.
fn load<M: DataMarker>(
    provider: &impl DataProvider<M>,
    locale: &Locale,
    attributes: &str,
) -> Option<DataPayload<M>> {
    Some(load_with_origin(provider, locale, attributes)?.0)
}

/// Also gives the locale that has the entry, which may be one that this one inherits from.
fn load_with_origin<M: DataMarker>(
    provider: &impl DataProvider<M>,
    locale: &Locale,
    attributes: &str,
) -> Option<(DataPayload<M>, DataLocale)> {
    let locale = M::INFO.make_locale(locale.into());
    let attributes = DataMarkerAttributes::try_from_str(attributes).ok()?;
    let request = DataRequest {
        id: DataIdentifierBorrowed::for_marker_attributes_and_locale(attributes, &locale),
        ..DataRequest::default()
    };
    let response = provider.load(request).ok()?;
    Some((response.payload, response.metadata.locale.unwrap_or(locale)))
}
