// Numbers as text.

const TWO_TO_THE_53 = 9007199254740992;

function numberToString(x) {
  return __hasTag(x, TAG_INT) && x >= 0 ? naturalToString(x) : otherNumberToString(x);
}

// For an int that is not negative.
function naturalToString(x) {
  if (x < 10) return "0123456789"[x];
  let length = 2;
  if (x >= 1e5) length = x < 1e7 ? (x < 1e6 ? 6 : 7) : x < 1e8 ? 8 : x < 1e9 ? 9 : 10;
  else if (x >= 100) length = x < 1000 ? 3 : x < 1e4 ? 4 : 5;
  const text = __allocate(KIND_STRING, length);
  writeDigits(text, 0, length, x);
  return text;
}

// Writes the last digits of an int into a new flat string.
function writeDigits(text, start, end, value) {
  while (end > start) {
    const rest = (value / 10) | 0;
    __setUnit(text, --end, (value - rest * 10 + 48) | 0);
    value = rest;
  }
}

function otherNumberToString(x) {
  if (__floor(x) === x && __abs(x) <= LARGEST_SAFE_INTEGER) return safeIntegerToString(x, 10);
  if (x !== x) return "NaN";
  if (x - x !== 0) return x > 0 ? "Infinity" : "-Infinity";
  return decimalText(x < 0, shortestDecimal(__abs(x)), 21);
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
    __setUnit(text, --length, digitUnit((rest - quotient * radix) | 0));
    rest = quotient;
  }
  return text;
}

function digitUnit(digit) {
  return (digit < 10 ? digit + 48 : digit + 87) | 0;
}

// It has an exponent if it is tiny, or if it has over `mostWhole` digits before the point.
function decimalText(isNegative, decimal, mostWhole) {
  if (decimal.point < -5 || decimal.point > mostWhole) return exponentialText(isNegative, decimal);
  return positionalText(isNegative, decimal.digits, decimal.point);
}

function exponentialText(isNegative, decimal) {
  const exponent = decimal.point - 1;
  return `${positionalText(isNegative, decimal.digits, 1)}${exponent < 0 ? "e" : "e+"}${exponent}`;
}

// Puts the point after `point` of the flat `digits`, with zeros if that is beyond either end.
function positionalText(isNegative, digits, point) {
  const count = __length(digits);
  const start = isNegative ? 1 : 0;
  const wholeEnd = (start + (point > 0 ? point : 1)) | 0;
  const length = (point < count ? wholeEnd + 1 + count - point : wholeEnd) | 0;
  if (length === 1) return digits[0];
  const text = __allocate(KIND_STRING, length);
  const wholeCount = (point < 0 ? 0 : point < count ? point : count) | 0;
  const restStart = (length - count + wholeCount) | 0;
  if (isNegative) __setUnit(text, 0, 45);
  __copyUnits(text, start, digits, 0, wholeCount);
  for (let i = start + wholeCount; i < restStart; i++) __setUnit(text, i, 48);
  if (point < count) {
    __setUnit(text, wholeEnd, 46);
    __copyUnits(text, restStart, digits, wholeCount, count - wholeCount);
  }
  return text;
}

// A finite number in a radix other than 10. The specification leaves the last digits open, and
// these are node's: they stop once they identify the double.
function numberToRadix(x, radix) {
  const size = __abs(x);
  let whole = __floor(size);
  let rest = size - whole;
  let tolerance = __max(size / significandOf(size) / 2, 5e-324);
  const fraction = [];
  let carry = 0;
  while (carry === 0 && rest >= tolerance) {
    const digit = (rest * radix) | 0;
    rest = rest * radix - digit;
    tolerance *= radix;
    __append(fraction, digit);
    const isNearerAbove = rest > 0.5 || (rest === 0.5 && digit & 1);
    if (isNearerAbove && rest + tolerance > 1) carry = 1;
  }
  let count = fraction.length;
  while (count > 0 && fraction[count - 1] + carry === radix) count--;
  if (count === 0) whole += carry;
  else fraction[count - 1] += carry;
  const tail = __allocate(KIND_STRING, count === 0 ? 0 : count + 1);
  if (count > 0) __setUnit(tail, 0, 46);
  for (let i = 0; i < count; i++) __setUnit(tail, i + 1, digitUnit(fraction[i]));
  return (x < 0 ? "-" : "") + wholeToRadix(whole, radix) + tail;
}

function wholeToRadix(whole, radix) {
  let tail = "";
  for (; whole / radix >= TWO_TO_THE_53; whole /= radix) tail += "0";
  while (whole > LARGEST_SAFE_INTEGER) {
    const digit = whole % radix;
    tail = unitString(digitUnit(digit)) + tail;
    whole = (whole - digit) / radix;
  }
  return safeIntegerToString(whole, radix) + tail;
}
