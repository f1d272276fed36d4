"use strict";
// Lateral's `Math` gives the bits of node 20 on x86-64. Other builds of node round a few functions
// differently, so each is compared before a call that may reach it is moved.

const { runInNewContext } = require("node:vm");
const { digestOf } = require("../graph/rounding");

const ROUNDED =
  `acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p
  log2 pow sin sinh tan tanh`.split(/\s+/);
/** That of the `pow` which Lateral's own `**` has. */
const CLASSIC_POW_DIGEST = -479818722;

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

const hasClassicPow = () => digestFor("pow") === CLASSIC_POW_DIGEST;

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
    const step = ["likeness", "matchRounding", name, digestFor(name)];
    return name === "pow" && !hasClassicPow() ? [["system-pow"], step] : [step];
  });
}

module.exports = { ROUNDED, digestFor, hasClassicPow, stepsForMath };
