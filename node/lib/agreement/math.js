"use strict";
// Lateral's `Math` gives the bits of node 20 on x86-64. Other builds of node round a few functions
// differently, so each is compared before a call that may reach it is moved.

const { runInNewContext } = require("node:vm");
const { hasGlibc } = require("../binaries");
const { digestOf } = require("../graph/rounding");

const ROUNDED =
  `acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p
  log2 pow sin sinh tan tanh`.split(/\s+/);
/** That of the `pow` which Lateral's own `**` has. */
const CLASSIC_POW_DIGEST = -479818722;
/** Fused multiply-adds change about one result in 150 of each of these, so their digests show it. */
const UNFUSED_DIGESTS = { asin: -1800454422, log2: -608148092, tan: 521396212 };

/** @type {any} One that the program has not changed. */
let pristineMath;
/** @type {Map<string, number>} */
const digests = new Map();

/** @param {string} name */
function digestFor(name) {
  if (!digests.has(name)) {
    const fn = name === "pow" ? power : (pristineMath ??= runInNewContext("Math"))[name];
    digests.set(name, digestOf(fn));
  }
  return digests.get(name);
}

/** @type {(x: number, y: number) => number} */
const power = (x, y) => x ** y;

/** Whether node was compiled without fused multiply-adds. Its builds for arm64 have them. */
const isUnfused = () =>
  Object.entries(UNFUSED_DIGESTS).every(([name, digest]) => digestFor(name) === digest);

const hasClassicPow = () => digestFor("pow") === CLASSIC_POW_DIGEST && isUnfused();

/**
 * A digest misses a rare difference, such as fusing makes to `acosh`, or one between two systems'
 * `pow`. So it counts only where the code is known to be the same as Lateral's.
 * @param {string} name
 */
function isComparable(name) {
  if (name === "pow") return digestFor(name) === CLASSIC_POW_DIGEST ? isUnfused() : hasGlibc();
  // V8 generates this one's code itself, and never fuses.
  return name === "hypot" || isUnfused();
}

/**
 * @param {import("../capture/uses").Uses} uses
 * @returns {import("./index").Step[]}
 */
function stepsForMath(uses) {
  const mayReachAny = uses.mayReachAllOfMath();
  return ROUNDED.flatMap((name) => {
    const spellings = [name, `Math.${name}`, ...(name === "pow" ? ["**"] : [])];
    if (!mayReachAny && !spellings.some((word) => uses.mentions(word))) return [];
    /** @type {import("./index").Step} */
    const step = ["likeness", "matchRounding", name, isComparable(name) ? digestFor(name) : null];
    return name === "pow" && !hasClassicPow() ? [["system-pow"], step] : [step];
  });
}

module.exports = { ROUNDED, digestFor, hasClassicPow, stepsForMath };
