// The methods through which strings hand matching to a regular expression, step by step, for
// subclasses and patched objects.

const REGEXP_ITERATOR_MATCHER = OBJECT_FIELDS;
const REGEXP_ITERATOR_TEXT = OBJECT_FIELDS + 1;
const REGEXP_ITERATOR_IS_GLOBAL = OBJECT_FIELDS + 2;
const REGEXP_ITERATOR_BY_CODE_POINT = OBJECT_FIELDS + 3;
const REGEXP_ITERATOR_IS_DONE = OBJECT_FIELDS + 4;

function flagsInclude(flags, letter) {
  return stringIndexOf(flags, letter, 0) >= 0;
}

function flagsGoByCodePoint(flags) {
  return flagsInclude(flags, "u") || flagsInclude(flags, "v");
}

function advanceStringIndex(s, index, byCodePoint) {
  const isPair = byCodePoint && index < __length(s) && codePointOf(s, index | 0) > 0xffff;
  return index + (isPair ? 2 : 1);
}

// The whole match's text. After an empty one it moves `lastIndex` on, so that the search ends.
function stepPastMatch(regExp, result, s, byCodePoint) {
  const matched = `${result[0]}`;
  if (__length(matched) === 0) {
    regExp.lastIndex = advanceStringIndex(s, toLength(regExp.lastIndex), byCodePoint);
  }
  return matched;
}

function matchByProtocol(regExp, s) {
  const flags = toText(regExp.flags);
  if (!flagsInclude(flags, "g")) return callExec(regExp, s);
  const byCodePoint = flagsGoByCodePoint(flags);
  regExp.lastIndex = 0;
  const texts = [];
  for (let result; (result = callExec(regExp, s)) !== null;) {
    __append(texts, stepPastMatch(regExp, result, s, byCodePoint));
  }
  return texts.length === 0 ? null : texts;
}

function replaceByProtocol(regExp, s, replacement) {
  const flags = toText(regExp.flags);
  const isGlobal = flagsInclude(flags, "g");
  const byCodePoint = flagsGoByCodePoint(flags);
  if (isGlobal) regExp.lastIndex = 0;
  const results = [];
  for (let result; (result = callExec(regExp, s)) !== null;) {
    __append(results, result);
    if (!isGlobal) break;
    stepPastMatch(regExp, result, s, byCodePoint);
  }
  let text = "";
  let copied = 0;
  for (let i = 0; i < results.length; i++) {
    const result = results[i];
    const count = lengthOfArrayLike(result);
    const matched = toText(result[0]);
    const position = clampedPosition(result.index, __length(s));
    const captures = [matched];
    for (let group = 1; group < count; group++) {
      const capture = result[group];
      __append(captures, capture === undefined ? capture : toText(capture));
    }
    const inserted = replacementFor(replacement, s, position, captures, result.groups);
    if (position < copied) continue;
    text += substring(s, copied, position) + inserted;
    copied = position + __length(matched);
  }
  return copied >= __length(s) ? text : text + substring(s, copied, __length(s));
}

function splitByProtocol(regExp, s, limit) {
  const species = speciesConstructor(regExp, RegExp);
  const flags = toText(regExp.flags);
  const byCodePoint = flagsGoByCodePoint(flags);
  const splitter = new species(regExp, flagsInclude(flags, "y") ? flags : flags + "y");
  limit = limit === undefined ? Infinity : +limit >>> 0;
  if (limit === 0) return [];
  const length = __length(s);
  if (length === 0) return callExec(splitter, s) === null ? [s] : [];
  const parts = [];
  let copied = 0;
  for (let at = 0; at < length;) {
    splitter.lastIndex = at;
    const result = callExec(splitter, s);
    const end = result === null ? copied : __min(toLength(splitter.lastIndex), length);
    if (end === copied) {
      at = advanceStringIndex(s, at, byCodePoint);
      continue;
    }
    if (__append(parts, substring(s, copied, at)) === limit) return parts;
    at = copied = end;
    const count = lengthOfArrayLike(result);
    for (let group = 1; group < count; group++) {
      if (__append(parts, result[group]) === limit) return parts;
    }
  }
  __append(parts, substring(s, copied, length));
  return parts;
}

const regExpIteratorPrototype = newObject(iteratorPrototype);

