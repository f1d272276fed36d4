// `RegExp` objects: making them, and their source and flags.

const REGEXP_SOURCE = OBJECT_FIELDS;
const REGEXP_FLAGS = OBJECT_FIELDS + 1;
// The function that the pattern was compiled to.
const REGEXP_MATCHER = OBJECT_FIELDS + 2;
// The slot of `lastIndex` while the object has its original shape.
const REGEXP_LAST_INDEX = OBJECT_FIELDS + 4;

// A flag's bit is its place in this text.
const REGEXP_FLAG_LETTERS = "dgimsuvy";
const REGEXP_USES_LAST_INDEX = REGEXP_GLOBAL | REGEXP_STICKY;

const regExpPrototype = newObject(objectPrototype);
const regExpHeader = originalRegExpHeader();
const regExpShape = __lowBits(regExpHeader);

function originalRegExpHeader() {
  const model = __allocateObject(CLASS_REGEXP, regExpPrototype, 1);
  defineData(model, "lastIndex", 0, PROPERTY_WRITABLE);
  return __load(model, 0);
}

// The bits of the flags, or -1 if they are not valid.
function regExpFlagBits(flags) {
  let bits = 0;
  for (let i = 0; i < __length(flags); i++) {
    const letter = __unit(flags, i);
    let place = 0;
    while (__unit(REGEXP_FLAG_LETTERS, place) !== letter) if (++place === 8) return -1;
    if (bits & (1 << place)) return -1;
    bits |= 1 << place;
  }
  return (bits & REGEXP_BY_CODE_POINT) === REGEXP_BY_CODE_POINT ? -1 : bits;
}

function regExpFlagText(bits) {
  let text = "";
  for (let i = 0; bits >> i !== 0; i++) if (bits & (1 << i)) text += REGEXP_FLAG_LETTERS[i];
  return text;
}

function createRegExp(pattern, flagBits, matcher) {
  const regExp = __allocateObject(CLASS_REGEXP, regExpPrototype, 1);
  __poke(regExp, 0, regExpHeader);
  __poke(regExp, REGEXP_SOURCE, pattern);
  __poke(regExp, REGEXP_FLAGS, flagBits);
  __poke(regExp, REGEXP_MATCHER, matcher);
  __poke(regExp, REGEXP_LAST_INDEX, 0);
  return regExp;
}

function copyRegExp(regExp) {
  const source = __load(regExp, REGEXP_SOURCE);
  return createRegExp(source, __load(regExp, REGEXP_FLAGS), __load(regExp, REGEXP_MATCHER));
}

// The object lacks a matcher until `initializeRegExp` has run.
function blankRegExp() {
  return createRegExp("", 0, undefined);
}

// It keeps the matcher that it has if that still fits, which spares a host call.
function initializeRegExp(regExp, pattern, flags) {
  pattern = pattern === undefined ? "" : flatten(`${pattern}`);
  flags = flags === undefined ? "" : `${flags}`;
  const bits = regExpFlagBits(flags);
  if (bits < 0) throwSyntaxError(`Invalid flags supplied to RegExp constructor '${flags}'`);
  const fits =
    __load(regExp, REGEXP_MATCHER) !== undefined &&
    ((__load(regExp, REGEXP_FLAGS) ^ bits) & REGEXP_MATCHER_FLAGS) === 0 &&
    __load(regExp, REGEXP_SOURCE) === pattern;
  if (!fits) __store(regExp, REGEXP_MATCHER, newMatcher(pattern, bits));
  __store(regExp, REGEXP_SOURCE, pattern);
  __store(regExp, REGEXP_FLAGS, bits);
  regExp.lastIndex = 0;
  return regExp;
}

// A function of the npm package's, which may throw to refuse a pattern that is made at run time.
let beforeNewPattern = undefined;

function beforeNewPatterns(callback) {
  beforeNewPattern = callback;
}

function newMatcher(pattern, flagBits) {
  if (beforeNewPattern !== undefined) beforeNewPattern(pattern, regExpFlagText(flagBits));
  const reply = __host.compilePattern(pattern, flagBits, false);
  if (__hasTag(reply, TAG_OBJECT)) return reply;
  if (__hasTag(reply, TAG_BLOCK)) return listingMatcher(reply, pattern, flagBits);
  throwSyntaxError(`Invalid regular expression: /${pattern}/${regExpFlagText(flagBits)}: ${reply}`);
}

function isRegExp(value) {
  if (!__hasTag(value, TAG_OBJECT)) return false;
  const matcher = value[symbolMatch];
  return matcher === undefined ? __class(value) === CLASS_REGEXP : !!matcher;
}

// Whether no script could tell if the steps of the protocols were skipped.
function isPlainRegExp(value) {
  return (
    __hasTag(value, TAG_OBJECT) &&
    __lowBits(__load(value, 0)) === regExpShape &&
    __load(value, OBJECT_PROTOTYPE) === regExpPrototype &&
    __hasTag(__load(value, REGEXP_LAST_INDEX), TAG_INT) &&
    isProtected(PROTECT_REGEXP)
  );
}

function isPlainGlobalRegExp(value) {
  return isPlainRegExp(value) && (__load(value, REGEXP_FLAGS) & REGEXP_GLOBAL) !== 0;
}

