#!/usr/bin/env node
// Writes `builtins/node/intl-relative-texts.js` from the node that runs it, for each locale that
// `patterns.txt` supports. `builtins/node/intl-relative-times.js` describes the entries.

import { readFileSync, writeFileSync } from "node:fs";

const STYLES = ["long", "short", "narrow"];
const UNITS = ["second", "minute", "hour", "day", "week", "month", "quarter", "year"];
const CATEGORIES = ["other", "one", "few", "many", "two", "zero"];
const SAMPLES = [...Array(112).keys(), 0.5, 1e6];

/** @param {string[]} texts @param {string} separator */
function joinTrimmed(texts, separator) {
  return texts.slice(0, texts.findLastIndex(Boolean) + 1).join(separator);
}

/** @param {string} tag @param {string} style @returns {string[]} an entry for each unit */
function entriesOf(tag, style) {
  const [always, auto] = ["always", "auto"].map(
    (numeric) => new Intl.RelativeTimeFormat(tag, { style, numeric }),
  );
  const rules = new Intl.PluralRules(tag);
  const samples = CATEGORIES.map((name) => SAMPLES.find((it) => rules.select(it) === name));
  return UNITS.map((unit) => {
    const [past, future] = [-1, 1].map((sign) => {
      const forms = samples.map((sample) => {
        const parts = sample === undefined ? [] : always.formatToParts(sign * sample, unit);
        const texts = parts.map((part) => (part.unit ? "#" : part.value));
        return texts.join("").replace(/#+/, "#");
      });
      const distinct = forms.map((form, k) => (k > 0 && form === forms[0] ? "" : form));
      return joinTrimmed(distinct, "|");
    });
    const words = [-2, -1, 0, 1, 2].map((count) => {
      const word = auto.format(count, unit);
      return word === always.format(count, unit) ? "" : word;
    });
    return [past, future, joinTrimmed(words, "|")].join("~");
  });
}

/** @param {string} tag @returns {string[]} */
const tableOf = (tag) => STYLES.flatMap((style) => entriesOf(tag, style));

/** @param {string} tag */
function differences(tag) {
  const [own, language] = [tableOf(tag), tag.split("-")[0]];
  const inherited = tag === language ? [...UNITS.map(() => ""), ...own] : tableOf(language);
  const entries = own.map((entry, k) => (entry === inherited[k] ? "" : entry));
  return joinTrimmed(entries, ";");
}

const patterns = new URL("../host/src/calls/intl/patterns.txt", import.meta.url);
const sharers = new Map();
for (const [, tag] of readFileSync(patterns, "utf8").matchAll(/^(?!und )([\w-]+) \w+ \S/gm)) {
  const text = differences(tag);
  if (text !== "") sharers.set(text, [...(sharers.get(text) ?? []), tag]);
}
const rows = [...sharers].map(([text, tags]) => `  ${JSON.stringify([tags.join(" "), text])},`);
writeFileSync(
  new URL("builtins/node/intl-relative-texts.js", import.meta.url),
  `// Made by relative-times.mjs from CLDR 48, © Unicode, Inc., under the Unicode License v3.
"use strict";

// prettier-ignore
exports.TEXTS = [
${rows.join("\n")}
];
`,
);
