// Upper and lower case. Western and central European letters, Greek, Cyrillic and the scripts with
// no case are mapped here, so that GPU lanes can do it. The host maps the rest.

// What the functions on units give when one unit in, one unit out does not settle it.
const CASE_UNKNOWN = -1;
const CAPITAL_SIGMA = 0x3a3;
// From this length on, the host is quicker even with the cost of the call.
const HOST_CASE_LENGTH = 32;

// For units past Cyrillic, and the combining accents.
function hasNoCase(unit) {
  if (unit < 0x2000) {
    if (unit < 0x590) return unit >= 0x300 && unit < 0x370 && unit !== 0x345;
    return unit < 0x10a0 || (unit >= 0x1100 && unit < 0x13a0) || (unit >= 0x1400 && unit < 0x1c80);
  }
  if (unit < 0x2c00) return unit < 0x2126 || (unit >= 0x2190 && (unit < 0x24b6 || unit > 0x24e9));
  if (unit < 0xabc0) return unit >= 0x2d30 && unit < 0xa640;
  // Only four lead surrogates start letters with a case.
  if (unit < 0xfb00)
    return unit !== 0xd801 && unit !== 0xd803 && unit !== 0xd81b && unit !== 0xd83a;
  return unit > 0xfb17 && (unit < 0xff21 || unit > 0xff5a);
}

// In runs where each capital is followed by its small letter: the capital of that pair.
function capitalOfPair(unit) {
  if (unit < 0x180) {
    if (unit < 0x130 || (unit >= 0x132 && unit < 0x138)) return unit & ~1;
    if (unit >= 0x14a && unit < 0x178) return unit & ~1;
    if ((unit >= 0x139 && unit < 0x149) || (unit >= 0x179 && unit < 0x17f)) return (unit - 1) | 1;
  } else if (unit >= 0x460 && unit < 0x530) {
    if (unit < 0x482 || (unit >= 0x48a && unit < 0x4c0) || unit >= 0x4d0) return unit & ~1;
    if (unit >= 0x4c1 && unit < 0x4cf) return (unit - 1) | 1;
  }
  return CASE_UNKNOWN;
}

// For units past ASCII.
function lowerCaseUnit(unit) {
  if (unit < 0x100) return unit >= 0xc0 && unit <= 0xde && unit !== 0xd7 ? unit + 32 : unit;
  if (unit >= 0x400 && unit < 0x460) return unit >= 0x430 ? unit : unit + (unit < 0x410 ? 80 : 32);
  if (unit >= 0x386 && unit <= 0x3ce) {
    if (unit >= 0x3ac || unit === 0x3a2) return unit;
    if (unit >= 0x391) return unit === CAPITAL_SIGMA ? CASE_UNKNOWN : unit + 32;
    if (unit === 0x386) return 0x3ac;
    if (unit >= 0x388 && unit <= 0x38a) return unit + 37;
    if (unit === 0x38c) return 0x3cc;
    return unit === 0x38e || unit === 0x38f ? unit + 63 : unit;
  }
  if (hasNoCase(unit)) return unit;
  if (unit === 0x178) return 0xff;
  const capital = capitalOfPair(unit);
  return capital === CASE_UNKNOWN ? capital : capital + 1;
}

// For units past ASCII.
function upperCaseUnit(unit) {
  if (unit < 0x100) {
    if (unit === 0xb5) return 0x39c;
    if (unit === 0xdf) return CASE_UNKNOWN;
    if (unit === 0xff) return 0x178;
    return unit >= 0xe0 && unit !== 0xf7 ? unit - 32 : unit;
  }
  if (unit >= 0x400 && unit < 0x460) return unit < 0x430 ? unit : unit - (unit < 0x450 ? 32 : 80);
  if (unit >= 0x386 && unit <= 0x3ce) {
    if (unit === 0x390 || unit === 0x3b0) return CASE_UNKNOWN;
    if (unit < 0x3ac) return unit;
    if (unit < 0x3b0) return unit === 0x3ac ? 0x386 : unit - 37;
    if (unit < 0x3cc) return unit === 0x3c2 ? CAPITAL_SIGMA : unit - 32;
    return unit === 0x3cc ? 0x38c : unit - 63;
  }
  return hasNoCase(unit) || unit === 0x178 ? unit : capitalOfPair(unit);
}

// The capitals of a letter that needs several, or undefined.
function expandedCapitals(unit) {
  if (unit === 0xdf) return "SS";
  if (unit === 0x390) return "\u0399\u0308\u0301";
  return unit === 0x3b0 ? "\u03a5\u0308\u0301" : undefined;
}

