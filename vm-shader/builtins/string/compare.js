// Reading strings: hashes, comparisons, searches and white space.

// Past this many units, the host searches faster even with the cost of the call.
const HOST_SEARCH_LENGTH = 128;
const FIRST_LOOK_LENGTH = 32;

function stringHash(s) {
  let hash = __highBits(__peek(s, KEY_WORD)) & KEY_HASH_MASK;
  if (hash !== 0) return hash;
  const length = __length(s);
  const text = length < ROPE_MIN_LENGTH ? s : resolveRope(s);
  hash = HASH_SEED;
  for (let i = 0; i < length; i++) hash = __imul(hash ^ __unit(text, i), HASH_FACTOR);
  hash = (hash ^ (hash >>> 15)) & KEY_HASH_MASK || 1;
  __poke(s, KEY_WORD, __fromBits(hash, __lowBits(__peek(s, KEY_WORD))));
  return hash;
}

function stringsEqual(a, b) {
  const length = __length(a);
  if (length !== __length(b)) return false;
  if (length >= ROPE_MIN_LENGTH) {
    // Two slices of one text mostly differ at once, and then neither needs copying.
    for (let i = 0; i < FIRST_LOOK_LENGTH; i++) if (__unit(a, i) !== __unit(b, i)) return false;
    a = flatten(a);
    b = flatten(b);
  }
  // Four units can spell a pointer, so no word may be left in a register for the collector to find.
  let left;
  let right;
  let word = (length + (4 * STRING_UNITS - 1)) >> 2;
  for (; word >= STRING_UNITS; word--) {
    left = __peek(a, word);
    right = __peek(b, word);
    if (__lowBits(left) !== __lowBits(right) || __highBits(left) !== __highBits(right)) break;
  }
  left = 0;
  right = 0;
  return word < STRING_UNITS;
}

// -1, 0 or 1, by code units.
function compareStrings(a, b) {
  for (let i = 0; ; i++) {
    const left = __unit(a, i);
    const right = __unit(b, i);
    if (left !== right) return left < right ? -1 : 1;
    if (left < 0) return 0;
  }
}

// The first index from `from` on at which `search` occurs, or -1.
function stringIndexOf(s, search, from) {
  const count = __length(search);
  const last = __length(s) - count;
  if (from > last) return -1;
  from |= 0;
  if (count === 0) return from;
  // A match is often near, so the host gets only what is left after a first look.
  let end = last - from > HOST_SEARCH_LENGTH ? from + FIRST_LOOK_LENGTH : last;
  const first = __unit(search, 0);
  for (;;) {
    do {
      if (__unit(s, from) !== first) continue;
      let i = 1;
      while (i < count && __unit(s, from + i) === __unit(search, i)) i++;
      if (i === count) return from;
    } while (++from <= end);
    if (end === last) return -1;
    if (__hostIsNear()) return __host.indexOf(resolveRope(s), resolveRope(search), from);
    end = last;
  }
}

// Whether `search` occurs at the int `at`.
function stringHasAt(s, search, at) {
  const count = __length(search);
  if (at < 0 || at + count > __length(s)) return false;
  for (let i = 0; i < count; i++) if (__unit(s, at + i) !== __unit(search, i)) return false;
  return true;
}

// White space or a line terminator.
function isWhiteSpace(unit) {
  if (unit <= 32) return unit === 32 || (unit >= 9 && unit <= 13);
  if (unit < 0x1680) return unit === 0xa0;
  if (unit <= 0x200a) return unit >= 0x2000 || unit === 0x1680;
  if (unit === 0x2028 || unit === 0x2029 || unit === 0x202f) return true;
  return unit === 0x205f || unit === 0x3000 || unit === 0xfeff;
}

function trimmedStart(s) {
  let start = 0;
  while (isWhiteSpace(__unit(s, start))) start++;
  return start;
}

function trimmedEnd(s) {
  let end = __length(s);
  while (isWhiteSpace(__unit(s, end - 1))) end--;
  return end;
}

function trimString(s) {
  const first = __unit(s, 0);
  const last = __unit(s, __length(s) - 1);
  if (first > 32 && first < 0xa0 && last > 32 && last < 0xa0) return s;
  const end = trimmedEnd(s);
  return end === 0 ? "" : substring(s, trimmedStart(s), end);
}
