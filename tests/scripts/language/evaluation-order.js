// Operands are read straight from variables only when nothing later changes them.
let a = 1;
console.log(a + (a = 10) + a, a++ + a++, (a += a += 1), a);

const cells = [0, 0, 0];
let i = 0;
cells[i] = i = 2;
cells[i--] += i;
console.log(cells, i);

let f = (x) => "first " + x;
console.log(f((f = () => "second")()), f());

let object = { name: "old", next: { name: "inner" } };
let name;
({ next: object, name } = object);
console.log(object.name, name);

let kept = "kept";
try {
  kept = [1, null.x];
} catch {
  console.log(kept);
}
kept = { wraps: kept, [kept]: kept && 0 };
console.log(kept);

let n = 5;
n = n++;
console.log(n, (n = n > 4 && n), Math.max(n, (n = 1), n + 1), Math.min(3, n, 2, 8));

const log = [];
const noting = (label, value) => ({ valueOf: () => (log.push(label), value) });
for (let k = noting("counter", 2); noting("bound", 0) < k; ) k = 0;
for (let k = noting("counter", 2); k > noting("bound", 0); ) k = 0;
console.log(log.join(), noting("base", 3) ** 2, 2 ** -1074, (-8) % 4, 1 << 33, -1 >>> 0);

const missing = null;
const owner = { value: 1, get() { return this.value; } };
console.log(missing?.a.b(), (owner?.get)(), owner.none?.(), delete missing?.a, owner?.["value"]);
let unset;
unset ??= 1, unset &&= 2, unset ||= 3, owner.value ||= 9;
console.log(unset, owner.value);

const tag = (strings) => strings;
const site = () => tag`a${1}\n`;
console.log(site() === site(), site().raw, Object.isFrozen(site()));
