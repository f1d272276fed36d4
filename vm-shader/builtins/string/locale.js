// Locales and dictionary order. Printable ASCII is compared here, so that GPU lanes can sort it.

// In dictionary order, with the capitals left out. Each sorts with its small letter.
const DICTIONARY_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";
const FIRST_LETTER_RANK = 43;

// A unit's place in that order, -1 past the end of a string, or NaN for any other unit.
function dictionaryRank(unit) {
  const small = unit | 32;
  if (small >= 97 && small <= 122) return small + (FIRST_LETTER_RANK - 97);
  if (unit >= 48 && unit <= 57) return unit + (FIRST_LETTER_RANK - 58);
  if (unit < 0) return -1;
  return unit >= 32 && unit < 127 ? stringIndexOf(DICTIONARY_ORDER, unitString(unit), 0) : NaN;
}

// Letters decide first. If they are all alike, the first small one against a capital comes first.
function compareInCommonOrder(a, b) {
  let byCase = 0;
  for (let i = 0; ; i++) {
    const left = __unit(a, i);
    const right = __unit(b, i);
    if (left === right) {
      if (left < 0) return byCase;
      continue;
    }
    const difference = dictionaryRank(left) - dictionaryRank(right);
    if (difference < 0) return -1;
    if (difference > 0) return 1;
    if (difference !== 0) return __host.collate(flatten(a), flatten(b));
    if (byCase === 0) byCase = left > right ? -1 : 1;
  }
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
  if (options === undefined) return compareInCommonOrder(a, b);
  options = toObject(options);
  const isNumeric = !!options.numeric;
  const caseFirst = collatorOption(options, "caseFirst", " upper lower false ");
  const sensitivity = collatorOption(options, "sensitivity", " base accent case variant ");
  return __host.collate(a, b, isNumeric, caseFirst, sensitivity, !!options.ignorePunctuation);
}

defineMethods(stringPrototype, {
  localeCompare(other, locales = undefined, options = undefined) {
    const s = __hasTag(this, TAG_STRING) ? this : receiverText(this, "localeCompare");
    if (locales === undefined && options === undefined) return compareInCommonOrder(s, `${other}`);
    return compareInLocale(flatten(s), flatten(`${other}`), locales, options);
  },
});
