// `Intl.NumberFormat`, and `toLocaleString` for numbers and BigInts.
"use strict";

const { readDigitRules } = require("./intl-digits");
const locales = require("./intl-locales");
const { newNumberWriter } = require("./intl-number-parts");
const { Options, defineService, textOfParts } = require("./intl-service");

const { canonicalList, chooseLocale, host, nameWith, numberingSystemOf, patternsOf } = locales;

const STYLES = ["decimal", "percent", "currency", "unit"];
const CURRENCY_DISPLAYS = ["code", "symbol", "narrowSymbol", "name"];
const CURRENCY_SIGNS = ["standard", "accounting"];
const WIDTHS = ["short", "narrow", "long"];
const NOTATIONS = ["standard", "scientific", "engineering", "compact"];
const COMPACT_DISPLAYS = ["short", "long"];
const SIGN_DISPLAYS = ["auto", "never", "always", "exceptZero", "negative"];
const UNITS =
  `acre bit byte celsius centimeter day degree fahrenheit fluid-ounce foot gallon gigabit
  gigabyte gram hectare hour inch kilobit kilobyte kilogram kilometer liter megabit megabyte meter
  microsecond mile mile-scandinavian milliliter millimeter millisecond minute month nanosecond ounce
  percent petabyte pound second stone terabit terabyte week yard year`.split(/\s+/);

const [writers, currencyDigits] = [locales.newMemory(), locales.newMemory()];

function readCurrency(options, isUsed) {
  const code = options.text("currency");
  if (code === undefined) {
    if (isUsed) throw new TypeError("Currency code is required with currency style.");
  } else if (!/^[a-z]{3}$/i.test(code)) {
    throw new RangeError(`Invalid currency code : ${code}`);
  }
  return code?.toUpperCase();
}

function readUnit(options, isUsed) {
  const unit = options.text("unit");
  if (unit === undefined) {
    if (isUsed) throw new TypeError(`Invalid unit argument for ${options.owner}() ''`);
    return undefined;
  }
  const simpleUnits = unit.split("-per-");
  if (simpleUnits.length <= 2 && simpleUnits.every((it) => UNITS.includes(it))) return unit;
  throw new RangeError(`Invalid unit argument for ${options.owner}() '${unit}'`);
}

function readGrouping(options, fallback) {
  const value = options.given.useGrouping;
  if (value === undefined || value === "true" || value === "false") return fallback;
  if (value === true || !value) return value === true && "always";
  const isKnown = ["min2", "auto", "always"].includes(`${value}`);
  return isKnown ? `${value}` : options.throwOutOfRange("useGrouping", value);
}

// In the order of `resolvedOptions`.
function readSettings(options) {
  const style = options.choice("style", STYLES, "decimal");
  const [isCurrency, isUnit] = [style === "currency", style === "unit"];
  const currency = readCurrency(options, isCurrency);
  const currencyDisplay = options.choice("currencyDisplay", CURRENCY_DISPLAYS, "symbol");
  const currencySign = options.choice("currencySign", CURRENCY_SIGNS, "standard");
  const unit = readUnit(options, isUnit);
  const unitDisplay = options.choice("unitDisplay", WIDTHS, "short");
  const notation = options.choice("notation", NOTATIONS, "standard");
  const isCompact = notation === "compact";
  const least = isCurrency ? currencyDigits(currency, host.currencyDigits) : 0;
  const most = isCurrency || style === "percent" ? least : 3;
  const rules = readDigitRules(options, least, most, isCompact);
  const compactDisplay = options.choice("compactDisplay", COMPACT_DISPLAYS, "short");
  return {
    style,
    currency: isCurrency ? currency : undefined,
    currencyDisplay: isCurrency ? currencyDisplay : undefined,
    currencySign: isCurrency ? currencySign : undefined,
    unit: isUnit ? unit : undefined,
    unitDisplay: isUnit ? unitDisplay : undefined,
    minimumIntegerDigits: rules.minimumIntegerDigits,
    minimumSignificantDigits: rules.minimumSignificantDigits,
    maximumSignificantDigits: rules.maximumSignificantDigits,
    minimumFractionDigits: rules.minimumFractionDigits,
    maximumFractionDigits: rules.maximumFractionDigits,
    useGrouping: readGrouping(options, isCompact ? "min2" : "auto"),
    notation,
    compactDisplay: isCompact ? compactDisplay : undefined,
    signDisplay: options.choice("signDisplay", SIGN_DISPLAYS, "auto"),
    roundingMode: rules.roundingMode,
    roundingIncrement: rules.roundingIncrement,
    trailingZeroDisplay: rules.trailingZeroDisplay,
    roundingPriority: rules.roundingPriority,
  };
}

function newNumberFormat(requested, options) {
  options.checkMatcher();
  const wantedSystem = options.keyword("numberingSystem");
  const settings = readSettings(options);
  const locale = chooseLocale("NumberFormat", requested);
  const patterns = patternsOf("NumberFormat", locale);
  const numberingSystem = numberingSystemOf(locale, patterns, wantedSystem);
  const formatToParts = writers(`${locale.tag} ${numberingSystem} ${Object.values(settings)}`, () =>
    newNumberWriter(locale, patterns, numberingSystem, settings),
  );
  return {
    format: (value) => textOfParts(formatToParts(value)),
    formatToParts,
    resolved() {
      const all = {
        locale: nameWith(locale, { nu: numberingSystem }),
        numberingSystem,
        ...settings,
      };
      // Node reads these back from ICU, which has forgotten them.
      if (all.currencySign && all.signDisplay === "never") all.currencySign = "standard";
      if (all.trailingZeroDisplay !== "auto") all.roundingPriority = "auto";
      return all;
    },
  };
}

exports.NumberFormat = defineService("NumberFormat", newNumberFormat, {
  bound: "format",
  methods: ["formatToParts"],
  missing: "formatRange formatRangeToParts",
});

exports.formatNumber = (number, tags, options) => {
  const owner = `${typeof number === "bigint" ? "BigInt" : "Number"}.prototype.toLocaleString`;
  return newNumberFormat(canonicalList(tags), new Options(owner, options)).format(number);
};
