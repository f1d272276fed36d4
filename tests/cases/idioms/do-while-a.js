// parallel: must on the CPU
// A do-while loop tests ++i against a bound at the bottom.
const N = 3000;
const roots = new Float64Array(N);
let i = 0;
do { // hot
  let guess = i + 1;
  for (let k = 0; k < 16; k++) guess = (guess + (i + 1) / guess) / 2;
  roots[i] = guess;
} while (++i < N);
console.log(digest(roots), i);
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
