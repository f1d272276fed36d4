// `BigInt`, and its operators.

const bigIntPrototype = {};

// A power with more bits than this goes to the host whole, which refuses one that is too large.
const MOST_POWER_BITS = 1 << 16;

function toBigInt(value) {
  return __hasTag(value, TAG_BIGINT) ? value : convertToBigInt(value);
}

function convertToBigInt(value) {
  value = toPrimitive(value, "number");
  if (__hasTag(value, TAG_BIGINT)) return value;
  if (typeof value === "boolean") return bigIntFromInt(value ? 1 : 0);
  if (typeof value !== "string") {
    throwTypeError("Cannot convert " + describeValue(value) + " to a BigInt");
  }
  return stringToBigInt(value) ?? throwSyntaxError("Cannot convert " + value + " to a BigInt");
}

function bigIntArithmetic(operator, a, b) {
  if (!__hasTag(a, TAG_BIGINT) || !__hasTag(b, TAG_BIGINT)) {
    throwTypeError("Cannot mix BigInt and other types, use explicit conversions");
  }
  if (operator === "+") return addBigInts(a, b, 0);
  if (operator === "*") return multiplyBigInts(a, b);
  if (operator === "&" || operator === "^" || operator === "|") return combineBits(operator, a, b);
  if (operator === "-") return addBigInts(a, b, -1);
  if (operator === "%" || operator === "/") return divideBigInts(operator, a, b);
  if (operator === "**") return raiseBigInt(a, b);
  if (operator === ">>>") throwTypeError("BigInts have no unsigned right shift, use >> instead");
  const distance = bigIntToNumber(b);
  return (
    shiftBigInt(a, operator === "<<" ? distance : 0 - distance) ?? operateOnHost(operator, a, b)
  );
}

function raiseBigInt(base, exponent) {
  let times = bigIntToNumber(exponent);
  if (times < 0 || (limbCount(base) + 1) * 32 * times > MOST_POWER_BITS) {
    return operateOnHost("**", base, exponent);
  }
  let power = bigIntFromInt(1);
  for (;;) {
    if (times & 1) power = multiplyBigInts(power, base);
    if ((times >>= 1) === 0) return power;
    base = multiplyBigInts(base, base);
  }
}

function BigInt(value) {
  if (new.target !== undefined) throwTypeError("BigInt is not a constructor");
  if (__hasTag(value, TAG_INT)) return bigIntFromInt(value);
  value = toPrimitive(value, "number");
  if (!__isNumber(value)) return toBigInt(value);
  if (value - __floor(value) !== 0) {
    const reason = " cannot be converted to a BigInt because it is not an integer";
    throwRangeError("The number " + numberToString(value) + reason);
  }
  return bigIntFromNumber(value);
}

function thisBigInt(value, method) {
  if (__class(value) === CLASS_WRAPPER) value = __load(value, OBJECT_FIELDS);
  if (__hasTag(value, TAG_BIGINT)) return value;
  throwTypeError("BigInt.prototype." + method + " requires that 'this' be a BigInt");
}

function wrapBigInt(bits, value, signed) {
  if (!__hasTag(bits, TAG_INT)) bits = toIntegerOrInfinity(bits);
  if (bits < 0 || bits > LARGEST_SAFE_INTEGER) {
    throwRangeError("Invalid value: not (convertible to) a safe integer");
  }
  return lowBitsOfBigInt(toBigInt(value), bits, signed);
}

defineConstructor(BigInt, bigIntPrototype);
defineMethods(BigInt, {
  asUintN(bits, value) {
    return wrapBigInt(bits, value, false);
  },
  asIntN(bits, value) {
    return wrapBigInt(bits, value, true);
  },
});
defineMethods(bigIntPrototype, {
  toLocaleString(locales = undefined, options = undefined) {
    return formatForLocale(bigIntToString(thisBigInt(this, "toLocaleString")), locales, options);
  },
  toString(radix = undefined) {
    return bigIntToString(thisBigInt(this, "toString"), toRadix(radix));
  },
  valueOf() {
    return thisBigInt(this, "valueOf");
  },
});
defineToStringTag(bigIntPrototype, "BigInt");
defineGlobal("BigInt", BigInt);
