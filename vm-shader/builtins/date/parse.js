// Reads dates as node does. It follows the ISO format as far as that goes, and then looser rules,
// for forms such as `Jan 5 2020 10:30 PM GMT+0100`. Each function returns whether the text may be valid.

const CLOCK_PARTS = 4;

function newDateParts() {
  return {
    // Up to three, in the order of the text.
    numbers: [],
    namedMonth: undefined,
    isIso: false,
    // The hour, minute, second and millisecond.
    clock: [],
    hoursAdded: undefined,
    // Without a sign the time is local.
    zoneSign: undefined,
    zoneHours: undefined,
    zoneMinutes: undefined,
  };
}

function setParsedZone(parts, sign, hours, minutes) {
  parts.zoneSign = sign;
  parts.zoneHours = hours;
  parts.zoneMinutes = minutes;
  return true;
}

function readIsoZone(reader, parts) {
  if (isAtLetterZ(reader)) return setParsedZone(parts, 1, takeDateToken(reader), 0);
  if (!isAtSign(reader)) return true;
  const sign = takeSign(reader);
  if (isAtDigits(reader, 4, 0, 2359)) {
    const both = takeDateToken(reader);
    return both % 100 < 60 && setParsedZone(parts, sign, (both / 100) | 0, both % 100);
  }
  if (!isAtDigits(reader, 2, 0, 23)) return false;
  const hours = takeDateToken(reader);
  if (!skipDateToken(reader, UNIT_COLON) || !isAtDigits(reader, 2, 0, 59)) return false;
  return setParsedZone(parts, sign, hours, takeDateToken(reader));
}

function readIsoClock(reader, parts) {
  const { clock } = parts;
  if (!isAtDigits(reader, 2, 0, 24)) return false;
  __append(clock, takeDateToken(reader));
  while (clock.length < 3 && skipDateToken(reader, UNIT_COLON)) {
    if (!isAtDigits(reader, 2, 0, 59)) return false;
    __append(clock, takeDateToken(reader));
  }
  if (clock.length === 3 && skipDateToken(reader, UNIT_DOT)) {
    if (reader.kind !== DATE_NUMBER || (clock[0] === 24 && reader.value > 0)) return false;
    __append(clock, takeMilliseconds(reader));
  }
  return clock.length > 1 && readIsoZone(reader, parts) && reader.kind === DATE_END;
}

function readIsoDate(reader, parts) {
  const { numbers } = parts;
  if (isAtSign(reader)) {
    const sign = takeSign(reader);
    if (!isAtDigits(reader, 6, 0, Infinity)) return true;
    const year = takeDateToken(reader);
    if (sign < 0 && year === 0) return true;
    __append(numbers, sign * year);
  } else if (isAtDigits(reader, 4, 0, Infinity)) {
    __append(numbers, takeDateToken(reader));
  } else {
    return true;
  }
  while (numbers.length < 3 && skipDateToken(reader, UNIT_DASH)) {
    if (!isAtDigits(reader, 2, 1, numbers.length === 1 ? 12 : 31)) return true;
    __append(numbers, takeDateToken(reader));
  }
  if (reader.kind === DATE_END) return (parts.isIso = setParsedZone(parts, 1, 0, 0));
  return !skipDateToken(reader, DATE_T) || (parts.isIso = readIsoClock(reader, parts));
}

function continuesClock(clock, number) {
  return clock.length === 3 ? number < 1000 : clock.length > 0 && clock.length < 3 && number < 60;
}

function endClock(clock, number) {
  if (clock.length < CLOCK_PARTS) __append(clock, number);
  while (clock.length < CLOCK_PARTS) __append(clock, 0);
}

// What comes after a number says what it is.
function readLooseNumber(reader, parts) {
  const { clock, numbers } = parts;
  const number = takeDateToken(reader);
  if (skipDateToken(reader, UNIT_COLON)) {
    if (__append(clock, number) > CLOCK_PARTS) return false;
    if (skipDateToken(reader, UNIT_COLON)) return __append(clock, 0) === 2;
    skipDateToken(reader, UNIT_DOT);
  } else if (skipDateToken(reader, UNIT_DOT) && continuesClock(clock, number)) {
    __append(clock, number);
    if (reader.kind !== DATE_NUMBER) return false;
    endClock(clock, takeMilliseconds(reader));
  } else if (parts.zoneHours !== undefined && parts.zoneMinutes === undefined && number < 60) {
    parts.zoneMinutes = number;
  } else if (continuesClock(clock, number)) {
    endClock(clock, number);
    const { kind } = reader;
    return kind === DATE_END || kind === DATE_SPACE || isAtLetterZ(reader) || isAtSign(reader);
  } else {
    skipDateToken(reader, UNIT_DASH);
    return __append(numbers, number) <= 3;
  }
  return true;
}

