// parallel: must on the CPU
// Each iteration starts its own new element of an empty array at zero and then adds into it in an inner loop.
const ROWS = 2500;
const weights = Array.from({ length: ROWS }, (_, r) => Array.from({ length: 10 }, (_, c) => ((r * 7 + c * c) % 23) / 7));
const totals = [];
for (let row = 0; row < ROWS; row++) { // hot
  totals[row] = 0;
  for (let c = 0; c < 10; c++) totals[row] += weights[row][c] / (c + 1);
}
console.log(digest(totals));
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
