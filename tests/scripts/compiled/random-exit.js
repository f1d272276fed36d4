// The iteration that leaves a split loop runs again on the spine, and must leave it there too.
// If it drew other numbers the second time, the loops would run far longer.
const RUNS = 150;
const MEAN = 400;

function turnsUntilLuck() {
  let i = 0;
  for (; i < 20000; i++) {
    if (Math.random() < 1 / MEAN) break;
  }
  return i;
}

let total = 0;
let runs = 0;
do total += turnsUntilLuck();
while (++runs < RUNS);
// The bounds are over six standard deviations away.
console.log(total / RUNS > 0.55 * MEAN, total / RUNS < 1.6 * MEAN);
