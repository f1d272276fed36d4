// e^x and e^x - 1, by the fdlibm method: x = k ln 2 + r, with a rational function for e^r.
// The order of every operation in this folder decides the last bit, and matches node 20.

// x * 2^power, rounded once, for x near 1 and a power from -1076 to 1024.
function timesPowerOfTwo(x, power) {
  if (power > -1021)
    return __fromBits(__highBits(__toDouble(x)) + (power << 20), __lowBits(__toDouble(x)));
  return x * __fromBits((power + 2023) << 20, 0) * __fromBits(23 << 20, 0);
}

// The whole number k nearest to x / ln 2. `size` is the high word of |x|.
function nearestMultipleOfLn2(x, size) {
  if (size <= 0x3fd62e42) return 0;
  if (size < 0x3ff0a2b2) return x < 0 ? -1 : 1;
  return (1.4426950408889634 * x + (x < 0 ? -0.5 : 0.5)) | 0;
}

// The c for which e^r = 1 + r + r c / (2 - c), where |r| is at most ln 2 / 2.
function expCorrection(r) {
  const square = r * r;
  let series = -0.0000016533902205465252 + square * 4.1381367970572385e-8;
  series = 0.00006613756321437934 + square * series;
  series = -0.0027777777777015593 + square * series;
  return r - square * (0.16666666666666602 + square * series);
}

function numberExp(x) {
  const size = __highBits(__toDouble(x)) & 0x7fffffff;
  if (size >= 0x40862e42) {
    if (!(x <= 709.782712893384)) return x * Infinity;
    if (x < -745.1332191019411) return 0;
  }
  if (size < 0x3e300000) return 1 + x;
  // The method is one bit off here, and `Math.exp(1)` should be `Math.E`.
  if (x === 1) return 2.718281828459045;
  const k = nearestMultipleOfLn2(x, size);
  // ln 2 is in two parts, and the first is short enough for an exact product.
  const head = x - k * 0.6931471803691238;
  const tail = k * 1.9082149292705877e-10;
  const r = head - tail;
  const c = expCorrection(r);
  return timesPowerOfTwo(1 - (tail - (r * c) / (2 - c) - head), k);
}

function numberExpm1(x) {
  const size = __highBits(__toDouble(x)) & 0x7fffffff;
  if (size >= 0x4043687a) {
    if (!(x <= 709.782712893384)) return x * Infinity;
    if (x < 0) return -1;
  }
  if (size < 0x3c900000) return x;
  const k = nearestMultipleOfLn2(x, size);
  const head = x - k * 0.6931471803691238;
  const tail = k * 1.9082149292705877e-10;
  const r = head - tail;

  const half = 0.5 * r;
  const halfSquare = r * half;
  let series = 0.000004008217827329362 + halfSquare * -2.0109921818362437e-7;
  series = -0.0000793650757867488 + halfSquare * series;
  series = 0.0015873015872548146 + halfSquare * series;
  series = 1 + halfSquare * (-0.03333333333333313 + halfSquare * series);
  const pivot = 3 - series * half;
  const ratio = halfSquare * ((series - pivot) / (6 - r * pivot));
  if (k === 0) return r - (r * ratio - halfSquare);

  // e^r - 1 = r - excess. Where the final 1 is taken off depends on how much would cancel.
  const lost = head - r - tail;
  const excess = r * (ratio - lost) - lost - halfSquare;
  if (k === -1) return 0.5 * (r - excess) - 0.5;
  if (k === 1) return r < -0.25 ? -2 * (excess - (r + 0.5)) : 1 + 2 * (r - excess);
  if (k < 0 || k > 56) return timesPowerOfTwo(1 - (excess - r), k) - 1;
  const unit = __fromBits((1023 - k) << 20, 0);
  return timesPowerOfTwo(k < 20 ? 1 - unit - (excess - r) : r - (excess + unit) + 1, k);
}
