// `Intl.NumberFormat`, `Intl.PluralRules` and `toLocaleString` of numbers.
const attempt = require("../node/attempt.cjs");

const money = (currency, more) => ({ style: "currency", currency, ...more });
const values = [0, 1, -1234.565, 999999, 2.5e9, NaN];
for (const [locale, options] of [
  ["de-DE"],
  ["es"],
  ["en-IN", money("inr")],
  ["ar-EG", { style: "percent" }],
  ["ar-EG-u-nu-latn", { signDisplay: "exceptZero" }],
  ["fr-CH", money("CHF")],
  ["fr", money("JPY")],
  ["fr", { notation: "compact", compactDisplay: "long", maximumSignificantDigits: 1 }],
  ["ja", { notation: "compact" }],
  ["en-US", money("USD", { currencySign: "accounting", currencyDisplay: "code" })],
  ["en-US", money("EUR", { notation: "compact" })],
  ["ru", money("RUB", { currencyDisplay: "name", maximumFractionDigits: 0 })],
  ["sr-Latn", { style: "unit", unit: "day", unitDisplay: "long" }],
  ["en-US", { style: "unit", unit: "meter", unitDisplay: "long" }],
  ["en-GB", { style: "unit", unit: "megabyte", unitDisplay: "narrow", useGrouping: false }],
  ["sv", { notation: "engineering", minimumIntegerDigits: 2 }],
  ["en", { roundingIncrement: 25, minimumFractionDigits: 2, maximumFractionDigits: 2 }],
]) {
  const { format } = new Intl.NumberFormat(locale, options);
  console.log(locale, values.map(format).join(" | "), (1234.5).toLocaleString(locale, options));
}
for (const roundingMode of ["ceil", "floor", "trunc", "halfEven", "halfTrunc", "halfCeil"]) {
  const { format } = Intl.NumberFormat("en", { roundingMode, maximumFractionDigits: 0 });
  console.log(roundingMode, [0.04, 0.5, 1.5, -2.5, 2.51].map(format).join(" "));
}

const dutch = new Intl.NumberFormat(["xx", "nl-NL-u-nu-latn"], money("EUR"));
const ordinals = new Intl.PluralRules("en", { type: "ordinal" });
attempt(
  () => dutch.formatToParts(-1234.5),
  () => dutch.resolvedOptions(),
  () => ["123456789012345678901.235", 10n ** 22n, "1e3", null].map(dutch.format),
  () => [1e3, 2000n, new Float32Array([0.5])].toLocaleString("de"),
  () => (1e6).toLocaleString("default", { minimumFractionDigits: 1 }),
  () => Intl.NumberFormat.supportedLocalesOf(["xx", "DE-at", "iw"]),
  () => [[1, 2, 3, 11].map((n) => ordinals.select(n)), ordinals.resolvedOptions()],
  () => [1, 2, 5, 1.5].map((n) => new Intl.PluralRules("pl").select(n)),
  () => new Intl.NumberFormat("en_US"),
  () => new Intl.NumberFormat("en", { style: "currency" }),
  () => new Intl.NumberFormat("en", { unit: "furlong" }),
  () => (1).toLocaleString("en", { style: "fancy" }),
  () => (1).toLocaleString("en", { minimumFractionDigits: 3, maximumFractionDigits: 2 }),
);
