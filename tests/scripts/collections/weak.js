// An entry lives as long as its key, even if only the values of other entries hold that key.
let sink;
function churn(megabytes) {
  for (let i = 0; i < megabytes * 16; i++) sink = new Array(8000);
}
function fillOldGeneration() {
  for (let i = 0; i < 3; i++) sink = new Uint8Array(2e7);
  churn(3);
}

// Each link is added before the one that leads to it, and alternate links are in different maps.
const maps = [new WeakMap(), new WeakMap()];
let head = {};
function lengthen(from, to) {
  for (let i = from; i < to; i++) {
    const key = {};
    maps[i % 2].set(key, { next: head, i });
    maps[i % 2].set({}, { dead: i });
    head = key;
  }
}
function walk(length) {
  let total = 0;
  for (let key = head, i = length - 1; i >= 0; i--) {
    const link = maps[i % 2].get(key);
    total += link.i;
    key = link.next;
  }
  return total;
}
lengthen(0, 3000);
churn(3);
console.log(walk(3000));
lengthen(3000, 6000);
churn(3);
console.log(walk(6000));
fillOldGeneration();
console.log(walk(6000));

// One key in several collections, a collection as a key, and one that only a value holds.
const outer = new WeakMap();
const seen = new WeakSet();
const key = new WeakMap();
const symbol = Symbol("key");
outer.set(key, new WeakMap([[key, ["inner"]]])).set(symbol, ["symbol"]);
key.set(key, ["self"]);
seen.add(key).add({});
for (const collect of [() => churn(3), fillOldGeneration]) {
  collect();
  console.log(outer.get(key).get(key), key.get(key), outer.get(symbol), seen.has(key));
}
console.log(seen.delete(key), seen.has(key), outer.delete({}), outer.has(key));
