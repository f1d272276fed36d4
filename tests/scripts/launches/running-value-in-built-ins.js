// parallel: any
// Built-ins must never take a fold's token for a number.
const zeros = [], rounded = [], members = new Set(), table = new Map();
let count = 1, total = 0.5;
for (let i = 0; i < 300; i++) {
  count += i % 3;
  zeros[i] = Math.clz32(count);
}
for (let i = 0; i < 300; i++) {
  total += i / 3;
  rounded[i] = Math.fround(total);
}
for (let i = 0; i < 300; i++) members.add(i % 200);
for (let i = 0; i < 300; i++) table.set(i % 50, (table.get(i % 50) ?? 0) + i);
console.log(zeros.slice(-3), rounded.slice(-3), members.size, table.get(7));
