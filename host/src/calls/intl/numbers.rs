//! The symbols of numbers, the names of currencies and units, and plural rules.

use super::{Arguments, Reply, load, load_with_origin, locale};
use fixed_decimal::UnsignedDecimal;
use icu_decimal::provider::{self as decimal, DecimalDigitsV1, DecimalSymbolsV1};
use icu_experimental::dimension::currency::CurrencyType;
use icu_experimental::dimension::provider::currency::extended::CurrencyExtendedDataV1;
use icu_experimental::dimension::provider::currency::fractions::CurrencyFractionsV1;
use icu_experimental::dimension::provider::currency::symbols::CurrencySymbolsV1;
use icu_experimental::dimension::provider::units::categorized_display_names::*;
use icu_experimental::provider::Baked;
use icu_locale::Locale;
use icu_plurals::{PluralCategory, PluralOperands, PluralRules, PluralRulesPreferences};

const CATEGORIES: [&str; 6] = ["zero", "one", "two", "few", "many", "other"];

/// A text for each of [`CATEGORIES`], and then one for exactly 1. ICU4X gives the form for a
/// number, so each category is asked for through a number that is in it.
fn plural_forms(locale: &Locale, form: impl Fn(PluralOperands, &PluralRules) -> String) -> Reply {
    // 1 and 0 come last, since they may have forms of their own.
    const SAMPLES: &str = "2 3 4 5 7 11 21 100 101 1000000 1.5 0.1 2.5 1 0";
    let Ok(rules) = PluralRules::try_new_cardinal(for_plurals(locale)) else {
        return Reply::UNDEFINED;
    };
    let sample_of = |category| {
        let samples = SAMPLES.split(' ').flat_map(str::parse::<UnsignedDecimal>);
        let mut samples = samples.map(|it| PluralOperands::from(&it));
        samples.find(|&it| name_of(rules.category_for(it)) == category)
    };
    let samples = CATEGORIES.map(|category| sample_of(category).unwrap_or_default());
    let samples = samples.into_iter().chain([1_u8.into()]);
    Reply::strings(samples.map(|number| form(number, &rules)))
}

/// `(locale, numberingSystem)`: the digits, the minus and plus signs, and the fewest digits that
/// may come before a separator of groups.
pub fn symbols(call: &dyn Arguments) -> Option<Reply> {
    let (locale, system) = (&locale(call)?, &call.string(1));
    let digits = load::<DecimalDigitsV1>(&decimal::Baked, &Locale::UNKNOWN, system)?;
    let symbols = load::<DecimalSymbolsV1>(&decimal::Baked, locale, system)
        .or_else(|| load(&decimal::Baked, locale, ""))?;
    let symbols = symbols.get();
    Some(Reply::List(vec![
        Reply::strings(digits.get().map(String::from)),
        Reply::string(symbols.minus_sign_prefix()),
        Reply::string(symbols.plus_sign_prefix()),
        Reply::number(symbols.grouping_sizes.min_grouping.into()),
    ]))
}

/// `(locale, display)`: rows of the first power of ten that a pattern is for, the power that it
/// stands for, and its forms.
pub fn compact_patterns(call: &dyn Arguments) -> Option<Reply> {
    let locale = &locale(call)?;
    let patterns = match call.string(1).as_str() {
        "long" => load::<decimal::DecimalCompactLongV1>(&decimal::Baked, locale, "")?.cast(),
        _ => load::<decimal::DecimalCompactShortV1>(&decimal::Baked, locale, "")?,
    };
    let rows = patterns.get().0.iter().map(|row| {
        let exponent = row.sized - row.variable.get_default().0.get();
        Reply::List(vec![
            Reply::number(row.sized.into()),
            Reply::number(exponent.into()),
            plural_forms(locale, |number, rules| {
                row.variable
                    .get(number, rules)
                    .1
                    .interpolate_to_string(["{0}"])
            }),
        ])
    });
    Some(Reply::List(rows.collect()))
}

