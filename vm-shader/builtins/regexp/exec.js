// Running a regular expression, and the short ways for those that `isPlainRegExp` accepts. These
// write `lastIndex` only when it changes, so that lanes can share a regular expression.

// The slots of what `exec` returns. With `length` there are `MATCH_SLOTS`.
const MATCH_INDEX = ARRAY_WORDS;
const MATCH_INPUT = ARRAY_WORDS + 1;
const MATCH_GROUPS = ARRAY_WORDS + 2;
const MATCH_SLOTS = 4;
const matchHeader = originalMatchHeader();

function originalMatchHeader() {
  const model = __allocateObject(CLASS_ARRAY, arrayPrototype, MATCH_SLOTS);
  __copyWords(model, ARRAY_ELEMENTS, [], ARRAY_ELEMENTS, 2);
  setShape(model, ARRAY_SHAPE);
  defineData(model, "index", 0, PROPERTY_DEFAULT);
  defineData(model, "input", "", PROPERTY_DEFAULT);
  defineData(model, "groups", undefined, PROPERTY_DEFAULT);
  return __load(model, 0);
}

// One step of `exec`, up to making the result. It returns what the matcher does.
function nextRegExpMatch(regExp, s, wantsGroups) {
  const lastIndex = regExp.lastIndex;
  let start = lastIndex;
  if (!__hasTag(start, TAG_INT) || start < 0) {
    start = __min(toLength(start), MAX_STRING_LENGTH + 1) | 0;
  }
  const matcher = __load(regExp, REGEXP_MATCHER);
  if (!(__load(regExp, REGEXP_FLAGS) & REGEXP_USES_LAST_INDEX)) {
    return noteMatch(matcher(s, 0, wantsGroups), matcher, s, 0);
  }
  const match = noteMatch(matcher(s, start, wantsGroups), matcher, s, start);
  if (match !== null) regExp.lastIndex = wantsGroups ? __peek(match, MATCH_END) : match;
  else if (!__hasTag(lastIndex, TAG_INT) || lastIndex !== 0 || !isPlainRegExp(regExp)) {
    regExp.lastIndex = 0;
  }
  return match;
}

// The first match of a global search, which leaves `lastIndex` at 0.
function firstOfAllMatches(regExp, matcher, s) {
  if (__load(regExp, REGEXP_LAST_INDEX) !== 0) __store(regExp, REGEXP_LAST_INDEX, 0);
  // As in node, a function that replaces the matches sees the last of them from the start.
  const search = ~(__load(regExp, REGEXP_FLAGS) & REGEXP_BY_CODE_POINT);
  return noteMatch(matcher(s, 0, true), matcher, s, search);
}

// Where a global search goes on after a match.
function indexAfterMatch(s, start, end, flags) {
  return end > start ? end : advanceStringIndex(s, end, flags & REGEXP_BY_CODE_POINT);
}

// The text of the group whose start is at word `at` of the match.
function capturedText(match, at, s) {
  const start = __peek(match, at);
  return start < 0 ? undefined : substring(s, start, __peek(match, at + 1));
}

// A block with the text of each group.
function capturedTexts(match, s) {
  const count = __peek(match, MATCH_GROUP_COUNT);
  const texts = __allocate(KIND_BLOCK, count);
  for (let i = 1; i <= count; i++) __store(texts, i, capturedText(match, i << 1, s));
  return texts;
}

// The word of the match at which its names start, which is past its end if it has none.
function firstNameOf(match) {
  return MATCH_START + (__peek(match, MATCH_GROUP_COUNT) << 1);
}

// The `groups` object for an array that has one value for each group.
function namedGroupsOf(match, values) {
  let at = firstNameOf(match);
  if (at > __length(match)) return undefined;
  const groups = newObject(null);
  for (; at < __length(match); at += 2) {
    __define(groups, __peek(match, at), values[__peek(match, at + 1)]);
  }
  return groups;
}

function capturedIndices(match) {
  const indices = [];
  for (let at = MATCH_START; at < firstNameOf(match); at += 2) {
    const start = __peek(match, at);
    __append(indices, start < 0 ? undefined : [start, __peek(match, at + 1)]);
  }
  __define(indices, "groups", namedGroupsOf(match, indices));
  return indices;
}

