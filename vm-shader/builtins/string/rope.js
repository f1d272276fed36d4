// Building strings: concatenation, ropes, slices, and how they become flat.
// A string shorter than `ROPE_MIN_LENGTH` is always flat, which is the cheapest test there is.

function throwStringTooLong() {
  throwRangeError("Invalid string length");
}

function concatenate(a, b) {
  const leftLength = __length(a);
  if (leftLength === 0) return b;
  const rightLength = __length(b);
  if (rightLength === 0) return a;
  const length = leftLength + rightLength;
  if (length < ROPE_MIN_LENGTH) {
    const text = __allocate(KIND_STRING, length);
    __copyUnits(text, 0, a, 0, leftLength);
    __copyUnits(text, leftLength, b, 0, rightLength);
    return text;
  }
  if (length > MAX_STRING_LENGTH) throwStringTooLong();
  const rope = __allocate(KIND_PAIR, length);
  __poke(rope, ROPE_LEFT, a);
  __poke(rope, ROPE_RIGHT, b);
  return rope;
}

function isFlat(s) {
  return (__highBits(__peek(s, 0)) & KIND_MASK) === KIND_STRING;
}

function isRope(s) {
  return !isFlat(s) && __hasTag(__peek(s, ROPE_RIGHT), TAG_STRING);
}

// The flat string that holds the units of `s`, which is not a rope.
function stringBase(s) {
  return isFlat(s) ? s : __peek(s, ROPE_LEFT);
}

// Where `s`, which is not a rope, starts in its base.
function stringOffset(s) {
  return isFlat(s) ? 0 : __lowBits(__peek(s, ROPE_RIGHT));
}

// An equal string that is not a rope. Unlike `flatten`, it never copies a slice.
function resolveRope(s) {
  if (!isRope(s)) return s;
  if (__isShared(s)) return privateFlatCopy(s);
  let first = s;
  do first = __peek(first, ROPE_LEFT);
  while (isRope(first));
  if (isFlat(first) || __length(first) * 2 < __length(s)) return flatten(s);
  return resolveByAppending(s, first);
}

// For a string that is read between appends. It becomes a slice of a buffer with room to spare,
// so that the next append copies only what is new. No script sees a buffer, so its key word can
// say how much of it is in use.
function resolveByAppending(rope, first) {
  const length = __length(rope);
  let buffer = stringBase(first);
  let offset = stringOffset(first);
  const isAtEnd =
    __highBits(__peek(buffer, KEY_WORD)) === (KEY_GUARDED | (offset + __length(first)));
  const isAtom = __lowBits(__peek(buffer, KEY_WORD)) !== 0;
  if (!isAtEnd || isAtom || offset + length > __length(buffer) || __isShared(buffer)) {
    buffer = __allocate(KIND_STRING, __min(length + (length >> 1), MAX_STRING_LENGTH) | 0);
    offset = 0;
  }
  copyString(buffer, offset, rope);
  __poke(buffer, KEY_WORD, __fromBits(KEY_GUARDED | (offset + length), 0));
  __store(rope, ROPE_LEFT, buffer);
  __store(rope, ROPE_RIGHT, offset);
  return rope;
}

function flatten(s) {
  return isFlat(s) ? s : flattenPair(s);
}

function flattenPair(s) {
  if (__hasTag(__peek(s, ROPE_RIGHT), TAG_HOLE)) return __peek(s, ROPE_LEFT);
  if (__isShared(s)) return privateFlatCopy(s);
  const flat = __allocate(KIND_STRING, __length(s));
  copyString(flat, 0, s);
  __store(s, ROPE_LEFT, flat);
  __store(s, ROPE_RIGHT, __hole);
  return flat;
}

// Other lanes may be reading the rope, so it stays as it is.
function privateFlatCopy(rope) {
  const known = laneCached(rope);
  if (known !== undefined) return known;
  const flat = __allocate(KIND_STRING, __length(rope));
  copyString(flat, 0, rope);
  return cacheInLane(rope, flat);
}

// Writes any string into the new flat string `target`. Ropes can be a million deep, so the parts
// that must wait go in a linked list and not on the stack.
function copyString(target, at, s) {
  let waiting = undefined;
  for (;;) {
    while (isRope(s)) {
      const right = __peek(s, ROPE_RIGHT);
      s = __peek(s, ROPE_LEFT);
      const leftLength = __length(s);
      if (!isRope(right)) {
        copyLeaf(target, at + leftLength, right);
      } else if (!isRope(s)) {
        copyLeaf(target, at, s);
        at += leftLength;
        s = right;
      } else {
        waiting = { part: right, at: at + leftLength, next: waiting };
      }
    }
    copyLeaf(target, at, s);
    if (waiting === undefined) return;
    s = waiting.part;
    at = waiting.at;
    waiting = waiting.next;
  }
}

