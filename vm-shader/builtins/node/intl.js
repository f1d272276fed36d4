// `Intl`. Each service loads when it is first used. Its other members are absent, so that a script
// which tests for one takes its other way.
"use strict";

const FILES = {
  Collator: "./intl-collator",
  DateTimeFormat: "./intl-dates",
  ListFormat: "./intl-lists",
  Locale: "./intl-locale-class",
  NumberFormat: "./intl-numbers",
  PluralRules: "./intl-plurals",
  RelativeTimeFormat: "./intl-relative-times",
  Segmenter: "./intl-segmenter",
};

const Intl = Object.defineProperty({}, Symbol.toStringTag, { value: "Intl", configurable: true });

function define(name, value) {
  Reflect.defineProperty(Intl, name, { value, writable: true, configurable: true });
  return value;
}

define("getCanonicalLocales", function getCanonicalLocales(locales) {
  return require("./intl-locales").canonicalList(locales);
});
for (const [name, file] of Object.entries(FILES)) {
  Object.defineProperty(Intl, name, {
    get: () => define(name, require(file)[name]),
    set(value) {
      define(name, value);
    },
    configurable: true,
  });
}

exports.Intl = Intl;
