// Numbers in half precision: a sign, 5 bits of exponent and 10 of fraction.

const HALF_SIGN = 0x8000;
const HALF_INFINITY = 0x7c00;
const HALF_NAN = 0x7e00;
const HALF_FRACTION_BITS = 10;
const HALF_LEAST_EXPONENT = -14;
// Halfway between the largest finite one and the next power of two.
const HALF_OVERFLOW = 65520;

function exactPowerOfTwo(exponent) {
  return __fromBits((exponent + 1023) << 20, 0);
}

// It rounds once, to even. Going through single precision would round twice.
function toHalfBits(number) {
  if (number !== number) return HALF_NAN;
  const high = __highBits(__toDouble(number));
  const sign = (high >> 16) & HALF_SIGN;
  const size = __abs(number);
  if (size >= HALF_OVERFLOW) return sign | HALF_INFINITY;
  const exponent = __max(((high >> 20) & 0x7ff) - 1023, HALF_LEAST_EXPONENT);
  const steps = roundHalfToEven(size * exactPowerOfTwo(HALF_FRACTION_BITS - exponent));
  // The leading bit of a normal number carries into the exponent.
  return sign | (((exponent - HALF_LEAST_EXPONENT) << HALF_FRACTION_BITS) + steps);
}

function fromHalfBits(bits) {
  const magnitude = bits & ~HALF_SIGN;
  if (magnitude > HALF_INFINITY) return NaN;
  const scale = __max((magnitude >> HALF_FRACTION_BITS) - 1, 0);
  const steps = magnitude - (scale << HALF_FRACTION_BITS);
  const step = exactPowerOfTwo(scale + HALF_LEAST_EXPONENT - HALF_FRACTION_BITS);
  const size = magnitude === HALF_INFINITY ? Infinity : steps * step;
  return bits & HALF_SIGN ? -size : size;
}
