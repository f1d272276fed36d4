// Code points: surrogate pairs, the string iterator, normal forms and dictionary order.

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

// The language of the first locale asked for, in small letters.
function requestedLanguage(locales) {
  if (locales === null) toObject(locales);
  const tag = __hasTag(locales, TAG_STRING) ? locales : locales?.[0];
  if (tag === undefined) return "en";
  const text = toText(tag);
  const dash = stringIndexOf(text, "-", 0);
  const language = lowerCaseOf(dash < 0 ? text : substring(text, 0, dash));
  let isValid = language.length >= 2 && language.length <= 8 && language.length !== 4;
  for (let i = 0; i < language.length; i++) isValid &&= language[i] >= "a" && language[i] <= "z";
  if (!isValid) throwRangeError("Incorrect locale information provided");
  return language;
}

// Whether `word` is in `list`, which has a space on each side of every word.
function listHasWord(list, word) {
  return stringIndexOf(list, ` ${word} `, 0) >= 0 && stringIndexOf(word, " ", 0) < 0;
}

function collatorOption(options, name, choices) {
  const value = options[name];
  if (value === undefined) return "";
  const choice = flatten(toText(value));
  if (listHasWord(choices, choice)) return choice;
  throwRangeError(
    `Value ${choice} out of range for String.prototype.localeCompare options property ${name}`,
  );
}

function compareInLocale(a, b, locales, options) {
  // These languages use the common order. Others move letters about.
  const language = requestedLanguage(locales);
  if (!listHasWord(" und en de fr it nl pt id ", language)) {
    throwUnsupported(`localeCompare for the language "${language}"`);
  }
  const tag = __hasTag(locales, TAG_STRING) ? locales : (locales?.[0] ?? "");
  if (stringIndexOf(toText(tag), "-u-", 0) >= 0) throwUnsupported("locale extensions");
  if (options === undefined) return __host.collate(a, b);
  options = toObject(options);
  const isNumeric = !!options.numeric;
  const caseFirst = collatorOption(options, "caseFirst", " upper lower false ");
  const sensitivity = collatorOption(options, "sensitivity", " base accent case variant ");
  return __host.collate(a, b, isNumeric, caseFirst, sensitivity, !!options.ignorePunctuation);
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
  localeCompare(other, locales = undefined, options = undefined) {
    const a = flatten(receiverText(this, "localeCompare"));
    const b = flatten(`${other}`);
    if (locales === undefined && options === undefined) return __host.collate(a, b);
    return compareInLocale(a, b, locales, options);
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
    const s = flatten(receiverText(this, "[Symbol.iterator]"));
    const iterator = __allocateObject(CLASS_STRING_ITERATOR, stringIteratorPrototype, 0);
    __poke(iterator, STRING_ITERATOR_TEXT, s);
    __poke(iterator, STRING_ITERATOR_POSITION, 0);
    return iterator;
  },
});
