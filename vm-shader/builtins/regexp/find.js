// Finds matches in a flat string, with a matcher or on the host.

// The reply is `null`, or a block: the words that one match takes, then `undefined` or a block of
// each group's name and number, then for each match the start and end of each group, or -1.
const MATCHES_STRIDE = 1;
const MATCHES_NAMES = 2;
const MATCHES_FIRST = 3;

// A matcher nests one call for each term, and a script can make any number of patterns.
const LONGEST_MATCHER_SOURCE = 400;
const MOST_KEPT_MATCHERS = 1024;

// From each source to a list of `{flags, matcher, next}`. Only the spine changes it.
const keptMatchers = newTable();
// The pattern that the spine last gave to the host, which needs no second look.
let hostSource;
let hostFlags;

// It is built even if the host will do this match, for the GPU lanes of a later launch.
function newMatcherRecord(source, flags, next) {
  const isReadable = __length(source) <= LONGEST_MATCHER_SOURCE && !(flags & REGEXP_BY_CODE_POINT);
  const pattern = isReadable ? readPattern(source, flags) : undefined;
  const matcher = pattern === undefined ? null : buildMatcher(pattern, flags);
  const record = { flags, matcher, next };
  if (__inLane()) return cacheInLane(source, record);
  if (next !== undefined) {
    tableSetValue(keptMatchers, tableFind(keptMatchers, source), record);
  } else {
    if (tableSize(keptMatchers) === MOST_KEPT_MATCHERS) tableClear(keptMatchers);
    tableAdd(keptMatchers, source, record, 0);
  }
  return record;
}

// `null` if the host should do the matching. Where it is near, it is the quicker.
function matcherFor(source, flags) {
  if (__inLane() && __hostIsNear()) return null;
  let first = __inLane() ? laneCached(source) : undefined;
  if (first === undefined) {
    const entry = tableFind(keptMatchers, source);
    if (entry >= 0) first = tableValue(keptMatchers, entry);
  }
  let record = first;
  while (record !== undefined && record.flags !== flags) record = record.next;
  record ??= newMatcherRecord(source, flags, first);
  if (!__hostIsNear()) return record.matcher;
  hostSource = source;
  hostFlags = flags;
  return null;
}

// The first match from `start` on.
function findRegExpMatch(regExp, flags, s, start) {
  const source = __load(regExp, REGEXP_SOURCE);
  if (source !== hostSource || flags !== hostFlags || !__hostIsNear()) {
    const matcher = matcherFor(source, flags);
    if (matcher !== null) return start > __length(s) ? null : matcher(s, start | 0);
  }
  return __host.regExpMatch(source, flags, s, start);
}

// Those that a global search finds.
function findRegExpMatches(regExp, flags, s) {
  const source = __load(regExp, REGEXP_SOURCE);
  const matcher = matcherFor(source, flags);
  if (matcher === null) return __host.regExpMatchAll(source, flags, s);
  let match = matcher(s, 0);
  if (match === null) return null;
  const words = [__peek(match, MATCHES_STRIDE), __peek(match, MATCHES_NAMES)];
  do {
    for (let at = MATCHES_FIRST; at <= __length(match); at++) __append(words, __peek(match, at));
    match = matcher(s, __max(__peek(match, MATCHES_FIRST + 1), __peek(match, MATCHES_FIRST) + 1));
  } while (match !== null);
  return blockOfList(words);
}
