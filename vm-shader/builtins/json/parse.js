// `JSON.parse`. It keeps its own stack, so nesting is limited only by memory.

// How many units of the text an error shows on each side of the place.
const JSON_ERROR_CONTEXT = 10;
const MOST_EXPECTED_KEYS = 64;

function throwJsonError(problem, at) {
  throwSyntaxError(`${problem} JSON at position ${at}`);
}

// `expectation` is what was wanted there, if that says more than the token does.
function throwJsonUnexpected(s, at, expectation = undefined) {
  if (expectation !== undefined) throwJsonError(expectation + " in", at);
  const unit = __unit(s, at);
  if (unit < 0) throwSyntaxError("Unexpected end of JSON input");
  if (unit === 34) throwJsonError("Unexpected string in", at);
  if (unit === 45 || (unit >= 48 && unit <= 57)) throwJsonError("Unexpected number in", at);
  if (s === "undefined" || s === "NaN" || s === "Infinity" || s === "[object Object]") {
    throwSyntaxError(`"${s}" is not valid JSON`);
  }
  const length = __length(s);
  const isLong = length > 2 * JSON_ERROR_CONTEXT;
  const cutsStart = isLong && at >= JSON_ERROR_CONTEXT;
  const cutsEnd = isLong && at < length - JSON_ERROR_CONTEXT;
  const start = cutsStart ? at - JSON_ERROR_CONTEXT : 0;
  const shown = substring(s, start, cutsEnd ? at + JSON_ERROR_CONTEXT : length);
  const quoted = `${cutsStart ? "..." : ""}"${shown}"${cutsEnd ? "..." : ""}`;
  throwSyntaxError(`Unexpected token '${s[at]}', ${quoted} is not valid JSON`);
}

function skipJsonSpace(s, at) {
  for (; ; at++) {
    const unit = __unit(s, at);
    if (unit !== 32 && unit !== 10 && unit !== 13 && unit !== 9) return at;
  }
}

// The position after the exponent whose letter is at `at`.
function skipJsonExponent(s, at) {
  const start = at + 1 + signWidth(s, at + 1);
  const end = digitRunEnd(s, start, 10);
  if (end === start) throwJsonError("Exponent part is missing a number in", start);
  return end;
}

function skipJsonWord(s, at, word) {
  for (let i = 1; i < __length(word); i++) {
    if (__unit(s, at + i) !== __unit(word, i)) throwJsonUnexpected(s, at + i);
  }
  return at + __length(word);
}

// The position of the quote that ends a string, whose escapes it checks.
function jsonStringEnd(s, at) {
  for (let unit; (unit = __unit(s, at)) !== 34; at++) {
    if (unit < 0) throwJsonError("Unterminated string in", at);
    if (unit < 32) throwJsonError("Bad control character in string literal in", at);
    if (unit !== 92) continue;
    unit = __unit(s, ++at);
    if (unit === 117) {
      for (let i = 0; i < 4; i++) {
        if (digitWorth(__unit(s, ++at)) > 15) throwJsonError("Bad Unicode escape in", at);
      }
    } else if (unit < 0 || unit > 255) {
      throwJsonUnexpected(s, at);
    } else if (stringIndexOf(JSON_ESCAPE_LETTERS, s[at], 0) < 0) {
      throwJsonError("Bad escaped character in", at);
    }
  }
  return at;
}

function unescapeJsonString(s, at, end) {
  const text = __allocate(KIND_STRING, end - at);
  let length = 0;
  while (at < end) {
    let unit = __unit(s, at++);
    if (unit === 92) {
      const letter = s[at++];
      if (letter === "u") {
        unit = hexValueAt(s, at, 4);
        at += 4;
      } else {
        unit = __unit(JSON_ESCAPED_UNITS, stringIndexOf(JSON_ESCAPE_LETTERS, letter, 0));
      }
    }
    __setUnit(text, length++, unit);
  }
  return finishString(text, length);
}

// One depth of nesting. `count` is how many properties its object has so far, and `keys` are those
// that earlier objects had there, since siblings mostly have the same.
function newJsonLevel(outer) {
  return { container: undefined, key: undefined, outer, inner: undefined, count: 0, keys: [] };
}

// The key that starts at `at`, if it is the one that the level expects.
function expectedJsonKey(s, at, level) {
  if (level.count >= level.keys.length) return undefined;
  const key = level.keys[level.count];
  return __unit(s, at + __length(key)) === 34 && stringHasAt(s, key, at) ? key : undefined;
}

