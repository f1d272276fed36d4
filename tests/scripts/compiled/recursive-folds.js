// parallel: must
// A recursive function adds to a captured count and to bins. The terms of its rare branch, which
// the interpreter runs in the middle of a compiled iteration, must not be lost.
let count = 0;
const bins = new Int32Array(4);
function descend(depth, i) {
  if (depth > 0) return descend(depth - 1, i);
  if (i % 1000 === 777) count += [i, i].length * 100000;
  count++;
  bins[i & 3]++;
}
for (let i = 0; i < 4000; i++) descend(2, i); // hot
console.log(count, bins);
