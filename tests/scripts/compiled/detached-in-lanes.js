// parallel: must
// One loop is launched before any buffer is detached, and again after.
const COUNT = 9000;
const hashOf = (array) => array.reduce((hash, x) => (hash * 31 + x) | 0, 0);

function mix(from, to) {
  for (let i = 0; i < COUNT; i++) { // hot
    let x = (from[i] ?? 5) + from.length + i;
    for (let k = 0; k < 12; k++) x = (Math.imul(x, 31) + k) | 0;
    to[i] = x;
  }
}
const [a, b] = [new Float64Array(COUNT), new Float64Array(COUNT)];
mix(a, b);
mix(b, a);
mix(a, b);
// Its latest contents may be on the GPU alone.
const moved = new Float64Array(b.buffer.transfer());
mix(b, a);
console.log(hashOf(a), hashOf(moved));
mix(a, b);
console.log(b.length, hashOf(moved));
mix(moved, a);
console.log(hashOf(new Float64Array(a.buffer.transfer(8 * 8500))));

// An iteration that detaches runs in its turn, and only later ones see it.
const [shared, seen] = [new Int32Array(3000).fill(2), new Int32Array(3000)];
for (let i = 0; i < seen.length; i++) {
  if (i === 1700) shared.buffer.transfer();
  let x = shared[i] ?? -1;
  for (let k = 0; k < 20; k++) x = (x * 3 + shared.length) | 0;
  seen[i] = x;
}
console.log(hashOf(seen));

const rows = Array.from({ length: 2000 }, (_, i) => Uint8Array.of(i, 1, 2));
rows[1234].buffer.transfer();
try {
  rows.forEach((row, i) => {
    let sum = 0;
    for (const x of row) sum += x;
    seen[i] = sum;
  });
} catch (error) {
  console.log(error.message, hashOf(seen));
}
