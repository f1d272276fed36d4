// `BigInt`. The host does the arithmetic, and replies with a message in place of a result that is
// out of range.

const bigIntPrototype = {};

function bigIntOrRangeError(reply) {
  if (!__hasTag(reply, TAG_BIGINT)) throwRangeError(reply);
  return reply;
}

function createBigInt(decimalText) {
  return __host.bigIntParse(decimalText, 10);
}

function stringToBigInt(string) {
  const text = flatten(trimString(string));
  if (text.length === 0) return __host.bigIntFromNumber(0);
  const radix = announcedRadix(text, 0);
  const start = radix === 10 ? signWidth(text, 0) : 2;
  if (start === text.length || digitRunEnd(text, start, radix) < text.length) return undefined;
  return __host.bigIntParse(radix === 10 ? text : flatten(substring(text, 2, text.length)), radix);
}

function toBigInt(value) {
  value = toPrimitive(value, "number");
  if (__hasTag(value, TAG_BIGINT)) return value;
  if (typeof value === "boolean") return __host.bigIntFromNumber(+value);
  if (typeof value !== "string") {
    throwTypeError("Cannot convert " + describeValue(value) + " to a BigInt");
  }
  return stringToBigInt(value) ?? throwSyntaxError("Cannot convert " + value + " to a BigInt");
}

function bigIntToString(value, radix = 10) {
  return __host.bigIntToString(value, radix);
}

function bigIntToNumber(value) {
  return __host.bigIntToNumber(value);
}

function bigIntArithmetic(operator, a, b) {
  if (!__hasTag(a, TAG_BIGINT) || !__hasTag(b, TAG_BIGINT)) {
    throwTypeError("Cannot mix BigInt and other types, use explicit conversions");
  }
  if (operator === ">>>") throwTypeError("BigInts have no unsigned right shift, use >> instead");
  return bigIntOrRangeError(__host.bigIntArithmetic(operator, a, b));
}

function bigIntCompare(bigInt, bigIntOrNumber) {
  return __host.bigIntCompare(bigInt, bigIntOrNumber);
}

function bigIntFromWords(high, low, signed) {
  return __host.bigIntFromWords(high | 0, low | 0, !!signed);
}

// The 32-bit word `index` of the two's complement, counted from the lowest, as an int.
function bigIntWord(value, index) {
  return __host.bigIntWord(value, index);
}

function BigInt(value) {
  if (new.target !== undefined) throwTypeError("BigInt is not a constructor");
  value = toPrimitive(value, "number");
  if (!__isNumber(value)) return toBigInt(value);
  if (value - __floor(value) !== 0) {
    const reason = " cannot be converted to a BigInt because it is not an integer";
    throwRangeError("The number " + numberToString(value) + reason);
  }
  return __host.bigIntFromNumber(value);
}

function thisBigInt(value, method) {
  if (__class(value) === CLASS_WRAPPER) value = __load(value, OBJECT_FIELDS);
  if (__hasTag(value, TAG_BIGINT)) return value;
  throwTypeError("BigInt.prototype." + method + " requires that 'this' be a BigInt");
}

function wrapBigInt(bits, value, signed) {
  bits = toIntegerOrInfinity(bits);
  if (bits < 0 || bits > LARGEST_SAFE_INTEGER) {
    throwRangeError("Invalid value: not (convertible to) a safe integer");
  }
  return bigIntOrRangeError(__host.bigIntWrap(toBigInt(value), bits, signed));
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