function execRegExp(regExp, s) {
  if (__length(s) >= ROPE_MIN_LENGTH) s = resolveRope(s);
  const match = nextRegExpMatch(regExp, s, true);
  if (match === null) return null;
  const texts = capturedTexts(match, s);
  const result = __allocateObject(CLASS_ARRAY, arrayPrototype, MATCH_SLOTS);
  __poke(result, 0, matchHeader);
  __poke(result, ARRAY_ELEMENTS, texts);
  __poke(result, ARRAY_LENGTH, __length(texts));
  __poke(result, MATCH_INDEX, __peek(match, MATCH_START));
  __poke(result, MATCH_INPUT, s);
  if (__length(match) > MATCH_START + (__length(texts) << 1)) {
    __store(result, MATCH_GROUPS, namedGroupsOf(match, result));
  }
  if (__load(regExp, REGEXP_FLAGS) & REGEXP_HAS_INDICES) {
    __define(result, "indices", capturedIndices(match));
  }
  return result;
}

// Runs whatever `exec` the object has.
function callExec(regExp, s) {
  const exec = regExp.exec;
  if (exec === originalExec || !isCallable(exec)) return __call(originalExec, regExp, s);
  const result = __call(exec, regExp, s);
  if (result === null || __hasTag(result, TAG_OBJECT)) return result;
  throwTypeError(describeValue(result) + " is not an object or null");
}

function matchPlainly(regExp, s) {
  const flags = __load(regExp, REGEXP_FLAGS);
  if ((flags & REGEXP_GLOBAL) === 0) return execRegExp(regExp, s);
  if (__length(s) >= ROPE_MIN_LENGTH) s = resolveRope(s);
  const matcher = __load(regExp, REGEXP_MATCHER);
  let match = firstOfAllMatches(regExp, matcher, s);
  if (match === null) return null;
  const texts = [];
  do {
    const start = __peek(match, MATCH_START);
    const end = __peek(match, MATCH_END);
    __append(texts, substring(s, start, end));
    match = matcher(s, indexAfterMatch(s, start, end, flags), true);
  } while (match !== null);
  return texts;
}

function searchPlainly(regExp, s) {
  if (__length(s) >= ROPE_MIN_LENGTH) s = resolveRope(s);
  const matcher = __load(regExp, REGEXP_MATCHER);
  const match = noteMatch(matcher(s, 0, true), matcher, s, 0);
  return match === null ? -1 : __peek(match, MATCH_START);
}

// Searching finds the same matches as trying a sticky copy at each index does.
function splitPlainly(regExp, s, limit) {
  const matcher = __load(regExp, REGEXP_MATCHER);
  const length = __length(s);
  if (length === 0) return noteMatch(matcher(s, 0, false), matcher, s, 0) === null ? [s] : [];
  if (length >= ROPE_MIN_LENGTH) s = resolveRope(s);
  const flags = __load(regExp, REGEXP_FLAGS);
  const parts = [];
  let copied = 0;
  for (let from = 0; from < length;) {
    const match = matcher(s, from, true);
    if (match === null) break;
    const start = __peek(match, MATCH_START);
    const end = __peek(match, MATCH_END);
    if (start === length) break;
    noteMatch(match, matcher, s, start);
    from = indexAfterMatch(s, start, end, flags);
    if (end === copied) continue;
    if (__append(parts, substring(s, copied, start)) === limit) return parts;
    copied = end;
    for (let at = MATCH_START + 2, last = firstNameOf(match); at < last; at += 2) {
      if (__append(parts, capturedText(match, at, s)) === limit) return parts;
    }
  }
  __append(parts, substring(s, copied, length));
  return parts;
}

defineMethods(regExpPrototype, {
  exec(string) {
    if (__class(this) !== CLASS_REGEXP) {
      throwWrongReceiver("RegExp.prototype.exec", this);
    }
    return execRegExp(this, `${string}`);
  },
  test(string) {
    if (!__hasTag(string, TAG_STRING) || !isPlainRegExp(this)) {
      requireRegExpReceiver(this, "test");
      return callExec(this, toText(string)) !== null;
    }
    if (__length(string) >= ROPE_MIN_LENGTH) string = resolveRope(string);
    if (__load(this, REGEXP_FLAGS) & REGEXP_USES_LAST_INDEX) {
      return nextRegExpMatch(this, string, false) !== null;
    }
    const matcher = __load(this, REGEXP_MATCHER);
    return noteMatch(matcher(string, 0, false), matcher, string, 0) !== null;
  },
});

const originalExec = regExpPrototype.exec;
