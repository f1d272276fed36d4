"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { getEventListeners } = require("node:events");
const { test } = require("node:test");
const lateral = require("..");
const { CPU, assertMaps, assertSplit, range } = require("./common");

const hasGpu = lateral.devices().length > 0 || process.env.LATERAL_REQUIRE_GPU === "1";
const TIMED_OUT = { name: "RangeError", code: "ERR_LATERAL_TIMEOUT" };
const xs = range(2000);

// One item never ends, and the probe does not try that one.
function stuck(x) {
  let k = 0;
  while (k < 9) k += x === 777 ? 0 : 1;
  return k;
}

test("a timeout ends an endless call wherever it runs", async () => {
  for (const device of ["auto", "v8", "cpu", ...(hasGpu ? ["gpu"] : [])]) {
    const options = { device, timeout: 300 };
    assert.throws(() => lateral.map(xs, stuck, options), TIMED_OUT);
    assert.throws(() => lateral.auto(stuck, options)(777), TIMED_OUT);
    await assert.rejects(lateral.promises.sum(xs, stuck, options), TIMED_OUT);
    assertMaps((x) => x + 1);
  }
});

test("a call that ends in time gives its result or its error", () => {
  const half = (x) => x / 2;
  for (const timeout of [60_000, Infinity]) {
    assert.deepEqual(lateral.map(xs, half, { device: "v8", timeout }), xs.map(half));
    assert.deepEqual(lateral.map(xs, half, { ...CPU, timeout }), xs.map(half));
    assertSplit(half);
    assert.throws(() => lateral.map([null], (x) => x.y, { timeout }), TypeError);
  }
  for (const options of [{ timeout: 0 }, { timeout: "5" }, { signal: {} }])
    assert.throws(() => lateral.map(xs, half, options), TypeError);
});

test("a signal ends a promise form, and its writes are dropped", async () => {
  const controller = new AbortController();
  const { signal } = controller;
  const marks = new Int32Array(xs.length);
  const mark = (x) => (marks[x] = stuck(x));
  const reason = new Error("enough");
  setTimeout(() => controller.abort(reason), 300);
  const stopped = lateral.promises.map(xs, mark, { signal });
  const next = lateral.promises.sum(xs, CPU);
  await assert.rejects(stopped, reason);
  assert.equal(await next, 1999000);
  assert.ok(marks.every((it) => it === 0));
  assert.deepEqual(getEventListeners(signal, "abort"), []);
  assert.throws(() => lateral.sum(xs, { signal }), reason);
});

test("calls go on when the GPU is lost", { skip: !hasGpu }, () => {
  const program = `const lateral = require(${JSON.stringify(require.resolve(".."))});
    const xs = Float64Array.from({ length: 50000 }, (_, i) => i);
    let calls = 0;
    try {
      for (; calls < 100; calls++) lateral.map(xs, (x) => x * 3, { device: "gpu" });
    } catch (error) {
      console.log(calls > 0, error.code, lateral.map(xs, (x) => x * 3)[49999]);
    }`;
  const env = { ...process.env, LATERAL_FAULT: "lost:40" };
  const printed = execFileSync(process.execPath, ["--eval", program], { env, stdio: "pipe" });
  assert.equal(String(printed), "true ERR_LATERAL_DEVICE 149997\n");
});