function copyLeaf(target, at, leaf) {
  const length = __length(leaf);
  let offset = 0;
  if (length >= ROPE_MIN_LENGTH) {
    offset = stringOffset(leaf);
    leaf = stringBase(leaf);
    // The start of a string that is being appended to is in its place already.
    if (offset === at && __lowBits(leaf) === __lowBits(target)) return;
  }
  __copyUnits(target, at, leaf, offset, length);
}

function slowGetUnit(s, index) {
  if (!(index >= 0 && index < __length(s))) return -1;
  return __unit(resolveRope(s), index | 0);
}

function unitString(unit) {
  if (unit < 256) return __fromBits(TAG_STRING, (UNIT_STRINGS + unit * UNIT_STRING_WORDS) | 0);
  const text = __allocate(KIND_STRING, 1);
  __setUnit(text, 0, unit | 0);
  return text;
}

// Needs 0 <= start <= end <= length, in either number form.
function substring(s, start, end) {
  const count = (end - start) | 0;
  if (count <= 1) return count === 1 ? s[start | 0] : "";
  if (count === __length(s)) return s;
  return count < ROPE_MIN_LENGTH ? copyOfUnits(s, start | 0, count) : newSlice(s, start | 0, count);
}

// A new flat string of the `count` units of `s` from `start` on. Both are ints.
function copyOfUnits(s, start, count) {
  if (!isFlat(s)) {
    s = resolveRope(s);
    start += stringOffset(s);
    s = stringBase(s);
  }
  const text = __allocate(KIND_STRING, count);
  __copyUnits(text, 0, s, start, count);
  return text;
}

function newSlice(s, start, count) {
  s = resolveRope(s);
  const slice = __allocate(KIND_PAIR, count);
  __poke(slice, ROPE_LEFT, stringBase(s));
  __poke(slice, ROPE_RIGHT, (stringOffset(s) + start) | 0);
  return slice;
}

// Like `substring`, but the result is flat, and does not keep `s` alive.
function flatSubstring(s, start, end) {
  const count = (end - start) | 0;
  return count > 1 ? copyOfUnits(s, start | 0, count) : substring(s, start, end);
}

// The first `length` units of a new flat string that was made with room to spare.
function finishString(text, length) {
  return length === __length(text) && length > 1 ? text : flatSubstring(text, 0, length);
}

// A new flat string of `capacity` units that starts with the first `length` units of `text`.
function widenedString(text, length, capacity) {
  if (capacity > MAX_STRING_LENGTH) throwStringTooLong();
  const wider = __allocate(KIND_STRING, capacity | 0);
  __copyUnits(wider, 0, text, 0, length);
  return wider;
}

function repeatString(s, count) {
  const length = __length(s);
  if (length === 0 || count <= 0) return "";
  if (count === 1) return s;
  if (length * count > MAX_STRING_LENGTH) throwStringTooLong();
  return fillString(s, (length * count) | 0);
}

// `length` units of the non-empty `pattern`, over and over.
function fillString(pattern, length) {
  let filled = __length(pattern);
  if (length <= filled) return substring(pattern, 0, length);
  const text = __allocate(KIND_STRING, length);
  __copyUnits(text, 0, flatten(pattern), 0, filled);
  for (; filled < length; filled += filled) {
    __copyUnits(text, filled, text, 0, __min(filled, length - filled) | 0);
  }
  return text;
}

// `array` is dense and holds only strings.
function joinStrings(array, separator) {
  const count = array.length;
  if (count <= 1) return count === 1 ? array[0] : "";
  const gap = __length(separator);
  let total = gap * (count - 1);
  for (let i = 0; i < count; i++) total += __length(array[i]);
  if (total === 0) return "";
  if (total > MAX_STRING_LENGTH) throwStringTooLong();
  if (gap >= ROPE_MIN_LENGTH) separator = flatten(separator);
  const text = __allocate(KIND_STRING, total | 0);
  let at = 0;
  for (let i = 0; ;) {
    const part = array[i];
    const length = __length(part);
    if (length < ROPE_MIN_LENGTH) __copyUnits(text, at, part, 0, length);
    else copyString(text, at, part);
    if (++i === count) break;
    at += length;
    if (gap !== 0) {
      __copyUnits(text, at, separator, 0, gap);
      at += gap;
    }
  }
  return total === 1 ? text[0] : text;
}
