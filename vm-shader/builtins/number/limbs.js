// BigInt arithmetic. A BigInt is a bytes cell of the fewest 32-bit limbs that hold its two's
// complement, lowest first. Limb `i` is the int in word `i`, so limbs count from 1, and zero has none.

// Work is counted in steps on limbs. Past the first limit the host is quicker even with the cost
// of the call, and past the second a GPU lane would be too slow.
const QUICK_LIMB_WORK = 48;
const MOST_LIMB_WORK = 4096;
const LIMB_FRACTION = 1 / 4294967296;

function isWorkForHost(work) {
  return work > QUICK_LIMB_WORK && (work > MOST_LIMB_WORK || __hostIsNear());
}

// The host replies with a message in place of a result that is out of range.
function bigIntOrRangeError(reply) {
  if (!__hasTag(reply, TAG_BIGINT)) throwRangeError(reply);
  return reply;
}

function operateOnHost(operator, a, b) {
  return bigIntOrRangeError(__host.bigIntArithmetic(operator, a, b));
}

function limbCount(value) {
  return __length(value) >> 3;
}

// What every limb past the last one would be: 0 or -1.
function signLimb(value) {
  const count = limbCount(value);
  return count === 0 ? 0 : __peek(value, count) >> 31;
}

// Any limb from 1 on.
function limbAt(value, index) {
  return index <= limbCount(value) ? __peek(value, index) : signLimb(value);
}

// The limbs of a positive BigInt, less one that only holds the sign.
function unsignedLimbCount(value) {
  const count = limbCount(value);
  return __peek(value, count) === 0 ? count - 1 : count;
}

// The caller writes every limb.
function newLimbs(count) {
  return __allocate(KIND_BYTES, count << 3);
}

// A copy of the first `kept` limbs, with zeros after them.
function copyOfLimbs(source, kept, count) {
  const limbs = newLimbs(count);
  for (let i = 1; i <= count; i++) __poke(limbs, i, i <= kept ? __peek(source, i) : 0);
  return limbs;
}

function limbsAsBigInt(limbs) {
  return __fromBits(TAG_BIGINT, __lowBits(limbs));
}

// The BigInt of the new `limbs` and one more above them.
function finishBigInt(limbs, top) {
  const made = limbCount(limbs);
  let count = made + 1;
  while (count > 1 && top === __peek(limbs, count - 1) >> 31) top = __peek(limbs, --count);
  if (count === 1 && top === 0) count = 0;
  if (count === made) return limbsAsBigInt(limbs);
  const exact = newLimbs(count);
  for (let i = 1; i < count; i++) __poke(exact, i, __peek(limbs, i));
  if (count > 0) __poke(exact, count, top);
  return limbsAsBigInt(exact);
}

function bigIntFromInt(int) {
  const limbs = newLimbs(int === 0 ? 0 : 1);
  if (int !== 0) __poke(limbs, 1, int | 0);
  return limbsAsBigInt(limbs);
}

// `flip` is 0 to add, and -1 to subtract.
function addBigInts(a, b, flip) {
  const leftCount = limbCount(a);
  const rightCount = limbCount(b);
  const count = leftCount > rightCount ? leftCount : rightCount;
  if (isWorkForHost(count >> 2)) return operateOnHost(flip === 0 ? "+" : "-", a, b);
  const leftSign = signLimb(a);
  const rightSign = signLimb(b);
  const limbs = newLimbs(count);
  let carry = flip & 1;
  for (let i = 1; i <= count; i++) {
    const left = i <= leftCount ? __peek(a, i) : leftSign;
    const right = (i <= rightCount ? __peek(b, i) : rightSign) ^ flip;
    const sum = (left + right + carry) | 0;
    carry = (((left & right) | ((left | right) & ~sum)) >> 31) & 1;
    __poke(limbs, i, sum);
  }
  return finishBigInt(limbs, (leftSign + (rightSign ^ flip) + carry) | 0);
}

function negateBigInt(value) {
  return addBigInts(bigIntFromInt(0), value, -1);
}

function magnitudeOf(value) {
  return signLimb(value) === 0 ? value : negateBigInt(value);
}

// `&`, `|` and `^`.
function combineBits(operator, a, b) {
  const leftCount = limbCount(a);
  const rightCount = limbCount(b);
  const leftSign = signLimb(a);
  const rightSign = signLimb(b);
  // Each operator keeps the bits that are in both operands, those in just one, or both kinds.
  const inBoth = operator === "^" ? 0 : -1;
  const inOne = operator === "&" ? 0 : -1;
  let count = leftCount > rightCount ? leftCount : rightCount;
  if (inOne === 0) {
    if (leftSign === 0) count = leftCount;
    if (rightSign === 0 && rightCount < count) count = rightCount;
  }
  if (isWorkForHost(count >> 2)) return operateOnHost(operator, a, b);
  const limbs = newLimbs(count);
  for (let i = 1; i <= count; i++) {
    const left = i <= leftCount ? __peek(a, i) : leftSign;
    const right = i <= rightCount ? __peek(b, i) : rightSign;
    __poke(limbs, i, (left & right & inBoth) | ((left ^ right) & inOne));
  }
  return finishBigInt(limbs, (leftSign & rightSign & inBoth) | ((leftSign ^ rightSign) & inOne));
}

// Shifts left, or right if `distance` is negative. Gives `undefined` if the host should do it.
function shiftBigInt(value, distance) {
  const oldCount = limbCount(value);
  const sign = signLimb(value);
  if (oldCount === 0 || distance <= -32 * oldCount) return bigIntFromInt(sign);
  if (isWorkForHost((oldCount + distance / 32) / 4)) return undefined;
  const whole = distance >> 5;
  const part = distance & 31;
  const count = oldCount + whole;
  const limbs = newLimbs(count);
  let below = whole < 0 ? __peek(value, -whole) : 0;
  for (let i = 1; i <= count; i++) {
    const limb = i > whole ? __peek(value, i - whole) : 0;
    __poke(limbs, i, (limb << part) | ((below >>> 1) >> (31 - part)));
    below = limb;
  }
  return finishBigInt(limbs, (sign << part) | ((below >>> 1) >> (31 - part)));
}