/// `(locale, code, display)`: a symbol, or the forms of a name.
pub fn currency(call: &dyn Arguments) -> Option<Reply> {
    let (locale, code) = (&locale(call)?, call.string(1));
    let width = match call.string(2).as_str() {
        "symbol" => CurrencySymbolsV1::SHORT,
        "narrowSymbol" => CurrencySymbolsV1::NARROW,
        _ => {
            let names = load::<CurrencyExtendedDataV1>(&Baked, locale, &code)?;
            return Some(plural_forms(locale, |number, rules| {
                names.get().get(number, rules).to_owned()
            }));
        }
    };
    let symbol = load::<CurrencySymbolsV1>(&Baked, locale, &format!("{width}/{code}"))?;
    Some(Reply::string(symbol.get().as_str()))
}

/// `(code)`: how many digits follow the point.
pub fn currency_digits(call: &dyn Arguments) -> Option<Reply> {
    let table = load::<CurrencyFractionsV1>(&Baked, &Locale::UNKNOWN, "")?;
    let currency = CurrencyType::try_from_str(&call.string(0)).ok()?;
    Some(Reply::number(table.get().resolve(currency).digits.into()))
}

/// `(locale, name)`, with a name such as `short-meter`.
pub fn unit_patterns(call: &dyn Arguments) -> Option<Reply> {
    let (locale, name) = (&locale(call)?, &call.string(1));
    macro_rules! look_in {
        ($($table:ty),*) => {
            [$(load_with_origin::<$table>(&Baked, locale, name)
                .map(|(patterns, origin)| (patterns.cast::<UnitsNamesAreaCoreV1>(), origin))),*]
        };
    }
    // A unit is in one table or another, by whether a region uses it. The others inherit it.
    let found = look_in!(
        UnitsNamesAreaCoreV1,
        UnitsNamesAreaExtendedV1,
        UnitsNamesAreaOutlierV1,
        UnitsNamesDurationCoreV1,
        UnitsNamesDurationExtendedV1,
        UnitsNamesDurationOutlierV1,
        UnitsNamesLengthCoreV1,
        UnitsNamesLengthExtendedV1,
        UnitsNamesLengthOutlierV1,
        UnitsNamesMassCoreV1,
        UnitsNamesMassExtendedV1,
        UnitsNamesMassOutlierV1,
        UnitsNamesVolumeCoreV1,
        UnitsNamesVolumeExtendedV1,
        UnitsNamesVolumeOutlierV1
    );
    let (patterns, _) = found.into_iter().flatten().max_by_key(|(_, origin)| {
        let country = origin.region.map(|region| region.is_alphabetic());
        (
            !origin.language.is_unknown(),
            country,
            origin.script.is_some(),
        )
    })?;
    Some(plural_forms(locale, |number, rules| {
        patterns
            .get()
            .get(number, rules)
            .interpolate_to_string(["{0}"])
    }))
}

/// ICU4X would give `sr-Latn` the rules of no language, since its texts do not come from `sr`.
/// Of the regions, node gives only Portugal rules of its own.
fn for_plurals(locale: &Locale) -> PluralRulesPreferences {
    let mut language = locale.id.clone();
    language.script = None;
    language.region.take_if(|region| region.as_str() != "PT");
    (&language).into()
}

/// The second argument is `cardinal` or `ordinal`.
fn plural_rules(call: &dyn Arguments) -> Option<PluralRules> {
    let preferences = for_plurals(&locale(call)?);
    match call.string(1).as_str() {
        "ordinal" => PluralRules::try_new_ordinal(preferences).ok(),
        _ => PluralRules::try_new_cardinal(preferences).ok(),
    }
}

fn name_of(category: PluralCategory) -> &'static str {
    CATEGORIES[category as usize]
}

/// `(locale, type, digits)`, in which `1` and `1.0` may differ.
pub fn plural_category(call: &dyn Arguments) -> Option<Reply> {
    let digits: UnsignedDecimal = call.string(2).parse().ok()?;
    let number = PluralOperands::from(&digits);
    Some(Reply::string(name_of(
        plural_rules(call)?.category_for(number),
    )))
}

/// `(locale, type)`
pub fn plural_categories(call: &dyn Arguments) -> Option<Reply> {
    Some(Reply::strings(
        plural_rules(call)?.categories().map(name_of),
    ))
}
