// parallel: must
// Comparisons with a running extreme, in an inner loop, in a conditional, and with a follower.
const score = (i, k) => ((i * 7919 + k * 104729) % 1013) / 7;
let best = -1, bestAt = -1, least = Infinity;
for (let i = 0; i < 700; i++) { // hot
  for (let k = 0; k < 5; k++) {
    const x = score(i, k);
    if (x > best) { best = x; bestAt = i; }
  }
  const y = i === 650 ? NaN : score(i, 9) + 1;
  least = y < least ? y : least;
}
console.log(best, bestAt, least);
