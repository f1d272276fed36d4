// parallel: must on the CPU
// The running total is a small array that each iteration replaces with the sum of it and a new array.
const N = 3000;
const plus = (a, b) => a.map((v, d) => v + b[d]);
function moments(n) {
  let steps = 0, peak = n;
  for (let v = n; v > 1; steps++) { v = v % 2 ? 3 * v + 1 : v / 2; if (v > peak) peak = v; }
  return [steps, steps * steps, peak % 1000];
}
let total = [5, 0, -5];
for (let n = 1; n <= N; n++) { // hot
  total = plus(total, moments(n));
}
console.log(total.join(' '), digest(total));
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
