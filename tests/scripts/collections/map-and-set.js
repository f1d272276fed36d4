let seed = 1;
const below = (n) => ((seed = (Math.imul(seed, 1664525) + 1013904223) | 0) >>> 8) % n;

const odd = new Map([
  [NaN, "nan"],
  [-0, "zero"],
  [0.5 * 4, "two"],
  [2n ** 70n, "big"],
  ["2", "text"],
]);
odd
  .set("x".repeat(300) + "y".repeat(300), "rope")
  .set(null, "null")
  .set(undefined, "undefined");
const probes = [0 / 0, 0, 2, 4n ** 35n, String(2), "x".repeat(299) + "x" + "y".repeat(300), null];
console.log(probes.map((key) => odd.get(key)).join(), odd.has(false), odd.get());
console.log(1 / [...odd.keys()][1], 1 / [...new Set([-0]).entries()][0][1]);

// Random changes under live iterators, with enough garbage to move the object keys.
const makers = [(k) => k * 1024, (k) => "key" + k, (k) => k / 7, (k) => ({ k }), (k) => Symbol(k)];
for (const make of makers) {
  const keys = Array.from({ length: 200 }, (_, k) => make(k));
  const map = new Map();
  const iterators = [map.values(), map.values(), map.values()];
  let hash = 0;
  for (let step = 0; step < 6000; step++) {
    const key = keys[below(200)];
    const isDraining = step % 2000 > 1200;
    let seen = map.size;
    if (below(10) < (isDraining ? 9 : 3)) seen = map.delete(key);
    else if (below(2) === 0) map.set(key, new Array(500).length + step);
    else seen = map.get(key);
    if (below(2500) === 0) map.clear();
    const which = below(3);
    if (below(4 ** (which + 1)) === 0) {
      const { value, done } = iterators[which].next();
      if (done) iterators[which] = map.values();
      seen ^= value;
    }
    hash = Math.imul(hash ^ seen, 16777619) + 1;
  }
  console.log(map.size, hash);
}

const worklist = new Set([1]);
const visited = [];
worklist.forEach((n) => {
  visited.push(n);
  worklist.delete(n);
  if (n < 12) worklist.add(n * 2).add(n * 2 + 1);
});
console.log(visited.join(), worklist.size);

const owner = {};
const symbol = Symbol();
const weak = new WeakMap([[owner, 1]]).set(symbol, 2);
console.log(weak.get(owner), weak.get(symbol), weak.get(1), weak.delete(owner), weak.has(owner));
console.log(new WeakSet([owner]).has(owner), new WeakSet().has({}));
