// `Intl.Segmenter`, `Intl.ListFormat`, `Intl.Collator` and the cases of a locale.
const attempt = require("../node/attempt.cjs");

const text = "It's 3.5 km, Mr. X! 👨‍👩‍👧🇺🇸e\u0301\r\nДа.";
const segmentsOf = (granularity) => new Intl.Segmenter("en", { granularity }).segment(text);
const list = (locale, options, ...items) => new Intl.ListFormat(locale, options).format(items);
attempt(
  () => Array.from(segmentsOf("grapheme"), (it) => it.segment).join("|"),
  () => Array.from(segmentsOf("word"), (it) => (it.isWordLike ? it.segment : it.index)).join("|"),
  () => Array.from(segmentsOf("sentence"), (it) => it.segment),
  () => [-1, 23, 99].map((index) => segmentsOf().containing(index)),
  () => [[...new Intl.Segmenter().segment("")], new Intl.Segmenter("de-XX").resolvedOptions()],
  () => Intl.Segmenter(),
  () => [list("en", {}, "a", "b", "c"), list("en-GB", { type: "disjunction" }, "a", "b", "c")],
  () => [
    list("es", {}, "agua", "hielo"),
    list("es", {}, "padre", "hijo"),
    list("he", {}, "a", "b"),
  ],
  () => new Intl.ListFormat("de", { style: "short" }).formatToParts(new Set("xyz")),
  () => list("en", {}, 1),
  () => ["z", "ä", "a10", "a9"].sort(new Intl.Collator("sv-u-kn").compare),
  () => new Intl.Collator("de-DE-u-co-phonebk", { sensitivity: "base" }).resolvedOptions(),
  () => Intl.getCanonicalLocales(["EN-us", "iw", "zh-hant-tw"]),
  () =>
    ["tr", "el", "lt", "en"].map((it) => "iı ά".toLocaleUpperCase(it) + "İÌ".toLocaleLowerCase(it)),
);
