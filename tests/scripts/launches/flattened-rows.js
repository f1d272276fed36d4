// parallel: must
// Outer iterations park, and their inner loops fill rows, a shared list and a count.
function churn(seed) {
  for (let turn = 0; turn < 40; turn++) seed = (seed * 31 + turn) % 1009;
  return seed;
}
const rows = [], rare = [];
let odd = 0;
for (let y = 0; y < 12; y++) { // hot
  const row = [y];
  rare.push("row " + y);
  for (let x = 0; x < 150 + y; x++) {
    const value = churn(x * y);
    row.push(value);
    if (value % 2) odd++;
    if (value < 4) rare.push(x);
  }
  rows.push({ length: row.length, last: row.at(-1) });
}
console.log(odd, rare.join(), rows);