// Whether the word goes on from `index` in the direction `step`: 1, 0 or `CASE_UNKNOWN`.
function wordContinues(s, index, step) {
  let unit = __unit(s, (index += step));
  // These ASCII marks can stand inside a word: ' . : ^ `
  while (unit === 39 || unit === 46 || unit === 58 || unit === 94 || unit === 96) {
    unit = __unit(s, (index += step));
  }
  if (unit < 128) return (unit | 32) >= 97 && (unit | 32) <= 122 ? 1 : 0;
  if (unit === CAPITAL_SIGMA || lowerCaseUnit(unit) !== upperCaseUnit(unit)) return 1;
  return CASE_UNKNOWN;
}

// Sigma has its own form at the end of a word.
function lowerCaseSigma(s, index) {
  const before = wordContinues(s, index, -1);
  const after = wordContinues(s, index, 1);
  if (before === 0 || after === 1) return 0x3c3;
  return before === 1 && after === 0 ? 0x3c2 : CASE_UNKNOWN;
}

function mapCaseOnHost(s, toUpper) {
  const text = toUpper ? __host.toUpperCase(s) : __host.toLowerCase(s);
  return __length(text) === 1 ? text[0] : text;
}

function lowerCaseOf(s) {
  const length = __length(s);
  if (length >= HOST_CASE_LENGTH) {
    s = flatten(s);
    if (__hostIsNear()) return mapCaseOnHost(s, false);
  }
  let text = undefined;
  for (let i = 0; i < length; i++) {
    let unit = __unit(s, i);
    if (unit < 128) {
      if (unit > 90 || unit < 65) continue;
      unit += 32;
    } else {
      const lower = unit === CAPITAL_SIGMA ? lowerCaseSigma(s, i) : lowerCaseUnit(unit);
      if (lower === unit) continue;
      if (lower === CASE_UNKNOWN) return mapCaseOnHost(s, false);
      unit = lower;
    }
    if (text === undefined) {
      if (length === 1) return unitString(unit);
      text = __allocate(KIND_STRING, length);
      __copyUnits(text, 0, s, 0, length);
    }
    __setUnit(text, i, unit);
  }
  return text ?? s;
}

function upperCaseOf(s) {
  const length = __length(s);
  if (length === 1 && __unit(s, 0) < 128) {
    const unit = __unit(s, 0);
    return unit >= 97 && unit <= 122 ? unitString(unit - 32) : s;
  }
  if (length >= HOST_CASE_LENGTH) {
    s = flatten(s);
    if (__hostIsNear()) return mapCaseOnHost(s, true);
  }
  let text = __allocate(KIND_STRING, length);
  let at = 0;
  for (let i = 0; i < length; i++) {
    let unit = __unit(s, i);
    if (unit < 128) {
      if (unit >= 97 && unit <= 122) unit -= 32;
    } else if ((unit = upperCaseUnit(unit)) === CASE_UNKNOWN) {
      const capitals = expandedCapitals(__unit(s, i));
      if (capitals === undefined) return mapCaseOnHost(s, true);
      if (at === i) text = widenedString(text, at, length * 3);
      __copyUnits(text, at, capitals, 0, __length(capitals));
      at += __length(capitals);
      continue;
    }
    __setUnit(text, at++, unit);
  }
  return finishString(text, at);
}

function requireCommonCaseRules(locales, method) {
  if (locales === undefined) return;
  const language = requestedLanguage(locales);
  if (listHasWord(" az el lt tr ", language)) {
    throwUnsupported(`${method} for the language "${language}"`);
  }
}

defineMethods(stringPrototype, {
  toLocaleLowerCase(locales = undefined) {
    const s = receiverText(this, "toLocaleLowerCase");
    requireCommonCaseRules(locales, "toLocaleLowerCase");
    return lowerCaseOf(s);
  },
  toLocaleUpperCase(locales = undefined) {
    const s = receiverText(this, "toLocaleUpperCase");
    requireCommonCaseRules(locales, "toLocaleUpperCase");
    return upperCaseOf(s);
  },
  toLowerCase() {
    const s = __hasTag(this, TAG_STRING) ? this : receiverText(this, "toLowerCase");
    if (__length(s) >= HOST_CASE_LENGTH) return lowerCaseOf(s);
    // Small letters, digits and most punctuation have this bit, and often there is nothing else.
    let i = 0;
    while ((__unit(s, i) & ~0x5f) === 0x20) i++;
    return i === __length(s) ? s : lowerCaseOf(s);
  },
  toUpperCase() {
    return upperCaseOf(__hasTag(this, TAG_STRING) ? this : receiverText(this, "toUpperCase"));
  },
});
