"use strict";
// Lateral's `Math` gives the bits of node 20 on x86-64. Other builds of node round a few functions
// differently, so each is compared before a call that may reach it is moved.

const { Obstacle } = require("../graph/format");

const ROUNDED =
  `acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p
  log2 pow sin sinh tan tanh`.split(/\s+/);

/** @param {string} name */
const samplesOf = (name) => `(() => {
  const samples = new Float64Array(2000);
  for (let i = 0; i !== samples.length; i++) {
    samples[i] = Math.${name}(i / (i % 2 ? 2003 : 101), 1 / 3 + (i % 7)) || 0;
  }
  return samples;
})()`;

/** @type {Map<string, boolean>} */
const agreements = new Map();

/**
 * @param {import("../engine").Engine} engine
 * @param {string} name
 */
function agrees(engine, name) {
  if (!agreements.has(name)) {
    const ours = Buffer.from(engine.download(engine.evaluate("lateral-js", samplesOf(name))));
    const theirs = require("node:vm").runInNewContext(samplesOf(name));
    agreements.set(name, ours.equals(new Uint8Array(theirs.buffer)));
  }
  return agreements.get(name);
}

/**
 * @param {import("../engine").Engine} engine
 * @param {import("../capture/capture").Capture} capture
 */
function requireSameMath(engine, capture) {
  const mayReachAny = capture.mayReachAllOfMath();
  for (const name of ROUNDED) {
    const spellings = [name, `Math.${name}`, ...(name === "pow" ? ["**"] : [])];
    if (spellings.some((word) => capture.mentions(word)) && !agrees(engine, name)) {
      throw new Obstacle(`this build of node rounds \`Math.${name}\` differently from Lateral`);
    }
    if (mayReachAny && !agrees(engine, name)) engine.restrict("forbidMath", name);
  }
}

module.exports = { requireSameMath };
