// Converts between time values and the fields of the proleptic Gregorian calendar.

const MS_PER_MINUTE = 60000;
const MS_PER_HOUR = 3600000;
const MS_PER_DAY = 86400000;
const LATEST_TIME = 8.64e15;
// The calendar repeats every 400 years.
const DAYS_PER_ERA = 146097;
// From 1 March of year 0. Years are counted from March here, so that a leap day comes last.
const DAYS_TO_EPOCH = 719468;

// Positions in a list of fields.
const FIELD_YEAR = 0;
const FIELD_MONTH = 1;
const FIELD_DAY = 2;
const FIELD_HOUR = 3;
const FIELD_MINUTE = 4;
const FIELD_SECOND = 5;
const FIELD_MILLISECOND = 6;
const FIELD_WEEKDAY = 7;

function daysBeforeMarchYear(year) {
  return 365 * year + __floor(year / 4) - __floor(year / 100) + __floor(year / 400);
}

function daysBeforeMarchMonth(month) {
  return __floor((153 * month + 2) / 5);
}

function fieldsOfTime(time) {
  const days = __floor(time / MS_PER_DAY);
  const clock = (time - days * MS_PER_DAY) | 0;
  const sinceMarch = days + DAYS_TO_EPOCH;
  let year = __floor((sinceMarch * 400) / DAYS_PER_ERA) + 1;
  while (daysBeforeMarchYear(year) > sinceMarch) year--;
  const dayOfYear = sinceMarch - daysBeforeMarchYear(year);
  const month = __floor((5 * dayOfYear + 2) / 153);
  return [
    month < 10 ? year : year + 1,
    (month + 2) % 12,
    dayOfYear - daysBeforeMarchMonth(month) + 1,
    __floor(clock / MS_PER_HOUR),
    __floor(clock / MS_PER_MINUTE) % 60,
    __floor(clock / 1000) % 60,
    clock % 1000,
    ((days % 7) + 11) % 7,
  ];
}

// Fields may be fractions or out of range. The result is not yet clipped.
function timeOfFields(fields) {
  const whole = [];
  for (let k = FIELD_YEAR; k <= FIELD_MILLISECOND; k++) {
    if (fields[k] - fields[k] !== 0) return NaN;
    __append(whole, toIntegerOrInfinity(fields[k]));
  }
  if (__abs(whole[FIELD_YEAR]) > 1e6 || __abs(whole[FIELD_MONTH]) > 1e7) return NaN;
  const months = whole[FIELD_YEAR] * 12 + whole[FIELD_MONTH] - 2;
  const year = __floor(months / 12);
  const firstDay = daysBeforeMarchYear(year) + daysBeforeMarchMonth(months - year * 12);
  const days = firstDay - DAYS_TO_EPOCH + whole[FIELD_DAY] - 1;
  const minutes = whole[FIELD_HOUR] * MS_PER_HOUR + whole[FIELD_MINUTE] * MS_PER_MINUTE;
  return days * MS_PER_DAY + (minutes + whole[FIELD_SECOND] * 1000 + whole[FIELD_MILLISECOND]);
}

function clipTime(time) {
  return __abs(time) <= LATEST_TIME ? toIntegerOrInfinity(time) + 0 : NaN;
}

function utcToLocal(time) {
  return time + __host.zoneOffset(time);
}

// A local time that is skipped or repeated takes the offset from before the change.
function localToUtc(local) {
  if (!(__abs(local) <= LATEST_TIME + MS_PER_DAY)) return NaN;
  const before = __host.zoneOffset(local - MS_PER_DAY);
  if (__host.zoneOffset(local - before) === before) return local - before;
  const after = __host.zoneOffset(local + MS_PER_DAY);
  return local - (__host.zoneOffset(local - after) === after ? after : before);
}
