// `Intl.ListFormat`.
"use strict";

const { chooseLocale, host, patternsOf } = require("./intl-locales");
const { addPart, defineService, textOfParts } = require("./intl-service");

// In Spanish and Hebrew the word for "and" depends on how the next item starts. So the host gets a
// start of each, which shows where the item goes.
// An empty item is joined as a Hebrew word is.
const standInFor = (item) =>
  (item.slice(0, 4) || "\u05d0").toWellFormed().replaceAll("\0", "?") + " \0";

function newListFormat(requested, options) {
  options.checkMatcher();
  const locale = chooseLocale("ListFormat", requested);
  const type = options.choice("type", ["conjunction", "disjunction", "unit"], "conjunction");
  const style = options.choice("style", ["long", "short", "narrow"], "long");
  patternsOf("ListFormat", locale);

  function formatToParts(list = []) {
    const items = [];
    for (const item of list) {
      if (typeof item !== "string") {
        throw new TypeError(`Iterable yielded ${String(item)} which is not a string`);
      }
      items.push(item);
    }
    const standIns = items.map(standInFor);
    // In Hebrew, ICU4X has a hyphen that does not break where node has a plain one.
    const pieces = host
      .joinList(locale.tag, type, style, standIns.join(""))
      .replaceAll("\u2011", "-")
      .split("\0");
    const parts = [];
    items.forEach((item, k) => {
      addPart(parts, "literal", pieces[k].slice(0, 1 - standIns[k].length));
      addPart(parts, "element", item);
    });
    addPart(parts, "literal", pieces[items.length]);
    return parts;
  }

  return {
    format: (list) => textOfParts(formatToParts(list)),
    formatToParts,
    resolved: () => ({ locale: locale.name, type, style }),
  };
}

exports.ListFormat = defineService("ListFormat", newListFormat, {
  methods: ["format", "formatToParts"],
});
