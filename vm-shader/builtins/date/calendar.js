// Converts between time values and the fields of the proleptic Gregorian calendar.

const MS_PER_MINUTE = 60000;
const MS_PER_HOUR = 3600000;
const MS_PER_DAY = 86400000;
const LATEST_TIME = 8.64e15;
// The calendar repeats every 400 years.
const DAYS_PER_ERA = 146097;
const MS_PER_ERA = DAYS_PER_ERA * MS_PER_DAY;
// Counting from this many eras before year 0 keeps every date positive and within 31 bits.
const ERAS_BEFORE_ZERO = 700;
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

function daysOfTime(time) {
  return __floor(time / MS_PER_DAY) | 0;
}

// The milliseconds since midnight.
function clockOfTime(time) {
  return (time - __floor(time / MS_PER_DAY) * MS_PER_DAY) | 0;
}

function weekdayOfDays(days) {
  return ((days % 7) + 11) % 7;
}

// One int, with five bits for the day, four for the month, and the year above them. The divisions
// are those of Neri and Schneider's "Euclidean affine functions".
function packedDateOfDays(days) {
  const quarters = 4 * (days + (DAYS_TO_EPOCH + ERAS_BEFORE_ZERO * DAYS_PER_ERA)) + 3;
  const century = (quarters / DAYS_PER_ERA) | 0;
  const inCentury = (quarters - century * DAYS_PER_ERA) | 3;
  const years = (inCentury / 1461) | 0;
  const dayOfYear = (inCentury - years * 1461) >> 2;
  const month = (2141 * dayOfYear + 1305) >> 16;
  const day = dayOfYear - ((979 * month + 18) >> 5) + 1;
  const year = 100 * century + years - 400 * ERAS_BEFORE_ZERO;
  return (
    (month < 10 ? (year << 9) | ((month + 2) << 5) : ((year + 1) << 9) | ((month - 10) << 5)) | day
  );
}

// Both are whole numbers, and the month may be out of range.
function daysOfMonthStart(year, month) {
  const months = year * 12 + month - 2;
  const marchYear = __floor(months / 12) | 0;
  const century = __floor(marchYear / 100) | 0;
  const leapDays = (marchYear >> 2) - century + (century >> 2);
  const dayOfYear = (979 * ((months - marchYear * 12) | 0) + 18) >> 5;
  return 365 * marchYear + leapDays + dayOfYear - DAYS_TO_EPOCH;
}

function fieldsOfTime(time) {
  const days = daysOfTime(time);
  const date = packedDateOfDays(days);
  const clock = clockOfTime(time);
  return [
    date >> 9,
    (date >> 5) & 15,
    date & 31,
    (clock / MS_PER_HOUR) | 0,
    ((clock / MS_PER_MINUTE) | 0) % 60,
    ((clock / 1000) | 0) % 60,
    clock % 1000,
    weekdayOfDays(days),
  ];
}

// It keeps NaN, so that an invalid field makes the whole time invalid.
function wholePart(number) {
  return number < 0 ? -__floor(-number) : __floor(number);
}

// MakeDay. The fields may be fractions or out of range.
function daysOfDate(year, month, day) {
  year = wholePart(year);
  month = wholePart(month);
  if (!(__abs(year) <= 1e6 && __abs(month) <= 1e7)) return NaN;
  return daysOfMonthStart(year, month) + wholePart(day) - 1;
}

// MakeTime.
function clockOfFields(hour, minute, second, millisecond) {
  const minutes = wholePart(hour) * MS_PER_HOUR + wholePart(minute) * MS_PER_MINUTE;
  return minutes + wholePart(second) * 1000 + wholePart(millisecond);
}

function clipTime(time) {
  return __abs(time) <= LATEST_TIME ? wholePart(time) + 0 : NaN;
}
