// Moves and copies at every alignment, and on both sides of the lengths where the method changes.
const digest = (list) => Array.from(list).reduce((hash, it) => (hash * 31 + (it ?? -1)) | 0, 0);
const counting = (length) => Uint8Array.from({ length }, (_, i) => i * 7 + 3);

for (const count of [3, 15, 16, 17, 40]) {
  const hashes = [];
  for (let to = 0; to < 9; to++) {
    for (let from = 0; from < 9; from++) {
      const [apart, overlapping, source] = [counting(50), counting(50), counting(from + count)];
      apart.set(source.subarray(from), to);
      overlapping.set(overlapping.subarray(from, from + count), to);
      hashes.push(digest(apart), digest(overlapping), digest(source.slice(from)));
    }
  }
  console.log(count, digest(hashes));
}
const repeating = counting(60);
repeating.constructor = { [Symbol.species]: function () { return new Uint8Array(repeating.buffer, 3); } };
console.log(repeating.slice(0, 40).join());

for (const length of [16, 17, 18, 512, 513, 514, 1100]) {
  const array = Array.from({ length }, (_, i) => i);
  delete array[9];
  array.splice(1, 0, -5, -6);
  console.log(length, digest(array), digest(array.copyWithin(7, 2)), 16 in array, 11 in array);
}

const sparse = [];
for (let i = 0; i < 6; i++) sparse[2 ** 31 - 3 + i] = i;
Object.defineProperty(sparse, 2 ** 31 - 2, { configurable: false });
console.log(sparse.pop(), sparse.pop(), Reflect.set(sparse, "length", 2 ** 31 - 3), Object.keys(sparse));

// Records are copied by their slots, unless something could tell.
const record = { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6 };
const watching = Object.create({ set e(value) { console.log("set", value); } });
console.log(Object.assign({}, record), Object.assign(watching, record), Object.entries(record).join());
console.log(JSON.stringify(record, (key, value) => (key === "b" && delete record.c, value)));
Object.defineProperty(String.prototype, Symbol.toStringTag, { get() { "use strict"; return typeof this + this; } });
console.log(Object.prototype.toString.call("!"), Object.prototype.toString.call(1));
