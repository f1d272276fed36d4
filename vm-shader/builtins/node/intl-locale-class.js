// `Intl.Locale`.
"use strict";

const { declareUnknown, throwUnsupported } = require("./errors");
const { canonicalTag, host, keywordsOf, localeTags, tagOfLocale } = require("./intl-locales");
const { Options } = require("./intl-service");

const BASE_NAME =
  /^(?<language>[a-z]+)(?:-(?<script>[A-Z][a-z]{3}))?(?:-(?<region>[A-Z]{2}|\d{3})\b)?(?<variants>(?:-\w{4,8})*)/;
const SUBTAGS = {
  language: /^([a-z]{2,3}|[a-z]{5,8})$/i,
  script: /^[a-z]{4}$/i,
  region: /^([a-z]{2}|\d{3})$/i,
};
const KEYWORD_VALUE = /^[a-z\d]{3,8}(-[a-z\d]{3,8})*$/i;

function throwMalformed() {
  throw new RangeError("Incorrect locale information provided");
}

function wellFormed(tag) {
  try {
    // ICU4X leaves the old names of calendars.
    return canonicalTag(tag)
      .replace(/-ca-islamicc\b/, "-ca-islamic-civil")
      .replace("-ca-ethiopic-amete-alem", "-ca-ethioaa");
  } catch {
    throwMalformed();
  }
}

function matching(pattern, value) {
  return value === undefined || pattern.test(value) ? value : throwMalformed();
}

function withSubtags(tag, options) {
  const { groups, 0: baseName } = BASE_NAME.exec(tag);
  const subtags = Object.entries(SUBTAGS).map(
    ([name, pattern]) => matching(pattern, options.text(name)) ?? groups[name],
  );
  return subtags.filter(Boolean).join("-") + groups.variants + tag.slice(baseName.length);
}

function withKeywords(tag, options) {
  const wanted = Object.entries({
    ca: matching(KEYWORD_VALUE, options.text("calendar")),
    co: matching(KEYWORD_VALUE, options.text("collation")),
    hc: options.choice("hourCycle", ["h11", "h12", "h23", "h24"]),
    kf: options.choice("caseFirst", ["upper", "lower", "false"]),
    kn: options.flag("numeric"),
    nu: matching(KEYWORD_VALUE, options.text("numberingSystem")),
  }).filter((entry) => entry[1] !== undefined);
  if (wanted.length === 0) return tag;
  const [, head, privateUse] = /^(.*?)((?:-x-.*)?)$/.exec(tag);
  const [extension = "", attributes = ""] = /-u\b((?:-\w{3,8})*)(?:-\w{2,8})*/.exec(head) ?? [];
  const keywords = Object.entries({ ...keywordsOf(tag), ...Object.fromEntries(wanted) });
  return `${head.replace(extension, "")}-u${attributes}-${keywords.flat().join("-")}${privateUse}`;
}

function tagOf(locale, member) {
  const tag = tagOfLocale(locale);
  if (tag !== undefined) return tag;
  const receiver = Object(locale) === locale ? "#<Object>" : String(locale);
  const message = `Method Intl.Locale.prototype.${member} called on incompatible receiver`;
  throw new TypeError(`${message} ${receiver}`);
}

// ICU4X has no likely subtags for a locale that says nothing at all, nor for some regions.
function withLanguage(tag) {
  const { language, script, region } = BASE_NAME.exec(tag).groups;
  if (language !== "und") return tag;
  if (!script && !region) return tag.replace("und", "en");
  if (host.longestLocale(tag).startsWith("und"))
    throwUnsupported(`the likely language of "${tag}"`);
  return tag;
}

class Locale {
  constructor(tag, options = undefined) {
    const complaint = "First argument to Intl.Locale constructor can't be empty or missing";
    if (typeof tag !== "string" && Object(tag) !== tag) throw new TypeError(complaint);
    tag = tagOfLocale(tag) ?? `${tag}`;
    if (options === null) throw new TypeError("Intl.Locale called on null or undefined");
    if (tag === "") throw new RangeError(complaint);
    const given = new Options("locale", options);
    localeTags.set(this, wellFormed(withKeywords(withSubtags(wellFormed(tag), given), given)));
  }

  toString() {
    return tagOf(this, "toString");
  }

  // ICU4X takes no language of five to eight letters, and none has likely subtags.
  maximize() {
    return new Locale(host.longestLocale(withLanguage(tagOf(this, "maximize"))) ?? this);
  }

  minimize() {
    return new Locale(host.shortestLocale(withLanguage(tagOf(this, "minimize"))) ?? this);
  }
}

const GETTERS = {
  language: (tag) => (/^und\b/.test(tag) ? undefined : BASE_NAME.exec(tag).groups.language),
  script: (tag) => BASE_NAME.exec(tag).groups.script,
  region: (tag) => BASE_NAME.exec(tag).groups.region,
  baseName: (tag) => BASE_NAME.exec(tag)[0],
  calendar: (tag) => keywordsOf(tag).ca,
  caseFirst: (tag) => keywordsOf(tag).kf,
  collation: (tag) => keywordsOf(tag).co,
  hourCycle: (tag) => keywordsOf(tag).hc,
  numeric: (tag) => keywordsOf(tag).kn === "true",
  numberingSystem: (tag) => keywordsOf(tag).nu,
};
for (const [name, read] of Object.entries(GETTERS)) {
  const members = {
    get [name]() {
      return read(tagOf(this, name));
    },
  };
  const { get } = Object.getOwnPropertyDescriptor(members, name);
  Object.defineProperty(Locale.prototype, name, { get, configurable: true });
}
Object.defineProperty(Locale.prototype, Symbol.toStringTag, {
  value: "Intl.Locale",
  configurable: true,
});
declareUnknown(
  Locale.prototype,
  "Intl.Locale.prototype",
  "calendars collations hourCycles numberingSystems textInfo timeZones weekInfo",
);

exports.Locale = Locale;
