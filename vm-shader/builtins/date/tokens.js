// Cuts the text of a date into tokens. A reader holds the next one: its `kind`, `value` and `width`.

// Any other token's kind is the code of its one character.
const DATE_END = -1;
const DATE_NUMBER = -2;
const DATE_SPACE = -3;
const DATE_COMMENT = -4;
const DATE_MONTH = -5;
// Its value is the hours that it adds.
const DATE_AM_PM = -6;
// Its value is the hours east of UTC.
const DATE_ZONE = -7;
const DATE_T = -8;
const DATE_WORD = -9;

const UNIT_PLUS = 0x2b;
const UNIT_DASH = 0x2d;
const UNIT_DOT = 0x2e;
const UNIT_COLON = 0x3a;
const MOST_DATE_DIGITS = 9;

function newDateReader(text) {
  const reader = { text, at: 0, kind: DATE_END, value: 0, width: 0 };
  takeDateToken(reader);
  return reader;
}

function hoursOfZoneWord(word) {
  if (listHasWord(" z ut utc gmt ", word)) return 0;
  const place = word.length === 3 ? stringIndexOf("edt cdt mdt pdt est cst mst pst", word, 0) : -1;
  return place < 0 ? undefined : -4 - ((place >> 2) & 3) - (place >> 4);
}

// Only a month's name may go on past its third letter. Returns the end of the word.
function readDateWord(reader, text, at) {
  let word = "";
  for (let unit; (unit = __unit(text, at)) >= 0x41 && !isWhiteSpace(unit); at++) {
    if (word.length < 3) word += unitString(unit | 0x20);
  }
  const month = stringIndexOf("jan feb mar apr may jun jul aug sep oct nov dec", word, 0);
  reader.kind = DATE_WORD;
  if (month >= 0 && word.length === 3) {
    reader.kind = DATE_MONTH;
    reader.value = (month >> 2) + 1;
  } else if (word === "am" || word === "pm") {
    reader.kind = DATE_AM_PM;
    reader.value = word === "pm" ? 12 : 0;
  } else if (word === "t") {
    reader.kind = DATE_T;
  } else if (at - reader.at <= 3 && hoursOfZoneWord(word) !== undefined) {
    reader.kind = DATE_ZONE;
    reader.value = hoursOfZoneWord(word);
  }
  return at;
}

// Moves on to the next token, and returns the value of the one before.
function takeDateToken(reader) {
  const { text, value } = reader;
  let { at } = reader;
  let unit = __unit(text, at);
  if (unit >= 0x30 && unit <= 0x39) {
    let number = 0;
    for (let digits = 0; unit >= 0x30 && unit <= 0x39; unit = __unit(text, ++at)) {
      if (digits < MOST_DATE_DIGITS) number = number * 10 + unit - 0x30;
      if (number > 0) digits++;
    }
    reader.kind = DATE_NUMBER;
    reader.value = number;
  } else if (unit <= 0) {
    reader.kind = DATE_END;
  } else if (isWhiteSpace(unit)) {
    reader.kind = DATE_SPACE;
    at++;
  } else if (unit >= 0x41) {
    at = readDateWord(reader, text, at);
  } else if (unit === 0x28) {
    let depth = 0;
    do {
      if (unit === 0x28) depth++;
      else if (unit === 0x29) depth--;
      unit = __unit(text, ++at);
    } while (depth > 0 && unit > 0);
    reader.kind = DATE_COMMENT;
  } else {
    reader.kind = unit;
    at++;
  }
  reader.width = at - reader.at;
  reader.at = at;
  return value;
}

function skipDateToken(reader, kind) {
  if (reader.kind !== kind) return false;
  takeDateToken(reader);
  return true;
}

function isAtDigits(reader, width, least, most) {
  const { value } = reader;
  return reader.kind === DATE_NUMBER && reader.width === width && value >= least && value <= most;
}

function isAtSign(reader) {
  return reader.kind === UNIT_PLUS || reader.kind === UNIT_DASH;
}

function isAtLetterZ(reader) {
  return reader.kind === DATE_ZONE && reader.width === 1;
}

function takeSign(reader) {
  const sign = reader.kind === UNIT_DASH ? -1 : 1;
  takeDateToken(reader);
  return sign;
}

// The digits after a decimal point.
function takeMilliseconds(reader) {
  let width = __min(reader.width, MOST_DATE_DIGITS);
  let value = takeDateToken(reader);
  for (; width < 3; width++) value *= 10;
  for (; width > 3; width--) value = (value / 10) | 0;
  return value;
}
