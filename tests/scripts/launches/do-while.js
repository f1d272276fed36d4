// parallel: must
// The first turn comes before the whole test, and `continue` goes to the test.
const out = new Int32Array(2000);
let i = 0, tests = 0, sum = 0;
do { // hot
  if (i % 7 === 3) continue;
  out[i] = i * i;
  sum += i / 3;
} while (++i < out.length && i !== 1990);
let left = 900;
do out[left] += left; while (left--);
let once = 5;
do sum += once; while (++once < 0 && tests++);
console.log(i, tests, sum, left, once, out.reduce((hash, cell) => (hash * 33 + cell) % 1000003, 0));
