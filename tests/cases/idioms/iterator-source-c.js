// parallel: must on the CPU
// A hand-written range object with its own next method is the source of a for-of loop.
class Range {
  constructor(from, to) { this.at = from; this.to = to; }
  [Symbol.iterator]() { return this; }
  next() { return this.at < this.to ? { value: this.at++, done: false } : { value: undefined, done: true }; }
}
const range = new Range(2, 3002), smallest = new Int32Array(3002);
for (const n of range) { // hot
  let d = 2;
  while (d * d <= n && n % d) d++;
  smallest[n] = d * d > n ? n : d;
}
console.log(digest(smallest), range.at);
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
