// Percent-encoding: the URI functions, `escape` and `unescape`.

const SMALL_HEX_DIGITS = "0123456789abcdef";
const URI_MARKS = "-_.!~*'()";
const URI_SEPARATORS = ";/?:@&=+$,#";

function throwMalformedUri() {
  throwUriError("URI malformed");
}

function isLetterDigitOr(marks, unit) {
  if (unit > 127) return false;
  return digitWorth(unit) < 36 || stringIndexOf(marks, unitString(unit), 0) >= 0;
}

// `prefix`, then the low `count` hexadecimal digits of `value`, taken from `digits`.
function hexEscape(prefix, value, count, digits = "0123456789ABCDEF") {
  let at = __length(prefix);
  const text = __allocate(KIND_STRING, at + count);
  __copyUnits(text, 0, prefix, 0, at);
  while (count-- > 0) __setUnit(text, at++, __unit(digits, (value >> (count << 2)) & 15));
  return text;
}

// The value of the `count` hexadecimal digits at `at`, or -1.
function hexValueAt(s, at, count) {
  let value = 0;
  for (let i = 0; i < count; i++) {
    const digit = digitWorth(__unit(s, at + i));
    if (digit > 15) return -1;
    value = (value << 4) | digit;
  }
  return value;
}

function percentEncode(s, keptMarks) {
  const parts = [];
  let copied = 0;
  for (let i = 0; i < __length(s); i++) {
    if (isLetterDigitOr(keptMarks, __unit(s, i))) continue;
    const point = codePointOf(s, i);
    if (point >> 11 === FIRST_LEAD_SURROGATE >> 11) throwMalformedUri();
    __append(parts, substring(s, copied, i));
    let following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    const lengthBits = following === 0 ? 0 : 0xff80 >> following;
    __append(parts, hexEscape("%", lengthBits | (point >> (following * 6)), 2));
    while (following-- > 0) {
      __append(parts, hexEscape("%", 0x80 | ((point >> (following * 6)) & 63), 2));
    }
    if (point > 0xffff) i++;
    copied = i + 1;
  }
  __append(parts, substring(s, copied, __length(s)));
  return joinStrings(parts, "");
}

function escapedByteAt(s, at) {
  const byte = __unit(s, at) === 37 ? hexValueAt(s, at + 1, 2) : -1;
  if (byte < 0) throwMalformedUri();
  return byte;
}

function percentDecode(s, keptEscaped) {
  const text = __allocate(KIND_STRING, __length(s));
  let length = 0;
  for (let i = 0; i < __length(s);) {
    let point = __unit(s, i) === 37 ? escapedByteAt(s, i) : -1;
    if (point < 0 || (point < 128 && stringIndexOf(keptEscaped, unitString(point), 0) >= 0)) {
      __setUnit(text, length++, __unit(s, i++));
      continue;
    }
    i += 3;
    if (point >= 128) {
      const count = __leadingZeros(~(point << 24));
      if (count < 2 || count > 4) throwMalformedUri();
      point &= 0x7f >> count;
      for (let n = 1; n < count; n++, i += 3) {
        const byte = escapedByteAt(s, i);
        if (byte >> 6 !== 2) throwMalformedUri();
        point = (point << 6) | (byte & 63);
      }
      const smallest = count === 2 ? 0x80 : count === 3 ? 0x800 : 0x10000;
      const isSurrogate = point >> 11 === FIRST_LEAD_SURROGATE >> 11;
      if (point < smallest || point > 0x10ffff || isSurrogate) throwMalformedUri();
    }
    length = writeCodePoint(text, length, point);
  }
  return finishString(text, length);
}

defineMethods(globalObject, {
  decodeURI(encoded) {
    return percentDecode(flatten(toText(encoded)), URI_SEPARATORS);
  },
  decodeURIComponent(encoded) {
    return percentDecode(flatten(toText(encoded)), "");
  },
  encodeURI(uri) {
    return percentEncode(flatten(toText(uri)), URI_MARKS + URI_SEPARATORS);
  },
  encodeURIComponent(component) {
    return percentEncode(flatten(toText(component)), URI_MARKS);
  },
  escape(string) {
    const s = flatten(toText(string));
    const parts = [];
    for (let i = 0; i < __length(s); i++) {
      const unit = __unit(s, i);
      if (isLetterDigitOr("@*_+-./", unit)) __append(parts, s[i]);
      else __append(parts, unit < 256 ? hexEscape("%", unit, 2) : hexEscape("%u", unit, 4));
    }
    return joinStrings(parts, "");
  },
  unescape(string) {
    const s = flatten(toText(string));
    const text = __allocate(KIND_STRING, __length(s));
    let length = 0;
    for (let i = 0; i < __length(s); i++) {
      let unit = __unit(s, i);
      if (unit === 37) {
        const isWide = __unit(s, i + 1) === 117;
        const value = isWide ? hexValueAt(s, i + 2, 4) : hexValueAt(s, i + 1, 2);
        if (value >= 0) {
          unit = value;
          i += isWide ? 5 : 2;
        }
      }
      __setUnit(text, length++, unit);
    }
    return finishString(text, length);
  },
});
