// Which digits of a number `Intl` shows. It makes no host call, so GPU lanes can format numbers.
//
// A decimal is `{ isNegative, digits, point }`, and its size is 0.DIGITS × 10 ** point. Its digits
// have no zero at either end, so those of zero are "".
"use strict";

const { throwUnsupported } = require("./errors");
const { countOf } = require("./intl-service");

const INCREMENTS = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];
const MODES = "ceil floor expand trunc halfCeil halfFloor halfExpand halfTrunc halfEven".split(" ");
const PRIORITIES = ["auto", "morePrecision", "lessPrecision"];
const ZERO_DISPLAYS = ["auto", "stripIfInteger"];

function newDecimal(isNegative, digits, point) {
  let [start, end] = [0, digits.length];
  while (start < end && digits[start] === "0") start++;
  while (start < end && digits[end - 1] === "0") end--;
  return { isNegative, digits: digits.slice(start, end), point: start < end ? point - start : 1 };
}

// `text` is unsigned, as in `12.5e+30`.
function parseDecimal(isNegative, text) {
  const e = text.indexOf("e");
  const exponent = e < 0 ? 0 : +text.slice(e + 1);
  if (e >= 0) text = text.slice(0, e);
  const dot = text.indexOf(".");
  if (dot < 0) return newDecimal(isNegative, text, text.length + exponent);
  return newDecimal(isNegative, text.slice(0, dot) + text.slice(dot + 1), dot + exponent);
}

// A decimal, or else NaN or an infinity. A text keeps all its digits, and a number has those that
// it prints as.
function decimalOf(value) {
  if (Object(value) === value) value = primitiveOf(value);
  if (typeof value === "bigint") return parseDecimal(value < 0n, `${value < 0n ? -value : value}`);
  const number = +value;
  if (!Number.isFinite(number)) return number;
  const exact = typeof value === "string" && number !== 0 && /^[+-]?([\d.][\d.e+-]*)$/i;
  const text = (exact && exact.exec(value.trim())?.[1].toLowerCase()) || `${Math.abs(number)}`;
  return parseDecimal(number < 0 || 1 / number < 0, text);
}

function primitiveOf(object) {
  if (object[Symbol.toPrimitive]) return object[Symbol.toPrimitive]("number");
  const value = object.valueOf?.();
  return value === undefined || Object(value) === value ? `${object}` : value;
}

function scaled(decimal, power) {
  const { isNegative, digits, point } = decimal;
  return power === 0 || digits === "" ? decimal : { isNegative, digits, point: point + power };
}

// `half` is negative, zero or positive as what is cut off is under, at or over half a step.
function roundsAway(mode, isNegative, half, isOdd) {
  const isHalf = mode[0] === "h";
  if (isHalf && half !== 0) return half > 0;
  if (mode === "halfEven") return isOdd;
  if (mode === "ceil" || mode === "halfCeil") return !isNegative;
  if (mode === "floor" || mode === "halfFloor") return isNegative;
  return mode === "expand" || mode === "halfExpand";
}

// To a multiple of `step` in the last of `places` places after the point.
function roundedTo(decimal, places, step, mode) {
  const { isNegative, digits, point } = decimal;
  const count = point + places;
  if (digits === "" || (step === 1 && count >= digits.length)) return decimal;
  const kept = count > 0 ? digits.slice(0, count).padEnd(count, "0") : "0";
  const rest = count < 0 ? "0" + digits : digits.slice(count);
  // Two steps of any size divide 100,000.
  const tail = +kept.slice(-5);
  const excess = tail % step;
  if (excess === 0 && rest === "") return decimal;
  const half = 2 * excess + (rest >= "5" ? 1 : 0) - step || (rest === "" || rest === "5" ? 0 : 1);
  const isOdd = tail % (2 * step) >= step;
  const change = (roundsAway(mode, isNegative, half, isOdd) ? step : 0) - excess;
  const result = `${kept.length < 16 ? +kept + change : BigInt(kept) + BigInt(change)}`;
  return newDecimal(isNegative, result, result.length - places);
}

