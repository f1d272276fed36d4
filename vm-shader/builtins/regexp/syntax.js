// Reads a valid pattern into terms for `matcher.js`. It gives up on what only the host can match:
// the `u` and `v` flags, backreferences, lookbehind, rare escapes, and case beyond ASCII.

const TERM_UNIT = 0;
const TERM_GROUP = 1;
const TERM_AHEAD = 2;
const TERM_NOT_AHEAD = 3;
const TERM_LINE_START = 4;
const TERM_LINE_END = 5;
const TERM_BOUNDARY = 6;
const TERM_NOT_BOUNDARY = 7;

// Sets of units are written as the first and last unit of each range, in order.
const DIGIT_RANGES = "09";
const WORD_RANGES = "09AZ__az";
const LINE_END_RANGES = "\n\n\r\r\u2028\u2029";
const SPACE_RANGES =
  "\t\r  \xa0\xa0\u1680\u1680\u2000\u200a\u2028\u2029\u202f\u202f\u205f\u205f\u3000\u3000\ufeff\ufeff";
const ASCII_SIZE = 128;

function rangesHold(ranges, unit) {
  for (let k = 0; k < __length(ranges); k += 2) {
    if (unit >= __unit(ranges, k) && unit <= __unit(ranges, k + 1)) return true;
  }
  return false;
}

// For sorted ranges that reach neither end.
function oppositeRanges(ranges) {
  let opposite = "\0";
  for (let k = 0; k < __length(ranges); k++) {
    opposite += unitString(__unit(ranges, k) + (k & 1 ? 1 : -1));
  }
  return opposite + "\uffff";
}

// Unit `u` of `table` is 1 if the ASCII unit `u` is in the set, and 0 if not.
function newUnitSet(ranges, isNegated, ignoresCase) {
  const table = __allocate(KIND_STRING, ASCII_SIZE);
  for (let k = 0; k < __length(ranges); k += 2) {
    const last = __min(__unit(ranges, k + 1), ASCII_SIZE - 1);
    for (let unit = __unit(ranges, k); unit <= last; unit++) {
      __setUnit(table, unit, 1);
      if (ignoresCase && (unit | 32) >= 97 && (unit | 32) <= 122) __setUnit(table, unit ^ 32, 1);
    }
  }
  if (isNegated) for (let u = 0; u < ASCII_SIZE; u++) __setUnit(table, u, 1 - __unit(table, u));
  return { table, ranges: flatten(ranges), isNegated };
}

function giveUpReading(reader) {
  reader.isBeyond = true;
  reader.at = __length(reader.text);
  return "";
}

// One literal unit, or the ranges of a class such as `\d`.
function readUnits(reader) {
  let unit = __unit(reader.text, reader.at++);
  if (unit === 92) {
    const letter = reader.text[reader.at++];
    const known = stringIndexOf("dwsDWS", letter, 0);
    if (known >= 0) {
      const ranges = [DIGIT_RANGES, WORD_RANGES, SPACE_RANGES][known % 3];
      return known < 3 ? ranges : oppositeRanges(ranges);
    }
    const control = stringIndexOf("btnvfr", letter, 0);
    unit = __unit(letter, 0);
    if (control >= 0) {
      unit = 8 + control;
    } else if (letter === "x" || letter === "u") {
      const count = letter === "x" ? 2 : 4;
      unit = hexValueAt(reader.text, reader.at, count);
      reader.at += count;
    } else if (letter === "0" && digitsAhead(reader) === 0) {
      unit = 0;
    } else if (digitWorth(unit) !== NOT_A_DIGIT) {
      unit = -1;
    }
  }
  const hasCaseTables = unit >= ASCII_SIZE && reader.flags & REGEXP_IGNORE_CASE;
  return unit < 0 || hasCaseTables ? giveUpReading(reader) : unitString(unit);
}

function asRanges(units) {
  return __length(units) === 1 ? units + units : units;
}

function readClassRanges(reader) {
  let ranges = "";
  while (!reader.isBeyond && !takeCharacter(reader, "]")) {
    const first = readUnits(reader);
    if (__unit(reader.text, reader.at + 1) !== 93 && takeCharacter(reader, "-")) {
      const last = readUnits(reader);
      // Beside a class such as `\w`, the dash is a plain character.
      const isRange = __length(first) === 1 && __length(last) === 1;
      ranges += isRange ? first + last : asRanges(first) + "--" + asRanges(last);
    } else {
      ranges += asRanges(first);
    }
  }
  return ranges;
}

