// parallel: must
// Fractions are added by group, to each kind of place that rounds them in its own way.
const doubles = new Float64Array(8), singles = new Float32Array(5), shorts = new Int16Array(3);
const plain = [0, 0.5, 1], box = { total: 0 };
for (let i = 0; i < 4000; i++) { // hot
  const x = Math.sqrt(i);
  doubles[i & 7] += x;
  singles[i % 5] -= x / 3;
  shorts[i % 3] += x * 1.7;
  plain[i % 3] += x;
  box.total += x / 9;
}
console.log(doubles.join(), singles.join(), shorts.join(), plain.join(), box);
