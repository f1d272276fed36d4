// The local time zone. It is a table in the heap, so local time needs no host call.

// The table runs from 1800 to 2500. From 2100 on, every zone's rules repeat with the calendar.
const ZONE_TABLE_START = -5364662400000;
const ZONE_TABLE_END = 16725225600000;
const ZONE_SPAN = 17179869184;

// The table's blocks. The first three have an entry for each period with one offset.
const ZONE_ENDS = 1;
const ZONE_OFFSETS = 2;
const ZONE_IS_DAYLIGHT = 3;
// For each span of about half a year, the period in which it starts.
const ZONE_FIRST_PERIODS = 4;
// The standard name and the daylight name.
const ZONE_NAMES = 5;
// Its name among the rules, or "" if it is only an offset.
const ZONE_ID = 6;

// `undefined` until a script first needs local time.
let localZone = undefined;

// `setting` is the value of `TZ`, if there is one.
function chooseZone(setting) {
  localZone = __host.localZone(setting) ?? throwUnsupported("time zones in this build");
  return localZone;
}

// The npm package lends the zone of the node around it, whose rules may be of another year.
let borrowedZone = undefined;

function borrowZone(offsetAt, toUtc, nameAt) {
  borrowedZone = { offsetAt, toUtc, nameAt };
}

function currentZone() {
  return localZone ?? chooseZone(__host.environmentVariable("TZ"));
}

function withinZoneTable(time) {
  if (time < ZONE_TABLE_END) return time;
  return ZONE_TABLE_END - MS_PER_ERA + ((time - ZONE_TABLE_END) % MS_PER_ERA);
}

function periodAt(zone, time) {
  const firstPeriods = __load(zone, ZONE_FIRST_PERIODS);
  const spanCount = __length(firstPeriods);
  const span = time > ZONE_TABLE_START ? ((time - ZONE_TABLE_START) / ZONE_SPAN) | 0 : 0;
  const ends = __load(zone, ZONE_ENDS);
  let period = __load(firstPeriods, span < spanCount ? span + 1 : spanCount) | 0;
  while (time >= __load(ends, period)) period++;
  return period;
}

function zoneOffset(time) {
  if (borrowedZone !== undefined) return borrowedZone.offsetAt(time);
  const zone = currentZone();
  const offsets = __load(zone, ZONE_OFFSETS);
  return __load(offsets, __length(offsets) === 1 ? 1 : periodAt(zone, withinZoneTable(time)));
}

function utcToLocal(time) {
  return time + zoneOffset(time);
}

// A local time that is skipped or repeated takes the offset from before the change.
function localToUtc(local) {
  if (!(__abs(local) <= LATEST_TIME + MS_PER_DAY)) return NaN;
  if (borrowedZone !== undefined) return borrowedZone.toUtc(local);
  const zone = currentZone();
  const offsets = __load(zone, ZONE_OFFSETS);
  const last = __length(offsets);
  if (last === 1) return local - __load(offsets, 1);
  const ends = __load(zone, ZONE_ENDS);
  const time = withinZoneTable(local);
  let period = periodAt(zone, time - MS_PER_DAY);
  for (; period < last; period++) {
    const sinceEnd = time - __load(ends, period);
    if (sinceEnd < __load(offsets, period) || sinceEnd < __load(offsets, period + 1)) break;
  }
  return local - __load(offsets, period);
}

// The same day and time in a year from 2008 to 2035 that has the same calendar.
function timeInEquivalentYear(time) {
  const { 0: year, 1: month, 2: day } = fieldsOfTime(time);
  const newYear = daysOfMonthStart(year, 0);
  const isLeap = daysOfMonthStart(year + 1, 0) - newYear === 366;
  const recent = (isLeap ? 1956 : 1967) + ((weekdayOfDays(newYear) * 12) % 28);
  const days = daysOfMonthStart(2008 + ((recent + 3 * 28 - 2008) % 28), month) + day - 1;
  return days * MS_PER_DAY + clockOfTime(time);
}

// The names are English, and node's follow the locale. They are only a remark in a date's text, so
// that is worth a warning and not an error.
let owesNameWarning = defaultLocale !== "en" && !stringHasAt(defaultLocale, "en-", 0);

// Node asks about daylight time only for times that fit in 31 bits of seconds.
function zoneName(time) {
  if (borrowedZone !== undefined) return borrowedZone.nameAt(time);
  if (owesNameWarning) {
    owesNameWarning = false;
    const warning = `time zones have English names, and not those of the locale "${defaultLocale}"`;
    writeOutput(STDERR, `lateral: warning: ${warning}\n`);
  }
  if (time < 0 || time > 0x7fffffff * 1000) time = timeInEquivalentYear(time);
  const zone = currentZone();
  const isDaylight = __load(__load(zone, ZONE_IS_DAYLIGHT), periodAt(zone, time));
  return __load(__load(zone, ZONE_NAMES), isDaylight ? 2 : 1);
}
