// Every bit of the transcendental functions, over all magnitudes and the edges between methods.
// An argument gives the number of rounds, each of which adds 7 inputs and their negations.
const bits = new Float64Array(1);
const words = new Int32Array(bits.buffer);
function mix(hash, x) {
  if (x !== x) return (hash + 1) | 0;
  bits[0] = x;
  hash = Math.imul(hash ^ words[0], 0x2c1b3c6d);
  hash = Math.imul(hash ^ (hash >>> 15) ^ words[1], 0x297a2d39);
  return hash ^ (hash >>> 13);
}

let seed = 1;
function next() {
  seed = (Math.imul(seed, 1664525) + 1013904223) | 0;
  return seed ^ (seed >>> 15);
}
function fromWords(high, low) {
  words[0] = low;
  words[1] = high;
  return bits[0];
}

const inputs = [
  0,
  5e-324,
  1e-310,
  0.5,
  1,
  2,
  3,
  22,
  709.7822265625,
  710.4,
  745.1,
  1e300,
  Infinity,
  NaN,
];
const edgeCount = inputs.length;
const rounds = Number(process.argv[2] ?? 150);
for (let i = 1; i <= rounds; i++) {
  inputs.push(fromWords(next() & 0x7fefffff, next()));
  inputs.push(fromWords(0x3c000000 + (next() & 0x7ffffff), next()));
  inputs.push((next() >>> 0) / 4294967296, (next() >>> 0) / 1e8, i);
  inputs.push(1 + next() / 4e18, (i * i * i * Math.PI) / 2);
}

const unary =
  "exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh cbrt";
for (const name of unary.split(" ")) {
  let hash = 0;
  for (const x of inputs) hash = mix(mix(hash, Math[name](x)), Math[name](-x));
  console.log(name, hash);
}

const binary = {
  pow: Math.pow,
  power: (a, b) => a ** b,
  atan2: Math.atan2,
  hypot: Math.hypot,
  remainder: (a, b) => a % b,
};
for (const name in binary) {
  let hash = 0;
  const visit = (a, b) => {
    for (const x of [a, -a]) hash = mix(mix(hash, binary[name](x, b)), binary[name](x, -b));
  };
  for (let i = 0; i < edgeCount; i++)
    for (let j = 0; j < edgeCount; j++) visit(inputs[i], inputs[j]);
  for (const x of inputs) visit(x, inputs[(next() >>> 0) % inputs.length]);
  console.log(name, hash);
}
console.log(Math.exp(1) === Math.E, Math.log10(1000), Math.log2(8), 2 ** -1074, Math.sin(1e22));
