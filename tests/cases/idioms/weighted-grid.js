// parallel: must on the CPU
// Fractional readings are added into the cells of a two-dimensional grid, and many readings share a cell.
const N = 6000, SIDE = 24;
const reading = Float64Array.from({ length: N }, (_, k) => ((k * 7919) % 1013) / 37 + 0.1);
const east = Uint8Array.from({ length: N }, (_, k) => (k * k + 3 * k) % 997 % SIDE);
const north = Uint8Array.from({ length: N }, (_, k) => (k * 131 + (k >> 4)) % SIDE);
const grid = Array.from({ length: SIDE }, () => new Float64Array(SIDE));
for (let k = 0; k < N; k++) { // hot
  grid[north[k]][east[k]] += reading[k];
}
console.log(grid[0][0], digest(grid.flatMap((row) => [...row])));
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
