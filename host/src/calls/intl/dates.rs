//! The names of months, days, eras and time zones.

use super::{Arguments, Reply, load, locale};
use icu_datetime::NoCalendarFormatter;
use icu_datetime::fieldsets::zone;
use icu_datetime::provider::Baked;
use icu_datetime::provider::names::*;
use icu_time::TimeZone;
use icu_time::zone::{UtcOffset, ZoneNameTimestamp};

/// `(locale, field, width)`, where the field is a pattern's letter, and the width is ICU4X's code.
pub fn names(call: &dyn Arguments) -> Option<Reply> {
    let (locale, width) = (&locale(call)?, &call.string(2));
    Some(match call.string(1).as_str() {
        "G" => match load::<DatetimeNamesYearGregorianV1>(&Baked, locale, width)?.get() {
            YearNames::FixedEras(names) => Reply::strings(names.iter()),
            _ => return None,
        },
        "M" => match load::<DatetimeNamesMonthGregorianV1>(&Baked, locale, width)?.get() {
            MonthNames::Linear(names) => Reply::strings(names.iter()),
            _ => return None,
        },
        "E" => {
            let days = load::<DatetimeNamesWeekdayV1>(&Baked, locale, width)?;
            Reply::strings(days.get().names.iter())
        }
        _ => return None,
    })
}

/// `(locale, zone, field, time, offset)`, where the field is `z` or `zzzz`, and times are in seconds.
/// It gives no offset for a zone that has no name, since ICU4X writes those in another way than node.
pub fn zone_title(call: &dyn Arguments) -> Option<Reply> {
    let preferences = locale(call)?.into();
    let offset = UtcOffset::from_seconds_unchecked(call.number(4) as i32);
    let zone = TimeZone::from_iana_id(&call.string(1))
        .with_offset(Some(offset))
        .with_zone_name_timestamp(ZoneNameTimestamp::from_epoch_seconds(call.number(3) as i64));
    macro_rules! title {
        ($style:expr) => {
            NoCalendarFormatter::try_new(preferences, $style)
                .ok()?
                .format(&zone)
                .to_string()
        };
    }
    let (title, offset) = match call.string(2).as_str() {
        "z" => (
            title!(zone::SpecificShort),
            title!(zone::LocalizedOffsetShort),
        ),
        _ => (
            title!(zone::SpecificLong),
            title!(zone::LocalizedOffsetLong),
        ),
    };
    (title != offset).then(|| Reply::string(&title))
}
