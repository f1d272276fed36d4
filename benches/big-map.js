// Maps 200 million doubles to as many more: 3.2 GB, which is more than one binding of any GPU holds.
// Run it with `--parallel --device gpu --explain`. It prints what node prints. Argument: the length.
const length = Number(process.argv[2] ?? 200e6);

const xs = new Float64Array(length);
for (let i = 0; i < length; i++) xs[i] = i / 7;

const start = performance.now();
const ys = xs.map((x) => Math.sqrt(x) * 3 + 1);
console.error("kernel_ms", performance.now() - start);

let hash = 0;
for (let i = 0; i < length; i++) hash ^= Math.imul(ys[i] * 65536, 2 * i + 1);
console.log(hash, ys[0], ys[length >> 1], ys[length - 1]);
