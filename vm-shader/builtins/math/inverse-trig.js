// Arcsine, arccosine and arctangent, by the fdlibm methods. Multiples of π appear as the nearest
// double and a tiny remainder.

// The R for which asin x = x + x R, given x² up to 1/4.
function arcsineRatio(square) {
  let above = 0.0007915349942898145 + square * 0.00003479331075960212;
  above = 0.20121253213486293 + square * (-0.04005553450067941 + square * above);
  above = 0.16666666666666666 + square * (-0.3255658186224009 + square * above);
  let below = -0.6882839716054533 + square * 0.07703815055590194;
  below = -2.403394911734414 + square * (2.0209457602335057 + square * below);
  return (square * above) / (1 + square * below);
}

function numberAsin(x) {
  const size = __abs(x);
  if (size < 0.5) return x + x * arcsineRatio(x * x);
  if (!(size < 1)) return size === 1 ? x * 1.5707963267948966 : NaN;
  // asin x = π/2 - 2 asin √((1 - x) / 2)
  const square = (1 - size) * 0.5;
  const root = __sqrt(square);
  const ratio = arcsineRatio(square);
  let angle;
  if (__highBits(__toDouble(size)) >= 0x3fef3333) {
    angle = 1.5707963267948966 - (2 * (root + root * ratio) - 6.123233995736766e-17);
  } else {
    const head = __fromBits(__highBits(__toDouble(root)), 0);
    const tail = (square - head * head) / (root + head);
    const small = 2 * root * ratio - (6.123233995736766e-17 - 2 * tail);
    angle = 0.7853981633974483 - (small - (0.7853981633974483 - 2 * head));
  }
  return x < 0 ? -angle : angle;
}

function numberAcos(x) {
  const size = __abs(x);
  if (size < 0.5) {
    return 1.5707963267948966 - (x - (6.123233995736766e-17 - x * arcsineRatio(x * x)));
  }
  if (!(size <= 1)) return NaN;
  if (x === 1) return 0;
  // acos |x| = 2 asin √((1 - |x|) / 2)
  const square = (1 - size) * 0.5;
  const root = __sqrt(square);
  const excess = arcsineRatio(square) * root;
  if (x < 0) return 3.141592653589793 - 2 * (root + (excess - 6.123233995736766e-17));
  const head = __fromBits(__highBits(__toDouble(root)), 0);
  return 2 * (head + (excess + (square - head * head) / (root + head)));
}

// x - atan x, for |x| below 7/16.
function arctangentShortfall(x) {
  const square = x * x;
  const fourth = square * square;
  let odd = 0.049768779946159324 + fourth * 0.016285820115365782;
  odd = 0.09090887133436507 + fourth * (0.06661073137387531 + fourth * odd);
  odd = 0.3333333333333293 + fourth * (0.14285714272503466 + fourth * odd);
  let even = -0.058335701337905735 + fourth * -0.036531572744216916;
  even = -0.11111110405462356 + fourth * (-0.0769187620504483 + fourth * even);
  even = -0.19999999999876483 + fourth * even;
  return x * (square * odd + fourth * even);
}

function numberAtan(x) {
  const size = __abs(x);
  if (size < 0.4375) return x === 0 ? x : x - arctangentShortfall(x);
  // The angle is measured from the nearest of atan 0.5, atan 1, atan 1.5 and atan ∞.
  let offset, head, tail;
  if (size < 0.6875) {
    offset = (2 * size - 1) / (2 + size);
    head = 0.4636476090008061;
    tail = 2.2698777452961687e-17;
  } else if (size < 1.1875) {
    offset = (size - 1) / (size + 1);
    head = 0.7853981633974483;
    tail = 3.061616997868383e-17;
  } else if (size < 2.4375) {
    offset = (size - 1.5) / (1 + 1.5 * size);
    head = 0.982793723247329;
    tail = 1.3903311031230998e-17;
  } else {
    offset = -1 / size;
    head = 1.5707963267948966;
    tail = 6.123233995736766e-17;
  }
  const angle = head - (arctangentShortfall(offset) - tail - offset);
  return x < 0 ? -angle : angle;
}

function numberAtan2(y, x) {
  if (x !== x || y !== y) return NaN;
  const xHigh = __highBits(__toDouble(x));
  const yHigh = __highBits(__toDouble(y));
  const steepness = ((yHigh & 0x7fffffff) - (xHigh & 0x7fffffff)) >> 20;
  let angle;
  if (y === 0) {
    angle = xHigh < 0 ? 3.141592653589793 : 0;
  } else if (x === 0 || steepness > 60) {
    angle = 1.5707963267948966;
  } else if (y - y !== 0) {
    if (x - x === 0) angle = 1.5707963267948966;
    else angle = x < 0 ? 2.356194490192345 : 0.7853981633974483;
  } else {
    angle = numberAtan(__abs(y / x));
    if (xHigh < 0) angle = 3.141592653589793 - (angle - 1.2246467991473532e-16);
  }
  return yHigh < 0 ? -angle : angle;
}
