// Upper and lower case.

// A table lists runs of code points in order. A run is three units: the plane and the low half of
// its first code point, then a value.
const RUN_UNITS = 3;
// A mapping's value is the distance to the other case, modulo 2^16, but for these. In a run of
// `EVERY_OTHER`, every second code point maps to its neighbour. An expansion is a row of
// `CASE_EXPANSIONS`, padded with zeros.
const EVERY_OTHER = 0x8000;
const FIRST_EXPANSION = 0x8001;
const EXPANSIONS_END = 0x8100;
const EXPANSION_UNITS = 3;
// The values of `CASE_ROLE_RUNS`, besides 0.
const ROLE_CASED = 1;
const ROLE_IGNORABLE = 2;

const CAPITAL_SIGMA = 0x3a3;
const FINAL_SIGMA = 0x3c2;

// Where the run that holds the code point is in the table.
function findRun(runs, point) {
  let low = 0;
  let high = (__length(runs) / RUN_UNITS) | 0;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    const at = middle * RUN_UNITS;
    if (((__unit(runs, at) << 16) | __unit(runs, at + 1)) <= point) low = middle;
    else high = middle;
  }
  return low * RUN_UNITS;
}

// Whether a cased letter is next to `index` in the direction `step`, past any ignorable marks.
function wordContinues(s, index, step) {
  for (;;) {
    index += step;
    if (index < 0 || index >= __length(s)) return false;
    if (step < 0 && codePointOf(s, index - 1) > 0xffff) index--;
    const point = codePointOf(s, index);
    if (step > 0 && point > 0xffff) index++;
    const role = __unit(CASE_ROLE_RUNS, findRun(CASE_ROLE_RUNS, point) + 2);
    if (role !== ROLE_IGNORABLE) return role === ROLE_CASED;
  }
}

function lowerCaseOf(s) {
  return changeCase(s, 65);
}

function upperCaseOf(s) {
  return changeCase(s, 97);
}

// `letterA` is the first of the ASCII letters that change.
function changeCase(s, letterA) {
  const length = __length(s);
  if (length >= ROPE_MIN_LENGTH) s = flatten(s);
  let i = 0;
  let unit;
  for (; i < length; i++) {
    unit = __unit(s, i);
    if (unit >= letterA && (unit < letterA + 26 || unit > 127)) break;
  }
  if (i === length) return s;
  if (length === 1 && unit < 128) return unitString(unit ^ 32);
  const text = __allocate(KIND_STRING, length);
  __copyUnits(text, 0, s, 0, length);
  for (; i < length; i++) {
    unit = __unit(s, i);
    if (unit > 127) return changeCaseByTable(s, i, text, letterA);
    if (unit >= letterA && unit < letterA + 26) __setUnit(text, i, unit ^ 32);
  }
  return text;
}

// Goes on from `from`, up to which `text` is done.
function changeCaseByTable(s, from, text, letterA) {
  const length = __length(s);
  const isLowering = letterA === 65;
  const runs = isLowering ? LOWER_CASE_RUNS : UPPER_CASE_RUNS;
  let at = from;
  for (let i = from; i < length; i++) {
    let point = __unit(s, i);
    if (point < 128) {
      __setUnit(text, at++, point >= letterA && point < letterA + 26 ? point ^ 32 : point);
      continue;
    }
    point = codePointOf(s, i);
    if (point > 0xffff) i++;
    const run = findRun(runs, point);
    const value = __unit(runs, run + 2);
    if (value >= FIRST_EXPANSION && value < EXPANSIONS_END) {
      const needed = at + EXPANSION_UNITS + (length - i - 1);
      if (needed > __length(text)) text = widenedString(text, at, needed + (needed >> 2));
      at = writeExpansion(text, at, value - FIRST_EXPANSION);
      continue;
    }
    if (value === EVERY_OTHER) {
      if (((point ^ __unit(runs, run + 1)) & 1) === 0) point += isLowering ? 1 : -1;
    } else if (point === CAPITAL_SIGMA && isLowering && endsWord(s, i)) {
      point = FINAL_SIGMA;
    } else {
      point = (point & ~0xffff) | ((point + value) & 0xffff);
    }
    at = writeCodePoint(text, at, point);
  }
  return finishString(text, at);
}

function endsWord(s, index) {
  return wordContinues(s, index, -1) && !wordContinues(s, index, 1);
}

function writeExpansion(text, at, row) {
  for (let i = 0; i < EXPANSION_UNITS; i++) {
    const unit = __unit(CASE_EXPANSIONS, row * EXPANSION_UNITS + i);
    if (unit !== 0) __setUnit(text, at++, unit);
  }
  return at;
}

defineMethods(stringPrototype, {
  toLowerCase() {
    return lowerCaseOf(__hasTag(this, TAG_STRING) ? this : receiverText(this, "toLowerCase"));
  },
  toUpperCase() {
    return upperCaseOf(__hasTag(this, TAG_STRING) ? this : receiverText(this, "toUpperCase"));
  },
});
