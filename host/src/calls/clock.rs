//! The wall clock and the local time zone. Times are milliseconds since 1970 in UTC.

use super::{HostCall, Reply};
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub const CALLS: &[HostCall] = &[
    HostCall::effectful("wallClock", |_| {
        Reply::number(Timestamp::now().as_millisecond() as f64)
    }),
    HostCall::pure("zoneOffset", |call| {
        let offset = TimeZone::system().to_offset(timestamp(call.number(0)));
        Reply::number(f64::from(offset.seconds()) * 1000.0)
    }),
    HostCall::pure("zoneAbbreviation", |call| {
        Reply::string(
            TimeZone::system()
                .to_offset_info(timestamp(call.number(0)))
                .abbreviation(),
        )
    }),
];

/// Dates reach further than the zone rules do, so distant ones take the nearest known offset.
fn timestamp(time: f64) -> Timestamp {
    let nearest = if time < 0.0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    };
    Timestamp::from_millisecond(time as i64).unwrap_or(nearest)
}
