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

// Where a search starts.
function regExpStart(regExp) {
  let start = regExp.lastIndex;
  if (!__hasTag(start, TAG_INT) || start < 0) start = toLength(start);
  return __load(regExp, REGEXP_FLAGS) & REGEXP_USES_LAST_INDEX ? start : 0;
}

// One step of `exec` on the flat string `s`, up to making the result.
function nextRegExpMatch(regExp, s) {
  const start = regExpStart(regExp);
  const flags = __load(regExp, REGEXP_FLAGS);
  const matches = findRegExpMatch(regExp, flags, s, start);
  if (flags & REGEXP_USES_LAST_INDEX) {
    regExp.lastIndex = matches === null ? 0 : __peek(matches, MATCHES_FIRST + 1);
  }
  return matches;
}

// The texts of the groups of the match at word `at`.
function capturedTexts(matches, at, s) {
  const count = __peek(matches, MATCHES_STRIDE) >> 1;
  const texts = __allocate(KIND_BLOCK, count);
  for (let i = 1; i <= count; i++, at += 2) {
    const start = __peek(matches, at);
    __store(texts, i, start < 0 ? undefined : substring(s, start, __peek(matches, at + 1)));
  }
  return arrayFromBlock(texts, count);
}

// The `groups` object for an array that has one value for each group.
function namedGroupsOf(matches, values) {
  const names = __peek(matches, MATCHES_NAMES);
  if (names === undefined) return undefined;
  const groups = newObject(null);
  for (let i = 1; i < __length(names); i += 2) {
    __define(groups, __peek(names, i), values[__peek(names, i + 1)]);
  }
  return groups;
}

function capturedIndices(matches) {
  const indices = [];
  for (let at = MATCHES_FIRST; at < __length(matches); at += 2) {
    const start = __peek(matches, at);
    __append(indices, start < 0 ? undefined : [start, __peek(matches, at + 1)]);
  }
  __define(indices, "groups", namedGroupsOf(matches, indices));
  return indices;
}

