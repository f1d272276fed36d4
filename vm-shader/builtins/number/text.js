// Numbers to text and back. The cases that plain arithmetic gets exactly right stay here, so that
// GPU lanes can run them, and the host does the rest.

const LARGEST_SAFE_INTEGER = 9007199254740991;
const NOT_A_DIGIT = 36;

function numberToString(x) {
  if (__hasTag(x, TAG_INT) && x >= 0) {
    if (x < 10) return "0123456789"[x];
    let length = 2;
    if (x >= 1e5) length = x < 1e7 ? (x < 1e6 ? 6 : 7) : x < 1e8 ? 8 : x < 1e9 ? 9 : 10;
    else if (x >= 100) length = x < 1000 ? 3 : x < 1e4 ? 4 : 5;
    const text = __allocate(KIND_STRING, length);
    do {
      __setUnit(text, --length, (x % 10) + 48);
      x = (x / 10) | 0;
    } while (length > 0);
    return text;
  }
  if (__floor(x) === x && __abs(x) <= LARGEST_SAFE_INTEGER) return safeIntegerToString(x, 10);
  if (x - x === 0) return __host.numberToString(x);
  if (x !== x) return "NaN";
  return x > 0 ? "Infinity" : "-Infinity";
}

function safeIntegerToString(x, radix) {
  if (x >= 0 && x < 10 && x < radix) return unitString((x + 48) | 0);
  let rest = __abs(x);
  const start = x < 0 ? 1 : 0;
  let length = start + 1;
  for (let limit = radix; limit <= rest; limit *= radix) length++;
  const text = __allocate(KIND_STRING, length);
  if (x < 0) __setUnit(text, 0, 45);
  while (length > start) {
    // Below 2^53 a quotient never rounds up to the next whole number.
    const quotient = __floor(rest / radix);
    const digit = (rest - quotient * radix) | 0;
    __setUnit(text, --length, digitUnit(digit));
    rest = quotient;
  }
  return text;
}

function digitUnit(digit) {
  return (digit < 10 ? digit + 48 : digit + 87) | 0;
}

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

  // While the digits and the power of ten are both exact, one operation rounds correctly.
  if (digits > LARGEST_SAFE_INTEGER || exponent > 22 || exponent < -22) {
    return __host.parseDecimal(resolveRope(substring(text, 0, end)));
  }
  let power = 1;
  for (let i = __abs(exponent); i > 0; i--) power *= 10;
  return sign * (exponent < 0 ? digits / power : digits * power);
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
  const text = trimString(toText(string));
  radix = +radix | 0;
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
