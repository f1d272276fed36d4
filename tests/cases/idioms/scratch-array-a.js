// parallel: must on the CPU
// A callee fills all of a module-level Int32Array before it reads any of it.
const schedule = new Int32Array(24);
function stir(block) {
  for (let t = 0; t < 4; t++) schedule[t] = Math.imul(block + t, 0x2f0b4c47);
  for (let t = 4; t < 24; t++) schedule[t] = (schedule[t - 1] ^ (schedule[t - 4] >>> 5)) + schedule[t - 3];
  let h = 0;
  for (let t = 23; t >= 0; t--) h = (Math.imul(h, 33) + schedule[t]) | 0;
  return h;
}
const out = new Int32Array(3000);
for (let block = 0; block < out.length; block++) { // hot
  out[block] = stir(block);
}
console.log(digest(out), digest(schedule));
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
