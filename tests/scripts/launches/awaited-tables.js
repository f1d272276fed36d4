// parallel: must on the CPU
// Each lane in turn adds keys that it has made to a table, and finds those that others have made.
function work(n) {
  for (let turn = 0; turn < 600; turn++) n = (Math.imul(n, 31) + turn) | 0;
  return n;
}
const values = new Map(), groups = {};
let last, found = 0;
for (let i = 0; i < 500; i++) { // hot
  const key = { i }, value = work(i);
  found ^= values.get(last) ?? 1;
  values.set((last = key), value);
  (groups["g" + ((value >>> 8) % 40)] ??= []).push(key);
}
const keys = Object.values(groups).flat();
console.log(found, values.size, keys.every((key) => values.get(key) === work(key.i)), Object.keys(groups).join());
