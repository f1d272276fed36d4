// tier: compiled
// A guess fails three inlined frames deep, while each frame holds objects that were never allocated.
// They must come back with their contents, their cycles and their identity.
const kept = [];
function inner(pair, odd, bump) {
  const list = [pair.left, pair.right, pair];
  bump();
  const product = pair.left.value * odd;
  if (typeof odd !== "number") kept.push(list, bump);
  list[0].value += 1;
  return product + list[1].value;
}
function middle(cell, odd) {
  let count = 0.5;
  const pair = { left: cell, right: cell, self: null };
  pair.self = pair;
  const result = inner(pair, odd, () => ++count);
  return result + count + (pair.self.left === cell ? cell.value : NaN);
}
function outer(i, odd, ...rest) {
  const cell = { value: i };
  return middle(cell, odd) + cell.value + rest[0].value + rest.length;
}
const odds = new Array(400).fill(2);
Object.assign(odds, { 60: 2.5, 120: "3", 180: 2 ** 31, 240: { valueOf: () => 4 }, 300: null, 360: true });
let sum = 0;
for (let i = 0; i < 400; i++) { // hot
  const extra = { value: i / 4 };
  sum += outer(i, odds[i], extra, extra) + extra.value;
}
console.log(sum);
for (let at = 0; at < kept.length; at += 2) {
  const [left, right, pair] = kept[at];
  console.log(left, left === right, pair.self === pair, pair.left === left, kept[at + 1]());
}

// The object of the last turn is still alive when this turn's is made at the same place.
function chain(values) {
  let before = { n: 0 };
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    const now = { n: before.n + values[i] };
    total += now.n - before.n;
    before = now;
  }
  return [total, before];
}
console.log(chain(odds.slice(0, 60)), chain(odds.slice(0, 100)), chain(odds.slice(0, 125)));
