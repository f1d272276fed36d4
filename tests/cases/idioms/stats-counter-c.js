// parallel: must on the CPU
// A callee bumps a private counter and a depth gauge that goes up on entry and down on exit, and records the gauge's peak.
class Walker {
  #calls = 0; depth = 0; peak = 0;
  get calls() { return this.#calls; }
  divisor(a, b) {
    this.#calls++;
    this.peak = Math.max(this.peak, ++this.depth);
    const result = b === 0 ? a : this.divisor(b, a % b);
    this.depth--;
    return result;
  }
}
const walker = new Walker(), out = new Int32Array(3000);
for (let n = 0; n < out.length; n++) { // hot
  out[n] = walker.divisor(5000 + n * 13, 2310);
}
console.log(digest(out), walker.calls, walker.depth, walker.peak);
function digest(list) {
  const cell = new Float64Array(1), half = new Int32Array(cell.buffer);
  let h = list.length;
  for (const v of list) { cell[0] = v; h = Math.imul(h ^ half[0], 0x3d4d51cb) + half[1] | 0; h ^= h >>> 13; }
  return h >>> 0;
}
