"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const lateral = require("..");
const { GPU } = require("../gpu");
const { assertSplit, range } = require("./common");

const grid = (width, height, cell) => range(height).map((y) => range(width).map((x) => cell(x, y)));
const rows = (matrix) => matrix.map((row) => Float32Array.from(row));

/** Runs the test in V8 and on CPU lanes. `call` also checks where a kernel ran. */
function inBoth(name, body) {
  for (const device of ["v8", "cpu"]) {
    const call = (kernel, ...args) => {
      const result = kernel(...args);
      if (device === "cpu") assertSplit(kernel);
      else assert.equal(lateral.explain(kernel).device, "v8");
      return result;
    };
    test(`${name} (${device})`, () => body(new GPU({ device }), call));
  }
}

module.exports = { grid, inBoth, rows };