// `h`, `hh`, `hmm` or `hhmm`, or the hours before a colon.
function readLooseOffset(reader, parts) {
  const sign = takeSign(reader);
  const width = reader.kind === DATE_NUMBER ? reader.width : 0;
  const number = width > 0 ? takeDateToken(reader) : 0;
  if (reader.kind === UNIT_COLON) return setParsedZone(parts, sign, number, undefined);
  if (width <= 2) return width > 0 && setParsedZone(parts, sign, number, 0);
  return width <= 4 && setParsedZone(parts, sign, (number / 100) | 0, number % 100);
}

function readLooseDate(reader, parts) {
  let hasNumber = parts.numbers.length > 0;
  while (reader.kind !== DATE_END) {
    const { kind } = reader;
    const hasClock = parts.clock.length > 0;
    const takesOffset = hasClock || (parts.zoneHours === 0 && parts.zoneMinutes === 0);
    if (kind === DATE_NUMBER || (takesOffset && isAtSign(reader))) {
      if (!(kind === DATE_NUMBER ? readLooseNumber : readLooseOffset)(reader, parts)) return false;
      hasNumber = true;
      continue;
    }
    const value = takeDateToken(reader);
    if (kind === DATE_MONTH) {
      parts.namedMonth = value;
      skipDateToken(reader, UNIT_DASH);
    } else if (kind === DATE_AM_PM && hasClock) {
      parts.hoursAdded = value;
    } else if (kind === DATE_ZONE && hasNumber) {
      setParsedZone(parts, value < 0 ? -1 : 1, __abs(value), 0);
    } else if (kind <= DATE_AM_PM) {
      // Any other word must come before the first number, and apart from it.
      if (hasNumber || reader.kind === DATE_NUMBER) return false;
    } else if (hasNumber && (kind === UNIT_PLUS || kind === UNIT_DASH || kind === 0x29)) {
      return false;
    }
  }
  return true;
}

// Decides which numbers are the year, month and day. A missing one is 1, so a missing year is 2001.
function daysOfParts({ numbers, namedMonth, isIso }) {
  if (numbers.length === 0) return NaN;
  while (numbers.length < 3) __append(numbers, 1);
  const startsWithYear = isIso || numbers[0] < 1 || numbers[0] > 31;
  const last = namedMonth === undefined ? 2 : 1;
  let year = numbers[startsWithYear ? 0 : last];
  const month = namedMonth ?? numbers[startsWithYear ? 1 : 0];
  const day = numbers[startsWithYear ? last : last - 1];
  if (!isIso && year >= 0 && year < 100) year += year < 50 ? 2000 : 1900;
  return month >= 1 && month <= 12 && day >= 1 && day <= 31
    ? daysOfDate(year, month - 1, day)
    : NaN;
}

function clockOfParts({ clock, hoursAdded }) {
  endClock(clock, 0);
  let hour = clock[0];
  if (hoursAdded !== undefined) hour = hour > 12 ? NaN : (hour % 12) + hoursAdded;
  const time = clockOfFields(hour, clock[1], clock[2], clock[3]);
  return clock[1] < 60 && clock[2] < 60 && clock[3] < 1000 && time <= MS_PER_DAY ? time : NaN;
}

function parseDate(text) {
  const reader = newDateReader(flatten(text));
  const parts = newDateParts();
  if (!readIsoDate(reader, parts) || !readLooseDate(reader, parts)) return NaN;
  const time = daysOfParts(parts) * MS_PER_DAY + clockOfParts(parts);
  if (parts.zoneSign === undefined) return clipTime(localToUtc(time));
  const minutesEast = parts.zoneSign * (parts.zoneHours * 60 + (parts.zoneMinutes ?? 0));
  return clipTime(time - minutesEast * MS_PER_MINUTE);
}
