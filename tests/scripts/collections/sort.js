let seed = 1;
const below = (n) => ((seed = (Math.imul(seed, 1664525) + 1013904223) | 0) >>> 8) % n;
const digest = (list) => list.reduce((hash, x) => Math.imul(hash ^ x, 16777619), 1);

for (const length of [0, 1, 2, 9, 63, 64, 65, 1000]) {
  const records = Array.from({ length }, (_, id) => ({ id, rank: below(10) }));
  const numbers = Int32Array.from(records, () => below(500) - 250);
  console.log(
    length,
    digest(records.sort((a, b) => a.rank - b.rank).map((record) => record.id)),
    digest([...numbers].sort()),
    digest(numbers.toSorted((a, b) => b - a)),
    digest(numbers.sort()),
  );
}

// A short list sees node's comparisons, so even an inconsistent comparator gives node's order.
const calls = [];
[5, 3, 1, 4, 2, 6].sort((a, b) => (calls.push(a + "?" + b), a - b));
console.log(calls.join(" "));
console.log([..."abcdefghijklmnop"].sort(() => below(3) - 1).join(""));

const mixed = [undefined, "b", , 10, null, 9, { toString: () => "a" }, true].sort();
console.log(mixed.map(String).join(), 7 in mixed);
const floats = new Float64Array([NaN, 0, 2, -0, -Infinity, 0, NaN, -0, -1, Infinity, 0.5, 1, 3]);
console.log(Array.from(floats.sort(), (x) => (Object.is(x, -0) ? "-0" : x)).join());
console.log(new BigInt64Array([3n, -(2n ** 63n), 0n]).sort().join());
