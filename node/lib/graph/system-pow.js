"use strict";
// Runs only inside Lateral. Newer versions of node take `pow` from the system, and this is glibc's
// on a processor with a fused multiply-add: exp(y log x), from two tables of 128 entries.

const { engine } = require("./restrictions");

const { highBits, lowBits, fromBits } = engine;

/** The logarithm's table covers the doubles from this high word up to twice their size. */
const FIRST_HIGH = 0x3fe69555;
const SPLITTER = 2 ** 27 + 1;
const ROUNDER = 1.5 * 2 ** 52;
/** The tables are worked out in fixed point, with this many bits after the point. */
const BITS = 128n;
const ONE = 1n << BITS;

/** @type {(numerator: bigint, denominator: bigint) => bigint} For a ratio between 1/2 and 2. */
function fixedLog(numerator, denominator) {
  const [difference, sum] = [numerator - denominator, numerator + denominator];
  let total = 0n;
  for (let term = (2n * difference * ONE) / sum, k = 1n; term !== 0n; k += 2n) {
    total += term / k;
    term = (term * difference * difference) / (sum * sum);
  }
  return total;
}

/** For each interval: 1/c for a c near its centre, and log c as a head and a tail. */
const LOGS = new Float64Array(3 * 128);
/** For each 2^(i/128): the nearest double, and its relative error. */
const POWERS = new Float64Array(2 * 128);

function fillTables() {
  const toNumber = (/** @type {bigint} */ fixed) => Number(fixed) / Number(ONE);
  const exponent = fixedLog(2n, 1n) / 128n;
  let step = 0n;
  for (let term = ONE, k = 1n; term !== 0n; term = (term * exponent) / ONE / k++) step += term;
  for (let i = 0, power = ONE; i !== 128; i++, power = (power * step) >> BITS) {
    const centre = fromBits(FIRST_HIGH + (i << 13) + (1 << 12), 0);
    const inverse = centre < 1 ? 2 * Math.round(128 / centre) : Math.round(256 / centre);
    const log = fixedLog(256n, BigInt(inverse));
    const head = ((log + (ONE >> 44n)) >> (BITS - 43n)) << (BITS - 43n);
    LOGS.set([inverse / 256, toNumber(head), toNumber(log - head)], 3 * i);
    const rounded = BigInt(Number(power));
    POWERS.set([toNumber(power), toNumber(((power - rounded) << BITS) / rounded)], 2 * i);
  }
}

/** @type {(a: number, b: number, product: number) => number} What rounding `a * b` has lost. */
function productError(a, b, product) {
  const aHead = SPLITTER * a - (SPLITTER * a - a);
  const bHead = SPLITTER * b - (SPLITTER * b - b);
  const aTail = a - aHead;
  const bTail = b - bHead;
  return aHead * bHead - product + aHead * bTail + aTail * bHead + aTail * bTail;
}

/** @type {(a: number, b: number, sum: number) => number} What rounding `a + b` has lost. */
const sumError = (a, b, sum) => a - (sum - (sum - a)) + (b - (sum - a));

/** @type {(a: number, b: number, c: number) => number} `a * b + c`, rounded once. */
function fma(a, b, c) {
  const product = a * b;
  const sum = product + c;
  const first = productError(a, b, product);
  const second = sumError(product, c, sum);
  const rest = first + second;
  const other = sum + 2 * rest;
  if (other - sum !== 2 * rest) return sum + rest;
  // `rest` may be a tie only because it was rounded.
  return sum + (rest + rest * 2 ** -20 * Math.sign(rest * sumError(first, second, rest)));
}

/** @type {(x: number, y: number) => number} For finite x > 0, and 2^-65 <= |y| < 2^63. */
function powOfPositive(x, y) {
  const isTiny = x < 2 ** -1022;
  if (isTiny) x *= 2 ** 52;
  const offset = highBits(x) - FIRST_HIGH;
  const at = 3 * ((offset >> 13) & 127);
  const k = (offset >> 20) - (isTiny ? 52 : 0);
  const r = fma(fromBits(highBits(x) - (offset & 0xfff00000), lowBits(x)), LOGS[at], -1);
  const whole = k * 0.6931471805598903 + LOGS[at + 1];
  const linear = whole + r;
  const square = r * (-0.5 * r);
  const head = linear + square;
  let tail = fma(k, 5.497923018708371e-14, LOGS[at + 2]) + (whole - linear + r);
  tail = tail + productError(-0.5 * r, r, square) + (linear - head + square);
  let series = fma(r, 1.0000415263675542, -1.142909628459501);
  series = fma(square, series, fma(r, -0.6666666663487739, 0.7999999995323976));
  series = fma(square, series, fma(r, 0.5000000000000007, -0.6666666666666679));
  tail = fma(r * square, series, tail);
  const log = head + tail;
  const product = y * log;
  return exp(product, fma(y, head - log + tail, productError(y, log, product)));
}

/** @type {(x: number, tail: number) => number} */
function exp(x, tail) {
  const size = Math.abs(x);
  if (size < 2 ** -54) return 1;
  if (size >= 1024) return x < 0 ? 0 : Infinity;
  const k = fma(184.6649652337873, x, ROUNDER) - ROUNDER;
  const r = fma(k, -1.2864023111638346e-14, x + k * -0.005415212348111709) + tail;
  const at = 2 * (k & 127);
  const square = r * r;
  let rest = fma(square, fma(r, 0.16666666666665886, 0.49999999999996786), POWERS[at + 1] + r);
  rest = fma(square * square, fma(r, 0.008333335853059549, 0.0416666808410674), rest);
  const base = POWERS[at];
  const power = k >> 7;
  if (x > -512) return fma(base, rest, base) * twoTo(power >> 1) * twoTo(power - (power >> 1));
  const scale = base * twoTo(power + 1022);
  const sum = scale + scale * rest;
  if (sum >= 1) return sum * 2 ** -1022;
  // A subnormal result is rounded only once, beside 1.
  const lost = 1 - (1 + sum) + sum + (scale - sum + scale * rest);
  return (1 + sum + lost - 1) * 2 ** -1022;
}

/** @param {number} power */
const twoTo = (power) => fromBits((power + 1023) << 20, 0);

/** @type {(x: number, y: number) => number} */
function systemPow(x, y) {
  const size = Math.abs(y);
  const isUsual = x !== 0 && x - x === 0 && size >= 2 ** -65 && size < 2 ** 63;
  // Every version agrees on the others, and V8 has its own ways to a square and a square root.
  if (!isUsual || y === 2 || y === 0.5) return x ** y;
  if (x < 0 && Math.floor(y) !== y) return NaN;
  const magnitude = powOfPositive(Math.abs(x), y);
  return x < 0 && Math.floor(y / 2) * 2 !== y ? -magnitude : magnitude;
}

fillTables();

module.exports = { systemPow };
