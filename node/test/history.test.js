"use strict";

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { Timing } = require("../lib/history");

/** Makes calls that take the given times, and counts those that went to Lateral. */
function countMoved(calls, v8Ms, lateralMs) {
  const timing = new Timing();
  let moved = 0;
  for (let i = 0; i < calls; i++) {
    const isLateral = timing.prefersLateral();
    timing.record(isLateral, isLateral ? lateralMs(moved++) : v8Ms(i));
  }
  return moved;
}

test("a small call stays in V8, even if it is sometimes held up", () => {
  assert.equal(
    countMoved(
      1000,
      (i) => (i % 100 === 50 ? 200 : 0.01),
      () => 1,
    ),
    0,
  );
});

test("a slower Lateral is seldom tried", () => {
  const moved = countMoved(
    1000,
    () => 100,
    () => 300,
  );
  assert.ok(moved > 0 && moved < 10, `${moved}`);
});

test("a Lateral that starts slowly is still found to be faster", () => {
  const moved = countMoved(
    1000,
    () => 100,
    (i) => (i < 2 ? 300 : 5),
  );
  assert.ok(moved > 950, `${moved}`);
});