// The rounded decimal, with the `whole` and `fraction` that are shown.
function rounded(decimal, rules) {
  const { minimumSignificantDigits: leastDigits, maximumSignificantDigits: mostDigits } = rules;
  const { maximumFractionDigits: mostPlaces, roundingMode, roundingPriority } = rules;
  let isByDigits = mostDigits !== undefined;
  let result = isByDigits ? roundedTo(decimal, mostDigits - decimal.point, 1, roundingMode) : null;
  if (isByDigits && mostPlaces !== undefined) {
    const isFiner = mostDigits - result.point >= mostPlaces;
    isByDigits = isFiner === (roundingPriority === "morePrecision");
  }
  if (!isByDigits) result = roundedTo(decimal, mostPlaces, rules.roundingIncrement, roundingMode);

  const { isNegative, digits, point } = result;
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "";
  const fraction = point < 0 ? "0".repeat(-point) + digits : digits.slice(point);
  const isBare = fraction === "" && rules.trailingZeroDisplay === "stripIfInteger";
  const leastPlaces = isBare ? 0 : isByDigits ? leastDigits - point : rules.minimumFractionDigits;
  return {
    isNegative,
    digits,
    point,
    whole: whole.padStart(rules.minimumIntegerDigits, "0"),
    fraction: fraction.padEnd(leastPlaces, "0"),
  };
}

// The options for digits, in the order of `resolvedOptions`. `least` and `most` are the usual places.
function readDigitRules(options, least, most, isCompact) {
  const minimumIntegerDigits = options.count("minimumIntegerDigits", 1, 21, 1);
  const { minimumFractionDigits: fewPlaces, maximumFractionDigits: manyPlaces } = options.given;
  const { minimumSignificantDigits: few, maximumSignificantDigits: many } = options.given;
  const rules = {
    minimumIntegerDigits,
    minimumSignificantDigits: undefined,
    maximumSignificantDigits: undefined,
    minimumFractionDigits: undefined,
    maximumFractionDigits: undefined,
    roundingMode: options.choice("roundingMode", MODES, "halfExpand"),
    roundingIncrement: options.count("roundingIncrement", 1, 5000, 1),
    trailingZeroDisplay: options.choice("trailingZeroDisplay", ZERO_DISPLAYS, "auto"),
    roundingPriority: options.choice("roundingPriority", PRIORITIES, "auto"),
  };
  const hasDigits = few !== undefined || many !== undefined;
  const hasPlaces = fewPlaces !== undefined || manyPlaces !== undefined;
  const usesBoth = rules.roundingPriority !== "auto";
  if (hasDigits || usesBoth) {
    const fewest = countOf(few, "minimumSignificantDigits", 1, 21, 1);
    rules.minimumSignificantDigits = fewest;
    rules.maximumSignificantDigits = countOf(many, "maximumSignificantDigits", fewest, 21, 21);
  }
  if (isCompact && !hasDigits && !hasPlaces && !usesBoth) {
    rules.minimumFractionDigits = rules.maximumFractionDigits = 0;
    rules.minimumSignificantDigits = 1;
    rules.maximumSignificantDigits = 2;
    rules.roundingPriority = "morePrecision";
  } else if (!hasDigits || usesBoth) {
    let fewest = countOf(fewPlaces, "minimumFractionDigits", 0, 20);
    const limit = countOf(manyPlaces, "maximumFractionDigits", 0, 20);
    if (fewest > limit) throw new RangeError("maximumFractionDigits value is out of range.");
    fewest ??= Math.min(least, limit ?? least);
    rules.minimumFractionDigits = fewest;
    rules.maximumFractionDigits =
      limit ?? Math.max(rules.roundingIncrement === 1 ? most : least, fewest);
  }
  if (rules.roundingIncrement !== 1) checkIncrement(rules);
  return rules;
}

function checkIncrement(rules) {
  if (!INCREMENTS.includes(rules.roundingIncrement)) {
    throw new RangeError("roundingIncrement value is out of range.");
  }
  if (rules.maximumSignificantDigits !== undefined) {
    throw new TypeError("RoundingType is not fractionDigits");
  }
  if (rules.minimumFractionDigits !== rules.maximumFractionDigits) {
    throw new RangeError("maximumFractionDigits not equal to minimumFractionDigits");
  }
}

// What plural rules go by. ICU and ICU4X drop different digits of a very long number.
function shownDigits({ whole, fraction, point }) {
  if (point > 18) throwUnsupported("the plural form for a number of over 18 digits");
  return fraction === "" ? whole : `${whole}.${fraction}`;
}

module.exports = { decimalOf, readDigitRules, rounded, scaled, shownDigits };
