// parallel: must on the CPU
// Points add their coordinates to sums[label][d] with 16 labels, so the sums lie in 16 separate arrays.
const N = 3000, K = 16, D = 3;
const points = Array.from({ length: N }, (_, n) => [((n * 37) % 101) / 7, ((n * n) % 89) / 3, ((n * 11) % 53) / 9]);
const centres = points.slice(20, 20 + K);
const sums = Array.from({ length: K }, () => new Array(D).fill(0));
const sizes = new Array(K).fill(0);
for (let n = 0; n < N; n++) { // hot
  let label = 0, least = Infinity;
  for (let c = 0; c < K; c++) {
    let gap = 0;
    for (let d = 0; d < D; d++) gap += (points[n][d] - centres[c][d]) * (points[n][d] - centres[c][d]);
    if (gap < least) { least = gap; label = c; }
  }
  for (let d = 0; d < D; d++) sums[label][d] += points[n][d];
  sizes[label]++;
}
console.log(sizes.join(' '), digest(sums.flat()));
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
