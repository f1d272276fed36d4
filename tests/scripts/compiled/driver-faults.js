// parallel: must
// NVIDIA's driver has compiled each of these wrongly. The operands come out of arrays, as boxed values.
const count = 2000;
const lefts = Array.from({ length: count }, (_, i) => Math.imul(i, 0x9e3779b1) >> 22);
const rights = Array.from({ length: count }, (_, i) => Math.imul(i, 0x85ebca6b) >> 22);
const naturals = Array.from({ length: count }, (_, i) => i);
const table = Int32Array.from({ length: 64 }, (_, i) => i + 1);
// Few indexes are negative, so that compiled code guards against them.
const indexes = Array.from({ length: count }, (_, i) => (i % 997 === 500 ? -1 : i % 80));

const results = new Array(count).fill(0);
for (let i = 0; i < count; i++) { // hot
  const [left, right, natural, index] = [lefts[i], rights[i], naturals[i], indexes[i]];
  const oddTenth = (((natural * (natural % 2)) >>> 0) / 10) | 0;
  const distance = Math.max(Math.abs(left), right);
  const entry = index < table.length ? (table[index] ?? 99) : 0;
  results[i] = oddTenth + 1000 * distance + 1000000 * entry;
}
console.log(results.reduce((hash, value) => (Math.imul(hash, 31) + value) | 0, 0));
