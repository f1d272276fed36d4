"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const lateral = require("..");
const { GPU, alias, input, utils } = require("../gpu");
const { range } = require("./common");
const { grid, inBoth, rows } = require("./gpu-common");

inBoth("a matrix product is computed in f64 and stored in f32", (gpu, call) => {
  const multiply = gpu.createKernel(
    function (a, b) {
      let sum = 0;
      for (let i = 0; i < this.constants.size; i++)
        sum += a[this.thread.y][i] * b[i][this.thread.x];
      return sum;
    },
    { output: [12, 9], constants: { size: 5 } },
  );
  const a = grid(5, 9, (x, y) => x / 7 + y);
  const b = grid(12, 5, (x, y) => x - y);
  const expected = rows(grid(12, 9, (x, y) => lateral.sum(a[y], (it, i) => it * b[i][x])));
  assert.deepEqual(call(multiply, a, b), expected);
  assert.deepEqual(call(multiply, input(a.flat(), [5, 9]), rows(b)), expected);
});

inBoth(
  "long rows may be views of one buffer, change between calls and differ in class",
  (gpu, call) => {
    const [width, height] = [700, 500];
    const copy = gpu.createKernel("function (a) { return a[this.thread.y][this.thread.x]; }");
    copy.setOutput([width, height]);
    const all = Float32Array.from(range(width * height + 1));
    const views = range(height).map((y) => all.subarray(1 + y * width, 1 + (y + 1) * width));
    views.reverse();
    assert.deepEqual(call(copy, views), rows(views));
    views[3][5] = -1;
    assert.deepEqual(call(copy, views), rows(views));
    views[7] = Int32Array.from(views[9]);
    assert.deepEqual(call(copy, views), rows(views));
  },
);

inBoth("outputs have one to three dimensions, may change, and may hold vectors", (gpu, call) => {
  const kernel = gpu.createKernel(() => [
    this.thread.x,
    this.thread.y,
    this.thread.z + this.output.x,
  ]);
  assert.deepEqual(call(kernel.setOutput([70]))[69], Float32Array.of(69, 0, 70));
  assert.deepEqual(call(kernel.setOutput({ x: 4, y: 5, z: 6 }))[5][2][3], Float32Array.of(3, 2, 9));
  const ragged = gpu.createKernel("function () { return this.thread.x ? [1, 2] : 3; }");
  assert.throws(() => ragged.setOutput([70])(), /one length/);
});

inBoth("an index loses its fraction, however the array is used", (gpu, call) => {
  gpu.addFunction(function half(values) {
    return values[this.thread.x / 2];
  });
  const direct = gpu.createKernel("function (a) { return a[this.thread.x / 2]; }");
  const passedOn = gpu.createKernel("function (a) { return half(a) + a.length - 50; }");
  for (const kernel of [direct, passedOn]) {
    const result = call(kernel.setOutput([100]), input(range(50), [50]));
    assert.deepEqual(
      result,
      Float32Array.from(range(100), (x) => x >> 1),
    );
  }
});

inBoth("kernels may use closures, recursion, objects and strings", (gpu, call) => {
  let offset = 1;
  const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
  const kernel = gpu.createKernel(function (words) {
    const { thread, constants } = this;
    return fib(thread.x % 10) + offset + words[constants.key].length;
  });
  kernel.setOutput([80]).setConstants({ key: "name" });
  assert.equal(call(kernel, { name: "four" })[9], 34 + 1 + 4);
  offset = 2;
  assert.equal(call(kernel, { name: "" })[9], 34 + 2);
});

inBoth("textures pass from kernel to kernel", (gpu, call) => {
  const output = [100, 80];
  const start = gpu.createKernel("function () { return this.thread.x; }", {
    output,
    pipeline: true,
  });
  const step = gpu.createKernel(
    function (t) {
      return t[this.thread.y][this.thread.x] + this.thread.y;
    },
    { output, pipeline: true },
  );
  let texture = call(start);
  const before = lateral.stats();
  for (let i = 0; i < 3; i++) texture = call(step, texture);
  const after = lateral.stats();
  assert.ok(after.bytesOut - before.bytesOut < 4 * 100 * 80);
  const copy = texture.clone();
  texture.clear();
  assert.deepEqual(copy.toArray(), rows(grid(100, 80, (x, y) => x + 3 * y)));
  assert.equal(texture.toArray()[79][99], 0);

  const both = gpu.combineKernels(start, step, () => step(step(start())));
  assert.deepEqual(both(), rows(grid(100, 80, (x, y) => x + 2 * y)));
});

inBoth("a kernel map gives the results of its functions too", (gpu, call) => {
  const pair = alias("pair", (x) => [x, -x]);
  const kernel = gpu.createKernelMap(
    { pairs: pair },
    function () {
      return pair(this.thread.x)[1] * 2;
    },
    { output: [90] },
  );
  const { result, pairs } = call(kernel);
  assert.deepEqual([result[5], pairs[5]], [-10, Float32Array.of(5, -5)]);
});

inBoth("a graphical kernel draws from the bottom up", (gpu, call) => {
  const kernel = gpu.createKernel(
    function () {
      this.color(this.thread.x / 255, this.thread.y / 255, 0.25);
    },
    { output: [10, 8], graphical: true },
  );
  assert.equal(call(kernel), undefined);
  assert.deepEqual([...kernel.getPixels().slice(4, 8)], [1, 7, 64, 255]);
  assert.deepEqual([...kernel.getPixels(true).slice(4, 8)], [1, 0, 64, 255]);
});

