"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const lateral = require("..");
const { GPU, input } = require("../gpu");
const { assertSplit, range } = require("./common");
const { grid, inBoth, rows } = require("./gpu-common");

const line = (cell) => Float32Array.from(range(70), cell);
const createAdd = (gpu) =>
  gpu.createKernel("function (a, b) { return a[this.thread.x] + b[this.thread.x]; }", {
    output: [70],
  });

test("a pipeline sends each input once, and fetches only its result", async () => {
  const gpu = new GPU({ device: "cpu" });
  const [width, height] = [300, 200];
  const step = gpu.createKernel(
    function (u, q) {
      const { x, y } = this.thread;
      return u[y][x] + q[y][x] * this.constants.weights[y][x];
    },
    { output: [width, height], constants: { weights: rows(grid(width, height, () => 2)) } },
  );
  const solve = gpu.createPipeline((u, q) => range(8).reduce((last) => step(last, q), u));
  const u = rows(grid(width, height, (x) => x));
  const q = rows(grid(width, height, (x, y) => y));
  const expected = rows(grid(width, height, (x, y) => x + 16 * y));
  assert.deepEqual(await solve(u, q), expected);
  const before = lateral.stats();
  assert.deepEqual(await solve(u, q), expected);
  const after = lateral.stats();
  const matrices = (name) => Math.floor((after[name] - before[name]) / (4 * width * height));
  assert.deepEqual([matrices("bytesIn"), matrices("bytesOut")], [2, 1]);
  assert.equal(after.calls.cpu - before.calls.cpu, 8);
  assertSplit(step);
  assert.deepEqual(step(u, q)[1].slice(0, 2), Float32Array.of(2, 3));
});

inBoth("its function runs once for each set of constants", async (gpu) => {
  const add = createAdd(gpu);
  let traces = 0;
  const fibonacci = gpu.createPipeline(
    function (a, b) {
      traces++;
      for (let i = 0; i < this.constants.steps; i++) [a, b] = [b, add(a, b)];
      return { last: b, others: [a, "text"] };
    },
    { constants: { steps: 4 } },
  );
  const xs = range(70);
  const times = (k) => line((x) => k * x);
  const calls = [fibonacci(xs, xs), fibonacci(input(xs, [70]), times(1))];
  calls.push(fibonacci.setConstants({ steps: 5 })(xs, xs));
  const result = (a, b) => ({ last: times(b), others: [times(a), "text"] });
  assert.deepEqual(await Promise.all(calls), [result(5, 8), result(5, 8), result(8, 13)]);
  assert.equal(traces, 2);
});

inBoth("arguments are read at the call, and other values when they are passed", async (gpu) => {
  const add = createAdd(gpu);
  const fill = gpu.createKernel((k) => k, { output: [70], pipeline: true });
  const offsets = line(() => 1);
  const pipeline = gpu.createPipeline((a, b) => {
    const first = add(add(a, b), offsets);
    return [add(first, offsets.fill(10)), a];
  });
  const xs = range(70);
  const pending = pipeline(xs, fill(100));
  xs.fill(0);
  offsets.fill(0);
  fill(0);
  assert.deepEqual(await pending, [line((x) => x + 111), range(70)]);
});

inBoth("steps may shrink, give vectors, be maps and be combined", async (gpu) => {
  const pairs = gpu.createKernelMap(
    { negated: "function negate(x) { return -x; }" },
    "function (a) { const x = this.thread.x; return [a[2 * x], negate(a[2 * x + 1])]; }",
  );
  const subtract = gpu.createKernel(
    "function (p) { const [a, b] = p[this.thread.x]; return a - b; }",
  );
  const halve = gpu.combineKernels(pairs, subtract, (a) => subtract(pairs(a).result));
  const sum = gpu.createPipeline((values) => {
    const { negated } = pairs.setOutput([2])(values);
    for (let size = 4; size >= 1; size /= 2) {
      for (const kernel of [pairs, subtract]) kernel.setOutput([size]);
      values = halve(values);
    }
    return [values, negated];
  });
  assert.deepEqual(await sum(range(8)), [Float32Array.of(28), Float32Array.of(-1, -3)]);
});

inBoth(
  "a step's write to an argument is seen by later steps, and not by the caller",
  async (gpu) => {
    const add = createAdd(gpu);
    const bump = gpu.createKernel("function (a, b) { b[this.thread.x] += 1; return a[0] * 0; }");
    bump.setOutput([70]);
    const xs = line((x) => x);
    const result = await gpu.createPipeline((a) => [add(a, a), add(bump(a, a), a)])(xs);
    assert.deepEqual([...result, xs], [line((x) => 2 * x), line((x) => x + 1), line((x) => x)]);
  },
);

inBoth("a seeded step draws as a direct call does", async (gpu) => {
  const noise = gpu.createKernel(() => Math.random(), { output: [70], randomSeed: 3 });
  const direct = [noise(), noise()];
  noise.setRandomSeed(3);
  assert.deepEqual(await gpu.createPipeline(() => [noise(), noise()])(), direct);
});

test("misuse is an error, after which kernels and pipelines still work", async () => {
  const gpu = new GPU({ device: "v8" });
  const add = createAdd(gpu);
  const xs = range(70);
  const draw = gpu.createKernel("function () {}", { output: [1, 1], graphical: true });
  const double = gpu.createPipeline((a) => add(a, a));
  for (const [orchestrate, message] of [
    [(a) => a[0], /cannot read/],
    [(a) => add(a, a).toArray(), /cannot read/],
    [(a) => (a > 0 ? a : [a]), /cannot read/],
    [(a) => add([a], a), /cannot read/],
    [(a) => void add(a, a), /must return/],
    [(a) => new Set([a]), /plain objects/],
    [(a) => [draw(), a], /graphical/],
    [(a) => double(a), /cannot call a pipeline/],
  ]) {
    await assert.rejects(gpu.createPipeline(orchestrate)(xs), message);
  }
  assert.throws(() => gpu.createPipeline(async (a) => a), /cannot be async/);
  assert.equal(add(xs, xs)[69], 138);

  const [failed, next] = [double(null), double(xs)];
  const destroyed = gpu.destroy();
  await assert.rejects(failed, TypeError);
  assert.equal((await next)[69], 138);
  await destroyed;
  await assert.rejects(double(xs), /destroyed/);
});
