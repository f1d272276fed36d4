// `Math.f16round`, `Float16Array` and the `DataView` methods for half precision.
const edges = [0, -0, NaN, -Infinity, 0.1, 2049, 2051, 65504, 65519.99, 65520, 5e-324, "1.337"];
const least = 1 / 16777216;
edges.push(least / 2, least / 2 + least / 1e9, -least / 3, 1023.5 * least, 1.00048828125 + 1e-15);
console.log(edges.map(Math.f16round));

// A sample of all the bits, and the numbers halfway to their neighbours.
const view = new DataView(new ArrayBuffer(4));
let hash = 0;
for (let bits = 0; bits < 65535; bits += 37) {
  view.setUint16(0, bits);
  view.setUint16(2, bits + 1, true);
  const [low, high] = [view.getFloat16(0), view.getFloat16(2, true)];
  if (Number.isNaN(low + high)) continue;
  view.setFloat16(0, low, true);
  view.setFloat16(2, (low + high) / 2);
  hash = Math.imul(hash ^ view.getInt32(0), 16777619) + ((low * 4096) | 0);
}
console.log(hash);

const halves = Float16Array.of(1.1, NaN, -0, 0, -7e4, 3);
console.log(halves, halves.toSorted(), new Uint16Array(halves.buffer, 0, 1), halves[6]);
console.log(
  halves.subarray(2).map((n) => n / 3),
  new Float32Array(halves),
  [...halves.slice(-1)],
);
console.log(
  new Float16Array(40).fill(0.3, 1).reduce((a, b) => a + b),
  Float16Array.BYTES_PER_ELEMENT,
);

// Neighbours share a word, and lanes write them side by side.
const roots = new Float16Array(3000);
for (let i = 0; i < roots.length; i++) roots[i] = Math.sqrt(i);
for (let i = 0; i < 3000; i++) roots[i % 3] += 0.7;
console.log(
  roots.reduce((sum, n, i) => sum + n * i),
  roots.slice(0, 4),
);
