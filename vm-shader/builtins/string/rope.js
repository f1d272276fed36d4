// Building strings: concatenation, ropes and how they become flat.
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

function flatten(s) {
  if ((__highBits(__peek(s, 0)) & KIND_MASK) === KIND_STRING) return s;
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
    while ((__highBits(__peek(s, 0)) & KIND_MASK) !== KIND_STRING) {
      const right = __peek(s, ROPE_RIGHT);
      s = __peek(s, ROPE_LEFT);
      if (__hasTag(right, TAG_HOLE)) break;
      const leftLength = __length(s);
      if ((__highBits(__peek(right, 0)) & KIND_MASK) === KIND_STRING) {
        __copyUnits(target, at + leftLength, right, 0, __length(right));
      } else if ((__highBits(__peek(s, 0)) & KIND_MASK) === KIND_STRING) {
        __copyUnits(target, at, s, 0, leftLength);
        at += leftLength;
        s = right;
      } else {
        waiting = { part: right, at: at + leftLength, next: waiting };
      }
    }
    __copyUnits(target, at, s, 0, __length(s));
    if (waiting === undefined) return;
    s = waiting.part;
    at = waiting.at;
    waiting = waiting.next;
  }
}

function slowGetUnit(s, index) {
  if (!(index >= 0 && index < __length(s))) return -1;
  return __unit(flatten(s), index | 0);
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
  const length = __length(s);
  if (count === length) return s;
  if (length >= ROPE_MIN_LENGTH) s = flatten(s);
  const text = __allocate(KIND_STRING, count);
  __copyUnits(text, 0, s, start | 0, count);
  return text;
}

// The first `length` units of a new flat string that was made with room to spare.
function finishString(text, length) {
  return length === __length(text) && length > 1 ? text : substring(text, 0, length);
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
