// Omitted values, escapes, replacers, indentation and cycles.
const value = { n: [1.5, -0, NaN, undefined, () => 1], u: undefined, s: 'a"\\\n\x01\ud800😀', o: {} };
console.log(JSON.stringify(value));
console.log(JSON.stringify({ a: [1, { b: [] }], c: { d: undefined } }, null, 2));
console.log(JSON.stringify([[1]], null, "--"), JSON.stringify({ b: 1, a: 2, 1: 3 }, ["a", 1, "a"]));
console.log(JSON.stringify({ a: 1, b: 2 }, (key, item) => (key === "a" ? [item] : item)));
console.log(JSON.stringify([new Date(0), { toJSON: (key) => key }, Object(1), Object("s"), new Map()]));
console.log(JSON.stringify(undefined), JSON.stringify(Symbol()), JSON.stringify("x".repeat(500)).length);

const cycle = { list: [{ inner: { deeper: {} } }] };
cycle.list[0].inner.deeper.back = cycle;
for (const bad of [cycle, 1n]) {
  try {
    JSON.stringify(bad);
  } catch (error) {
    console.log(`${error}`);
  }
}
