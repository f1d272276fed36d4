// The remainder, the cube root and the length of a vector.

// JavaScript's `%`, which is always exact.
function numberRemainder(dividend, divisor) {
  let rest = __abs(dividend);
  const size = __abs(divisor);
  if (!(rest < Infinity && size > 0)) return NaN;
  if (rest < size) return dividend;
  // Long division, up to 26 bits a turn. A digit times half of the divisor's bits is exact.
  while (rest >= size) {
    let step = size;
    while (step * 4503599627370496 <= rest) step *= 4503599627370496; // 2^52
    if (step * 67108864 <= rest) step *= 67108864; // 2^26
    const high = __highBits(__toDouble(step));
    const head = __fromBits(high, __lowBits(__toDouble(step)) & -0x8000000);
    // The rounded quotient may be one too large, which the last line repairs.
    const digit = __floor(rest / step);
    rest = rest - digit * head - digit * (step - head);
    if (rest < 0) rest += step;
  }
  return dividend < 0 ? -rest : rest;
}

// By the method of FreeBSD's fdlibm: 5 bits, then 23, then one step of Halley's method.
function numberCbrt(x) {
  if (x === 0 || x - x !== 0) return x;
  const size = __abs(x);
  // Dividing the high word by three divides the exponent by three. The addend restores its bias.
  const high =
    size < 2.2250738585072014e-308
      ? __highBits(__toDouble(size * 18014398509481984)) / 3 + 696219795
      : __highBits(__toDouble(size)) / 3 + 715094163;
  let root = __fromBits(high | 0, 0);
  const ratio = root * root * (root / size);
  root *=
    1.87595182427177 +
    ratio * (-1.8849797954337717 + ratio * 1.6214297201053545) +
    ratio * ratio * ratio * (-0.758397934778766 + ratio * 0.14599619288661245);
  // Rounding up to 23 bits makes the square exact.
  const low = __lowBits(__toDouble(root));
  root = __fromBits(__highBits(__toDouble(root)) + (low >>> 31), (low ^ -0x80000000) & -0x40000000);
  const quotient = size / (root * root);
  root += root * ((quotient - root) / (root + root + quotient));
  return x < 0 ? -root : root;
}

// `values` holds numbers. They are scaled by the largest, and summed with Kahan's compensation.
function numberHypot(values) {
  let largest = 0;
  let hasNaN = false;
  for (let i = 0; i < values.length; i++) {
    const size = __abs(values[i]);
    if (size > largest) largest = size;
    else if (size !== size) hasNaN = true;
  }
  if (largest === Infinity) return Infinity;
  if (hasNaN) return NaN;
  if (largest === 0) return 0;
  let sum = 0;
  let excess = 0;
  for (let i = 0; i < values.length; i++) {
    const scaled = values[i] / largest;
    const term = scaled * scaled - excess;
    const next = sum + term;
    excess = next - sum - term;
    sum = next;
  }
  return __sqrt(sum) * largest;
}
