// The slow paths of operators: operands that are not numbers, and numbers that need more work.

const TWO_TO_THE_32 = 4294967296;

function slowAdd(a, b) {
  if (__hasTag(a, TAG_STRING)) {
    if (__hasTag(b, TAG_STRING)) return concatenate(a, b);
    if (__isNumber(b)) return concatenate(a, numberToString(b));
  } else if (__isNumber(a)) {
    if (__hasTag(b, TAG_STRING)) return concatenate(numberToString(a), b);
    if (__hasTag(b, TAG_BOOLEAN)) return a + __lowBits(b);
  }
  if (__hasTag(a, TAG_OBJECT)) a = toPrimitive(a, "default");
  if (__hasTag(b, TAG_OBJECT)) b = toPrimitive(b, "default");
  if (__hasTag(a, TAG_STRING) || __hasTag(b, TAG_STRING)) return concatenate(toText(a), toText(b));
  return applyNumeric("+", a, b, addNumbers);
}

// Converts both operands, and then uses `onNumbers` or the BigInt operator.
function applyNumeric(operator, a, b, onNumbers) {
  if (!__isNumber(a) && !__hasTag(a, TAG_BIGINT)) a = toNumeric(a);
  if (!__isNumber(b) && !__hasTag(b, TAG_BIGINT)) b = toNumeric(b);
  return __isNumber(a) && __isNumber(b) ? onNumbers(a, b) : bigIntArithmetic(operator, a, b);
}

// ToInt32 of a number, which hands the kernel nothing outside an int's range.
function wrapToInt(number) {
  if (__abs(number) <= LARGEST_INT) return number | 0;
  if (number - number !== 0) return 0;
  const whole = number < 0 ? -__floor(-number) : __floor(number);
  const low = whole - __floor(whole / TWO_TO_THE_32) * TWO_TO_THE_32;
  if (low === LARGEST_INT + 1) return ~LARGEST_INT;
  return (low > LARGEST_INT ? low - TWO_TO_THE_32 : low) | 0;
}

const addNumbers = (a, b) => a + b;
const subtractNumbers = (a, b) => a - b;
const multiplyNumbers = (a, b) => a * b;
const divideNumbers = (a, b) => a / b;
const andNumbers = (a, b) => wrapToInt(a) & wrapToInt(b);
const orNumbers = (a, b) => wrapToInt(a) | wrapToInt(b);
const xorNumbers = (a, b) => wrapToInt(a) ^ wrapToInt(b);
const shiftNumberLeft = (a, b) => wrapToInt(a) << wrapToInt(b);
const shiftNumberRight = (a, b) => wrapToInt(a) >> wrapToInt(b);
const shiftNumberUnsigned = (a, b) => wrapToInt(a) >>> wrapToInt(b);

function slowSubtract(a, b) {
  return applyNumeric("-", a, b, subtractNumbers);
}

function slowMultiply(a, b) {
  return applyNumeric("*", a, b, multiplyNumbers);
}

function slowDivide(a, b) {
  return applyNumeric("/", a, b, divideNumbers);
}

function slowRemainder(a, b) {
  return applyNumeric("%", a, b, numberRemainder);
}

function exponentiate(a, b) {
  return __isNumber(a) && __isNumber(b) ? numberPow(a, b) : applyNumeric("**", a, b, numberPow);
}

function slowBitAnd(a, b) {
  return applyNumeric("&", a, b, andNumbers);
}

function slowBitOr(a, b) {
  // `x | 0` is the usual way to make a number of a missing element or a comparison.
  if (b === 0 && (a === undefined || __hasTag(a, TAG_BOOLEAN))) return __lowBits(a);
  return applyNumeric("|", a, b, orNumbers);
}

function slowBitXor(a, b) {
  return applyNumeric("^", a, b, xorNumbers);
}

function slowShiftLeft(a, b) {
  return applyNumeric("<<", a, b, shiftNumberLeft);
}

function slowShiftRight(a, b) {
  return applyNumeric(">>", a, b, shiftNumberRight);
}

function slowShiftRightUnsigned(a, b) {
  return applyNumeric(">>>", a, b, shiftNumberUnsigned);
}

function slowIncrement(value, step) {
  value = toNumeric(value);
  return __isNumber(value) ? value + step : bigIntArithmetic("+", value, bigIntFromInt(step));
}

function slowNegate(value) {
  value = toNumeric(value);
  return __isNumber(value) ? value * -1 : negateBigInt(value);
}

