// What a launch costs, and how far its results are from exact ones. Run it with and without
// `--fast` and `LATERAL_SOFT_FLOAT=1`:
//   lateral run benches/precision.js --parallel --device gpu -- [SIZE]

const size = Number(process.argv[2] ?? 1024);
const count = size * size;
const SAMPLES = 2000;
const ROUNDS = 3;

// A loop that tests with `!==` is never split, so it is exact unless it runs inside a lane.
const [a, b] = [new Float64Array(count), new Float64Array(count)];
for (let i = 0; i !== count; i++) a[i] = b[count - 1 - i] = ((i * 7919) % 1009) / 1009;

/** @param {number} cell */
function product(cell) {
  const column = cell % size;
  let sum = 0;
  for (let k = 0; k !== size; k++) sum += a[cell - column + k] * b[k * size + column];
  return sum;
}

/** @param {number} pixel */
function escapeTime(pixel) {
  const re = (3 * (pixel % size)) / size - 2;
  const im = (2.4 * pixel) / count - 1.2;
  let [x, y, steps] = [0, 0, 1];
  for (; steps !== 2000 && x * x + y * y <= 4; steps++) {
    const next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  return steps;
}

/**
 * @param {(index: number) => number} exact
 * @param {(results: Float64Array) => void} fill each has a loop of its own
 */
function measure(exact, fill) {
  const results = new Float64Array(count);
  let ms = Infinity;
  for (let round = 0; round !== ROUNDS; round++) {
    const start = performance.now();
    fill(results);
    ms = Math.min(ms, performance.now() - start);
  }
  let [worst, differing] = [0, 0];
  for (let sample = 0, seed = 1; sample !== SAMPLES; sample++) {
    seed = (seed * 48271) % 2147483647;
    const error = Math.abs(results[seed % count] / exact(seed % count) - 1);
    worst = Math.max(worst, error);
    if (error !== 0) differing++;
  }
  const errors = `${differing} of ${SAMPLES} differ, by at most ${worst.toExponential(1)}`;
  console.log(`${exact.name}: ${ms.toFixed(1)} ms; ${errors}`);
}

measure(product, (results) => {
  for (let i = 0; i < count; i++) results[i] = product(i);
});
measure(escapeTime, (results) => {
  for (let i = 0; i < count; i++) results[i] = escapeTime(i);
});
