// Reads dates: the ISO format, and the looser forms such as `Jan 5 2020 10:30 PM GMT+0100`.
// A reader is `{text, at}`.

function takeCharacter(reader, character) {
  if (__unit(reader.text, reader.at) !== __unit(character, 0)) return false;
  reader.at++;
  return true;
}

function digitsAhead({ text, at }) {
  let end = at;
  while (__unit(text, end) >= 0x30 && __unit(text, end) <= 0x39) end++;
  return end - at;
}

// NaN unless exactly `count` digits come next.
function takeDigits(reader, count = digitsAhead(reader)) {
  if (count === 0 || digitsAhead(reader) !== count) return NaN;
  reader.at += count;
  return +substring(reader.text, reader.at - count, reader.at);
}

function takeSign(reader) {
  if (takeCharacter(reader, "+")) return 1;
  return takeCharacter(reader, "-") ? -1 : 0;
}

// Reads what follows `hour:`. `width` is the number of digits in each part, if it is fixed.
function takeClock(reader, fields, hour, width) {
  fields[FIELD_HOUR] = hour;
  fields[FIELD_MINUTE] = takeDigits(reader, width);
  if (!takeCharacter(reader, ":")) return;
  fields[FIELD_SECOND] = takeDigits(reader, width);
  if (!takeCharacter(reader, ".")) return;
  const start = reader.at;
  const count = digitsAhead(reader);
  reader.at += count;
  const fraction = substring(reader.text, start, reader.at) + "00";
  fields[FIELD_MILLISECOND] = count === 0 ? NaN : +substring(fraction, 0, 3);
}

// `hh`, `hhmm` or `hh:mm`, in minutes.
function takeZoneMinutes(reader) {
  const count = digitsAhead(reader);
  const number = takeDigits(reader);
  if (count > 2) return count > 4 ? NaN : __floor(number / 100) * 60 + (number % 100);
  return number * 60 + (takeCharacter(reader, ":") ? takeDigits(reader) : 0);
}

// `zone` is in minutes east of UTC, or `undefined` for local time.
function timeOfParsedFields(fields, zone) {
  const pastHour = fields[FIELD_MINUTE] + fields[FIELD_SECOND] + fields[FIELD_MILLISECOND];
  const isDay =
    fields[FIELD_MONTH] >= 0 &&
    fields[FIELD_MONTH] < 12 &&
    fields[FIELD_DAY] >= 1 &&
    fields[FIELD_DAY] <= 31;
  const isHour = fields[FIELD_HOUR] < 24 || (fields[FIELD_HOUR] === 24 && pastHour === 0);
  if (!isDay || !isHour || fields[FIELD_MINUTE] > 59 || fields[FIELD_SECOND] > 59) return NaN;
  const time = timeOfFields(fields);
  return clipTime(zone === undefined ? localToUtc(time) : time - zone * MS_PER_MINUTE);
}

// `undefined` if the text is not in this format.
function parseIsoDate(reader) {
  const sign = takeSign(reader);
  const year = sign === 0 ? takeDigits(reader, 4) : sign * takeDigits(reader, 6);
  if (sign < 0 && year === 0) return NaN;
  const fields = [year, 0, 1, 0, 0, 0, 0];
  if (takeCharacter(reader, "-")) {
    fields[FIELD_MONTH] = takeDigits(reader, 2) - 1;
    if (takeCharacter(reader, "-")) fields[FIELD_DAY] = takeDigits(reader, 2);
  }
  if (!(year + fields[FIELD_MONTH] + fields[FIELD_DAY] < Infinity)) return undefined;
  if (reader.at === reader.text.length) return timeOfParsedFields(fields, 0);
  if (!takeCharacter(reader, "T") && !takeCharacter(reader, "t")) return undefined;
  const hour = takeDigits(reader, 2);
  if (!takeCharacter(reader, ":")) return NaN;
  takeClock(reader, fields, hour, 2);
  let zone;
  const zoneSign = takeSign(reader);
  if (zoneSign !== 0) {
    if (reader.text.length - reader.at < 4) return NaN;
    zone = zoneSign * takeZoneMinutes(reader);
  } else if (takeCharacter(reader, "Z") || takeCharacter(reader, "z")) {
    zone = 0;
  }
  if (reader.at < reader.text.length || __abs(zone ?? 0) >= 24 * 60) return NaN;
  return timeOfParsedFields(fields, zone);
}

