// `toLocaleString` for numbers and BigInts. The commonest forms of en-US are written here, which is
// several times quicker than `Intl.NumberFormat` and loads nothing.

// `decimal` is a number or the decimal text of a BigInt.
function formatForLocale(decimal, locales, options) {
  if (isPlainAmerican(locales, undefined)) {
    if (options === undefined) return formatDecimal(decimal, 0, 3);
    if (setsOnlyPlaces(options)) {
      const { minimumFractionDigits: least = 0 } = options;
      const { maximumFractionDigits: most = __max(least, 3) } = options;
      if (least <= most) return formatDecimal(decimal, least | 0, most | 0);
    }
  }
  const number = __hasTag(decimal, TAG_STRING) ? stringToBigInt(decimal) : decimal;
  return loadNodeFile("intl-numbers").formatNumber(number, locales, options);
}

function setsOnlyPlaces(options) {
  if (!__hasTag(options, TAG_OBJECT) || __class(options) !== CLASS_OBJECT) return false;
  if (getPrototypeOf(options) !== objectPrototype) return false;
  for (const key in options) {
    if (key !== "minimumFractionDigits" && key !== "maximumFractionDigits") return false;
    const count = options[key];
    if (typeof count !== "number" || count !== (count & 15)) return false;
  }
  return true;
}

function formatDecimal(value, least, most) {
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
  for (end = point; end > 3; end -= 3) text = "," + substring(padded, end - 3, end) + text;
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