function RegExp(pattern, flags) {
  const isPattern = isRegExp(pattern);
  const target = new.target;
  if (target === undefined && isPattern && flags === undefined && pattern.constructor === RegExp) {
    return pattern;
  }
  let source = pattern;
  const isCopy = __class(pattern) === CLASS_REGEXP;
  const regExp = isCopy ? copyRegExp(pattern) : blankRegExp();
  if (isCopy) {
    source = __load(pattern, REGEXP_SOURCE);
    if (flags === undefined) flags = regExpFlagText(__load(pattern, REGEXP_FLAGS));
  } else if (isPattern) {
    source = pattern.source;
    if (flags === undefined) flags = pattern.flags;
  }
  if (target !== undefined && target !== RegExp) {
    __store(regExp, OBJECT_PROTOTYPE, prototypeFromConstructor(target, regExpPrototype));
  }
  return initializeRegExp(regExp, source, flags);
}

// The pattern as it would be written between slashes.
function escapedRegExpSource(source) {
  if (__length(source) === 0) return "(?:)";
  let text = "";
  let isEscaped = false;
  let isInClass = false;
  for (let i = 0; i < __length(source); i++) {
    const unit = __unit(source, i);
    let part = source[i];
    if (unit === 10 || unit === 13 || unit === 0x2028 || unit === 0x2029) {
      part = unit === 10 ? "n" : unit === 13 ? "r" : hexEscape("u", unit, 4);
      if (!isEscaped) text += "\\";
    } else if (!isEscaped) {
      if (part === "[" || part === "]") isInClass = part === "[";
      else if (part === "/" && !isInClass) text += "\\";
    }
    isEscaped = !isEscaped && part === "\\";
    text += part;
  }
  return text;
}

function throwRegExpGetterReceiver(receiver, name) {
  throwTypeError(
    __hasTag(receiver, TAG_OBJECT)
      ? `RegExp.prototype.${name} getter called on non-RegExp object`
      : `RegExp.prototype.${name} getter called on non-object ${describeValue(receiver)}`,
  );
}

function hasRegExpFlag(regExp, bit, name) {
  if (__class(regExp) === CLASS_REGEXP) return (__load(regExp, REGEXP_FLAGS) & bit) !== 0;
  if (regExp !== regExpPrototype) throwRegExpGetterReceiver(regExp, name);
  return undefined;
}

function requireRegExpReceiver(receiver, method) {
  if (__hasTag(receiver, TAG_OBJECT)) return;
  throwWrongReceiver("RegExp.prototype." + method, receiver);
}

defineConstructor(RegExp, regExpPrototype);
defineSpecies(RegExp);
defineGlobal("RegExp", RegExp);

defineMethods(regExpPrototype, {
  get dotAll() {
    return hasRegExpFlag(this, REGEXP_DOT_ALL, "dotAll");
  },
  get flags() {
    if (isPlainRegExp(this)) return regExpFlagText(__load(this, REGEXP_FLAGS));
    if (!__hasTag(this, TAG_OBJECT)) throwRegExpGetterReceiver(this, "flags");
    let text = this.hasIndices ? "d" : "";
    if (this.global) text += "g";
    if (this.ignoreCase) text += "i";
    if (this.multiline) text += "m";
    if (this.dotAll) text += "s";
    if (this.unicode) text += "u";
    if (this.unicodeSets) text += "v";
    return this.sticky ? text + "y" : text;
  },
  get global() {
    return hasRegExpFlag(this, REGEXP_GLOBAL, "global");
  },
  get hasIndices() {
    return hasRegExpFlag(this, REGEXP_HAS_INDICES, "hasIndices");
  },
  get ignoreCase() {
    return hasRegExpFlag(this, REGEXP_IGNORE_CASE, "ignoreCase");
  },
  get multiline() {
    return hasRegExpFlag(this, REGEXP_MULTILINE, "multiline");
  },
  get source() {
    if (__class(this) === CLASS_REGEXP) return escapedRegExpSource(__load(this, REGEXP_SOURCE));
    if (this !== regExpPrototype) throwRegExpGetterReceiver(this, "source");
    return "(?:)";
  },
  get sticky() {
    return hasRegExpFlag(this, REGEXP_STICKY, "sticky");
  },
  get unicode() {
    return hasRegExpFlag(this, REGEXP_UNICODE, "unicode");
  },
  get unicodeSets() {
    return hasRegExpFlag(this, REGEXP_UNICODE_SETS, "unicodeSets");
  },
  compile(pattern, flags) {
    if (__class(this) !== CLASS_REGEXP) {
      throwWrongReceiver("RegExp.prototype.compile", this);
    }
    if (__class(pattern) !== CLASS_REGEXP) return initializeRegExp(this, pattern, flags);
    if (flags !== undefined) {
      throwTypeError("Cannot supply flags when constructing one RegExp from another");
    }
    flags = regExpFlagText(__load(pattern, REGEXP_FLAGS));
    return initializeRegExp(this, __load(pattern, REGEXP_SOURCE), flags);
  },
  toString() {
    requireRegExpReceiver(this, "toString");
    return `/${this.source}/${this.flags}`;
  },
});
