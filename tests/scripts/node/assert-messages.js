// A failed assertion has node's message.
const assert = require("assert");
const attempt = require("./attempt.cjs");

const upTo = (length, changes) =>
  Object.assign(
    Array.from({ length }, (_, i) => i),
    changes,
  );
const pairs = [
  [1, "1"],
  [0, -0],
  ["a longer text", "a longer test"],
  ["two\nlines", "two\nlanes"],
  [
    { b: 1, a: [1, 2] },
    { a: [1, 3], c: 1 },
  ],
  [upTo(20), upTo(20, { 9: -1 })],
  [upTo(9), upTo(9, { 4: -1 })],
  [upTo(3), upTo(12)],
  [upTo(70), upTo(70).reverse()],
  [new Map([[1, {}]]), new Set([1])],
  [new TypeError("a"), new RangeError("b")],
];
for (const [a, b] of pairs) attempt(() => assert.deepStrictEqual(a, b));

const failing = () => {
  throw Object.assign(new TypeError("bad"), { code: 1 });
};
attempt(
  () => assert.strictEqual({}, {}),
  () => assert.strictEqual([1], [2]),
  () => assert.strictEqual(1, 2, "own words"),
  () => assert.deepStrictEqual([1], [2], "own words"),
  () => assert.notStrictEqual("longer", "longer"),
  () => assert.notDeepStrictEqual([1], [1]),
  () => assert.deepEqual([1], [2]),
  () => assert.notDeepEqual([1], ["1"]),
  () => assert.notDeepEqual([1], [1]),
  () => assert.equal({ a: 1 }, "b"),
  () => assert.doesNotMatch(1, /a/),
  () => {
    assert(Math.max(1, 2) === ")".length);
  },
  () => {
    assert.ok(
      // It runs over several lines (three).
      pairs.length === 0,
    );
  },
  () => assert.throws(failing, RangeError),
  () => assert.throws(failing, /good/),
  () => assert.throws(failing, { message: /ba/, code: 2, other: 3 }),
  () => assert.throws(failing, function isOdd() {}),
);
