// BigInts to and from numbers, text and the halves of 64-bit elements.

// A remainder below this, with a limb after it, is still a safe integer.
const LARGEST_SHORT_DIVISOR = 1 << 21;
// No finite double needs more limbs.
const MOST_DOUBLE_LIMBS = 33;

// For a whole number.
function bigIntFromNumber(number) {
  if ((number | 0) === number) return bigIntFromInt(number);
  let count = 1;
  for (let rest = number; (rest | 0) !== rest; rest = __floor(rest * LIMB_FRACTION)) count++;
  const limbs = newLimbs(count);
  for (let i = 1; i <= count; i++) {
    __poke(limbs, i, number | 0);
    number = __floor(number * LIMB_FRACTION);
  }
  return limbsAsBigInt(limbs);
}

function bigIntToNumber(value) {
  const count = limbCount(value);
  if (count <= 1) return count === 0 ? 0 : __peek(value, 1);
  if (count === 2) return __peek(value, 2) * TWO_TO_THE_32 + (__peek(value, 1) >>> 0);
  const size = count > MOST_DOUBLE_LIMBS ? Infinity : magnitudeToNumber(magnitudeOf(value));
  return signLimb(value) === 0 ? size : -size;
}

// The top three limbs make two exact doubles, so their sum is the only rounding. The limbs below
// them can only break a tie.
function magnitudeToNumber(value) {
  const count = unsignedLimbCount(value);
  if (count <= 2) return leadingValue(value, count, 1);
  const middle = __peek(value, count - 1);
  let last = __peek(value, count - 2);
  let scale = 1;
  for (let i = count - 3; i > 0; i--) {
    if (__peek(value, i) !== 0) last |= 1;
    scale *= TWO_TO_THE_32;
  }
  const upper = (__peek(value, count) >>> 0) * TWO_TO_THE_32 + ((middle & ~0x1fffff) >>> 0);
  const lower = (middle & 0x1fffff) * TWO_TO_THE_32 + (last >>> 0);
  return (upper * TWO_TO_THE_32 + lower) * scale;
}

// -1, 0, 1 or NaN.
function bigIntCompare(bigInt, other) {
  if (!__isNumber(other)) return compareBigInts(bigInt, other);
  const rounded = bigIntToNumber(bigInt);
  if (rounded < other) return -1;
  if (rounded !== other) return rounded > other ? 1 : NaN;
  if (other - other !== 0) return other > 0 ? -1 : 1;
  return limbCount(bigInt) <= 1 ? 0 : compareBigInts(bigInt, bigIntFromNumber(other));
}

function bigIntFromWords(high, low, signed) {
  const limbs = newLimbs(2);
  __poke(limbs, 1, low | 0);
  __poke(limbs, 2, high | 0);
  return finishBigInt(limbs, signed ? high >> 31 : 0);
}

// The 32-bit word `index` of the two's complement, counted from 0, as an int.
function bigIntWord(value, index) {
  return limbAt(value, index + 1);
}

function bigIntToString(value, radix = 10) {
  const size = limbCount(value);
  if (size <= 2 && __abs(bigIntToNumber(value)) <= LARGEST_SAFE_INTEGER) {
    return safeIntegerToString(bigIntToNumber(value), radix);
  }
  if (isWorkForHost(size * size)) return __host.bigIntToString(value, radix);
  const magnitude = magnitudeOf(value);
  let count = unsignedLimbCount(magnitude);
  const rest = copyOfLimbs(magnitude, count, count);
  let divisor = radix;
  while (divisor * radix <= LARGEST_SHORT_DIVISOR) divisor *= radix;
  const room = ((count * 32) / (31 - __leadingZeros(radix | 0)) + 2) | 0;
  const text = __allocate(KIND_STRING, room);
  let at = room;
  while (count > 0) {
    let group = divideLimbs(rest, count, divisor);
    if (__peek(rest, count) === 0) count--;
    for (let place = 1; count > 0 ? place < divisor : group > 0; place *= radix) {
      __setUnit(text, --at, digitUnit(group % radix));
      group = (group / radix) | 0;
    }
  }
  if (signLimb(value) !== 0) __setUnit(text, --at, 45);
  return flatSubstring(text, at, room);
}

// Divides unsigned limbs in place, and returns the remainder.
function divideLimbs(limbs, count, divisor) {
  let remainder = 0;
  for (let i = count; i > 0; i--) {
    const dividend = remainder * TWO_TO_THE_32 + (__peek(limbs, i) >>> 0);
    const quotient = __floor(dividend / divisor);
    remainder = (dividend - quotient * divisor) | 0;
    __poke(limbs, i, quotient | 0);
  }
  return remainder;
}

// The units of `text` from `start` on are all digits, in a radix of at most 16.
function bigIntFromDigits(text, start, radix) {
  const length = __length(text);
  const room = ((length - start) >> 3) + 1;
  if (isWorkForHost(room * room)) {
    return __host.bigIntParse(resolveRope(substring(text, start, length)), radix);
  }
  const limbs = copyOfLimbs(undefined, 0, room);
  for (let i = start; i < length; i++) {
    addMultiple(limbs, 0, limbs, room, radix - 1, digitWorth(__unit(text, i)), 0);
  }
  return finishBigInt(limbs, 0);
}

// For a literal.
function createBigInt(decimalText) {
  return stringToBigInt(decimalText);
}

function stringToBigInt(string) {
  const text = trimString(string);
  if (text.length === 0) return bigIntFromInt(0);
  const radix = announcedRadix(text, 0);
  const start = radix === 10 ? signWidth(text, 0) : 2;
  if (start === text.length || digitRunEnd(text, start, radix) < text.length) return undefined;
  const magnitude = bigIntFromDigits(text, start, radix);
  return __unit(text, 0) === 45 ? negateBigInt(magnitude) : magnitude;
}
