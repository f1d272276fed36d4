// Reducing an angle above 2^19 π by the method of Payne and Hanek: multiply by only those digits
// of 2/π that decide the quarter and the fraction. Digits have 24 bits, so products are exact.

const TWO_OVER_PI_DIGITS = [
  0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163,
  0xabdebb, 0xc561b7, 0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129,
  0xa73ee8, 0x8235f5, 0x2ebb44, 0x84e99c, 0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c,
  0x845f8b, 0xbdf928, 0x3b1ff8, 0x97ffde, 0x05980f, 0xef2f11, 0x8b5a0a, 0x6d1f6d, 0x367ecf,
  0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d, 0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7, 0x8a5292,
  0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330, 0x46fc7b, 0x6babf0, 0xcfbc20, 0x9af436, 0x1da9e3,
];
const HALF_PI_PIECES = [
  1.570796251296997, 7.549789415861596e-8, 5.390302529957765e-15, 3.282003415807913e-22,
  1.270655753080676e-29,
];

// Brings every digit but the first into range, then removes the whole part of the number and
// returns it modulo 4. The first digit is worth `unit`.
function takeWholeQuarters(digits, unit) {
  for (let i = digits.length - 1; i > 0; i--) {
    const carry = __floor(digits[i] / 0x1000000);
    digits[i] -= carry * 0x1000000;
    digits[i - 1] += carry;
  }
  let quarters = 0;
  for (let i = 0; i < 3; i++, unit /= 0x1000000) {
    const whole = __floor(digits[i] * unit);
    digits[i] -= whole / unit;
    quarters += whole & 3;
  }
  return quarters;
}

// `count` digits of the product of 2/π and the three digits of `scaled`, without the first
// `skipped`, which only add whole turns. An extra digit in front receives their carry.
function timesTwoOverPi(scaled, skipped, count) {
  const digits = [0];
  for (let i = 0; i < count; i++) {
    let sum = 0;
    let rest = scaled;
    for (let j = 0; j < 3 && j <= skipped + i; j++) {
      const digit = __floor(rest);
      sum += digit * TWO_OVER_PI_DIGITS[skipped + i - j];
      rest = (rest - digit) * 0x1000000;
    }
    __append(digits, sum);
  }
  return digits;
}

// The function `kind` of a huge positive angle.
function circularOfHugeAngle(kind, angle) {
  const power = (__highBits(__toDouble(angle)) >> 20) - 1046;
  const scaled = timesPowerOfTwo(angle, -power);
  const skipped = power < 3 ? 0 : ((power - 3) / 24) | 0;
  const unit = timesPowerOfTwo(1, power - 24 * skipped);

  for (let count = 5; ;) {
    const digits = timesTwoOverPi(scaled, skipped, count);
    let quarters = takeWholeQuarters(digits, unit);
    let sign = 1;
    if ((digits[0] + (digits[1] + digits[2] / 0x1000000) / 0x1000000) * unit >= 0.5) {
      // The next quarter is nearer.
      quarters++;
      sign = -1;
      for (let i = 0; i <= count; i++) digits[i] = 0 - digits[i];
      takeWholeQuarters(digits, unit);
    }
    // Each digit that cancelled has to be made up for at the far end.
    let cancelled = 0;
    while (digits[0] === 0 && digits[cancelled + 1] === 0) cancelled++;
    if (count >= 5 + cancelled) return circularOfFraction(kind, quarters, sign, digits, unit);
    count = 5 + cancelled;
  }
}

// The function `kind` at (quarters + sign digits) π/2.
function circularOfFraction(kind, quarters, sign, digits, unit) {
  let count = digits.length;
  while (digits[count - 1] === 0) count--;
  for (let i = 0; i < count; i++, unit /= 0x1000000) digits[i] *= unit;
  // Going backwards lets each term of the product replace a digit that is no longer needed.
  let head = 0;
  for (let i = count - 1; i >= 0; i--) {
    let term = 0;
    for (let j = 0; j < 5 && j <= i; j++) term += HALF_PI_PIECES[j] * digits[i - j];
    digits[i] = term;
    head += term;
  }
  let tail = -head;
  for (let i = 0; i < count; i++) tail += digits[i];
  return circularInQuarter(kind, quarters, sign * head, sign * tail);
}
