"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const lateral = require("..");
const { CPU, assertMaps, assertSplit, range } = require("./common");

require("./steady").steadyClock();

const xs = range(1000).map((i) => ((i * 37) % 101) + 0.1);

test("map keeps the kind of array, its holes and its odd numbers", () => {
  assertMaps((x, i, all) => x * i + all.length);
  assertMaps((x) => x * 1.5, Uint8ClampedArray.from(range(300)));
  assertMaps((x) => x * 3n, BigInt64Array.from(range(100), BigInt));
  assertMaps(
    (x) => [x, String(x), 1 / x],
    [...range(100), -0, NaN, 2 ** 53, 2 ** 1000, 1e308, Infinity, null, "\ud800é"],
  );
  const long = (i) => `${"-".repeat(300)}${i % 50}`;
  for (const end of ["", "é", "\ud800"])
    assertMaps(
      (text) => [text, long(1)],
      range(99).map((i) => long(i) + end),
    );
  const sparse = range(200);
  delete sparse[7];
  sparse[8] = undefined;
  sparse.length = 210;
  assertMaps((x) => typeof x, sparse);
  class List extends Array {}
  assert.deepEqual(
    lateral.map(List.from(xs), (x) => -x, CPU),
    List.from(xs, (x) => -x),
  );
});

test("filter and the folds give node's results, rounded in order", () => {
  const isLarge = (x) => x > 50;
  assert.deepEqual(lateral.filter(xs, isLarge, CPU), xs.filter(isLarge));
  assertSplit(isLarge);
  const typed = Float32Array.from(xs);
  assert.deepEqual(lateral.filter(typed, isLarge, CPU), typed.filter(isLarge));

  const add = (total, x) => total + x;
  assert.equal(lateral.reduce(xs, add, 5, CPU), xs.reduce(add, 5));
  assert.equal(lateral.reduce(xs, add, undefined, CPU), xs.reduce(add));
  assertSplit(add);
  const third = (x) => x / 3;
  const total = xs.map(third).reduce(add);
  assert.equal(lateral.mapReduce(xs, third, add, 0, CPU), total);
  assert.equal(lateral.mapReduce(xs, third, add), total);
  const expected = { sum: total, avg: total / 1000, min: 0.1 / 3, max: 100.1 / 3 };
  for (const [name, value] of Object.entries(expected)) {
    assert.equal(lateral[name](xs, third, CPU), value);
    assertSplit(third);
  }
  assert.equal(lateral.sum(xs, CPU), xs.reduce(add));
});

test("empty arrays and bad arguments", () => {
  assert.deepEqual(lateral.map([], Math.abs), []);
  assert.deepEqual(lateral.filter(new Int8Array(0), Boolean, CPU), new Int8Array(0));
  assert.deepEqual([lateral.sum([]), lateral.avg([]), lateral.min([])], [0, NaN, Infinity]);
  assert.throws(() => lateral.reduce([], Math.max), /empty array/);
  assert.throws(() => lateral.map("text", Math.abs), /Expected an array/);
  assert.throws(() => lateral.map([1], 3), /Expected a function/);
  assert.throws(() => lateral.map([1], Math.abs, { device: "tpu" }), /must be one of/);
  assert.throws(() => lateral.map([1], Math.abs, { devise: "cpu" }), /no option "devise"/);
});

test("little work stays in V8", () => {
  const double = (x) => 2 * x;
  assert.deepEqual(lateral.map([1, 2, 3], double), [2, 4, 6]);
  assert.match(String(lateral.explain(double)), /in V8: .* too little/);
});

test("auto splits a function's loops, and commits its writes", () => {
  function multiply(A, B) {
    const C = [];
    for (let y = 0; y < A.length; y++) {
      const row = [];
      for (let x = 0; x < B[0].length; x++) {
        let sum = 0;
        for (let i = 0; i < B.length; i++) sum += A[y][i] * B[i][x];
        row.push(sum);
      }
      C.push(row);
    }
    return C;
  }
  const A = range(70).map((y) => range(70).map((x) => x / (y + 1)));
  const fast = lateral.auto(multiply, CPU);
  assert.deepEqual(fast(A, A), multiply(A, A));
  assertSplit(fast);

  const grid = {
    cells: new Float64Array(100),
    fill: lateral.auto(
      function (k) {
        for (let i = 0; i < this.cells.length; i++) this.cells[i] = i * k;
      },
      { device: "v8" },
    ),
  };
  grid.fill(2);
  assert.equal(grid.cells[99], 198);
});

