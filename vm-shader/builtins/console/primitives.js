// How the inspector shows primitives and property names.

// Terminal colour codes.
const STYLE_NULL = 1;
const STYLE_PATTERN = 31;
const STYLE_TEXT = 32;
const STYLE_SCALAR = 33;
const STYLE_DATE = 35;
const STYLE_SPECIAL = 36;
const STYLE_ABSENT = 90;

function paint(view, text, style) {
  if (!view.colors) return text;
  return `\x1b[${style}m${text}\x1b[${style === STYLE_NULL ? 22 : 39}m`;
}

function countOf(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function showNumber(number) {
  return number === 0 && 1 / number < 0 ? "-0" : `${number}`;
}

function escapeSequence(unit) {
  if (unit >= 8 && unit <= 13 && unit !== 11) return "\\" + "btn fr"[unit - 8];
  if (unit === 0x27 || unit === 0x5c) return "\\" + unitString(unit);
  return unit < 0x100 ? hexEscape("\\x", unit, 2) : hexEscape("\\u", unit, 4, SMALL_HEX_DIGITS);
}

// Escapes control characters, backslashes, lone surrogates and, if asked, single quotes.
function escapeForDisplay(text, escapesQuote) {
  let escaped = "";
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    const unit = __unit(text, at);
    if (unit >= 0x20 && unit < 0x7f) {
      if (unit !== 0x5c && (unit !== 0x27 || !escapesQuote)) continue;
    } else if (codePointOf(text, at) > 0xffff) {
      at++;
      continue;
    } else if (unit >= 0xa0 && (unit & 0xf800) !== 0xd800) {
      continue;
    }
    escaped += substring(text, start, at) + escapeSequence(unit);
    start = at + 1;
  }
  return start === 0 ? text : escaped + substring(text, start, text.length);
}

// Picks quotes that need no escape, if there are any.
function quoteForDisplay(text) {
  let quote = "'";
  if (hasText(text, "'")) {
    if (!hasText(text, '"')) quote = '"';
    else if (!hasText(text, "`") && !hasText(text, "${")) quote = "`";
  }
  return quote + escapeForDisplay(text, quote === "'") + quote;
}

function showString(view, text) {
  let omitted = "";
  if (text.length > view.maxStringLength) {
    omitted = "... " + countOf(text.length - view.maxStringLength, "more character");
    text = substring(text, 0, view.maxStringLength | 0);
  }
  if (text.length <= 16 || text.length <= view.breakLength - view.indent - 4) {
    return paint(view, quoteForDisplay(text), STYLE_TEXT) + omitted;
  }
  const lines = linesOf(text);
  for (let k = 0; k < lines.length; k++) {
    lines[k] = paint(view, quoteForDisplay(lines[k]), STYLE_TEXT);
  }
  return joinStrings(lines, " +\n" + spaces(view.indent + 2)) + omitted;
}

function showPrimitive(view, value) {
  if (__isNumber(value)) return paint(view, showNumber(value), STYLE_SCALAR);
  if (__hasTag(value, TAG_STRING)) return showString(view, value);
  if (value === undefined) return paint(view, "undefined", STYLE_ABSENT);
  if (value === null) return paint(view, "null", STYLE_NULL);
  if (__hasTag(value, TAG_SYMBOL)) return paint(view, symbolText(value), STYLE_TEXT);
  return paint(view, __hasTag(value, TAG_BIGINT) ? `${value}n` : `${value}`, STYLE_SCALAR);
}

function isBareKey(key) {
  for (let at = 0; at < key.length; at++) {
    const unit = __unit(key, at);
    const isLetter = ((unit | 0x20) >= 0x61 && (unit | 0x20) <= 0x7a) || unit === 0x5f;
    if (!isLetter && (at === 0 || unit < 0x30 || unit > 0x39)) return false;
  }
  return key.length > 0;
}

function showKey(view, key, isEnumerable) {
  if (__hasTag(key, TAG_SYMBOL)) {
    return `[${paint(view, escapeForDisplay(symbolText(key), true), STYLE_TEXT)}]`;
  }
  if (key === "__proto__") return "['__proto__']";
  if (!isEnumerable) return `[${escapeForDisplay(key, true)}]`;
  return isBareKey(key) ? key : paint(view, quoteForDisplay(key), STYLE_TEXT);
}
