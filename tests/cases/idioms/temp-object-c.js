// parallel: must on the CPU
// A shared matrix object keeps its numbers in a Float32Array, and each iteration resets it and then changes it in place.
class Frame {
  constructor() { this.m = new Float32Array(6); }
  copy(other) { for (let e = 0; e < 6; e++) this.m[e] = other.m[e]; return this; }
  shift(x, y) { const m = this.m; m[4] += m[0] * x + m[2] * y; m[5] += m[1] * x + m[3] * y; return this; }
  grow(k) { for (let e = 0; e < 4; e++) this.m[e] *= k; return this; }
}
const camera = new Frame(), spare = new Frame();
camera.m.set([0.8, 0.6, -0.6, 0.8, 12, -7]);
const corners = new Float64Array(6000);
for (let n = 0; n < 3000; n++) { // hot
  const { m } = spare.copy(camera).shift(n % 61, n % 47).grow(1 + n % 5 / 10);
  corners[2 * n] = m[0] + m[2] + m[4];
  corners[2 * n + 1] = m[1] + m[3] + m[5];
}
console.log(digest(corners), digest(spare.m));
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
