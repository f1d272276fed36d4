// The decimal digits of a double, and the double of some digits. A pair of doubles carries about
// 100 bits, which settles nearly every case. BigInts settle those that are too close to call.

const POWERS_OF_TEN = [
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17,
  1e18, 1e19, 1e20, 1e21, 1e22,
];
const LAST_EXACT_POWER = 22;
// Within this power of ten, neither half of a pair overflows or loses bits.
const LAST_PAIR_POWER = 250;
// Up to this power of ten, what is left below a double's last digit is exact too.
const LAST_EXACT_FRACTION_POWER = 19;
// These are far above the error of a pair: in units of the last digit, and relative to the value.
const DIGIT_MARGIN = 1e-9;
const RELATIVE_MARGIN = 1e-26;
const LEADING_BIT = 4503599627370496;
const VELTKAMP_FACTOR = 134217729;

// A positive double is `significandOf(x) * 2 ** lastPlaceOf(x)`.
function significandOf(x) {
  const high = __highBits(__toDouble(x));
  const stored = (high & 0xfffff) * TWO_TO_THE_32 + (__lowBits(__toDouble(x)) >>> 0);
  return high >> 20 === 0 ? stored : stored + LEADING_BIT;
}

function lastPlaceOf(x) {
  return (__highBits(__toDouble(x)) >> 20 || 1) - 1075;
}

// `floor(log10(2 ** exponent))`
function decimalExponentOf(exponent) {
  return (exponent * 315653) >> 20;
}

