//! Time zones, from the rules that node has. The system only says which zone it is in.

use super::{Arguments, HostCall, Reply};
use crate::warning::warn;
use icu_time::zone::iana::IanaParserExtended;
use std::sync::LazyLock;
use zoneinfo64::{ZONEINFO64_RES_FOR_TESTING as ICU_RULES, Zone, ZoneInfo64};

/// A line has a standard name, a daylight name, and the zones that go by them.
const NAMES: &str = include_str!("zones/names.txt");

/// These agree with `builtins/date/zone.js`. They are the years 1800 and 2500, in milliseconds.
const TABLE_START: i64 = -5_364_662_400_000;
const TABLE_END: i64 = 16_725_225_600_000;
const SPAN: i64 = 1 << 34;

/// ICU goes on using these names, which IANA has since replaced.
const OLDER_NAMES: &str = "Africa/Asmera America/Buenos_Aires America/Catamarca America/Coral_Harbour \
    America/Cordoba America/Godthab America/Indianapolis America/Jujuy America/Louisville \
    America/Mendoza Asia/Calcutta Asia/Katmandu Asia/Rangoon Asia/Saigon Atlantic/Faeroe Europe/Kiev \
    Pacific/Enderbury Pacific/Ponape Pacific/Truk";

static RULES: LazyLock<Option<ZoneInfo64>> =
    LazyLock::new(|| ZoneInfo64::try_from_u32s(ICU_RULES).ok());

pub const CALLS: &[HostCall] = &[
    HostCall::effectful("localZone", local_zone),
    HostCall::pure("canonicalZone", |call| {
        canonical_name(&call.string(0)).map_or(Reply::UNDEFINED, Reply::string)
    }),
    HostCall::pure("offsetInZone", offset_in_zone),
];

/// What `Intl` calls a zone, given any of its names in any case.
fn canonical_name(name: &str) -> Option<&'static str> {
    let parser = IanaParserExtended::new();
    let zone = parser.parse(name);
    RULES
        .as_ref()?
        .get(zone.normalized)
        .filter(|_| !zone.time_zone.is_unknown())?;
    if matches!(zone.canonical, "Etc/UTC" | "Etc/GMT") {
        return Some("UTC");
    }
    let is_same = |older: &&str| parser.parse(older).time_zone == zone.time_zone;
    Some(
        OLDER_NAMES
            .split(' ')
            .find(is_same)
            .unwrap_or(zone.canonical),
    )
}

/// `(name, time)`. The time and the reply are in seconds.
fn offset_in_zone(call: &dyn Arguments) -> Reply {
    let zone = RULES.as_ref().and_then(|rules| rules.get(&call.string(0)));
    zone.map_or(Reply::UNDEFINED, |zone| {
        Reply::number(
            zone.for_timestamp(call.number(1) as i64)
                .offset
                .seconds()
                .into(),
        )
    })
}

/// A time with one offset, which lasts until the next period starts.
struct Period {
    start: i64,
    offset_seconds: i32,
    is_daylight: bool,
}

/// `(setting)`, which is the value of `TZ` or `undefined`.
fn local_zone(call: &dyn Arguments) -> Reply {
    let Some(rules) = &*RULES else {
        return Reply::UNDEFINED;
    };
    let is_set = call.value(0) != lateral_vm_shader::value::Value::UNDEFINED;
    let setting = call.string(0);
    let setting = setting.strip_prefix(':').unwrap_or(&setting);
    let follows_system = !is_set || !is_zone_like(setting, rules);
    let system = || iana_time_zone::get_timezone().unwrap_or_else(|_| "UTC".to_owned());
    let name = match follows_system {
        true => system(),
        false => setting.to_owned(),
    };
    if let Some((zone, names)) = find(&name, rules) {
        return table(
            &periods_of(zone),
            names,
            &String::from_utf16_lossy(&zone.name().0),
        );
    }
    if follows_system {
        warn(format_args!(
            "the time zone {name} is not known, so UTC is used"
        ));
    }
    let offset_seconds = fixed_offset(&name, rules).unwrap_or(0);
    let (sign, minutes) = (
        if offset_seconds < 0 { '-' } else { '+' },
        offset_seconds.abs() / 60,
    );
    let name = format!("GMT{sign}{:02}:{:02}", minutes / 60, minutes % 60);
    let only = Period {
        start: i64::MIN,
        offset_seconds,
        is_daylight: false,
    };
    table(&[only], [&name, &name], "")
}