test("exec gives a promise", async () => {
  const kernel = new GPU().createKernel("function (k) { return k * this.thread.x; }", {
    output: [99],
  });
  assert.equal((await kernel.exec(2))[98], 196);
  assert.notEqual(lateral.explain(kernel).device, "v8");
});

test("what is not supported says so", () => {
  const gpu = new GPU();
  assert.throws(() => gpu.createKernel(() => 1)(), /needs an output/);
  assert.throws(() => gpu.createKernel(() => 1, { output: [0] }), /positive whole/);
  assert.throws(() => input([1, 2, 3], [2, 2]), /not 2 by 2/);
  let count = 0;
  assert.throws(() => gpu.createKernel(() => count++, { output: [1] })(), /cannot assign/);
  gpu.addNativeFunction("one", "float one() { return 1.0; }");
  assert.throws(() => gpu.createKernel(() => 1, { output: [1] })(), /must be JavaScript/);
});

test("every element of a long plain row is copied, and one that is no number is kept", () => {
  for (const width of [64, 65, 66, 67]) {
    const kernel = new GPU({ device: "v8" }).createKernel(
      function (a) {
        const cell = a[this.thread.y][this.thread.x];
        return typeof cell === "string" ? -1 : cell;
      },
      { output: [width, 2] },
    );
    const matrix = grid(width, 2, (x, y) => x + y / 2);
    assert.deepEqual(kernel(matrix), rows(matrix));
    for (const x of range(width)) {
      assert.equal(kernel([matrix[0], matrix[1].with(x, "5")])[1][x], -1);
    }
  }
});

inBoth("a graphical pipeline gives a texture of pixels", (gpu, call) => {
  const output = [10, 8];
  const draw = gpu.createKernel(
    function () {
      this.color(this.thread.x / 255, this.thread.y / 255, 0.2);
    },
    { output, graphical: true, pipeline: true },
  );
  const picture = call(draw);
  const pixel = (x, y) => Float32Array.of(x / 255, y / 255, 0.2, 1);
  assert.deepEqual(picture.toArray(), grid(10, 8, pixel));
  assert.deepEqual([...draw.getPixels().slice(4, 8)], [1, 7, 51, 255]);

  gpu.addFunction(function at(image, x, y) {
    return image[y][x];
  });
  for (const body of [
    "return t[y][x];",
    "const { r, g, b, a } = t[y][x]; return [r, g, b, a];",
    "return [t[y][x][0], t[y][x][1], t[y][x][2], t[y][x][3]];",
    "const p = at(t, x, y); return [p.r, p[1], p.b, p[3]];",
  ]) {
    const read = gpu.createKernel(`function (t) { const { x, y } = this.thread; ${body} }`);
    assert.deepEqual(call(read.setOutput(output), picture.clone()), grid(10, 8, pixel), body);
  }

  const swap = gpu.createKernel(
    function (t) {
      const p = t[this.thread.y][this.thread.x];
      this.color(p.g, p.r, p.b, p.a);
    },
    { output, graphical: true },
  );
  call(swap, picture);
  assert.deepEqual([...swap.getPixels().slice(4, 8)], [7, 1, 51, 255]);
  picture.clear();
  assert.deepEqual(picture.toArray()[7][9], new Float32Array(4));
});

test("in the mode cpu a pipeline gives rows, which also answer as a texture does", () => {
  const kernel = new GPU({ mode: "cpu" }).createKernel((k) => k, {
    output: [2, 2],
    pipeline: true,
  });
  const filled = (k) => rows(grid(2, 2, () => k));
  const first = kernel(1);
  assert.deepEqual(first, filled(1));
  const copy = first.clone();
  assert.equal(kernel(2), first);
  assert.deepEqual([first.toArray(), copy], [filled(2), filled(1)]);
  kernel.setImmutable(true)(3);
  assert.deepEqual(first, filled(2));
  first.clear();
  assert.deepEqual(first, filled(0));
  assert.throws(() => kernel.setGraphical(true)(1), /in the mode "cpu"/);
});

inBoth("a transpiled call of an import reaches the added function", (gpu, call) => {
  gpu.addFunction("function twice(x) { return 2 * x; }");
  gpu.addFunction("function abs(x) { return (0, _twice.twice)(x) + (0, Math.abs)(-1); }");
  const kernel = gpu.createKernel("function () { return (0, maths_1.abs)(this.thread.x); }");
  assert.equal(call(kernel.setOutput([70]))[69], 139);
  const local = gpu.createKernel(
    "function () { const own = { twice: (x) => -x }; return (0, own.twice)(this.thread.x); }",
  );
  assert.equal(call(local.setOutput([70]))[69], -69);
});

test("build checks a kernel, and does not run it", () => {
  const gpu = new GPU();
  const kernel = gpu.createKernel("function (a, n) { throw new Error('ran'); }", {
    argumentTypes: { n: "Integer" },
  });
  assert.throws(() => kernel.build(), /needs an output/);
  assert.equal(kernel.built, false);
  kernel.setOutput([1]).build();
  assert.equal(kernel.built, true);
  assert.deepEqual(kernel.argumentTypes, [undefined, "Integer"]);
  assert.throws(() => kernel.addFunction("float f() {}").build(), /must be JavaScript/);
});

test("a program can ask what there is", async () => {
  assert.equal(await GPU.isWebGPUAvailable(), false);
  assert.equal(new GPU().Kernel.features.isIntegerDivisionAccurate, true);
  assert.equal(
    utils.getMinifySafeName(() => grid),
    "grid",
  );
  assert.throws(() => utils.getMinifySafeName(() => 1), /Expected a function/);
});