const ZONE_HOURS = {
  __proto__: null,
  Z: 0,
  Ut: 0,
  Utc: 0,
  Gmt: 0,
  Edt: -4,
  Est: -5,
  Cdt: -5,
  Cst: -6,
  Mdt: -6,
  Mst: -7,
  Pdt: -7,
  Pst: -8,
};

// The next run of letters, capitalized like `Jan`.
function takeWord(reader) {
  let word = "";
  for (; ; reader.at++) {
    const small = __unit(reader.text, reader.at) | 0x20;
    if (small < 0x61 || small > 0x7a) return word;
    word += unitString(word === "" ? small - 0x20 : small);
  }
}

// Notes what `word` says in `found`. Unknown words may only come before the first number.
function applyDateWord(found, word) {
  const month = word.length < 3 ? -1 : stringIndexOf(MONTH_NAMES, substring(word, 0, 3), 0);
  const { fields } = found;
  if (month >= 0) {
    found.month = month / 3;
  } else if (found.hasClock && (word === "Am" || word === "Pm")) {
    if (fields[FIELD_HOUR] > 12) return false;
    fields[FIELD_HOUR] = (fields[FIELD_HOUR] % 12) + (word === "Pm" ? 12 : 0);
  } else if (found.numbers.length > 0 || found.hasClock) {
    if (!(word in ZONE_HOURS)) return false;
    found.zone = ZONE_HOURS[word] * 60;
  }
  return true;
}

// Decides which numbers are the year, month and day. A missing year is 2001, as in node.
function placeDateNumbers({ fields, numbers, month }) {
  const count = numbers.length;
  while (numbers.length < 3) __append(numbers, 1);
  const startsWithYear = numbers[0] < 1 || numbers[0] > 31;
  let year;
  if (month === undefined) {
    year = numbers[startsWithYear ? 0 : 2];
    fields[FIELD_MONTH] = numbers[startsWithYear ? 1 : 0] - 1;
    fields[FIELD_DAY] = numbers[startsWithYear ? 2 : 1];
  } else {
    year = numbers[startsWithYear ? 0 : 1];
    fields[FIELD_MONTH] = month;
    fields[FIELD_DAY] = numbers[startsWithYear ? 1 : 0];
  }
  if (year < 100) year += year < 50 ? 2000 : 1900;
  fields[FIELD_YEAR] = count === 0 || count > 3 ? NaN : year;
}

function parseLooseDate(reader) {
  const fields = [0, 0, 1, 0, 0, 0, 0];
  const found = { fields, numbers: [], month: undefined, zone: undefined, hasClock: false };
  const { text } = reader;
  while (reader.at < text.length) {
    const word = takeWord(reader);
    if (word !== "") {
      if (!applyDateWord(found, word)) return NaN;
    } else if (digitsAhead(reader) > 0) {
      const number = takeDigits(reader);
      if (takeCharacter(reader, ":")) {
        if (found.hasClock) return NaN;
        takeClock(reader, fields, number, undefined);
        found.hasClock = true;
      } else {
        __append(found.numbers, number);
      }
    } else if (takeCharacter(reader, "(")) {
      reader.at = stringIndexOf(text, ")", reader.at) + 1 || text.length;
    } else {
      const sign = found.hasClock || found.zone === 0 ? takeSign(reader) : 0;
      if (sign === 0) reader.at++;
      else found.zone = sign * takeZoneMinutes(reader);
    }
  }
  placeDateNumbers(found);
  return timeOfParsedFields(fields, found.zone);
}

function parseDate(text) {
  return parseIsoDate({ text, at: 0 }) ?? parseLooseDate({ text, at: 0 });
}
