// `Intl.RelativeTimeFormat`.
//
// A row of `TEXTS` has some locales, and an entry for each style and unit, with `;` between them. An
// empty entry is the language's, or in a language's own row that of the next wider style. An entry
// has the past's forms, the future's forms and the words for -2 to 2, with `~` between those lists
// and `|` inside them. An empty form is the first one, and `#` stands for the number.
"use strict";

const { decimalOf, readDigitRules, rounded, shownDigits } = require("./intl-digits");
const locales = require("./intl-locales");
const { NumberFormat } = require("./intl-numbers");
const { TEXTS } = require("./intl-relative-texts");
const { Options, addPart, defineService, textOfParts } = require("./intl-service");

const { chooseLocale, host, nameWith, numberingSystemOf, patternsOf, refuseLocale } = locales;

const STYLES = ["long", "short", "narrow"];
const UNITS = ["second", "minute", "hour", "day", "week", "month", "quarter", "year"];
const CATEGORIES = ["other", "one", "few", "many", "two", "zero"];

const ROUNDING = { __proto__: null, roundingMode: "halfEven" };
const DIGIT_RULES = readDigitRules(new Options("", ROUNDING), 0, 3, false);

const tables = locales.newMemory();

const rowOf = (tag) => TEXTS.find(([tags]) => tags.split(" ").includes(tag))?.[1].split(";");

// The three lists for each style and unit, or `null`.
function readTable(tag) {
  const [own, language] = [rowOf(tag), rowOf(tag.split("-")[0])];
  if (language === undefined) return null;
  const inherited = (k) => language[k] || inherited(k - UNITS.length);
  return Array.from({ length: STYLES.length * UNITS.length }, (_, k) =>
    (own?.[k] || inherited(k)).split("~").map((list) => list.split("|")),
  );
}

// ICU takes a number within half a hundredth of a whole one for that one.
function wordFor(value, words) {
  const hundredths = Math.trunc(value * 100 + (value < 0 ? -0.5 : 0.5));
  return hundredths % 100 === 0 ? words[hundredths / 100 + 2] : undefined;
}

function newRelativeTimeFormat(requested, options) {
  options.checkMatcher();
  const wantedSystem = options.keyword("numberingSystem");
  const style = options.choice("style", STYLES, "long");
  const numeric = options.choice("numeric", ["always", "auto"], "always");
  const locale = chooseLocale("RelativeTimeFormat", requested);
  const patterns = patternsOf("RelativeTimeFormat", locale);
  const numberingSystem = numberingSystemOf(locale, patterns, wantedSystem);
  const table = tables(locale.tag, readTable) ?? refuseLocale(options.owner, locale);
  const numbers = new NumberFormat(locale.tag, { ...ROUNDING, numberingSystem });

  function partsOf(method, givenValue, givenUnit) {
    const [value, unitName] = [+givenValue, `${givenUnit}`];
    const caller = `${options.owner}.prototype.${method}()`;
    if (!Number.isFinite(value)) {
      throw new RangeError(`Value need to be finite number for ${caller}`);
    }
    const unit = unitName.endsWith("s") ? unitName.slice(0, -1) : unitName;
    if (!UNITS.includes(unit)) {
      throw new RangeError(`Invalid unit argument for ${caller} '${unitName}'`);
    }
    const [past, future, words] = table[STYLES.indexOf(style) * UNITS.length + UNITS.indexOf(unit)];
    const word = numeric === "auto" && wordFor(value, words);
    if (word) return [{ type: "literal", value: word }];
    const forms = value < 0 || Object.is(value, -0) ? past : future;
    const size = Math.abs(value);
    const digits = shownDigits(rounded(decimalOf(size), DIGIT_RULES));
    const category = host.pluralCategory(locale.tag, "cardinal", digits);
    const form = forms[CATEGORIES.indexOf(category)] || forms[0];
    const [before, after] = form.split("#");
    const parts = [];
    addPart(parts, "literal", before);
    if (after === undefined) return parts;
    for (const { type, value } of numbers.formatToParts(size)) parts.push({ type, value, unit });
    addPart(parts, "literal", after);
    return parts;
  }

  return {
    format: (value, unit) => textOfParts(partsOf("format", value, unit)),
    formatToParts: (value, unit) => partsOf("formatToParts", value, unit),
    resolved: () => ({
      locale: nameWith(locale, { nu: numberingSystem }),
      style,
      numeric,
      numberingSystem,
    }),
  };
}

exports.RelativeTimeFormat = defineService("RelativeTimeFormat", newRelativeTimeFormat, {
  methods: ["format", "formatToParts"],
});