test("objects that look alike are copied as what they are", () => {
  class Guarded {
    set y(y) {
      throw new Error(`assigned ${y}`);
    }
  }
  const odd = [
    (it) => Object.assign(it, { 3: "index" }),
    (it) => Object.defineProperty(it, "y", { enumerable: false }),
    (it) => Object.defineProperty(it, "x", { get: () => 7 }),
    (it) => Object.assign(it, { [Symbol.for("key")]: 1 }),
    (it) => Object.setPrototypeOf(it, Guarded.prototype),
    (it) => Object.setPrototypeOf(it, null),
    (it) => Object.freeze(it),
    (it) => Object.assign([it.x], { y: it.y }),
    (it) => JSON.parse(`{ "__proto__": ${it.x}, "y\\"": 1 }`),
  ];
  const make = (i) => (i % 2 ? odd[(i >> 1) % odd.length]({ x: i, y: "a" }) : { x: i, y: [i] });
  const describe = (it) => [
    Reflect.ownKeys(it),
    { ...it },
    Object.isFrozen(it),
    it instanceof Guarded,
  ];
  assertMaps(describe, range(4000).map(make));
  assertMaps((i) => ((i >> 1) % odd.length === 2 ? 0 : make(i)), range(4000));
});

test("a call may have thousands of buffers", () => {
  const rows = range(2500).map((y) => Float32Array.of(y, 1));
  assertMaps((row) => row.map((x) => 2 * x), rows);
});

test("a device array passes from call to call without a copy", () => {
  const size = 50000;
  const start = lateral.upload(Float64Array.from(range(size)));
  const doubled = lateral.map(start, (x) => x * 2, CPU);
  const before = lateral.stats();
  const large = lateral.filter(doubled, (x) => x >= 100);
  assert.equal(lateral.min(large), 100);
  const after = lateral.stats();
  assert.equal(after.calls.v8, before.calls.v8);
  assert.ok(after.bytesIn + after.bytesOut - before.bytesIn - before.bytesOut < size);

  const negate = (array, stop) => {
    for (let i = 0; i < array.length; i++) array[i] = -array[i];
    if (stop) throw new RangeError("stopped");
    return array;
  };
  assert.throws(() => lateral.auto(negate, CPU)(large, true), RangeError);
  assert.equal(large.download()[0], 100);
  assert.equal(lateral.auto(negate, CPU)(large), large);
  assert.equal(large.download()[0], -100);
  assert.equal(lateral.auto(negate, { device: "v8" })(large), large);
  assert.equal(lateral.min(large, CPU), 100);
  large.dispose();
  assert.throws(() => large.download(), /disposed/);
  assert.throws(() => lateral.sum(large), /disposed/);
});

test("promise forms leave the event loop free, and see the arguments as they were", async () => {
  let hasTurned = false;
  setImmediate(() => (hasTurned = true));
  const items = Int32Array.from(range(500));
  const slow = (x) => range(3).length * x;
  const expected = items.map(slow);
  const pending = [lateral.promises.map(items, slow), lateral.promises.sum(items)];
  items.fill(0);
  assert.equal(lateral.max([1, 2], CPU), 2);
  assert.deepEqual(await Promise.all(pending), [expected, (499 * 500) / 2]);
  assert.ok(hasTurned);

  let calls = 0;
  assert.equal(await lateral.promises.sum(range(100), () => ++calls), 5050);
  await assert.rejects(
    lateral.promises.map([null], (x) => x.y),
    TypeError,
  );
});

test("promise forms that write to one array do not undo each other", async () => {
  const fill = lateral.promises.auto((array, from, to) => {
    for (let i = from; i < to; i++) array[i] = i;
  });
  for (const array of [new Int32Array(200), Array(200).fill(0)]) {
    await Promise.all([fill(array, 0, 100), fill(array, 100, 200)]);
    assert.deepEqual([...array], range(200));
  }
});

test("the GPU runs a closure, or the call says why not", (t) => {
  const GPU = { device: "gpu" };
  const k = 0.1;
  const scale = (x) => x * k;
  if (lateral.devices().length === 0 && !process.env.LATERAL_REQUIRE_GPU) {
    assert.throws(() => lateral.map(xs, scale, GPU), { code: "ERR_LATERAL_DEVICE" });
    return t.skip("no GPU");
  }
  assert.deepEqual(lateral.map(xs, scale, GPU), xs.map(scale));
  assertSplit(scale, "gpu");
  assert.equal(typeof lateral.stats().adapter, "string");
  assert.throws(() => lateral.map([1, 2], scale, GPU), { code: "ERR_LATERAL_DEVICE" });
});

test("the package can be imported", async () => {
  const { map, default: whole } = await import("lateral-js");
  const { GPU } = await import("lateral-js/gpu");
  assert.deepEqual([map, whole, GPU], [lateral.map, lateral, require("../gpu").GPU]);
});