fn find<'a>(name: &str, rules: &'a ZoneInfo64) -> Option<(Zone<'a>, [&'static str; 2])> {
    let name = ["posix/", "right/"]
        .iter()
        .find_map(|folder| name.strip_prefix(folder))
        .unwrap_or(name);
    let names = NAMES.lines().find_map(|line| {
        let mut fields = line.split('|');
        let names = [fields.next()?, fields.next()?];
        fields
            .next()?
            .split(' ')
            .any(|zone| zone == name)
            .then_some(names)
    })?;
    Some((rules.get(name)?, names))
}

/// Node ignores a setting that spells out rules, as `CET-1CEST,M3.5.0,M10.5.0/3` does.
fn is_zone_like(setting: &str, rules: &ZoneInfo64) -> bool {
    let rest = setting.trim_start_matches(|letter: char| !letter.is_ascii_digit() && letter != ',');
    (rest.len() <= 2 && rest.bytes().all(|byte| byte.is_ascii_digit()))
        || rules.get(setting).is_some()
}

/// For a setting such as `JST-9`, whose hours count westwards, or the path of a zone's file. Node
/// takes only the standard offset from those.
fn fixed_offset(setting: &str, rules: &ZoneInfo64) -> Option<i32> {
    if setting.starts_with('/') {
        let path = std::fs::canonicalize(setting).ok()?;
        let (zone, _) = find(path.to_str()?.rsplit_once("zoneinfo/")?.1, rules)?;
        let standard = periods_of(zone).into_iter().rfind(|it| !it.is_daylight);
        return Some(standard?.offset_seconds);
    }
    let hours = setting.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
    let has_name = setting.len() - hours.len() >= 3;
    let hours: i32 = hours.parse().ok().filter(|_| has_name)?;
    Some(hours.clamp(-24, 24) * -3600)
}

fn periods_of(zone: Zone) -> Vec<Period> {
    let mut seconds = TABLE_START / 1000;
    let first = zone.for_timestamp(seconds);
    let mut periods = vec![Period {
        start: i64::MIN,
        offset_seconds: first.offset.seconds(),
        is_daylight: first.rule_applies,
    }];
    while let Some(next) = zone.next_transition(seconds, false)
        && next.since > seconds
        && seconds < TABLE_END / 1000
    {
        seconds = next.since;
        periods.push(Period {
            start: seconds * 1000,
            offset_seconds: next.offset.seconds(),
            is_daylight: next.rule_applies,
        });
    }
    periods
}

/// The lists that `builtins/date/zone.js` describes.
fn table(periods: &[Period], names: [&str; 2], id: &str) -> Reply {
    fn list(numbers: impl Iterator<Item = f64>) -> Reply {
        Reply::List(numbers.map(Reply::number).collect())
    }
    let later = &periods[1..];
    let last_start = later.last().map_or(TABLE_START, |last| last.start);
    let span_starts = (0..=(last_start - TABLE_START) / SPAN).map(|it| TABLE_START + it * SPAN);
    Reply::List(vec![
        list(
            later
                .iter()
                .map(|it| it.start as f64)
                .chain([f64::INFINITY]),
        ),
        list(periods.iter().map(|it| f64::from(it.offset_seconds) * 1e3)),
        list(periods.iter().map(|it| u8::from(it.is_daylight).into())),
        list(span_starts.map(|time| periods.partition_point(|it| it.start <= time) as f64)),
        Reply::strings(names),
        Reply::string(id),
    ])
}
