// Replacing the matches of a regular expression that `isPlainRegExp` accepts.

// Whether `replacePlainly` can take the value as it is.
function isReplacement(value) {
  return __hasTag(value, TAG_STRING) || isCallable(value);
}

function hasDollar(text) {
  for (let i = __length(text) - 1; i >= 0; i--) if (__unit(text, i) === 36) return true;
  return false;
}

// Matching has no effects, so each match can be replaced before the next is found.
function replacePlainly(regExp, s, replacement) {
  const length = __length(s);
  if (length >= ROPE_MIN_LENGTH) s = resolveRope(s);
  const flags = __load(regExp, REGEXP_FLAGS);
  const matcher = __load(regExp, REGEXP_MATCHER);
  let match;
  if ((flags & REGEXP_USES_LAST_INDEX) === 0) match = noteMatch(matcher(s, 0, true), matcher, s, 0);
  else if (flags & REGEXP_GLOBAL) match = firstOfAllMatches(regExp, matcher, s);
  else match = nextRegExpMatch(regExp, s, true);
  if (match === null) return s;

  const isFixed = __hasTag(replacement, TAG_STRING) && !hasDollar(replacement);
  // The result so far is the first `used` units of `text`, and stands for `s` up to `copied`.
  let text;
  let used = 0;
  let copied = 0;
  do {
    const start = __peek(match, MATCH_START);
    const end = __peek(match, MATCH_END);
    const inserted = isFixed ? replacement : replacementOfMatch(replacement, match, s);
    match = flags & REGEXP_GLOBAL ? matcher(s, indexAfterMatch(s, start, end, flags), true) : null;
    if (text === undefined) {
      if (match === null) return spliceText(s, start, end, inserted);
      text = __allocate(KIND_STRING, length);
    }
    const at = used + start - copied;
    const needed = at + __length(inserted) + (match === null ? length - end : 0);
    if (needed > __length(text)) {
      text = widenedString(text, used, __max(needed, __min(needed * 2, MAX_STRING_LENGTH)));
    }
    __copyUnits(text, used, stringBase(s), stringOffset(s) + copied, start - copied);
    if (__length(inserted) < ROPE_MIN_LENGTH)
      __copyUnits(text, at, inserted, 0, __length(inserted));
    else copyString(text, at, inserted);
    used = at + __length(inserted);
    copied = end;
  } while (match !== null);
  __copyUnits(text, used, stringBase(s), stringOffset(s) + copied, length - copied);
  return finishString(text, used + length - copied);
}

// A function that gets few arguments is called with no list of them.
function replacementOfMatch(replacement, match, s) {
  const start = __peek(match, MATCH_START);
  const count = __peek(match, MATCH_GROUP_COUNT);
  if (count <= 3 && __hasTag(replacement, TAG_OBJECT) && firstNameOf(match) > __length(match)) {
    const whole = substring(s, start, __peek(match, MATCH_END));
    if (count === 1) return `${replacement(whole, start, s)}`;
    const first = capturedText(match, MATCH_START + 2, s);
    if (count === 2) return `${replacement(whole, first, start, s)}`;
    return `${replacement(whole, first, capturedText(match, MATCH_START + 4, s), start, s)}`;
  }
  const captures = arrayFromBlock(capturedTexts(match, s), count);
  return replacementFor(replacement, s, start, captures, namedGroupsOf(match, captures));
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
