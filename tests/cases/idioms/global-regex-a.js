// parallel: must on the CPU
// Each iteration runs a shared g-flag expression with exec until it fails, which puts lastIndex back to zero.
const PAIR = /([a-z]+)=(\d+)/g;
const lines = Array.from({ length: 2000 }, (_, n) => `id=${n} skip size=${(n * 37) % 500}` + (n % 3 ? '' : ` retry=${n % 7}`));
const weights = new Array(lines.length).fill(0);
for (let n = 0; n < lines.length; n++) { // hot
  let found, weight = 0;
  while ((found = PAIR.exec(lines[n])) !== null) weight += found[1].length * Number(found[2]) + PAIR.lastIndex;
  weights[n] = weight;
}
console.log(digest(weights), PAIR.lastIndex);
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
