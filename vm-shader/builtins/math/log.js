// Logarithms, by the fdlibm method: x = 2^k (1 + f) with 1 + f between √½ and √2, and a series in
// s = f / (2 + f).

// The logarithm, to any base, of anything but a positive finite number.
function logOfSpecial(x) {
  if (x === 0) return -Infinity;
  return x < 0 ? NaN : x;
}

// The R for which ln(1 + f) = 2 s + s R, summed as two interleaved halves.
function logSeries(s) {
  const square = s * s;
  const fourth = square * square;
  let odd = 0.1818357216161805 + fourth * 0.14798198605116586;
  odd = 0.6666666666666735 + fourth * (0.2857142874366239 + fourth * odd);
  const even = 0.22222198432149784 + fourth * 0.15313837699209373;
  return square * odd + fourth * (0.3999999999940942 + fourth * even);
}

function numberLog(x) {
  let high = __highBits(__toDouble(x));
  let k = 0;
  if (high < 0x00100000 || high >= 0x7ff00000) {
    if (!(x > 0 && x < 1)) return logOfSpecial(x);
    x *= 18014398509481984; // 2^54
    high = __highBits(__toDouble(x));
    k = -54;
  }
  // The addition carries into the exponent when the significand is above √2.
  const power = ((high + 0x95f64) >> 20) - 1023;
  const f = __fromBits(high - (power << 20), __lowBits(__toDouble(x))) - 1;
  k += power;
  const head = k * 0.6931471803691238;
  const tail = k * 1.9082149292705877e-10;

  const fraction = high & 0xfffff;
  if (((fraction + 2) & 0xfffff) < 3) {
    // Within 2^-20 of a power of two, three terms of the Taylor series are enough.
    return head - (f * f * (0.5 - 0.3333333333333333 * f) - tail - f);
  }
  const s = f / (2 + f);
  const series = logSeries(s);
  if (fraction < 0x6147a || fraction > 0x6b851) return head - (s * (f - series) - tail - f);
  const halfSquare = 0.5 * f * f;
  return head - (halfSquare - (s * (halfSquare + series) + tail) - f);
}

function numberLog2(x) {
  if (!(x > 0 && x < Infinity)) return logOfSpecial(x);
  let k = 0;
  if (x < 2.2250738585072014e-308) {
    x *= 18014398509481984; // 2^54
    k = -54;
  }
  const high = __highBits(__toDouble(x));
  const power = ((high + 0x95f64) >> 20) - 1023;
  const f = __fromBits(high - (power << 20), __lowBits(__toDouble(x))) - 1;
  k += power;

  // ln(1 + f) = head + tail, and 1 / ln 2 is in two parts as well.
  const s = f / (2 + f);
  const halfSquare = 0.5 * f * f;
  const head = __fromBits(__highBits(__toDouble(f - halfSquare)), 0);
  const tail = f - head - halfSquare + s * (halfSquare + logSeries(s));
  const large = head * 1.4426950407214463;
  const small = (tail + head) * 1.6751713164886512e-10 + tail * 1.4426950407214463;
  const sum = k + large;
  return small + (k - sum + large) + sum;
}

function numberLog10(x) {
  if (!(x > 0 && x < Infinity)) return logOfSpecial(x);
  let k = 0;
  if (x < 2.2250738585072014e-308) {
    x *= 18014398509481984; // 2^54
    k = -54;
  }
  const high = __highBits(__toDouble(x));
  // k is rounded toward zero, so that both terms have one sign and nothing cancels.
  const power = (high >> 20) - (high < 0x3ff00000 ? 1022 : 1023);
  const rest = __fromBits(high - (power << 20), __lowBits(__toDouble(x)));
  k += power;
  const small = k * 3.694239077158931e-13 + 0.4342944819032518 * numberLog(rest);
  return small + k * 0.30102999566361177;
}

function numberLog1p(x) {
  if (!(x > -1 && x < Infinity)) return logOfSpecial(x + 1);
  const size = __highBits(__toDouble(x)) & 0x7fffffff;
  if (size < 0x3e200000) return size < 0x3c900000 ? x : x - x * x * 0.5;

  let k = 0;
  let f = x;
  let lost = 0;
  let nearPowerOfTwo = false;
  if (size >= (x > 0 ? 0x3fda827a : 0x3fd2bec5)) {
    const sum = size < 0x43400000 ? 1 + x : x;
    // What rounding 1 + x lost, as a term of the logarithm.
    if (size < 0x43400000) lost = (sum >= 2 ? 1 - (sum - x) : x - (sum - 1)) / sum;
    const high = __highBits(__toDouble(sum));
    k = ((high + 0x95f62) >> 20) - 1023;
    f = __fromBits(high - (k << 20), __lowBits(__toDouble(sum))) - 1;
    nearPowerOfTwo = ((high + 3) & 0xfffff) < 4;
  }
  const head = k * 0.6931471803691238;
  const tail = k === 0 ? 0 : k * 1.9082149292705877e-10 + lost;
  const halfSquare = 0.5 * f * f;
  if (nearPowerOfTwo) return head - (halfSquare * (1 - 0.6666666666666666 * f) - tail - f);

  const s = f / (2 + f);
  const square = s * s;
  let series = 0.15313837699209373 + square * 0.14798198605116586;
  series = 0.22222198432149784 + square * (0.1818357216161805 + square * series);
  series = 0.3999999999940942 + square * (0.2857142874366239 + square * series);
  series = square * (0.6666666666666735 + square * series);
  return head - (halfSquare - (s * (halfSquare + series) + tail) - f);
}
