// parallel: must
// Sums, extremes and a selection with a follower, all in captured variables.
const values = Array.from({ length: 3000 }, (_, i) => ((i * 7919) % 1013) / 4);
function summarise() {
  let sum = 0.1, count = 0, best = -1, bestAt = -1, last = null;
  values.forEach((value, i) => { // hot
    sum += value / 3;
    if (value > 200) count++;
    if (value >= best) { best = value; bestAt = i; }
    if (i % 7 === 3) last = { i };
  });
  return { sum, count, best, bestAt, last };
}
console.log(summarise());
