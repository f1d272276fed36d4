// tier: compiled
// `arguments`, rest parameters, spread and `apply`, with counts that change after the code is compiled.
function count() {
  return arguments.length + (arguments[arguments.length - 1] ?? 0.5) + (arguments[2] ?? 0);
}
function mapped(a, b) {
  arguments[0] = a + 1;
  b = 10;
  return a + (arguments[1] ?? -1);
}
function unmapped(a, b) {
  "use strict";
  arguments[0] = a + 1;
  b = 10;
  return a + (arguments[1] ?? -1);
}
function forward() {
  return count.apply(this, arguments);
}
function escapes() {
  return arguments;
}
const rest = (first = 3, second = first * 2, ...others) => first + second + others.length + (others.at(-1) ?? 0);
class Listed {
  constructor(...items) {
    this.size = items.length;
  }
}
class Implicit extends Listed {}
const sums = new Array(8).fill(0);
const escaped = [];
for (let i = 0; i < 300; i++) { // hot
  const length = i < 100 ? 2 : i === 250 ? 5000 : i % 9;
  const list = new Array(length).fill(i);
  if (i % 60 === 59) delete list[0];
  sums[0] += count(...list) + count() + count(i, ...list, 1);
  sums[1] += i < 200 ? mapped(i, 1) + unmapped(i, 1) : mapped(i) + unmapped(i);
  sums[2] += forward(i, 2, 3) + forward(...list);
  sums[3] += rest(...list) + rest(undefined, i) + rest(1, 2, 3, i);
  sums[4] += count.apply(null, i < 150 ? list : i & 1 ? { length: 3, 2: i } : i & 2 ? undefined : new Uint8Array(3));
  sums[5] += new Implicit(...list, i).size + Reflect.apply(rest, null, list);
  sums[6] += rest.bind(null, 1, ...list)(i) + count.call(...list);
  sums[7] += Math.max(0, ...(i < 280 ? [i, 2] : new Set([i, 0.5])));
  if (i % 99 === 0) escaped.push(escapes(i, { i }));
}
console.log(sums, escaped);