function slowBitNot(value) {
  value = toNumeric(value);
  if (__isNumber(value)) return wrapToInt(value) ^ -1;
  return bigIntArithmetic("-", bigIntFromInt(-1), value);
}

// Negative, zero or positive, or NaN if the values have no order. It converts `a` first.
function compareValues(a, b) {
  if (__hasTag(a, TAG_STRING)) {
    if (__hasTag(b, TAG_STRING)) return __unit(a, 0) - __unit(b, 0) || compareStrings(a, b);
  } else if (a === undefined ? __isNumber(b) : b === undefined && __isNumber(a)) {
    return NaN;
  }
  if (__hasTag(a, TAG_OBJECT)) a = toPrimitive(a, "number");
  if (__hasTag(b, TAG_OBJECT)) b = toPrimitive(b, "number");
  if (__hasTag(a, TAG_STRING) && __hasTag(b, TAG_STRING)) return compareStrings(a, b);
  if (__hasTag(a, TAG_BIGINT)) return compareWithBigInt(a, b);
  if (__hasTag(b, TAG_BIGINT)) return -compareWithBigInt(b, a);
  a = toNumber(a);
  b = toNumber(b);
  if (a === b) return 0;
  if (a < b) return -1;
  return a > b ? 1 : NaN;
}

function compareWithBigInt(bigInt, primitive) {
  const other = __hasTag(primitive, TAG_STRING) ? stringToBigInt(primitive) : toNumeric(primitive);
  return other === undefined ? NaN : bigIntCompare(bigInt, other);
}

function slowLess(a, b) {
  return compareValues(a, b) < 0;
}

function slowLessEqual(a, b) {
  return compareValues(a, b) <= 0;
}

function slowGreater(a, b) {
  return compareValues(a, b) > 0;
}

function slowGreaterEqual(a, b) {
  return compareValues(a, b) >= 0;
}

function slowLoopLess(a, b, unused, isMirrored) {
  return isMirrored ? compareValues(b, a) > 0 : compareValues(a, b) < 0;
}

function slowLoopLessEqual(a, b, unused, isMirrored) {
  return isMirrored ? compareValues(b, a) >= 0 : compareValues(a, b) <= 0;
}

function slowSame(a, b) {
  if (__hasTag(a, TAG_STRING)) return stringsEqual(a, b);
  return __length(a) === __length(b) && (__length(a) === 0 || bigIntCompare(a, b) === 0);
}

function slowEqual(a, b) {
  const isNullish = a === undefined || a === null;
  if (b === undefined || b === null) return isNullish;
  if (isNullish) return false;
  if (__highBits(a) === __highBits(b)) return a === b;
  if (__hasTag(a, TAG_OBJECT)) return slowEqual(toPrimitive(a, "default"), b);
  if (__hasTag(b, TAG_OBJECT)) return slowEqual(a, toPrimitive(b, "default"));
  if (__hasTag(a, TAG_SYMBOL) || __hasTag(b, TAG_SYMBOL)) return false;
  return compareValues(a, b) === 0;
}

function instanceOf(value, target) {
  if (!__hasTag(target, TAG_OBJECT))
    throwTypeError("Right-hand side of 'instanceof' is not an object");
  const test = target[symbolHasInstance];
  if (test === functionHasInstance) return ordinaryHasInstance(target, value);
  if (test !== undefined && test !== null) return !!__call(requireCallable(test), target, value);
  if (!isCallable(target)) throwTypeError("Right-hand side of 'instanceof' is not callable");
  return ordinaryHasInstance(target, value);
}

function ordinaryHasInstance(target, value) {
  if (!(__highBits(__load(target, 0)) & OBJECT_PROTOTYPE_IN_SLOT)) {
    if (!isCallable(target)) return false;
    if (findOwn(target, boundTargetName) >= 0) return instanceOf(value, target[boundTargetName]);
  }
  if (!__hasTag(value, TAG_OBJECT)) return false;
  const prototype = target.prototype;
  if (!__hasTag(prototype, TAG_OBJECT)) {
    throwTypeError(
      `Function has non-object prototype '${describeValue(prototype)}' in instanceof check`,
    );
  }
  return __load(value, OBJECT_PROTOTYPE) === prototype || hasInChain(value, prototype);
}

function hasInChain(object, prototype) {
  do {
    object =
      __class(object) === CLASS_PROXY
        ? proxyGetPrototypeOf(object)
        : __load(object, OBJECT_PROTOTYPE);
    if (object === prototype) return true;
  } while (object !== null);
  return false;
}
