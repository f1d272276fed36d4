// `Intl.Collator`. `../string/locale.js` does the comparing, as it does for `localeCompare`.
"use strict";

const { chooseLocale, host, nameWith } = require("./intl-locales");
const { defineService } = require("./intl-service");

// The orders that a language has besides its usual one. All have `emoji` and `eor`.
const OTHER_ORDERS = {
  __proto__: null,
  ar: "compat",
  bn: "trad",
  de: "phonebk",
  es: "trad",
  fi: "trad",
  ja: "unihan",
  kn: "trad",
  ko: "searchjl unihan",
  ln: "phonetic",
  si: "dict",
  sv: "trad",
  vi: "trad",
  zh: "pinyin stroke unihan zhuyin",
};

function newCollator(requested, options) {
  const usage = options.choice("usage", ["sort", "search"], "sort");
  options.checkMatcher();
  const given = {
    collation: options.keyword("collation"),
    numeric: options.flag("numeric"),
    caseFirst: options.choice("caseFirst", ["upper", "lower", "false"]),
    sensitivity: options.choice("sensitivity", ["base", "accent", "case", "variant"]),
    ignorePunctuation: options.flag("ignorePunctuation"),
  };
  const isPlain = usage === "sort" && Object.values(given).every((it) => it === undefined);

  function resolved() {
    const locale = chooseLocale("Collator", requested);
    const { co, kf, kn } = locale.keywords;
    const [language] = locale.tag.split("-");
    const orders = `emoji eor ${OTHER_ORDERS[language] ?? ""}`.split(" ");
    const collation = [given.collation, co].find((it) => orders.includes(it)) ?? "default";
    const numeric = given.numeric ?? kn === "true";
    const caseFirst = given.caseFirst ?? kf ?? (/^(da|mt)$/.test(language) ? "upper" : "false");
    return {
      locale: nameWith(locale, { co: collation, kf: caseFirst, kn: numeric }),
      usage,
      sensitivity: given.sensitivity ?? "variant",
      ignorePunctuation: given.ignorePunctuation ?? language === "th",
      collation,
      numeric,
      caseFirst,
    };
  }

  return {
    compare: host.collatorFor(requested, isPlain ? undefined : { usage, ...given }),
    resolved,
  };
}

exports.Collator = defineService("Collator", newCollator, { bound: "compare" });
