//! The order of `localeCompare`, which is ICU's, as node's is.

mod han;

use super::{Arguments, HostCall, Reply};
use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering, CollationType};
use icu_collator::{Collator, CollatorBorrowed, CollatorPreferences};
use icu_locale_core::Locale;
use std::cell::RefCell;
use std::cmp::Ordering;

pub const CALLS: &[HostCall] = &[
    HostCall::pure("collate", collate),
    HostCall::pure("defaultLocale", |_| {
        Reply::string(&locale_of_environment().unwrap_or_else(|| "en-US".to_owned()))
    }),
];

/// A setting such as `sv_SE.UTF-8` gives `sv-SE`. `C` and `POSIX` name no locale, and node takes an
/// empty one for the root locale.
fn locale_of_environment() -> Option<String> {
    let mut variables = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter();
    let setting = variables.find_map(|name| std::env::var(name).ok())?;
    if setting.is_empty() {
        return Some("und".to_owned());
    }
    let tag = setting.split(['.', '@']).next()?.replace('_', "-");
    Some(Locale::try_from_str(&tag).ok()?.to_string())
}

struct Order {
    collator: CollatorBorrowed<'static>,
    has_own_han_order: bool,
}

impl Order {
    fn compare(&self, a: &[u16], b: &[u16]) -> Ordering {
        if self.has_own_han_order {
            return self.collator.compare_utf16(a, b);
        }
        let [a, b] = [a, b].map(han::in_stroke_order);
        self.collator.compare_utf16(&a, &b)
    }
}

thread_local! {
    /// A sort asks for the same order many times over.
    static LATEST: RefCell<Option<(Vec<u16>, Order)>> = const { RefCell::new(None) };
}

/// `(a, b, settings)`: -1, 0 or 1, or `undefined` if the locale is not valid.
fn collate(call: &dyn Arguments) -> Reply {
    LATEST.with_borrow_mut(|latest| {
        let settings = call.text(2);
        if latest.as_ref().is_none_or(|(known, _)| known != settings) {
            *latest = order_for(&call.string(2)).map(|order| (settings.to_owned(), order));
        }
        latest.as_ref().map_or(Reply::UNDEFINED, |(_, order)| {
            Reply::number((order.compare(call.text(0), call.text(1)) as i8).into())
        })
    })
}

/// `settings` has the options as words such as `numeric=true`, then a space and the locale.
fn order_for(settings: &str) -> Option<Order> {
    let (words, locale) = settings.split_once(' ')?;
    let locale = Locale::try_from_str(locale).ok()?;
    let mut preferences = CollatorPreferences::from(&locale);
    let mut options = CollatorOptions::default();
    for word in words.split(',') {
        match word {
            "numeric=true" => preferences.numeric_ordering = Some(CollationNumericOrdering::True),
            "numeric=false" => preferences.numeric_ordering = Some(CollationNumericOrdering::False),
            "caseFirst=upper" => preferences.case_first = Some(CollationCaseFirst::Upper),
            "caseFirst=lower" => preferences.case_first = Some(CollationCaseFirst::Lower),
            "caseFirst=false" => preferences.case_first = Some(CollationCaseFirst::False),
            "sensitivity=base" => options.strength = Some(Strength::Primary),
            "sensitivity=accent" => options.strength = Some(Strength::Secondary),
            "sensitivity=case" => {
                options.strength = Some(Strength::Primary);
                options.case_level = Some(CaseLevel::On);
            }
            "ignorePunctuation=true" => {
                options.alternate_handling = Some(AlternateHandling::Shifted)
            }
            _ => {
                let name = word
                    .strip_prefix("collation=")
                    .and_then(|name| name.parse().ok());
                if let Some(kind) = name.and_then(|name| CollationType::try_from(&name).ok()) {
                    preferences.collation_type = Some(kind);
                }
            }
        }
    }
    Some(Order {
        collator: Collator::try_new(preferences, options).ok()?,
        has_own_han_order: matches!(locale.id.language.as_str(), "ja" | "ko" | "yue" | "zh"),
    })
}
