"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { GPU, input } = require("../gpu");
const { grid } = require("./gpu-common");

const gpu = new GPU({ device: "v8" });
const fromText = (kernel, settings) => new Function(`return ${kernel.toString()}`)()(settings);
const fromJSON = (kernel) => new GPU().createKernel(JSON.parse(JSON.stringify(kernel)));

for (const [name, restore] of Object.entries({ text: fromText, JSON: fromJSON })) {
  test(`a kernel's ${name} has its functions, constants, seed and other outputs`, () => {
    const scale = (x) => x * this.constants.odd.scale;
    const kernel = gpu.createKernelMap(
      { pairs: "function pair(x) { return [x, -x]; }" },
      `function (a) {
        const { x, y, z } = this.thread;
        const cell = a[y][x] + this.constants.table[y][x] + this.constants.bytes[z];
        const sum = x > 0 ? pair(scale(cell))[1] : this.constants.odd.limit;
        return sum + Math.random() + this.constants.odd.text.length;
      }`,
      {
        output: [3, 2, 2],
        functions: [scale],
        randomSeed: 5,
        constants: {
          table: input([1, 2, 3, 4, 5, 6], [3, 2]),
          bytes: Uint8Array.of(7, 8),
          odd: { scale: 0.1, limit: -Infinity, text: '"`${\n' },
        },
      },
    );
    const restored = restore(kernel);
    for (const a of [grid(3, 2, (x, y) => x * y), input([6, 5, 4, 3, 2, 1], [3, 2])]) {
      assert.deepEqual(restored(a), kernel(a));
    }
  });

  test(`what a kernel's ${name} cannot hold is an error`, () => {
    const offset = 1;
    assert.throws(() => restore(gpu.createKernel(() => offset, { output: [1] })), /`offset`/);
    const kernel = gpu.createKernel(() => 1, { output: [1], constants: { seen: new Map() } });
    assert.throws(() => restore(kernel), /constants\.seen/);
  });
}

test("a kernel from text takes new constants", () => {
  const kernel = gpu.createKernel("function () { return this.constants.a + this.constants.b; }");
  kernel.setOutput([1]).setConstants({ a: 1, b: 2 });
  assert.deepEqual(fromText(kernel, { constants: { b: 5 } })(), Float32Array.of(6));
  assert.throws(() => kernel.setOutput([1, 1]).setGraphical(true).toString(), /graphical/);
});

test("other JSON is refused", () => {
  assert.throws(() => gpu.createKernel({ functionNodes: [] }), /JSON that lateral-js has made/);
});
