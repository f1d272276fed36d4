// Code points: surrogate pairs, the string iterator and normal forms.

const FIRST_LEAD_SURROGATE = 0xd800;
const FIRST_TRAIL_SURROGATE = 0xdc00;
const STRING_ITERATOR_TEXT = OBJECT_FIELDS;
const STRING_ITERATOR_POSITION = OBJECT_FIELDS + 1;

// The code point at the int `index`. An unpaired surrogate stands for itself.
function codePointOf(s, index) {
  const lead = __unit(s, index);
  if ((lead & 0xfc00) !== FIRST_LEAD_SURROGATE) return lead;
  const trail = __unit(s, index + 1);
  if ((trail & 0xfc00) !== FIRST_TRAIL_SURROGATE) return lead;
  return 0x10000 + (((lead & 0x3ff) << 10) | (trail & 0x3ff));
}

// Writes into a new flat string, and returns the position after the code point.
function writeCodePoint(text, at, point) {
  if (point > 0xffff) {
    __setUnit(text, at++, FIRST_LEAD_SURROGATE + ((point - 0x10000) >> 10));
    point = FIRST_TRAIL_SURROGATE + (point & 0x3ff);
  }
  __setUnit(text, at, point);
  return at + 1;
}

// The index of the first unpaired surrogate from `from` on, or -1.
function nextLoneSurrogate(s, from) {
  for (const length = __length(s); from < length; from++) {
    if ((__unit(s, from) & 0xf800) !== FIRST_LEAD_SURROGATE) continue;
    if (codePointOf(s, from) <= 0xffff) return from;
    from++;
  }
  return -1;
}

function asciiOnly(s) {
  for (let i = __length(s) - 1; i >= 0; i--) if (__unit(s, i) > 127) return false;
  return true;
}

const stringIteratorPrototype = newObject(iteratorPrototype);

defineIterator(stringIteratorPrototype, CLASS_STRING_ITERATOR, "String Iterator", (iterator) => {
  const s = __load(iterator, STRING_ITERATOR_TEXT);
  const start = __load(iterator, STRING_ITERATOR_POSITION);
  const unit = __unit(s, start);
  if (unit < 0) return __hole;
  if (unit < FIRST_LEAD_SURROGATE || codePointOf(s, start) <= 0xffff) {
    __store(iterator, STRING_ITERATOR_POSITION, start + 1);
    return s[start];
  }
  __store(iterator, STRING_ITERATOR_POSITION, start + 2);
  return substring(s, start, start + 2);
});

// `for…of` may leave early, so a longer string is not taken apart beforehand.
const LONGEST_LISTED_STRING = 4096;

// Whether `listCodePoints` can stand in for the string's iterator.
function iteratesAsList(s) {
  return __length(s) <= LONGEST_LISTED_STRING && isProtected(PROTECT_ARRAY_ITERATION);
}

// An array of the strings that the original iterator gives.
function listCodePoints(s) {
  const length = __length(s);
  const points = __allocate(KIND_BLOCK, length);
  let count = 0;
  for (let i = 0; i < length; i++) {
    const isSingle = __unit(s, i) < FIRST_LEAD_SURROGATE || codePointOf(s, i) <= 0xffff;
    __store(points, ++count, isSingle ? s[i] : substring(s, i, ++i + 1));
  }
  return arrayFromBlock(points, count);
}

defineMethods(stringPrototype, {
  isWellFormed() {
    return nextLoneSurrogate(receiverText(this, "isWellFormed"), 0) < 0;
  },
  toWellFormed() {
    const s = receiverText(this, "toWellFormed");
    let lone = nextLoneSurrogate(s, 0);
    if (lone < 0) return s;
    const text = __allocate(KIND_STRING, __length(s));
    copyString(text, 0, s);
    for (; lone >= 0; lone = nextLoneSurrogate(s, lone + 1)) __setUnit(text, lone, 0xfffd);
    return text;
  },
  normalize(form = undefined) {
    const s = receiverText(this, "normalize");
    form = form === undefined ? "NFC" : toText(form);
    if (!listHasWord(" NFC NFD NFKC NFKD ", form)) {
      throwRangeError("The normalization form should be one of NFC, NFD, NFKC, NFKD.");
    }
    if (asciiOnly(s)) return s;
    const text = __host.normalize(flatten(s), form);
    return finishString(text, __length(text));
  },
  [symbolIterator]() {
    const s = resolveRope(receiverText(this, "[Symbol.iterator]"));
    const iterator = __allocateObject(CLASS_STRING_ITERATOR, stringIteratorPrototype, 0);
    __poke(iterator, STRING_ITERATOR_TEXT, s);
    __poke(iterator, STRING_ITERATOR_POSITION, 0);
    return iterator;
  },
});

protect(stringPrototype, symbolIterator, PROTECT_ARRAY_ITERATION);
protect(stringIteratorPrototype, "next", PROTECT_ARRAY_ITERATION);
protect(stringIteratorPrototype, "return", PROTECT_ARRAY_ITERATION);
