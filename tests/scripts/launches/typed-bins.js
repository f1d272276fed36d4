// parallel: must
// Bins that wrap, clamp or round after every term.
const wrapping = new Int8Array(5), clamped = new Uint8ClampedArray(5), single = new Float32Array(5);
for (let i = 0; i < 3000; i++) { // hot
  wrapping[i % 5] += i;
  clamped[i % 5] += (i % 11) * 20 - 97;
  single[i % 5] += i / 7;
}
console.log(wrapping, clamped, single);
