// `Intl.PluralRules`.
"use strict";

const { decimalOf, readDigitRules, rounded, shownDigits } = require("./intl-digits");
const { chooseLocale, host, patternsOf } = require("./intl-locales");
const { Options, defineService } = require("./intl-service");

function newPluralRules(requested, options) {
  options.checkMatcher();
  const type = options.choice("type", ["cardinal", "ordinal"], "cardinal");
  const locale = chooseLocale("PluralRules", requested);
  patternsOf("PluralRules", locale);
  // Node's plural rules ignore the options that say how to round.
  const given = { __proto__: options.given };
  for (const name of ["roundingMode", "roundingIncrement"]) Object.defineProperty(given, name, {});
  const rules = readDigitRules(new Options(options.owner, given), 0, 3, false);
  return {
    select(value) {
      const decimal = decimalOf(+value);
      if (typeof decimal === "number") return "other";
      return host.pluralCategory(locale.tag, type, shownDigits(rounded(decimal, rules)));
    },
    resolved: () => ({
      locale: locale.name,
      type,
      ...Object.fromEntries(Object.entries(rules).filter(([name]) => name.endsWith("Digits"))),
      pluralCategories: [...host.pluralCategories(locale.tag, type).slice(0, -1).sort(), "other"],
    }),
  };
}

exports.PluralRules = defineService("PluralRules", newPluralRules, {
  methods: ["select"],
  missing: "selectRange",
});
