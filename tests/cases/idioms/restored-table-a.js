// parallel: must on the CPU
// Each iteration sets bits in a module-level table of letter masks, matches with them, and clears the same entries.
const masks = new Int32Array(128);
function occurrences(pattern, text) {
  for (let p = 0; p < pattern.length; p++) masks[pattern.charCodeAt(p)] |= 1 << p;
  let state = 0, score = 0;
  for (let t = 0; t < text.length; t++) {
    state = ((state << 1) | 1) & masks[text.charCodeAt(t)];
    score += state;
  }
  for (let p = 0; p < pattern.length; p++) masks[pattern.charCodeAt(p)] = 0;
  return score;
}
const patterns = Array.from({ length: 2500 }, (_, n) => (n * 7919 + 40000).toString(7));
const TEXT = '3102645501236640125334610245506132';
const scores = new Array(patterns.length).fill(0);
for (let n = 0; n < patterns.length; n++) { // hot
  scores[n] = occurrences(patterns[n], TEXT);
}
console.log(digest(scores), digest(masks));
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
