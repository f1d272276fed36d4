// parallel: must
// Large arrays stay with the device across launches, undone launches and collections.
let cells = new Array(10000).fill(1);
const bytes = new Uint8Array(80000);
for (let round = 0; round < 4; round++) {
  cells = cells.map((cell, i) => (i % 1000 ? (cell.value ?? cell) + i : { value: round })); // hot
  for (let i = 0; i < 10000; i++) {
    if (i === 9000 - round) break;
    bytes[i * 8] += i;
  }
  let garbage, made = 0;
  do garbage = new Array(5000); while (++made !== 500 && garbage);
}
console.log(cells[9999], cells[9000], bytes[71968], bytes[71992], bytes[72000]);
