// parallel: must
// Each iteration has a stream of its own. Chance alone fails a check less than once in 10^9 runs.
const STREAMS = 4096;
const DRAWS = 8;
const LIMIT = 7;

function fill(numbers) {
  for (let i = 0; i < STREAMS; i++) { // hot
    for (let k = 0; k < DRAWS; k++) numbers[i * DRAWS + k] = Math.random();
  }
  return numbers;
}

// How many standard deviations the mean product of numbers this far apart is from 0.
function correlation(left, right, distance) {
  let sum = 0;
  for (let i = distance; i < left.length; i++) sum += (left[i] - 0.5) * (right[i - distance] - 0.5);
  return Math.abs((12 * sum) / Math.sqrt(left.length - distance));
}

// The same for chi-squared over a grid of neighbouring streams' numbers.
function unevenness(numbers) {
  const cells = new Array(256).fill(0);
  let pairs = 0;
  for (let i = 0; i + DRAWS < numbers.length; i += i % DRAWS === DRAWS - 1 ? DRAWS + 1 : 1, pairs++) {
    cells[Math.floor(numbers[i] * 16) * 16 + Math.floor(numbers[i + DRAWS] * 16)]++;
  }
  const expected = pairs / 256;
  const chiSquared = cells.reduce((sum, count) => sum + (count - expected) ** 2 / expected, 0);
  return Math.abs(chiSquared - 255) / Math.sqrt(2 * 255);
}

const first = fill(new Float64Array(STREAMS * DRAWS));
const between = [Math.random(), Math.random()];
const second = fill(new Float64Array(STREAMS * DRAWS));
console.log("in range", first.every((x) => x >= 0 && x < 1));
console.log("in one stream", correlation(first, first, 1) < LIMIT);
console.log("between streams", [1, 2, 32].every((gap) => correlation(first, first, gap * DRAWS) < LIMIT));
console.log("between launches", correlation(first, second, 0) < LIMIT);
console.log("even", unevenness(first) < LIMIT + 2);

const all = Float64Array.from([...first.subarray(-64), ...between, ...second.subarray(0, 64)]);
console.log("none repeats", new Set(all).size === all.length);