// `BigInt.asIntN` and `BigInt.asUintN`.
function lowBitsOfBigInt(value, bits, signed) {
  if (bits >= 32 * limbCount(value) && (signed || signLimb(value) === 0)) return value;
  if (bits === 0) return bigIntFromInt(0);
  if (isWorkForHost(bits / 128)) return bigIntOrRangeError(__host.bigIntWrap(value, bits, signed));
  const count = (bits + 31) >> 5;
  const unused = (0 - bits) & 31;
  const limbs = newLimbs(count);
  for (let i = 1; i < count; i++) __poke(limbs, i, limbAt(value, i));
  const kept = limbAt(value, count) << unused;
  __poke(limbs, count, signed ? kept >> unused : (kept >>> unused) | 0);
  return finishBigInt(limbs, signed ? kept >> 31 : 0);
}

// Adds `factor` times the first `count` limbs of `source`, and `carry`, to the limbs of `target`
// that follow limb `at`. With a `flip` of -1 it subtracts. Returns what carries out of them. Limbs,
// the factor and the carries are all unsigned here.
function addMultiple(target, at, source, count, factor, carry, flip) {
  for (let i = 1; i <= count; i++) {
    const limb = __peek(source, i);
    const added = ((__peek(target, at + i) ^ flip) >>> 0) + carry;
    const low = (__imul(limb, factor) + added) | 0;
    // The product is rounded, but by far less than a limb, so its exact low half fixes the high.
    carry = __floor(((limb >>> 0) * factor + added - (low >>> 0)) * LIMB_FRACTION + 0.5);
    __poke(target, at + i, low ^ flip);
  }
  return carry;
}

function multiplyBigInts(a, b) {
  if (limbCount(a) === 0) return a;
  if (limbCount(b) === 0) return b;
  if (isWorkForHost(limbCount(a) * limbCount(b))) return operateOnHost("*", a, b);
  const left = magnitudeOf(a);
  const right = magnitudeOf(b);
  const leftCount = unsignedLimbCount(left);
  const rightCount = unsignedLimbCount(right);
  const limbs = newLimbs(leftCount + rightCount);
  for (let i = 1; i <= leftCount; i++) __poke(limbs, i, 0);
  for (let i = 1; i <= rightCount; i++) {
    const carry = addMultiple(limbs, i - 1, left, leftCount, __peek(right, i) >>> 0, 0, 0);
    __poke(limbs, leftCount + i, carry | 0);
  }
  const product = finishBigInt(limbs, 0);
  return signLimb(a) === signLimb(b) ? product : negateBigInt(product);
}

// The unsigned limbs from `highest` down to `lowest`, rounded to a double.
function leadingValue(limbs, highest, lowest) {
  let value = 0;
  for (let i = highest; i >= lowest; i--) value = value * TWO_TO_THE_32 + (__peek(limbs, i) >>> 0);
  return value;
}

// `/` and `%`, by long division.
function divideBigInts(operator, a, b) {
  if (limbCount(b) === 0) throwRangeError("Division by zero");
  if (limbCount(a) === 0) return a;
  const wantsRest = operator === "%";
  if (limbCount(a) === 1 && limbCount(b) === 1) {
    const rest = __peek(a, 1) % __peek(b, 1);
    return wantsRest ? bigIntFromInt(rest) : bigIntFromNumber((__peek(a, 1) - rest) / __peek(b, 1));
  }
  if (isWorkForHost(limbCount(a) * limbCount(b))) return operateOnHost(operator, a, b);
  const dividend = magnitudeOf(a);
  const divisor = magnitudeOf(b);
  const restCount = unsignedLimbCount(dividend);
  const count = unsignedLimbCount(divisor);
  if (restCount < count) return wantsRest ? a : bigIntFromInt(0);
  const rest = copyOfLimbs(dividend, restCount, restCount + 1);
  const quotient = newLimbs(restCount - count + 1);
  const lowest = count > 3 ? count - 2 : 1;
  const leading = leadingValue(divisor, count, lowest);
  for (let at = restCount - count; at >= 0; at--) {
    const top = at + count + 1;
    // The ratio is off by less than a thousandth, so the digit is right or one too large.
    const ratio = leadingValue(rest, top, at + lowest) / leading;
    let digit = __min(__floor(ratio + 0.001), TWO_TO_THE_32 - 1);
    if (addMultiple(rest, at, divisor, count, digit, 0, -1) > __peek(rest, top) >>> 0) {
      addMultiple(rest, at, divisor, count, 1, 0, 0);
      digit--;
    }
    __poke(rest, top, 0);
    __poke(quotient, at + 1, digit | 0);
  }
  const result = finishBigInt(wantsRest ? rest : quotient, 0);
  return signLimb(a) === (wantsRest ? 0 : signLimb(b)) ? result : negateBigInt(result);
}

// -1, 0 or 1.
function compareBigInts(a, b) {
  const sign = signLimb(a);
  if (sign !== signLimb(b)) return sign | 1;
  let i = limbCount(a);
  if (i !== limbCount(b)) return i > limbCount(b) === (sign === 0) ? 1 : -1;
  while (i > 0 && __peek(a, i) === __peek(b, i)) i--;
  if (i === 0) return 0;
  return __peek(a, i) >>> 0 < __peek(b, i) >>> 0 ? -1 : 1;
}
