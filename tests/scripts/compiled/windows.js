// parallel: must
// Each iteration keeps to its own three elements, until one reads a neighbour's: first one that is
// never written, and then one that is.
function hashOf(values) {
  let hash = 0, i = 0;
  do hash = (hash * 31 + values[i]) | 0;
  while (++i < values.length);
  return hash;
}
function update(values, count, strayAt) {
  for (let i = 0; i < count; i++) { // hot
    values[3 * i + 1] += values[3 * i + 2 - 3 * (i === strayAt)] + 1;
    if (i % 5 !== 0) values[3 * i + 2] = i & 127;
  }
  return hashOf(values);
}
const count = 12000;
console.log(update(new Int16Array(3 * count), count, -1));
console.log(update(new Int16Array(3 * count).fill(9), count, 11111));
console.log(update(new Int16Array(3 * count).fill(9), count, 11112));
console.log(update(new Int16Array(3 * count + 1).subarray(1), count, -1));