function execRegExp(regExp, s) {
  if (__length(s) >= ROPE_MIN_LENGTH) s = flatten(s);
  const matches = nextRegExpMatch(regExp, s);
  if (matches === null) return null;
  const result = __allocateObject(CLASS_ARRAY, arrayPrototype, MATCH_SLOTS);
  __poke(result, 0, matchHeader);
  __copyWords(result, ARRAY_ELEMENTS, capturedTexts(matches, MATCHES_FIRST, s), ARRAY_ELEMENTS, 2);
  __poke(result, MATCH_INDEX, __peek(matches, MATCHES_FIRST));
  __store(result, MATCH_INPUT, s);
  __store(result, MATCH_GROUPS, namedGroupsOf(matches, result));
  if (__load(regExp, REGEXP_FLAGS) & REGEXP_HAS_INDICES) {
    __define(result, "indices", capturedIndices(matches));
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

function allRegExpMatches(regExp, flags, s) {
  if (__load(regExp, REGEXP_LAST_INDEX) !== 0) __store(regExp, REGEXP_LAST_INDEX, 0);
  return findRegExpMatches(regExp, flags, s);
}

function matchPlainly(regExp, s) {
  const flags = __load(regExp, REGEXP_FLAGS);
  if ((flags & REGEXP_GLOBAL) === 0) return execRegExp(regExp, s);
  if (__length(s) >= ROPE_MIN_LENGTH) s = flatten(s);
  const matches = allRegExpMatches(regExp, flags, s);
  if (matches === null) return null;
  const texts = [];
  const stride = __peek(matches, MATCHES_STRIDE);
  const end = __length(matches);
  for (let at = MATCHES_FIRST; at < end; at += stride) {
    __append(texts, substring(s, __peek(matches, at), __peek(matches, at + 1)));
  }
  return texts;
}

// `replacement` is a string or a function.
function replacePlainly(regExp, s, replacement) {
  if (__length(s) >= ROPE_MIN_LENGTH) s = flatten(s);
  const flags = __load(regExp, REGEXP_FLAGS);
  let matches;
  if ((flags & REGEXP_USES_LAST_INDEX) === 0) {
    matches = findRegExpMatch(regExp, flags, s, 0);
  } else if (flags & REGEXP_GLOBAL) {
    matches = allRegExpMatches(regExp, flags, s);
  } else {
    matches = nextRegExpMatch(regExp, s);
  }
  if (matches === null) return s;
  if (replacement === "" || (__hasTag(replacement, TAG_STRING) && !hasText(replacement, "$"))) {
    return replaceMatchesWithText(matches, s, replacement);
  }
  const parts = [];
  const stride = __peek(matches, MATCHES_STRIDE);
  let copied = 0;
  for (let at = MATCHES_FIRST; at < __length(matches); at += stride) {
    const start = __peek(matches, at);
    __append(parts, substring(s, copied, start));
    copied = __peek(matches, at + 1);
    if (stride === 2 && __hasTag(replacement, TAG_OBJECT)) {
      __append(parts, `${replacement(substring(s, start, copied), start, s)}`);
    } else {
      const captures = capturedTexts(matches, at, s);
      const groups = namedGroupsOf(matches, captures);
      __append(parts, replacementFor(replacement, s, start, captures, groups));
    }
  }
  __append(parts, substring(s, copied, __length(s)));
  return joinStrings(parts, "");
}

function replaceMatchesWithText(matches, s, replacement) {
  const stride = __peek(matches, MATCHES_STRIDE);
  const end = __length(matches);
  if (end < MATCHES_FIRST + stride) {
    return spliceText(
      s,
      __peek(matches, MATCHES_FIRST),
      __peek(matches, MATCHES_FIRST + 1),
      replacement,
    );
  }
  const inserted = __length(replacement);
  if (inserted >= ROPE_MIN_LENGTH) replacement = flatten(replacement);
  let total = __length(s);
  for (let at = MATCHES_FIRST; at < end; at += stride) {
    total += inserted + __peek(matches, at) - __peek(matches, at + 1);
  }
  if (total > MAX_STRING_LENGTH) throwStringTooLong();
  const text = __allocate(KIND_STRING, total | 0);
  let copied = 0;
  let length = 0;
  for (let at = MATCHES_FIRST; at < end; at += stride) {
    const kept = __peek(matches, at) - copied;
    __copyUnits(text, length, s, copied, kept);
    length += kept;
    __copyUnits(text, length, replacement, 0, inserted);
    length += inserted;
    copied = __peek(matches, at + 1);
  }
  __copyUnits(text, length, s, copied, __length(s) - copied);
  return total > 1 ? text : finishString(text, total);
}

// The text that takes a match's place. It uses up `captures`.
function replacementFor(replacement, s, position, captures, groups) {
  if (__hasTag(replacement, TAG_STRING)) {
    if (groups !== undefined) groups = toObject(groups);
    return expandReplacement(replacement, s, position, captures, groups);
  }
  __append(captures, position);
  __append(captures, s);
  if (groups !== undefined) __append(captures, groups);
  return `${__callList(replacement, undefined, captures)}`;
}

// Trying a sticky copy at each index finds the same matches as searching does.
function splitPlainly(regExp, s, limit) {
  const flags = __load(regExp, REGEXP_FLAGS) & ~REGEXP_STICKY;
  const matches = findRegExpMatches(regExp, flags, s);
  if (matches === null) return [s];
  const parts = [];
  const length = __length(s);
  if (length === 0) return parts;
  const stride = __peek(matches, MATCHES_STRIDE);
  let copied = 0;
  for (let at = MATCHES_FIRST; at < __length(matches); at += stride) {
    const start = __peek(matches, at);
    const end = __peek(matches, at + 1);
    if (end === copied || start === length) continue;
    if (__append(parts, substring(s, copied, start)) === limit) return parts;
    copied = end;
    for (let group = at + 2; group < at + stride; group += 2) {
      const from = __peek(matches, group);
      const text = from < 0 ? undefined : substring(s, from, __peek(matches, group + 1));
      if (__append(parts, text) === limit) return parts;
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
    if (__length(string) >= ROPE_MIN_LENGTH) string = flatten(string);
    const flags = __load(this, REGEXP_FLAGS);
    if (flags & REGEXP_USES_LAST_INDEX) return nextRegExpMatch(this, string) !== null;
    return findRegExpMatch(this, flags, string, 0) !== null;
  },
});

const originalExec = regExpPrototype.exec;
