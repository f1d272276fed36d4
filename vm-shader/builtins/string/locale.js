// Locales, their cases and dictionary order. Printable ASCII is compared here, so that GPU lanes can sort it.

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
    if (difference !== 0) return __host.collate(flatten(a), flatten(b), " und");
    if (byCase === 0) byCase = left > right ? -1 : 1;
  }
}

// The one that the environment names.
const defaultLocale = __host.defaultLocale();

// An `Intl.Locale` stands for its tag.
function withoutLocaleObject(locales) {
  const file = __hasTag(locales, TAG_OBJECT) ? nodeFiles?.["intl-locales"] : undefined;
  return file?.exports.tagOfLocale(locales) ?? locales;
}

// The first of the locales asked for.
function requestedLocale(locales) {
  if (locales === null) toObject(locales);
  locales = withoutLocaleObject(locales);
  const tag = __hasTag(locales, TAG_STRING) ? locales : locales?.[0];
  return tag === undefined ? defaultLocale : toText(tag);
}

// The languages that node has an order for.
const COLLATED_LANGUAGES =
  " af am ar as az be bg blo bn bo br bs ca ceb chr cs cy da de dsb dz ee el en eo es et fa ff fi" +
  " fil fo fr fy ga gl gu ha haw he hi hr hsb hu hy id ig is it ja ka kk kl km kn ko kok ku ky lb" +
  " lij lkt ln lo lt lv mk ml mn mr ms mt my nb ne nl nn no nso om or pa pl ps pt ro ru sa se si sk" +
  " sl smn sq sr st sv sw ta te th tk tn to tr ug uk ur uz vi wae wo xh yi yo zh zu ";
// Today's code for each old one.
const RENAMED_LANGUAGES = { __proto__: null, in: "id", iw: "he", ji: "yi", mo: "ro", tl: "fil" };

// The first of the locales asked for that has an order, or else the environment's.
function collatedLocale(locales) {
  if (locales === undefined) return defaultLocale;
  if (locales === "en" || locales === "en-US") return locales;
  locales = withoutLocaleObject(locales);
  const list = __hasTag(locales, TAG_STRING) ? [locales] : toObject(locales);
  let found = undefined;
  for (let k = 0, length = lengthOfArrayLike(list); k < length; k++) {
    if (!(k in list)) continue;
    let tag = list[k];
    if (!__hasTag(tag, TAG_STRING) && !__hasTag(tag, TAG_OBJECT)) {
      throwTypeError("Language ID should be string or object.");
    }
    tag = toText(tag);
    const given = requestedLanguage(tag);
    const language = given === "sh" ? "sr-Latn" : (RENAMED_LANGUAGES[given] ?? given);
    if (given === "sh" || listHasWord(COLLATED_LANGUAGES, language)) {
      found ??= language + substring(tag, given.length, tag.length);
    }
  }
  return found ?? defaultLocale;
}

// Whether a `toLocale…` method is to write as en-US does, with no options.
function isPlainAmerican(locales, options) {
  const locale = locales === undefined ? defaultLocale : locales;
  return options === undefined && (locale === "en-US" || locale === "en");
}

// In small letters.
function requestedLanguage(locales) {
  const text = requestedLocale(locales);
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

// Other languages move letters about, and a locale's extensions can too.
function hasCommonOrder(locale) {
  if (locale === "en-US" || locale === "en") return true;
  return listHasWord(
    " und de de-DE en-AU en-CA en-GB en-IN fr fr-FR it it-IT nl nl-NL pt pt-BR ",
    locale,
  );
}
const defaultHasCommonOrder = hasCommonOrder(defaultLocale);

// The option as a word for the host, or nothing if it is not given.
function collatorChoice(owner, options, name, choices) {
  const value = options[name];
  if (value === undefined) return "";
  const choice = flatten(toText(value));
  if (listHasWord(choices, choice)) return `${name}=${choice},`;
  throwRangeError(`Value ${choice} out of range for ${owner} options property ${name}`);
}

function collatorSwitch(options, name) {
  const value = options[name];
  return value === undefined ? "" : `${name}=${!!value},`;
}

// What `host/src/calls/collation.rs` takes. `owner` is the function that an error names.
function collatorSettings(owner, locale, options) {
  if (options === undefined) return flatten(" " + locale);
  options = toObject(options);
  const isSearch = collatorChoice(owner, options, "usage", " sort search ") === "usage=search,";
  if (isSearch && requestedLanguage(locale) !== "en") {
    throwUnsupported(`the collation usage "search" for ${locale}`);
  }
  const { collation } = options;
  let words = collation === undefined ? "" : `collation=${collation},`;
  words += collatorSwitch(options, "numeric");
  words += collatorChoice(owner, options, "caseFirst", " upper lower false ");
  words += collatorChoice(owner, options, "sensitivity", " base accent case variant ");
  return flatten(`${words}${collatorSwitch(options, "ignorePunctuation")} ${locale}`);
}

function collate(a, b, settings) {
  const order = __host.collate(flatten(a), flatten(b), settings);
  return order ?? throwRangeError("Incorrect locale information provided");
}

// The `compare` of an `Intl.Collator`.
function collatorFor(locales, options) {
  const locale = collatedLocale(locales);
  if (options === undefined && hasCommonOrder(locale)) {
    return (a, b) => compareInCommonOrder(`${a}`, `${b}`);
  }
  const settings = collatorSettings("Intl.Collator", locale, options);
  collate("", "", settings);
  return (a, b) => collate(`${a}`, `${b}`, settings);
}

// `letterCase` is "upper" or "lower". Only these languages have rules of their own.
function caseInLocale(s, locales, letterCase) {
  const language = requestedLanguage(locales);
  if (listHasWord(" az el lt tr ", language)) {
    return __host.changeCase(flatten(s), flatten(language), letterCase);
  }
  return letterCase === "upper" ? upperCaseOf(s) : lowerCaseOf(s);
}

defineMethods(stringPrototype, {
  toLocaleLowerCase(locales = undefined) {
    return caseInLocale(receiverText(this, "toLocaleLowerCase"), locales, "lower");
  },
  toLocaleUpperCase(locales = undefined) {
    return caseInLocale(receiverText(this, "toLocaleUpperCase"), locales, "upper");
  },
  localeCompare(other, locales = undefined, options = undefined) {
    const s = __hasTag(this, TAG_STRING) ? this : receiverText(this, "localeCompare");
    other = `${other}`;
    if (locales === undefined && options === undefined && defaultHasCommonOrder) {
      return compareInCommonOrder(s, other);
    }
    const locale = collatedLocale(locales);
    if (options === undefined && hasCommonOrder(locale)) return compareInCommonOrder(s, other);
    return collate(s, other, collatorSettings("String.prototype.localeCompare", locale, options));
  },
});
