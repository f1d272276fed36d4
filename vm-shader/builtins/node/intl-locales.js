// Choosing a locale as node does, and the patterns of `host/src/calls/intl/patterns.txt`.
"use strict";

const { intlBindings } = require("./engine");
const { throwUnsupported } = require("./errors");

const host = intlBindings();

const MOST_REMEMBERED = 500;
// Those with ten digits. ICU4X has only the ones that some locale uses.
const SYSTEMS = `adlm ahom arab arabext bali beng bhks brah cakm cham deva diak fullwide gara gong
  gonm gujr gukh guru hanidec hmng hmnp java kali kawi khmr knda krai lana lanatham
  laoo latn lepc limb mathbold mathdbl mathmono mathsanb mathsans mlym modi mong
  mroo mtei mymr mymrepka mymrpao mymrshan mymrtlng nagm newa nkoo olck onao orya
  osma outlined rohg saur segment shrd sind sinh sora sund sunu takr talu tamldec
  telu thai tibt tirh tnsa tols vaii wara wcho`.split(/\s+/);

// `remember(key, make)` gives what `make` gave for that key before. Only a new key is a write, so a
// loop that keeps to a few formats can still split.
function newMemory() {
  const known = new Map();
  return (key, make) => {
    let value = known.get(key);
    if (value === undefined) {
      value = make(key);
      if (known.size >= MOST_REMEMBERED) known.clear();
      known.set(key, value);
    }
    return value;
  };
}

const [canonicalTags, lookups, tables] = [newMemory(), newMemory(), newMemory()];

// ICU4X takes no language of five to eight letters, and scripts often ask for "default".
function canonicalTag(tag) {
  const long = /^[a-z]{5,8}(?=-|$)/i.exec(tag)?.[0];
  const canonical = tag.includes("_")
    ? undefined
    : host.canonicalLocale(long ? tag.replace(long, "qaa") : tag);
  if (canonical !== undefined)
    return long ? canonical.replace("qaa", long.toLowerCase()) : canonical;
  const startsWell = /^[a-z]{2,3}-/i.test(tag);
  throw new RangeError(
    startsWell ? `Invalid language tag: ${tag}` : "Incorrect locale information provided",
  );
}

// The tag of each `Intl.Locale`.
const localeTags = new WeakMap();
const tagOfLocale = (value) => localeTags.get(value);

function canonicalList(locales) {
  if (locales === undefined) return [];
  if (typeof locales === "string") return [canonicalTags(locales, canonicalTag)];
  if (localeTags.has(locales)) return [tagOfLocale(locales)];
  if (locales === null) throw new TypeError("Cannot convert undefined or null to object");
  const tags = new Set();
  Array.prototype.forEach.call(locales, (tag) => {
    if (typeof tag !== "string" && Object(tag) !== tag) {
      throw new TypeError("Language ID should be string or object.");
    }
    tags.add(canonicalTags(tagOfLocale(tag) ?? `${tag}`, canonicalTag));
  });
  return [...tags];
}

// The longest start of the tag that node has for a service, or "". `key` is the service's initial
// and then the tag.
function findAvailable(key) {
  for (let tag = key.slice(1); tag !== ""; tag = tag.slice(0, Math.max(tag.lastIndexOf("-"), 0))) {
    if (host.localePatterns(tag)?.split(" ", 1)[0].includes(key[0])) return tag;
  }
  return "";
}

// `RelativeTimeFormat` has the locales of `DateTimeFormat`.
const initialOf = (service) => (service === "RelativeTimeFormat" ? "D" : service[0]);
const available = (service, tag) => lookups(initialOf(service) + tag, findAvailable);

// The settings of a tag's `-u-`. One that has no value is "true".
function keywordsOf(tag) {
  const keywords = { __proto__: null };
  if (!tag.includes("-u-")) return keywords;
  const extension = /-u((?:-\w{2,8})+)/.exec(tag.split("-x-")[0])?.[1] ?? "";
  for (const [, key, value] of extension.matchAll(/-(\w\w)\b((?:-\w{3,8})*)/g)) {
    keywords[key] = value.slice(1) || "true";
  }
  return keywords;
}

// `name` is what `resolvedOptions` starts from, and `tag` is the locale whose data is used.
function chooseLocale(service, requested) {
  for (const wanted of requested) {
    const tag = available(service, wanted);
    if (wanted.includes("-posix")) refuseLocale("Intl." + service, { name: wanted });
    if (tag !== "") return { name: tag, tag, keywords: keywordsOf(wanted) };
  }
  const name = host.defaultLocale;
  return { name, tag: available(service, name) || "und", keywords: {}, isDefault: true };
}

// The locale's name, with those of its keywords whose values are the ones in use.
function nameWith({ name, keywords }, used) {
  const kept = Object.keys(used).filter((key) => keywords[key] === `${used[key]}`);
  const words = kept.map((key) => (keywords[key] === "true" ? key : `${key}-${keywords[key]}`));
  return words.length === 0 ? name : `${name}-u-${words.join("-")}`;
}

// A script that names no locale gets the environment's, so the error says where that came from.
function refuseLocale(what, { name, isDefault }) {
  const origin = isDefault ? ", which LC_ALL, LC_MESSAGES or LANG names" : "";
  throwUnsupported(`${what} for the locale "${name}"${origin}`);
}

function tableOf(tag) {
  return tables(tag, () => {
    const [, parent, entries] = /^\S+ (\S+) (.*)/s.exec(host.localePatterns(tag)) ?? [];
    if (parent === undefined) return null;
    // A locale's own entries come first, which settles ties between date patterns.
    const own = JSON.parse(entries);
    return parent === "-" ? own : { ...own, ...tableOf(parent), ...own };
  });
}

// It fails for a locale whose output has not been compared with node's.
function patternsOf(service, locale) {
  return tableOf(locale.tag) ?? refuseLocale("Intl." + service, locale);
}

// A name that is not that of a system is ignored.
function numberingSystemOf(locale, patterns, wanted) {
  for (const system of [wanted, locale.keywords.nu]) {
    if (system === undefined) continue;
    if (patterns[`${system} decimal`]) return system;
    if (SYSTEMS.includes(system)) {
      refuseLocale(`the numbering system "${system}"`, { name: locale.name });
    }
  }
  return patterns.numberingSystem;
}

// Gives a function that writes the ASCII digits of a text in another system's.
function digitWriter(digits) {
  return digits[0] === "0" ? (text) => text : (text) => text.replace(/\d/g, (it) => digits[it]);
}

module.exports = {
  available,
  canonicalList,
  canonicalTag,
  chooseLocale,
  digitWriter,
  host,
  keywordsOf,
  localeTags,
  nameWith,
  newMemory,
  numberingSystemOf,
  patternsOf,
  refuseLocale,
  tagOfLocale,
};
