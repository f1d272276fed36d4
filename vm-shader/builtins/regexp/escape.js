// `RegExp.escape`.

const PATTERN_SYNTAX = "^$\\.*+?()[]{}|/";
// These mean something in a class, where a backslash before them is an error with the `u` flag.
const PATTERN_PUNCTUATORS = ",-=<>#&!%:;@~'`\"";
// For the units from 9 on.
const CONTROL_ESCAPE_LETTERS = "tnvfr";

function isAsciiAlphanumeric(unit) {
  return (unit >= 48 && unit <= 57) || ((unit | 32) >= 97 && (unit | 32) <= 122);
}

// A first letter or digit could join an escape that comes before the text.
function escapeForPattern(unit, isFirst) {
  const character = unitString(unit);
  if (isAsciiAlphanumeric(unit) && !isFirst) return character;
  if (hasText(PATTERN_SYNTAX, character)) return "\\" + character;
  if (unit >= 9 && unit <= 13) return "\\" + CONTROL_ESCAPE_LETTERS[unit - 9];
  const needsCode =
    isAsciiAlphanumeric(unit) ||
    isWhiteSpace(unit) ||
    hasText(PATTERN_PUNCTUATORS, character) ||
    (unit & 0xf800) === FIRST_LEAD_SURROGATE;
  if (!needsCode) return character;
  if (unit < 256) return hexEscape("\\x", unit, 2, SMALL_HEX_DIGITS);
  return hexEscape("\\u", unit, 4, SMALL_HEX_DIGITS);
}

defineMethods(RegExp, {
  escape(text) {
    if (!__hasTag(text, TAG_STRING)) throwTypeError("input argument must be a string");
    text = flatten(text);
    const parts = [];
    for (let i = 0; i < __length(text); i++) {
      if (codePointOf(text, i) > 0xffff) __append(parts, substring(text, i, ++i + 1));
      else __append(parts, escapeForPattern(__unit(text, i), i === 0));
    }
    return joinStrings(parts, "");
  },
});
