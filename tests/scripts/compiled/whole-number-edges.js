// tier: compiled
// Each operation is compiled for small ints, and then meets overflow, -0, uint32 and the edge of 53 bits.
const operations = [
  "a + b", "a - b", "a * b", "a / b", "a % b", "-a", "++a", "--a", "a * 0", "0 - a", "a % 4", "a % -1", "a / 2",
  "(a / b) | 0", "(a % b) | 0", "(a * b) | 0", "(a + b) >>> 0", "a >>> b", "a << b", "~a >> b",
  "(a >>> 0) + (b >>> 0)", "(a >>> 0) * (b >>> 0)", "((a >>> 0) * (b >>> 10) + 1) % 1000003", "(a >>> 0) < b",
  "(a | 0) * (b | 0)", "((a | 0) * 4194305 + b) | 0", "(a | 0) * 4194304 + 1 + 1", "(a >>> 0) % (b >>> 0)",
  "Math.abs(a)", "Math.min(a, b)", "Math.max(a, -b)", "Math.floor(a / b)", "Math.round(a / 4)", "Math.ceil(a / 4)",
  "Math.trunc(a / 4)", "Math.imul(a, b)", "Math.clz32(a)", "a === b", "a * b === 0 ? 1 / (a * b) : 0",
];
const edges = [0, -0, 1, -1, -4, 32, 46341, 2 ** 31 - 1, -(2 ** 31), 2 ** 31, 2 ** 32 - 1, 2 ** 53 - 1, -(2 ** 53), 2 ** 63, NaN];
const float = new Float64Array(1);
const halves = new Int32Array(float.buffer);
function stir(hash, value) {
  float[0] = value === value ? value : 0.125;
  return Math.imul(Math.imul(hash ^ halves[0], 16777619) ^ halves[1] ^ (halves[1] >>> 16), 31) + 1;
}
for (const text of operations) {
  const operation = new Function("a", "b", `return ${text};`);
  let hash = 0;
  for (let i = 1; i < 30; i++) hash = stir(hash, operation(i * 4, 2)); // hot
  for (const a of edges) for (const b of edges) hash = stir(hash, operation(a, b));
  console.log(text, hash);
}

// The same inside one running loop.
let [up, down, product, wide, zero] = [2 ** 31 - 100, 100 - 2 ** 31, 1, 2 ** 53 - 300, 1];
for (let i = 0; i < 200; i++) {
  up++;
  down--;
  wide += 3;
  zero = (199 - i) * -1;
  if (i > 150) product *= 3;
}
console.log(up, down, product, wide, zero);
