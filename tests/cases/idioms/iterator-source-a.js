// parallel: must on the CPU
// A generator function yields the pairs that a for-of loop works on, and counts what it has handed out.
let handedOut = 0;
function* pairs(size) {
  for (let a = 1; a <= size; a++) for (let b = a; b <= size; b++) { handedOut++; yield [a, b]; }
}
function settle(a, b) {
  for (let k = 0; k < 12; k++) [a, b] = [(a + b) / 2, Math.sqrt(a * b)];
  return a;
}
const means = [];
const source = pairs(70);
for (const [a, b] of source) { // hot
  means.push(settle(a, b));
}
console.log(means.length, digest(means), handedOut, source.next().done);
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
