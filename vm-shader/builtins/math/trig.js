// Sine, cosine and tangent, by the fdlibm method: x = n π/2 + (head + tail), with |head| at most
// π/4, and a polynomial in what is left.

const SINE = 0;
// The cosine is the sine a quarter turn on.
const COSINE = 1;
const TANGENT = 2;

function sineNearZero(head, tail) {
  if (__abs(head) < 7.450580596923828e-9) return head; // 2^-27
  const square = head * head;
  const cube = square * head;
  const series = sineSeries(square);
  return head - (square * (0.5 * tail - cube * series) - tail - cube * -0.16666666666666632);
}

// The terms of the sine from x^5 up, divided by x^5.
function sineSeries(square) {
  let series = -2.5050760253406863e-8 + square * 1.58969099521155e-10;
  series = -0.0001984126982985795 + square * (0.0000027557313707070068 + square * series);
  return 0.00833333333332249 + square * series;
}

function cosineNearZero(head, tail) {
  const square = head * head;
  let series = 2.087572321298175e-9 + square * -1.1359647557788195e-11;
  series = 0.00002480158728947673 + square * (-2.7557314351390663e-7 + square * series);
  series = 0.0416666666666666 + square * (-0.001388888888887411 + square * series);
  const rest = square * (square * series) - head * tail;
  const size = __highBits(__toDouble(head)) & 0x7fffffff;
  if (size < 0x3fd33333) return 1 - (0.5 * square - rest);
  // Taking about |x| / 4 off both 1 and x² / 2 is exact, and leaves less to round.
  const share = size > 0x3fe90000 ? 0.28125 : __fromBits(size - 0x00200000, 0);
  return 1 - share - (0.5 * square - share - rest);
}

// The tangent, or -1 / tangent if `inverted`.
function tangentNearZero(head, tail, inverted) {
  const size = __highBits(__toDouble(head)) & 0x7fffffff;
  if (size < 0x3e300000) return inverted ? negativeReciprocal(head, tail) : head;
  // Above 0.6744 the series is used on π/4 - |x|.
  const reflected = size >= 0x3fe59428;
  const sign = head < 0 ? -1 : 1;
  if (reflected) {
    head = 0.7853981633974483 - sign * head + (3.061616997868383e-17 - sign * tail);
    tail = 0;
  }
  const square = head * head;
  const fourth = square * square;
  let odd = 0.00007817944429395571 + fourth * -0.000018558637485527546;
  odd = 0.0035920791075913124 + fourth * (0.0005880412408202641 + fourth * odd);
  odd = 0.13333333333320124 + fourth * (0.021869488294859542 + fourth * odd);
  let even = 0.00007140724913826082 + fourth * 0.00002590730518636337;
  even = 0.0014562094543252903 + fourth * (0.0002464631348184699 + fourth * even);
  even = 0.05396825397622605 + fourth * (0.0088632398235993 + fourth * even);
  const cube = square * head;
  const rest = tail + square * (cube * (odd + square * even) + tail) + 0.3333333333333341 * cube;
  const tangent = head + rest;
  if (reflected) {
    const unit = inverted ? -1 : 1;
    return sign * (unit - 2 * (head - ((tangent * tangent) / (tangent + unit) - rest)));
  }
  return inverted ? negativeReciprocal(head, rest) : tangent;
}

// -1 / (large + small), refined by one step of Newton's method.
function negativeReciprocal(large, small) {
  const sum = large + small;
  const head = __fromBits(__highBits(__toDouble(sum)), 0);
  const tail = small - (head - large);
  const estimate = -1 / sum;
  const short = __fromBits(__highBits(__toDouble(estimate)), 0);
  return short + estimate * (1 + short * head + short * tail);
}

// The function `kind` at quarters π/2 + head + tail.
function circularInQuarter(kind, quarters, head, tail) {
  if (kind === TANGENT) return tangentNearZero(head, tail, (quarters & 1) === 1);
  quarters += kind;
  const value = (quarters & 1) === 0 ? sineNearZero(head, tail) : cosineNearZero(head, tail);
  return (quarters & 2) === 0 ? value : -value;
}

// The function `kind` of an angle above π/4, whose high word is `size`.
function circularOfWideAngle(kind, angle, size) {
  if (size > 0x413921fb) return size < 0x7ff00000 ? circularOfHugeAngle(kind, angle) : NaN;
  // π/2 comes 33 bits at a time, so each product is exact. The later pieces are only needed
  // when the earlier ones cancel most of the angle.
  const quarters = (angle * 0.6366197723675814 + 0.5) | 0;
  let rest = angle - quarters * 1.5707963267341256;
  let excess = quarters * 6.077100506506192e-11;
  const exponent = size >> 20;
  if (
    exponent - ((__highBits(__toDouble(rest - excess)) >> 20) & 0x7ff) > 16 &&
    (quarters >= 32 || size === __highBits(__toDouble(quarters * 1.5707963267948966)))
  ) {
    let before = rest;
    let piece = quarters * 6.077100506303966e-11;
    rest = before - piece;
    excess = quarters * 2.0222662487959506e-21 - (before - rest - piece);
    if (quarters > 1 && exponent - ((__highBits(__toDouble(rest - excess)) >> 20) & 0x7ff) > 49) {
      before = rest;
      piece = quarters * 2.0222662487111665e-21;
      rest = before - piece;
      excess = quarters * 8.4784276603689e-32 - (before - rest - piece);
    }
  }
  const head = rest - excess;
  return circularInQuarter(kind, quarters, head, rest - head - excess);
}

function numberSin(x) {
  const high = __highBits(__toDouble(x));
  const size = high & 0x7fffffff;
  if (size > 0x3fe921fb) {
    return high < 0 ? -circularOfWideAngle(SINE, -x, size) : circularOfWideAngle(SINE, x, size);
  }
  if (size < 0x3e400000) return x;
  const square = x * x;
  return x + square * x * (-0.16666666666666632 + square * sineSeries(square));
}

function numberCos(x) {
  const size = __highBits(__toDouble(x)) & 0x7fffffff;
  return size > 0x3fe921fb ? circularOfWideAngle(COSINE, __abs(x), size) : cosineNearZero(x, 0);
}

function numberTan(x) {
  const high = __highBits(__toDouble(x));
  const size = high & 0x7fffffff;
  if (size <= 0x3fe921fb) return tangentNearZero(x, 0, false);
  return high < 0 ? -circularOfWideAngle(TANGENT, -x, size) : circularOfWideAngle(TANGENT, x, size);
}