defineMethods(regExpIteratorPrototype, {
  next() {
    if (__class(this) !== CLASS_REGEXP_ITERATOR) {
      throwWrongReceiver("%RegExpStringIterator%.prototype.next", this);
    }
    if (__load(this, REGEXP_ITERATOR_IS_DONE)) return iteratorResult(undefined, true);
    const matcher = __load(this, REGEXP_ITERATOR_MATCHER);
    const s = __load(this, REGEXP_ITERATOR_TEXT);
    const result = callExec(matcher, s);
    if (result !== null && __load(this, REGEXP_ITERATOR_IS_GLOBAL)) {
      stepPastMatch(matcher, result, s, __load(this, REGEXP_ITERATOR_BY_CODE_POINT));
    } else {
      __store(this, REGEXP_ITERATOR_IS_DONE, true);
    }
    return iteratorResult(result ?? undefined, result === null);
  },
});
defineToStringTag(regExpIteratorPrototype, "RegExp String Iterator");

function newRegExpIterator(matcher, s, isGlobal, byCodePoint) {
  const iterator = __allocateObject(CLASS_REGEXP_ITERATOR, regExpIteratorPrototype, 0);
  __store(iterator, REGEXP_ITERATOR_MATCHER, matcher);
  __store(iterator, REGEXP_ITERATOR_TEXT, s);
  __store(iterator, REGEXP_ITERATOR_IS_GLOBAL, isGlobal);
  __store(iterator, REGEXP_ITERATOR_BY_CODE_POINT, byCodePoint);
  return iterator;
}

function matchAllPlainly(regExp, s) {
  const copy = copyRegExp(regExp);
  __store(copy, REGEXP_LAST_INDEX, __max(__load(regExp, REGEXP_LAST_INDEX), 0) | 0);
  const flags = __load(regExp, REGEXP_FLAGS);
  const isGlobal = (flags & REGEXP_GLOBAL) !== 0;
  return newRegExpIterator(copy, s, isGlobal, (flags & REGEXP_BY_CODE_POINT) !== 0);
}

defineMethods(regExpPrototype, {
  [symbolMatch](string) {
    requireRegExpReceiver(this, "@@match");
    const s = toText(string);
    return isPlainRegExp(this) ? matchPlainly(this, s) : matchByProtocol(this, s);
  },
  [symbolMatchAll](string) {
    requireRegExpReceiver(this, "@@matchAll");
    const s = toText(string);
    if (isPlainRegExp(this)) return matchAllPlainly(this, s);
    const species = speciesConstructor(this, RegExp);
    const flags = toText(this.flags);
    const matcher = new species(this, flags);
    matcher.lastIndex = toLength(this.lastIndex);
    return newRegExpIterator(matcher, s, flagsInclude(flags, "g"), flagsGoByCodePoint(flags));
  },
  [symbolReplace](string, replacement) {
    requireRegExpReceiver(this, "@@replace");
    const s = `${string}`;
    if (!isCallable(replacement)) replacement = toText(replacement);
    if (isPlainRegExp(this)) return replacePlainly(this, s, replacement);
    return replaceByProtocol(this, s, replacement);
  },
  [symbolSearch](string) {
    requireRegExpReceiver(this, "@@search");
    const s = `${string}`;
    if (isPlainRegExp(this)) return searchPlainly(this, s);
    const previous = this.lastIndex;
    if (!sameValue(previous, 0)) this.lastIndex = 0;
    const result = callExec(this, s);
    if (!sameValue(this.lastIndex, previous)) this.lastIndex = previous;
    return result === null ? -1 : result.index;
  },
  [symbolSplit](string, limit) {
    requireRegExpReceiver(this, "@@split");
    const s = `${string}`;
    const isPlainLimit = limit === undefined || (__hasTag(limit, TAG_INT) && limit > 0);
    // A sticky pattern's matcher cannot search.
    if (isPlainLimit && isPlainRegExp(this) && !(__load(this, REGEXP_FLAGS) & REGEXP_STICKY)) {
      return splitPlainly(this, s, limit);
    }
    return splitByProtocol(this, s, limit);
  },
});

function protectRegExp() {
  const keys = ownKeys(regExpPrototype);
  for (let i = 0; i < keys.length; i++) protect(regExpPrototype, keys[i], PROTECT_REGEXP);
  protect(RegExp, symbolSpecies, PROTECT_REGEXP);
}
protectRegExp();
