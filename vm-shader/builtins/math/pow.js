// x^y, by the fdlibm method: 2^(y log2 x), with the logarithm and the product each held as a short
// head and a tail. Clearing a double's low word makes a head whose products are exact.

function numberPow(x, y) {
  if (y === 2) return x * x;
  if (y === 0) return 1;
  if (y === 1) return x;
  if (y === -1) return 1 / x;
  if (y - y !== 0) {
    const size = __abs(x);
    if (y !== y || x !== x || size === 1) return NaN;
    return size > 1 === y > 0 ? Infinity : 0;
  }
  if (x > 0 && x < Infinity) return y === 0.5 ? __sqrt(x) : powOfPositive(x, y);
  if (x !== x) return NaN;

  const isWhole = __floor(y) === y;
  let magnitude;
  if (x === 0 || x - x !== 0) magnitude = (x === 0) === y < 0 ? Infinity : 0;
  else if (isWhole) magnitude = powOfPositive(-x, y);
  else return NaN;
  const isOdd = isWhole && __floor(y / 2) * 2 !== y;
  return isOdd && __highBits(__toDouble(x)) < 0 ? -magnitude : magnitude;
}

// For finite x > 0 and finite y.
function powOfPositive(x, y) {
  if ((__highBits(__toDouble(y)) & 0x7fffffff) > 0x41e00000) return powWithHugeExponent(x, y);
  let power = 0;
  if (x < 2.2250738585072014e-308) {
    x *= 9007199254740992; // 2^53
    power = -53;
  }

  // x = 2^power m, with m near a centre of 1 or 1.5, whose own logarithm is known in two parts.
  let high = __highBits(__toDouble(x));
  const shift = ((high + 0x44986) >> 20) - 1023;
  power += shift;
  high -= shift << 20;
  const m = __fromBits(high, __lowBits(__toDouble(x)));
  let centre = 1;
  let centreLogHead = 0;
  let centreLogTail = 0;
  let sumHigh = (high >> 1) + 0x20080000;
  if (high > 0x3ff3988e) {
    centre = 1.5;
    centreLogHead = 0.5849624872207642;
    centreLogTail = 1.350039202129749e-8;
    sumHigh += 0x40000;
  }

  // s = (m - centre) / (m + centre)
  const difference = m - centre;
  const inverse = 1 / (m + centre);
  const s = difference * inverse;
  const sHead = __fromBits(__highBits(__toDouble(s)), 0);
  const sumHead = __fromBits(sumHigh, 0);
  const sTail = inverse * (difference - sHead * sumHead - sHead * (m - (sumHead - centre)));

  // ln(m / centre) = 2/3 s factor, where factor = 3 + s² + rest.
  const square = s * s;
  let rest = 0.23066074577556175 + square * 0.20697501780033842;
  rest = 0.33333332981837743 + square * (0.272728123808534 + square * rest);
  rest = 0.5999999999999946 + square * (0.4285714285785502 + square * rest);
  rest = square * square * rest + sTail * (sHead + s);
  const headSquare = sHead * sHead;
  const factorHead = __fromBits(__highBits(__toDouble(3 + headSquare + rest)), 0);
  const factorTail = rest - (factorHead - 3 - headSquare);
  const exact = sHead * factorHead;
  const inexact = sTail * factorHead + factorTail * s;
  const productHead = __fromBits(__highBits(__toDouble(exact + inexact)), 0);
  const productTail = inexact - (productHead - exact);

  // The constants are 2 / (3 ln 2): its head, its tail, and the whole.
  const large = 0.9617967009544373 * productHead;
  const small =
    -7.028461650952758e-9 * productHead + productTail * 0.9617966939259756 + centreLogTail;
  const logHead = __fromBits(__highBits(__toDouble(large + small + centreLogHead + power)), 0);
  return twoToTheProduct(y, logHead, small - (logHead - power - centreLogHead - large));
}

// With |y| above 2^31, the result is out of range unless x is within 2^-20 of 1.
function powWithHugeExponent(x, y) {
  if (x === 1) return 1;
  const high = __highBits(__toDouble(x));
  if (high < 0x3fefffff || high > 0x3ff00000 || __abs(y) > 1e20) {
    return x > 1 === y > 0 ? Infinity : 0;
  }
  // ln(1 + f) = f - rest. The constants are 1 / ln 2: its head, its tail, and the whole.
  const f = x - 1;
  const rest = f * f * (0.5 - f * (0.3333333333333333 - f * 0.25));
  const large = 1.4426950216293335 * f;
  const small = f * 1.9259629911266175e-8 - rest * 1.4426950408889634;
  const logHead = __fromBits(__highBits(__toDouble(large + small)), 0);
  return twoToTheProduct(y, logHead, small - (logHead - large));
}

// 2^(y (logHead + logTail)).
function twoToTheProduct(y, logHead, logTail) {
  const yHead = __fromBits(__highBits(__toDouble(y)), 0);
  const tail = (y - yHead) * logHead + y * logTail;
  let head = yHead * logHead;
  const sum = tail + head;
  const size = __highBits(__toDouble(sum)) & 0x7fffffff;
  if (size >= 0x40900000) {
    // 1024 is past the largest double's rounding range by this much.
    if (sum > 1024 || (sum === 1024 && tail + 8.008566259537294e-17 > sum - head)) {
      return Infinity;
    }
    if (sum < -1075 || (sum === -1075 && tail <= sum - head)) return 0;
  }
  const whole = size > 0x3fe00000 ? (sum + (sum < 0 ? -0.5 : 0.5)) | 0 : 0;
  head -= whole;

  // What is left is e^r. The constants are ln 2: its head, the whole, and its tail.
  const fraction = __fromBits(__highBits(__toDouble(tail + head)), 0);
  const large = fraction * 0.6931471824645996;
  const small = (tail - (fraction - head)) * 0.6931471805599453 + fraction * -1.904654299957768e-9;
  const r = large + small;
  const lost = small - (r - large);
  const c = expCorrection(r);
  // node 20 has the term for `lost` in the divisor, where fdlibm subtracts it from the quotient.
  return timesPowerOfTwo(1 - ((r * c) / (c - 2 - (lost + r * lost)) - r), whole);
}
