// parallel: must on the CPU
// Each iteration starts with an uneven number of draws from a generator that has two words of state.
const generator = { high: 7, low: 11 };
function draw(limit) {
  const next = generator.high ^ (generator.low << 3) ^ (generator.low >>> 5);
  generator.high = generator.low;
  generator.low = next;
  return (next >>> 0) % limit;
}
function settle(values) {
  let hash = 0;
  for (let round = 0; round < 150; round++) {
    for (const value of values) hash = (Math.imul(hash, 31) + value + round) | 0;
  }
  return hash;
}
const results = [];
for (let n = 0; n < 400; n++) { // hot
  const values = [draw(1000), draw(1000), draw(1000)];
  while (draw(3) === 0) values.push(draw(50));
  results.push(settle(values));
  // One late iteration draws again after it has passed the state on.
  if (n === 333) results.push(draw(1000));
}
console.log(results.length, results.reduce((hash, it) => (Math.imul(hash, 33) + it) | 0), generator);
