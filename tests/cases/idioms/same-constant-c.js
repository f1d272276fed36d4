// parallel: any
// A search step tests that a neighbour has no level yet and then gives it the next level, which is the same for all.
// Iterations read what earlier ones wrote, so how much of the loop is split depends on timing.
const NODES = 9000, DEPTH = 4;
const level = Int32Array.from({ length: NODES }, (_, v) => (v % 3 ? -1 : DEPTH));
const frontier = Array.from({ length: NODES / 3 }, (_, n) => n * 3);
const state = { grew: false };
for (let n = 0; n < frontier.length; n++) { // hot
  for (let e = 1; e <= 3; e++) {
    const w = (frontier[n] * frontier[n] * e + (n >> 1) + e * 977) % NODES;
    if (level[w] === -1) { level[w] = DEPTH + 1; state.grew = true; }
  }
}
console.log(digest(level), state.grew);
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
