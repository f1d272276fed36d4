// tier: compiled
// A NaN from a typed array may have any bits, among them those of a tagged value. It must stay a
// number through arithmetic, calls, stores, suspensions and exits.
const doubles = new Float64Array(400).fill(1.5);
const singles = new Float32Array(400).fill(1.5);
const [halves, singleBits] = [new Uint32Array(doubles.buffer), new Uint32Array(singles.buffer)];
const view = new DataView(doubles.buffer);
for (let i = 100; i < 400; i++) {
  const high = [0xffffffff - (i >> 3), 0xfff80000 + (i << 10), 0xfff00001 + (i >> 3), 0x7fffffff - (i >> 3), 0xffffffff - (i % 16)][i % 5];
  halves.set([i, high], 2 * i);
  singleBits[i] = i & 1 ? 0xffffffff - (i >> 3) : 0x7f800000 + i;
}
const passes = Array.from({ length: 9 }, (_, n) => new Function("x", `return x; // ${n}`));
function* echo() {
  for (let i = 0; ; i++) {
    const held = doubles[i];
    yield 0;
    yield held;
  }
}
const echoes = echo();
const box = { value: 0 };
let captured = 0;
const readCaptured = () => captured;
const counts = new Map();
function note(value) {
  const key = `${typeof value} ${value}`;
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
for (let i = 0; i < 400; i++) { // hot
  const [double, single] = [doubles[i], singles[i]];
  box.value = double;
  captured = -double;
  echoes.next();
  const results = [
    double, single, -single, double + 0, double * 1, single / 1, double % 2, Math.abs(double), Math.min(double, 2),
    Math.max(single, 0), Math.floor(double), Math.sqrt(double), Math.fround(double), +double, box.value, readCaptured(),
    passes[i % 9](double), echoes.next().value, view.getFloat64(8 * i, true), doubles.at(i), i & 1 ? double : "text",
  ];
  results.forEach(note);
  if (i % 90 === 89) note(Object.is(double, NaN) && [NaN].includes(single) && new Set([NaN]).has(double));
}
console.log(counts);