// For a key that was written with no escapes.
function expectJsonKey(key, level) {
  if (level.count > level.keys.length || level.count >= MOST_EXPECTED_KEYS) return;
  __define(level.keys, level.count, key);
}

function parseJson(s) {
  // The array or object being filled. `key` is null in an array, and a hole while an object's next
  // key is being read. `outer` lists the same for those around it.
  let container = undefined;
  let key = undefined;
  let outer = newJsonLevel(undefined);
  let at = 0;
  for (;;) {
    let value;
    let unit = __unit(s, at);
    if (unit <= 32) unit = __unit(s, (at = skipJsonSpace(s, at)));
    if (unit === 34) {
      const start = ++at;
      const isKey = __hasTag(key, TAG_HOLE);
      value = isKey ? expectedJsonKey(s, start, outer) : undefined;
      if (value !== undefined) {
        at += __length(value);
      } else {
        while ((unit = __unit(s, at)) > 34 ? unit !== 92 : unit >= 32 && unit !== 34) at++;
        if (unit === 34) value = flatSubstring(s, start, at);
        else value = unescapeJsonString(s, start, (at = jsonStringEnd(s, at)));
        // As an atom, a key takes the kernel's way of adding a property.
        if (isKey) value = findAtom(value) ?? value;
        if (isKey && unit === 34) expectJsonKey(value, outer);
      }
      at++;
      if (isKey) {
        key = value;
        if (__unit(s, at) !== 58 && __unit(s, (at = skipJsonSpace(s, at))) !== 58) {
          throwJsonUnexpected(
            s,
            at,
            outer.count === 0 ? "Expected ':' after property name" : undefined,
          );
        }
        at++;
        continue;
      }
    } else if (__hasTag(key, TAG_HOLE)) {
      const wanted = outer.count === 0 ? "property name or '}'" : "double-quoted property name";
      throwJsonUnexpected(s, at, "Expected " + wanted);
    } else if (unit <= 57 && (unit >= 48 || unit === 45)) {
      const isNegative = unit === 45;
      if (isNegative) unit = __unit(s, ++at);
      const start = at;
      if (unit < 48 || unit > 57) throwJsonError("No number after minus sign in", at);
      value = unit - 48;
      while ((unit = __unit(s, ++at)) >= 48 && unit <= 57) {
        if (value === 0) throwJsonUnexpected(s, at);
        value = value * 10 + (unit - 48);
      }
      let power = 0;
      if (unit === 46) {
        while ((unit = __unit(s, ++at)) >= 48 && unit <= 57) {
          value = value * 10 + (unit - 48);
          power--;
        }
        if (power === 0) throwJsonError("Unterminated fractional number in", at);
      }
      if ((unit | 32) === 101) {
        at = skipJsonExponent(s, at);
        value = decimalPrefixValue(substring(s, start, at), true);
      } else if (power !== 0 || value > LARGEST_SAFE_INTEGER) {
        value = decimalValue(s, start, at, value, power);
      }
      if (isNegative) value = -value;
    } else if (unit === 91 || unit === 123) {
      value = unit === 91 ? [] : {};
      if (__unit(s, ++at) <= 32) at = skipJsonSpace(s, at);
      // Both closing brackets come two places after their opening ones.
      if (__unit(s, at) !== unit + 2) {
        outer = outer.inner ??= newJsonLevel(outer);
        outer.container = container;
        outer.key = key;
        outer.count = 0;
        container = value;
        key = unit === 91 ? null : __hole;
        continue;
      }
      at++;
    } else if (unit === 116 || unit === 102) {
      value = unit === 116;
      at = skipJsonWord(s, at, value ? "true" : "false");
    } else if (unit === 110) {
      value = null;
      at = skipJsonWord(s, at, "null");
    } else {
      throwJsonUnexpected(s, at);
    }

    // Store the value, and with it each container that ends here.
    for (;;) {
      unit = __unit(s, at);
      if (unit <= 32) unit = __unit(s, (at = skipJsonSpace(s, at)));
      if (key === null) {
        __append(container, value);
        if (unit === 44) break;
        if (unit !== 93) throwJsonUnexpected(s, at, "Expected ',' or ']' after array element");
      } else if (key !== undefined) {
        __define(container, key, value);
        if (unit === 44) {
          key = __hole;
          outer.count++;
          break;
        }
        if (unit !== 125) throwJsonUnexpected(s, at, "Expected ',' or '}' after property value");
      } else {
        if (unit >= 0) throwJsonError("Unexpected non-whitespace character after", at);
        return value;
      }
      at++;
      value = container;
      container = outer.container;
      key = outer.key;
      outer = outer.outer;
    }
    at++;
  }
}
