"use strict";

const assert = require("node:assert/strict");
const lateral = require("..");

const CPU = { device: "cpu" };
const range = (length) => Array.from({ length }, (_, i) => i);

function assertSplit(fn, device = "cpu") {
  const explanation = lateral.explain(fn);
  assert.equal(explanation.device, device, String(explanation));
  assert.ok(explanation.iterations[device] > 0, String(explanation));
}

/** Maps on CPU lanes, and compares with node's own method. */
function assertMaps(fn, xs = range(200)) {
  assert.deepEqual(lateral.map(xs, fn, CPU), xs.map(fn));
  assertSplit(fn);
}

module.exports = { CPU, assertMaps, assertSplit, range };
