// `Number`, and the global functions for numbers.

const numberPrototype = newNumberWrapper(objectPrototype, 0);

function newNumberWrapper(prototype, value) {
  const wrapper = __allocateObject(CLASS_WRAPPER, prototype, 0);
  __store(wrapper, OBJECT_FIELDS, value);
  return wrapper;
}

function Number(value) {
  if (__argumentCount() === 0) value = 0;
  if (!__isNumber(value)) {
    value = toNumeric(value);
    if (!__isNumber(value)) value = bigIntToNumber(value);
  }
  if (new.target === undefined) return value;
  return newNumberWrapper(prototypeFromConstructor(new.target, numberPrototype), value);
}

function thisNumber(value, method) {
  if (__isNumber(value)) return value;
  if (__class(value) === CLASS_WRAPPER) value = __load(value, OBJECT_FIELDS);
  if (__isNumber(value)) return value;
  throwTypeError("Number.prototype." + method + " requires that 'this' be a Number");
}

function toRadix(value) {
  if (value === undefined) return 10;
  const radix = toIntegerOrInfinity(value);
  if (radix < 2 || radix > 36)
    throwRangeError("toString() radix argument must be between 2 and 36");
  return radix | 0;
}

defineConstructor(Number, numberPrototype);
defineMethods(Number, {
  isFinite(value) {
    return __isNumber(value) && value - value === 0;
  },
  isInteger(value) {
    return __isNumber(value) && value - __floor(value) === 0;
  },
  isNaN(value) {
    return value !== value;
  },
  isSafeInteger(value) {
    return __isNumber(value) && __floor(value) === value && __abs(value) <= LARGEST_SAFE_INTEGER;
  },
  parseFloat,
  parseInt,
});
defineConstants(Number, {
  MAX_VALUE: 1.7976931348623157e308,
  MIN_VALUE: 5e-324,
  NaN: NaN,
  NEGATIVE_INFINITY: -Infinity,
  POSITIVE_INFINITY: Infinity,
  MAX_SAFE_INTEGER: LARGEST_SAFE_INTEGER,
  MIN_SAFE_INTEGER: -LARGEST_SAFE_INTEGER,
  EPSILON: 2.220446049250313e-16,
});

defineMethods(numberPrototype, {
  toExponential(fractionDigits) {
    const x = thisNumber(this, "toExponential");
    const count = toIntegerOrInfinity(fractionDigits);
    if (x - x !== 0) return numberToString(x);
    if (count < 0 || count > 100) {
      throwRangeError("toExponential() argument must be between 0 and 100");
    }
    const isShortest = fractionDigits === undefined && x !== 0;
    const decimal = isShortest
      ? shortestDecimal(__abs(x))
      : nearestDecimal(__abs(x), (count + 1) | 0);
    return exponentialText(x < 0, decimal);
  },
  toFixed(fractionDigits) {
    const x = thisNumber(this, "toFixed");
    const count = toIntegerOrInfinity(fractionDigits);
    if (count < 0 || count > 100) {
      throwRangeError("toFixed() digits argument must be between 0 and 100");
    }
    if (!(__abs(x) < 1e21)) return numberToString(x);
    const digits = roundedDigits(__abs(x), count | 0);
    return positionalText(x < 0, digits, __length(digits) - (count | 0));
  },
  toPrecision(precision) {
    const x = thisNumber(this, "toPrecision");
    if (precision === undefined) return numberToString(x);
    const count = toIntegerOrInfinity(precision);
    if (x - x !== 0) return numberToString(x);
    if (count < 1 || count > 100) {
      throwRangeError("toPrecision() argument must be between 1 and 100");
    }
    return decimalText(x < 0, nearestDecimal(__abs(x), count | 0), count);
  },
  toString(radix) {
    const x = thisNumber(this, "toString");
    radix = toRadix(radix);
    if (__floor(x) === x && __abs(x) <= LARGEST_SAFE_INTEGER) return safeIntegerToString(x, radix);
    return radix === 10 || x - x !== 0 ? numberToString(x) : numberToRadix(x, radix);
  },
  valueOf() {
    return thisNumber(this, "valueOf");
  },
  toLocaleString(locales = undefined, options = undefined) {
    return formatForLocale(thisNumber(this, "toLocaleString"), locales, options);
  },
});

defineGlobal("Number", Number);
defineMethods(globalObject, {
  parseFloat,
  parseInt,
  isFinite(value) {
    value = +value;
    return value - value === 0;
  },
  isNaN(value) {
    value = +value;
    return value !== value;
  },
});
