// parallel: must on the CPU
// A closure holds a generator whose state grows by a constant and is then scrambled, drawn twice in each iteration.
function seeded(state) {
  return () => {
    state = (state + 0x5bd1e9a7) | 0;
    let z = Math.imul(state ^ (state >>> 14), 0x2c9277b5);
    z = Math.imul(z ^ (z >>> 9), state | 1);
    return ((z ^ (z >>> 16)) >>> 0) / 2 ** 32;
  };
}
const random = seeded(2024);
const radii = new Float64Array(4000);
let inside = 0;
for (let n = 0; n < radii.length; n++) { // hot
  const x = random(), y = random();
  radii[n] = x * x + y * y;
  if (radii[n] < 1) inside++;
}
console.log(inside, digest(radii), random());
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
