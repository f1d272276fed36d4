// parallel: must on the CPU
// Results are counted in a Map with get and set, and the order of first appearance is kept.
function chainLength(n) {
  let steps = 0;
  for (; n > 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}
const tally = new Map();
for (let n = 1; n <= 3000; n++) { // hot
  const k = chainLength(n);
  tally.set(k, (tally.get(k) || 0) + 1);
}
console.log(tally.size, digest([...tally].flat()));
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
