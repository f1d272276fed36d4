// parallel: must
// Keys come in order, inherited ones too, and one that an earlier turn deleted is skipped.
const stock = Object.create({ inherited: { count: 1 } });
for (let n = 0; n < 1500; n++) stock[n % 3 ? `item${n}` : n] = { count: n };
const seen = [];
let total = 0;
for (const key in stock) { // hot
  if (key === "item1400") delete stock.item1450;
  if (key.endsWith("7")) continue;
  stock[key].count *= key.length;
  total += stock[key].count / 7;
  seen.push(key);
}
console.log(total, seen.length, seen.includes("item1450"), seen.slice(448, 452), seen.slice(-2));