// What rounding took from `a * b`, by Dekker's method.
function productError(a, b) {
  const aSpread = a * VELTKAMP_FACTOR;
  const bSpread = b * VELTKAMP_FACTOR;
  const aHigh = aSpread - (aSpread - a);
  const bHigh = bSpread - (bSpread - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

// `(high + low) * 10 ** power`, as a pair.
function scalePair(high, low, power) {
  for (let left = power; left > 0; left -= LAST_EXACT_POWER) {
    const factor = POWERS_OF_TEN[left < LAST_EXACT_POWER ? left : LAST_EXACT_POWER];
    low = productError(high, factor) + low * factor;
    high *= factor;
  }
  for (let left = 0 - power; left > 0; left -= LAST_EXACT_POWER) {
    const factor = POWERS_OF_TEN[left < LAST_EXACT_POWER ? left : LAST_EXACT_POWER];
    const quotient = high / factor;
    low = (high - quotient * factor - productError(quotient, factor) + low) / factor;
    high = quotient;
  }
  return { high, low };
}

// `2 ** twos * 10 ** tens` as a BigInt, leaving out a negative power.
function wholePowers(twos, tens) {
  const power = bigIntFromInt(10) ** bigIntFromInt(tens > 0 ? tens : 0);
  return twos > 0 ? power << bigIntFromInt(twos) : power;
}

// The fewest digits that read back as the positive `x`, which is then `0.digits * 10 ** point`.
//
// As in Schubfach, `x` is scaled until doubles are between 1 and 10 apart. At most one multiple of
// ten then reads back as `x`. It is the shortest, and failing that the nearest integer is.
function shortestDecimal(x) {
  const power = 0 - decimalExponentOf(lastPlaceOf(x));
  if (__abs(power) > LAST_PAIR_POWER) return shortestExactly(x, power);
  const scaled = scalePair(x, 0, power);
  const significand = significandOf(x);
  const reachUp = scaled.high / (significand + significand);
  const reachDown = significand === LEADING_BIT ? reachUp / 2 : reachUp;
  const carried = __floor(scaled.low);
  const fraction = scaled.low - carried;
  // The lower eight digits borrow from the others, so that they stay positive.
  const upper = (scaled.high / 1e8 - 1) | 0;
  let lower = (scaled.high - upper * 1e8 + carried) | 0;
  const last = lower % 10;
  const spareDown = reachDown - (last + fraction);
  const spareUp = reachUp - (10 - last - fraction);
  if (__abs(spareDown) < DIGIT_MARGIN || __abs(spareUp) < DIGIT_MARGIN) {
    return shortestExactly(x, power);
  }
  if (spareDown > 0) {
    lower -= last;
  } else if (spareUp > 0) {
    lower += 10 - last;
  } else {
    const isExact = power >= 0 && power <= LAST_EXACT_FRACTION_POWER;
    if (!isExact && __abs(fraction - 0.5) < DIGIT_MARGIN) return shortestExactly(x, power);
    if (fraction > 0.5 || (fraction === 0.5 && last & 1)) lower++;
    else if (fraction > reachDown - DIGIT_MARGIN) return shortestExactly(x, power);
  }
  return decimalOfHalves(upper + ((lower / 1e8) | 0), lower % 1e8, power);
}

// For `(upper * 1e8 + lower) / 10 ** power`, where `upper` has eight or nine digits.
function decimalOfHalves(upper, lower, power) {
  const upperCount = upper < 1e8 ? 8 : 9;
  let tail = lower === 0 ? upper : lower;
  let count = lower === 0 ? upperCount : upperCount + 8;
  for (; tail % 10 === 0; count--) tail = (tail / 10) | 0;
  const digits = __allocate(KIND_STRING, count);
  writeDigits(digits, lower === 0 ? 0 : upperCount, count, tail);
  if (lower !== 0) writeDigits(digits, 0, upperCount, upper);
  return { digits, point: upperCount + 8 - power };
}

function shortestExactly(x, power) {
  const place = lastPlaceOf(x);
  const significand = significandOf(x);
  const one = bigIntFromInt(1);
  // Everything is counted in quarters of the gap between doubles.
  const quarter = wholePowers(place, power);
  const unit = wholePowers(0 - place, 0 - power) * bigIntFromInt(4);
  const scaled = bigIntFromNumber(significand * 4) * quarter;
  // A number halfway between two doubles reads as the even one.
  const excluded = bigIntFromInt(significand & 1);
  const reachUp = quarter + quarter - excluded;
  const reachDown = significand === LEADING_BIT && place > -1074 ? quarter : reachUp;
  for (let dropped = 1; dropped >= 0; dropped--) {
    const step = unit * wholePowers(0, dropped);
    const below = scaled / step;
    const down = scaled - below * step;
    const up = step - down;
    if (down > reachDown && up > reachUp) continue;
    const isNearerAbove = up < down || (up === down && below & one);
    const goesUp = down > reachDown || (up <= reachUp && isNearerAbove);
    const digits = bigIntToString(goesUp ? below + one : below);
    return { digits: withoutLastZeros(digits), point: __length(digits) + dropped - power };
  }
  // Below a power of two the gap is narrower, and may hold no integer.
  return shortestExactly(x, power + 1);
}

function withoutLastZeros(digits) {
  let end = __length(digits);
  while (__unit(digits, end - 1) === 48) end--;
  return substring(digits, 0, end);
}

// The digits of the integer nearest to `x * 10 ** power`, where `x` is not negative. A tie goes up.
function roundedDigits(x, power) {
  if (__abs(power) <= LAST_EXACT_POWER) {
    const scaled = power < 0 ? x / POWERS_OF_TEN[0 - power] : x * POWERS_OF_TEN[power];
    if (scaled < LEADING_BIT) {
      const whole = __floor(scaled);
      const fraction = scaled - whole;
      const goesUp = fraction > 0.5 || (fraction === 0.5 && scalePair(x, 0, power).low >= 0);
      return numberToString(goesUp ? whole + 1 : whole);
    }
  }
  const place = lastPlaceOf(x);
  const scaled = bigIntFromNumber(significandOf(x)) * wholePowers(place, power);
  const unit = wholePowers(0 - place, 0 - power);
  return bigIntToString((scaled + scaled + unit) / (unit + unit));
}

// The nearest decimal of `count` digits to `x`, which is not negative.
function nearestDecimal(x, count) {
  if (x === 0) return { digits: fillString("0", count), point: 1 };
  let leadingPlace = lastPlaceOf(x) + 52;
  for (let rest = significandOf(x); rest < LEADING_BIT; rest += rest) leadingPlace--;
  // The first guess at the point is never too high.
  for (let point = decimalExponentOf(leadingPlace) + 1; ; point++) {
    const digits = roundedDigits(x, count - point);
    if (__length(digits) === count) return { digits, point };
  }
}

// The double nearest to the digits from `start` to `end`, times `10 ** power`. A point among them
// is passed over. `rough` is their value as double arithmetic adds it up.
function decimalValue(text, start, end, rough, power) {
  // While the digits and the power of ten are both exact, one operation rounds correctly.
  if (rough <= LARGEST_SAFE_INTEGER && __abs(power) <= LAST_EXACT_POWER) {
    return power < 0 ? rough / POWERS_OF_TEN[0 - power] : rough * POWERS_OF_TEN[power];
  }
  return rough === 0 ? 0 : longDecimalValue(text, start, end, power);
}

function longDecimalValue(text, start, end, power) {
  // Each part takes fifteen digits, and any more only matter in a case that is too close to call.
  let head = 0;
  let tail = 0;
  let tailCount = 0;
  let dropped = 0;
  for (let i = start; i < end; i++) {
    const digit = __unit(text, i) - 48;
    if (digit < 0) continue;
    if (head < 1e14) {
      head = head * 10 + digit;
    } else if (tailCount < 15) {
      tail = tail * 10 + digit;
      tailCount++;
    } else {
      dropped++;
    }
  }
  if (__abs(power + dropped) <= LAST_PAIR_POWER) {
    const factor = POWERS_OF_TEN[tailCount];
    const value = scalePair(
      head * factor,
      productError(head, factor) + tail,
      (power + dropped) | 0,
    );
    const margin = power === 0 && dropped === 0 ? 0 : value.high * RELATIVE_MARGIN;
    const rounded = value.high + (value.low + margin);
    if (rounded === value.high + (value.low - margin)) return rounded;
  }
  return __host.parseDecimal(resolveRope(substring(text, start, end)), power);
}
