"use strict";

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const lateral = require("..");
const { steadyClock } = require("./steady");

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

/** A forced device refuses the call, and by default V8 makes it. Gives its results. */
async function assertStaysInV8(fn, reason) {
  const xs = range(70);
  assert.throws(() => lateral.map(xs, fn, CPU), { code: "ERR_LATERAL_DEVICE", message: reason });
  const undo = steadyClock();
  const results = await lateral.promises.map(xs, fn).finally(undo);
  assert.equal(lateral.explain(fn).device, "v8");
  assert.match(lateral.explain(fn).reason, reason);
  return results;
}

/** Lateral gives node's result, or refuses the call. */
function assertAgrees(fn, xs) {
  let results;
  try {
    results = lateral.map(xs, fn, CPU);
  } catch (error) {
    return assert.equal(error.code, "ERR_LATERAL_DEVICE", error.message);
  }
  assert.deepEqual(results, xs.map(fn));
}

const PRELUDE = `const lateral = require(${JSON.stringify(require.resolve(".."))});`;

/** Runs the text in a process of its own, where `lateral` is this package. */
const runProgram = (text, variables = {}, flags = []) =>
  spawnSync(process.execPath, [...flags, "--eval", `${PRELUDE} { ${text} }`], {
    env: { ...process.env, ...variables },
    encoding: "utf8",
    timeout: 600_000,
    killSignal: "SIGKILL",
  });

module.exports = {
  CPU,
  PRELUDE,
  assertAgrees,
  assertMaps,
  assertSplit,
  assertStaysInV8,
  range,
  runProgram,
};
