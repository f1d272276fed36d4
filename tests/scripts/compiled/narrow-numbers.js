// parallel: must
// Sums that overflow only late, and every kind of single.
const count = 4000;
const singles = new Float32Array(count);
const bits = new Uint32Array(singles.buffer);
const edges = [0, 1, 0x7fffff, 0x800000, 0x3f800001, 0x7f7fffff, 0x7f800000, 0x7fc00000];
bits.forEach((_, i) => (bits[i] = edges[i % 8] | ((i & 8) << 28)));
const terms = Int32Array.from(bits, (_, i) => (i < 3900 ? i : 0x7fffffff - (i & 3)));

const results = new Float64Array(4 * count);
for (let i = 0; i < count; i++) { // hot
  const term = terms[i];
  results[4 * i] = (term + i) | 0;
  results[4 * i + 1] = (-1 - term - i) >>> 0;
  results[4 * i + 2] = (term + term) & -2;
  results[4 * i + 3] = singles[i];
}
console.log(Array.from(results.subarray(-64)));
console.log(results.reduce((hash, x, i) => (i % 4 === 3 ? hash : (Math.imul(hash, 31) + x) | 0), 0));
