// `toLocaleString` for numbers and BigInts: the plain decimal style of en-US.

// `decimal` is a number or the decimal text of a BigInt.
function formatForLocale(decimal, locales, options) {
  if (locales !== undefined && locales !== "en-US" && locales !== "en") {
    throwUnsupported("toLocaleString with a locale other than en-US");
  }
  if (options === undefined) return __host.formatDecimal(decimal, 0, 3, true);
  options = toObject(options);
  rejectLocaleOption(options, "style", "decimal");
  rejectLocaleOption(options, "notation", "standard");
  rejectLocaleOption(options, "signDisplay", "auto");
  rejectLocaleOption(options, "numberingSystem", "latn");
  rejectLocaleOption(options, "roundingMode", "halfExpand");
  rejectLocaleOption(options, "roundingPriority", "auto");
  rejectLocaleOption(options, "roundingIncrement", 1);
  rejectLocaleOption(options, "trailingZeroDisplay", "auto");
  rejectLocaleOption(options, "minimumIntegerDigits", 1);
  rejectLocaleOption(options, "minimumSignificantDigits", undefined);
  rejectLocaleOption(options, "maximumSignificantDigits", undefined);
  const least = fractionDigitsOption(options, "minimumFractionDigits", 0, 0);
  const most = fractionDigitsOption(options, "maximumFractionDigits", least, __max(least, 3));
  const grouping = options.useGrouping;
  if (grouping === "min2") throwUnsupported("toLocaleString with useGrouping: min2");
  return __host.formatDecimal(decimal, least, most, grouping === undefined || !!grouping);
}

function rejectLocaleOption(options, name, standard) {
  const value = options[name];
  if (value !== undefined && value !== standard) {
    throwUnsupported("toLocaleString with the option " + name);
  }
}

function fractionDigitsOption(options, name, least, fallback) {
  const value = options[name];
  if (value === undefined) return fallback;
  const count = +value;
  if (!(count >= least && count <= 20)) throwRangeError(name + " value is out of range.");
  return count | 0;
}
