// parallel: must
// The inner iterations depend on each other only late, so the nest is launched whole.
function churn(seed) {
  for (let turn = 0; turn < 40; turn++) seed = (seed * 31 + turn) % 1009;
  return seed;
}
const width = 140, grid = new Int32Array(70 * width);
for (let y = 0; y < 70; y++) { // hot
  for (let x = 0; x < width; x++) {
    grid[y * width + x] = churn(x + y) + (x === 100 ? grid[y * width + 20] : 0);
  }
}
console.log(grid.reduce((hash, cell) => (hash * 33 + cell) % 1000003, 0));
