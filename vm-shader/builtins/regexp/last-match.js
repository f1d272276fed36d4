// `RegExp.$1` and its kin. A match only notes how to find it again, and a read does that.
// `docs/regexp.md` says when notes are taken.

// The note. Its matcher is `undefined` once the match has been found again.
let lastMatcher = undefined;
let lastSubject = "";
// Where the search started. For the last match of a global search, the complement of its flags.
let lastStart = 0;
// What `UNNOTED_SPANS` was then.
let spansBeforeLastMatch = 0;

// What a read has found, and `undefined` before any match.
let lastMatch = undefined;
let lastInput = "";

setFixedWord(UNNOTED_SPANS, 0);

// Passes on what the matcher has returned. Compiled code knows the protectors, so it pays nothing
// while they hold.
function noteMatch(match, matcher, s, start) {
  const protectors = __load(__fromBits(TAG_BLOCK, EMPTY_BLOCK), PROTECTORS);
  if (protectors & PROTECT_LAST_MATCH_UNREACHED) return match;
  if (match === null || (__inLane() && protectors & PROTECT_LAST_MATCH_UNREAD)) return match;
  // Lateral's copies of node's modules use patterns where node's own do not.
  if (__highBits(__peek(matcher, FUNCTION_CODE)) & CODE_IS_NODES_OWN) return match;
  lastMatcher = matcher;
  lastSubject = s;
  lastStart = start;
  spansBeforeLastMatch = fixedWord(UNNOTED_SPANS);
  return match;
}

function findNotedMatch(matcher, s, start) {
  if (start >= 0) return matcher(s, start, true);
  for (let match = matcher(s, 0, true); ;) {
    const from = indexAfterMatch(s, __peek(match, MATCH_START), __peek(match, MATCH_END), ~start);
    const next = matcher(s, from, true);
    if (next === null) return match;
    match = next;
  }
}

// Brings `lastMatch` and `lastInput` up to date, for a use of the property of this name.
function recallLastMatch(name) {
  if (__inLane() && isProtected(PROTECT_LAST_MATCH_UNREAD)) leaveIteration();
  if (isProtected(PROTECT_LAST_MATCH_UNREACHED)) {
    setFixedWord(UNNOTED_SPANS, fixedWord(UNNOTED_SPANS) + 1);
  }
  breakProtector(PROTECT_LAST_MATCH_UNREACHED | PROTECT_LAST_MATCH_UNREAD);
  if (spansBeforeLastMatch !== fixedWord(UNNOTED_SPANS)) {
    throwUnsupported(`RegExp.${name} for a match made before any code named it`);
  }
  if (lastMatcher === undefined) return;
  lastMatch = findNotedMatch(lastMatcher, lastSubject, lastStart);
  lastInput = lastSubject;
  lastMatcher = undefined;
}

// The parts that are not the text of a group, whose part is its number.
const PART_INPUT = -1;
const PART_LAST_GROUP = -2;
const PART_BEFORE = -3;
const PART_AFTER = -4;

function readLastMatch(name, part) {
  recallLastMatch(name);
  if (part === PART_INPUT) return lastInput;
  const match = lastMatch;
  if (match === undefined) return "";
  const s = lastSubject;
  if (part === PART_BEFORE) return substring(s, 0, __peek(match, MATCH_START));
  if (part === PART_AFTER) return substring(s, __peek(match, MATCH_END), __length(s));
  const count = __peek(match, MATCH_GROUP_COUNT);
  const group = part === PART_LAST_GROUP ? __max(count - 1, 1) : part;
  return group < count ? (capturedText(match, MATCH_START + (group << 1), s) ?? "") : "";
}

function defineLastMatchPart(name, part) {
  const get = () => readLastMatch(name, part);
  const set = (value) => {
    if (part !== PART_INPUT) return;
    const text = toText(value);
    recallLastMatch(name);
    lastInput = text;
  };
  __store(get, FUNCTION_NAME, "get " + name);
  __store(set, FUNCTION_NAME, "set " + name);
  addOwn(RegExp, name, newAccessor(get, set), PROPERTY_ACCESSOR | PROPERTY_CONFIGURABLE);
}

function defineLastMatchParts() {
  const names = [
    "input",
    "$_",
    "lastMatch",
    "$&",
    "lastParen",
    "$+",
    "leftContext",
    "$`",
    "rightContext",
    "$'",
  ];
  const parts = [PART_INPUT, 0, PART_LAST_GROUP, PART_BEFORE, PART_AFTER];
  for (let k = 0; k < names.length; k++) defineLastMatchPart(names[k], parts[k >> 1]);
  const groups = ["$1", "$2", "$3", "$4", "$5", "$6", "$7", "$8", "$9"];
  for (let k = 0; k < groups.length; k++) defineLastMatchPart(groups[k], k + 1);
}
defineLastMatchParts();
