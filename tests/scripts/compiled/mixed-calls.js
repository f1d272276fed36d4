// tier: compiled
// Native code calls functions that are still interpreted, which call native code again, with too
// few arguments, too many, `new`, bound functions and proxies.
const leaf = (a, b) => (b === undefined ? a : a * 3 + b);
const cold = Array.from({ length: 60 }, (_, n) => new Function("f", "a", `return f(a, ${n}) + f(a) + f(a, 1, 2, 3);`));
function Made(a, b) {
  if (new.target === undefined) return a;
  this.a = a;
  if (a % 50 === 49) return { a: -a };
  if (a % 50 === 48) return b;
}
class Base {
  constructor(a) {
    this.a = a + new.target.name.length;
  }
}
class Derived extends Base {
  constructor(a) {
    super(a + 1);
    if (a > 250) return { a: 0.5 };
  }
}
const callees = [leaf, leaf.bind(null, 2), Math.max, Number, new Proxy(leaf, {}), Made, (a, b, c, d, e = 5) => a + e];
function strictThis() {
  "use strict";
  return typeof this;
}
function sloppyThis() {
  return typeof this;
}
let sum = 0;
const kinds = new Set();
for (let i = 0; i < 300; i++) { // hot
  sum += cold[i % 60](leaf, i);
  sum += callees[i < 100 ? 0 : i % 7](i, 1);
  sum += new Made(i, 7).a + new Derived(i).a + Reflect.construct(Base, [i], Derived).a;
  sum += [3, i, 1].sort((a, b) => leaf(a) - leaf(b))[1];
  const receiver = i < 200 ? callees : [1, "a", undefined, null][i & 3];
  kinds.add(`${strictThis.call(receiver)} ${sloppyThis.call(receiver)}`);
}
console.log(sum, kinds);

const call = (f) => f(1);
const construct = (F) => new F(1);
for (let i = 0; i < 50; i++) call(leaf), construct(Base);
for (const [use, bad] of [[call, Base], [call, 5], [call, {}], [construct, leaf], [construct, null]]) {
  try {
    use(bad);
  } catch (error) {
    console.log(error.name, error.message);
  }
}
