"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { GPU } = require("../gpu");
const { assertSplit } = require("./common");
const { inBoth } = require("./gpu-common");

function draw() {
  return Math.random();
}

inBoth("a seed gives one series of calls", (gpu, call) => {
  const kernel = gpu.createKernel(draw, { output: [100], randomSeed: 42 });
  const series = [call(kernel), call(kernel)];
  assert.notDeepEqual(series[0], series[1]);
  kernel.setRandomSeed(42);
  assert.deepEqual([call(kernel), call(kernel)], series);
  assert.notDeepEqual(call(kernel.setRandomSeed(42.5)), series[0]);
  assert.deepEqual(call(kernel.setRandomSeed(0)), call(kernel.setRandomSeed(0)));
  assert.notDeepEqual(kernel.setRandomSeed(null)(), kernel.setRandomSeed(null)());
});

test("V8 and lanes draw the same numbers, in added functions and under other names", () => {
  const [inV8, onLanes] = ["v8", "cpu"].map((device) =>
    new GPU({ device, functions: [draw] }).createKernel(
      `function () {
        const { random } = Math;
        return [Math.random(), draw(), random(), Math["random"]()];
      }`,
      { output: [20, 10], randomSeed: 7 },
    ),
  );
  const expected = [inV8(), inV8()];
  assert.deepEqual([onLanes(), onLanes()], expected);
  assertSplit(onLanes);
});

test("numbers are even, and unrelated across draws, cells and calls", () => {
  const count = 20_000;
  const kernel = new GPU({ device: "v8" }).createKernel(() => [Math.random(), Math.random()], {
    output: [count],
    randomSeed: 1,
  });
  const [first, second] = [kernel(), kernel()];
  for (const other of [(i) => first[i][1], (i) => first.at(i - 1)[0], (i) => second[i][0]]) {
    const bins = new Array(100).fill(0);
    first.forEach(([x], i) => bins[10 * Math.floor(10 * x) + Math.floor(10 * other(i))]++);
    const expected = count / 100;
    const chiSquared = bins.reduce((sum, n) => sum + (n - expected) ** 2 / expected, 0);
    // With 99 degrees of freedom, one fair sample in a thousand is above this.
    assert.ok(bins.length === 100 && chiSquared < 149, String(chiSquared));
  }
});

test("a Math.random that the seed cannot reach is an error", () => {
  const gpu = new GPU();
  const settings = { output: [1], randomSeed: 1 };
  const noise = { next: () => draw() };
  assert.throws(() => gpu.createKernel(() => noise.next(), settings)(), /variable `noise`/);
  assert.throws(() => gpu.createKernel((f) => f(), settings)(Math.random), /argument `0`/);
  const half = (x) => x / 2;
  assert.ok(gpu.createKernel(() => half(Math.random()), settings)()[0] < 0.5);
  assert.throws(() => gpu.createKernel(draw, settings).setRandomSeed("1")(), /finite number/);
});
