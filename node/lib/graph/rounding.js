"use strict";
// Tells how an engine rounds a function of `Math`, by a digest of its results.

/** Enough to tell a `pow` that fuses its last steps from one that does not. */
const SAMPLES = 2000;

/** @param {(x: number, y: number) => number} fn */
function digestOf(fn) {
  const samples = new Float64Array(SAMPLES);
  for (let i = 0; i !== SAMPLES; i++)
    samples[i] = fn(i / (i % 2 ? 2003 : 101), 1 / 3 + (i % 7)) || 0;
  const words = new Int32Array(samples.buffer);
  let digest = 0;
  for (let i = 0; i !== words.length; i++) digest = ((digest << 5) - digest + words[i]) | 0;
  return digest;
}

module.exports = { digestOf };
