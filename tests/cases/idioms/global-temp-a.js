// parallel: must
// A called function forgets to declare its counter and its total, so both are implicit globals.
/* global total:writable, d:writable */
function divisorSum(n) {
  total = 0;
  for (d = 1; d * d <= n; d++) {
    if (n % d === 0) total += d * d === n ? d : d + n / d;
  }
  return total;
}
const sums = new Int32Array(3000);
for (let n = 0; n < sums.length; n++) { // hot
  sums[n] = divisorSum(n + 1);
}
console.log(digest(sums), d, total);
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
