// Text as numbers. The host reads the few that double arithmetic cannot settle.

const LARGEST_SAFE_INTEGER = 9007199254740991;
const NOT_A_DIGIT = 36;

// What a unit is worth as a digit in any radix.
function digitWorth(unit) {
  if (unit >= 48 && unit <= 57) return unit - 48;
  const letter = unit | 32;
  return letter >= 97 && letter <= 122 ? letter - 87 : NOT_A_DIGIT;
}

// Where the run of digits that begins at `start` ends.
function digitRunEnd(text, start, radix) {
  while (digitWorth(__unit(text, start)) < radix) start++;
  return start;
}

// The radix that a leading 0x, 0o or 0b at `start` announces, or 10.
function announcedRadix(text, start) {
  if (__unit(text, start) !== 48) return 10;
  const letter = __unit(text, start + 1) | 32;
  if (letter === 120) return 16;
  if (letter === 111) return 8;
  return letter === 98 ? 2 : 10;
}

// 1 if there is a + or - at `index`, else 0.
function signWidth(text, index) {
  const unit = __unit(text, index);
  return unit === 43 || unit === 45 ? 1 : 0;
}

// The value of the digits from `start` to `end`, or NaN if there are none.
function digitRunValue(text, start, end, radix) {
  if (start === end) return NaN;
  let value = 0;
  for (let i = start; i < end; i++) value = value * radix + digitWorth(__unit(text, i));
  if (value <= LARGEST_SAFE_INTEGER) return value;
  if (radix === 10) return longDecimalValue(text, start, end, 0);
  return __host.parseDigits(resolveRope(substring(text, start, end)), radix);
}

// The decimal literal at the start of `text`, or NaN if there is none. With `mustFill`, nothing
// may follow it.
function decimalPrefixValue(text, mustFill) {
  const start = signWidth(text, 0);
  const sign = __unit(text, 0) === 45 ? -1 : 1;
  let end = start;
  let point = -1;
  let digits = 0;
  for (; ; end++) {
    const unit = __unit(text, end);
    if (unit >= 48 && unit <= 57) digits = digits * 10 + (unit - 48);
    else if (unit === 46 && point < 0) point = end;
    else break;
  }
  if (end - start === (point < 0 ? 0 : 1)) {
    const wordEnd = mustFill ? text.length : __min(start + 8, text.length);
    return substring(text, start, wordEnd) === "Infinity" ? sign * Infinity : NaN;
  }

  const digitsEnd = end;
  let exponent = point < 0 ? 0 : point + 1 - end;
  if ((__unit(text, end) | 32) === 101) {
    const first = end + 1 + signWidth(text, end + 1);
    const last = digitRunEnd(text, first, 10);
    if (last > first) {
      const written = digitRunValue(text, first, last, 10);
      exponent += __unit(text, end + 1) === 45 ? -written : written;
      end = last;
    }
  }
  if (mustFill && end < text.length) return NaN;
  return sign * decimalValue(text, start, digitsEnd, digits, exponent);
}

function stringToNumber(string) {
  const text = trimString(string);
  if (text.length === 0) return 0;
  const radix = announcedRadix(text, 0);
  if (radix === 10) return decimalPrefixValue(text, true);
  const end = digitRunEnd(text, 2, radix);
  return end === text.length ? digitRunValue(text, 2, end, radix) : NaN;
}

function parseFloat(string) {
  return decimalPrefixValue(trimString(toText(string)), false);
}

function parseInt(string, radix) {
  const text = trimString(`${string}`);
  radix = radix === undefined ? 0 : +radix | 0;
  let start = signWidth(text, 0);
  if ((radix === 0 || radix === 16) && announcedRadix(text, start) === 16) {
    radix = 16;
    start += 2;
  } else if (radix === 0) {
    radix = 10;
  } else if (radix < 2 || radix > 36) {
    return NaN;
  }
  const value = digitRunValue(text, start, digitRunEnd(text, start, radix), radix);
  return __unit(text, 0) === 45 ? -value : value;
}
