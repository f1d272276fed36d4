// parallel: must
// A later run of a nest has another step than the one that its code was compiled for.
function stamp(grid, stride) {
  for (let y = 0; y < 6; y++) { // hot
    for (let x = 0; x < 600 * stride; x += stride) {
      let v = x + y;
      for (let k = 0; k < 40; k++) v = (Math.imul(v, 31) + k) | 0;
      grid[y * 1800 + x] = v;
    }
  }
}
const grid = new Int32Array(6 * 1800);
function show(stride) {
  grid.fill(0);
  stamp(grid, stride);
  console.log(grid.reduce((hash, value) => (Math.imul(hash, 31) + value) | 0, 0));
}
show(1);
show(1);
show(1);
show(3);
show(3);
show(2);