function readUnitSet(reader) {
  if (takeCharacter(reader, ".")) {
    return newUnitSet(reader.flags & REGEXP_DOT_ALL ? "" : LINE_END_RANGES, true, false);
  }
  const isClass = takeCharacter(reader, "[");
  const isNegated = isClass && takeCharacter(reader, "^");
  const ranges = isClass ? readClassRanges(reader) : asRanges(readUnits(reader));
  return newUnitSet(ranges, isNegated, reader.flags & REGEXP_IGNORE_CASE);
}

function takeText(reader, text) {
  if (!stringHasAt(reader.text, text, reader.at)) return false;
  reader.at += __length(text);
  return true;
}

function readGroupName(reader) {
  const end = stringIndexOf(reader.text, ">", reader.at);
  const name = substring(reader.text, reader.at, __max(end, reader.at));
  reader.at = end + 1;
  if (!isBareKey(name) || positionIn(reader.names, name) >= 0) giveUpReading(reader);
  __append(reader.names, name);
  __append(reader.names, reader.groupCount + 1);
}

// Reads what follows a `(`.
function readGroup(reader, term) {
  term.kind = TERM_GROUP;
  if (takeText(reader, "?=")) {
    term.kind = TERM_AHEAD;
  } else if (takeText(reader, "?!")) {
    term.kind = TERM_NOT_AHEAD;
  } else if (!takeText(reader, "?:")) {
    if (takeText(reader, "?<")) readGroupName(reader);
    else if (takeCharacter(reader, "?")) giveUpReading(reader);
    term.group = ++reader.groupCount;
  }
  term.alternatives = readAlternatives(reader);
  takeCharacter(reader, ")");
}

function readQuantifier(reader, term) {
  const start = reader.at;
  if (takeCharacter(reader, "{")) {
    const least = takeDigits(reader);
    let most = least;
    if (takeCharacter(reader, ",")) most = digitsAhead(reader) > 0 ? takeDigits(reader) : Infinity;
    if (least !== least || !takeCharacter(reader, "}")) {
      // The brace is a plain character.
      reader.at = start;
      return;
    }
    term.least = __min(least, MAX_STRING_LENGTH) | 0;
    term.most = __min(most, MAX_STRING_LENGTH) | 0;
  } else {
    const mark = reader.text[reader.at];
    if (mark !== "*" && mark !== "+" && mark !== "?") return;
    reader.at++;
    term.least = mark === "+" ? 1 : 0;
    term.most = mark === "?" ? 1 : MAX_STRING_LENGTH;
  }
  term.isLazy = takeCharacter(reader, "?");
}

function readTerm(reader) {
  const term = {
    kind: TERM_UNIT,
    set: undefined,
    alternatives: undefined,
    // Its number if it captures. The groups in it, itself included, follow `groupsBefore`.
    group: 0,
    groupsBefore: reader.groupCount,
    groupsAfter: 0,
    least: 1,
    most: 1,
    isLazy: false,
  };
  if (takeCharacter(reader, "^")) term.kind = TERM_LINE_START;
  else if (takeCharacter(reader, "$")) term.kind = TERM_LINE_END;
  else if (takeText(reader, "\\b")) term.kind = TERM_BOUNDARY;
  else if (takeText(reader, "\\B")) term.kind = TERM_NOT_BOUNDARY;
  else if (takeCharacter(reader, "(")) readGroup(reader, term);
  else term.set = readUnitSet(reader);
  term.groupsAfter = reader.groupCount;
  readQuantifier(reader, term);
  return term;
}

// A list of lists of terms, up to a `)` or the end.
function readAlternatives(reader) {
  const alternatives = [];
  do {
    const terms = [];
    for (let mark; (mark = reader.text[reader.at] ?? ")") !== ")" && mark !== "|";) {
      __append(terms, readTerm(reader));
    }
    __append(alternatives, terms);
  } while (takeCharacter(reader, "|"));
  return alternatives;
}

// Gives the finished reader, or `undefined` if it gave up.
function readPattern(text, flags) {
  const reader = {
    text,
    at: 0,
    flags,
    isBeyond: false,
    alternatives: undefined,
    groupCount: 0,
    // Each group's name and number.
    names: [],
  };
  reader.alternatives = readAlternatives(reader);
  return reader.isBeyond ? undefined : reader;
}
