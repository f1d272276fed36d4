// tier: compiled
// Operations that have only given small ints meet overflow, -0, NaN and unsigned results.
const results = new Float64Array(10);
function operate(a, b) {
  results[0] = a + b;
  results[1] = a * b;
  results[2] = -a;
  results[3] = a % b;
  results[4] = Math.abs(a);
  results[5] = a >>> b;
  results[6] = (a >>> 0) * 65537 + 1;
  results[7] = Math.floor(a / b);
  results[8] = Math.min(a, b) - 1;
  results[9] = (a & 0xffff) << 16;
}
const least = -(2 ** 31), most = 2 ** 31 - 1;
const edges = [[most, 1], [least, -1], [0, -5], [-6, 3], [5, 0], [-1, 32], [most, most], [0.5, -0]];
const rows = [];
for (let i = -2000; i < edges.length; i++) { // hot
  const pair = i < 0 ? [-i, (i & 7) + 1] : edges[i];
  operate(pair[0], pair[1]);
  if (i >= -1) rows.push(results.slice());
}
while (rows.length > 0) console.log(...rows.shift());
