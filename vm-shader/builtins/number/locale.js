// `toLocaleString` for numbers and BigInts: the plain decimal style of en-US.

// These write plain numbers as en-US does.
const PLAIN_NUMBER_LOCALES =
  " en en-AU en-CA en-GB en-IE en-NZ en-PH en-SG en-US es-MX es-US ja ja-JP ko ko-KR th th-TH zh zh-CN ";

// `decimal` is a number or the decimal text of a BigInt.
function formatForLocale(decimal, locales, options) {
  const locale = requestedLocale(locales);
  if (locale !== "en-US" && !listHasWord(PLAIN_NUMBER_LOCALES, locale)) {
    throwUnsupportedLocale("formatting a number (Intl)", locale, locales);
  }
  if (options === undefined) return formatDecimal(decimal, 0, 3, true);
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
  return formatDecimal(decimal, least, most, grouping === undefined || !!grouping);
}

function formatDecimal(value, least, most, isGrouped) {
  const isText = __hasTag(value, TAG_STRING);
  if (value !== value) return "NaN";
  const sign = (isText ? __unit(value, 0) === 45 : value < 0 || 1 / value < 0) ? "-" : "";
  if (!isText && value - value !== 0) return sign + "\u221e";
  const digits = isText
    ? substring(value, sign.length, value.length) + repeatString("0", most)
    : localeDigits(__abs(value), most);
  const padded = padString(digits, most + 1, "0", true);
  const point = padded.length - most;
  let end = padded.length;
  while (end > point + least && __unit(padded, end - 1) === 48) end--;
  let text = end > point ? "." + substring(padded, point, end) : "";
  for (end = point; isGrouped && end > 3; end -= 3)
    text = "," + substring(padded, end - 3, end) + text;
  return sign + substring(padded, 0, end) + text;
}

// `x * 10 ** most` as an integer. Locales round the digits that `x` prints as, not its exact value.
function localeDigits(x, most) {
  if (x === 0) return "0";
  const decimal = shortestDecimal(x);
  const count = decimal.point + most;
  if (count >= __length(decimal.digits)) return padString(decimal.digits, count, "0", false);
  const kept = count > 0 ? substring(decimal.digits, 0, count) : "0";
  if (__unit(decimal.digits, count) < 53) return kept;
  return bigIntToString(stringToBigInt(kept) + bigIntFromInt(1));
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
