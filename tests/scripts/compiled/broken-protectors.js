// tier: compiled
// A built-in is patched in the middle of a hot loop, by a callee, while native frames that rely on
// it are on the stack. The very next use must see the patch.
function run(name, use, patch) {
  const results = [];
  let undo;
  const step = (i) => (i === 60 && (undo = patch()), use(i));
  const nested = (depth, i) => (depth === 0 ? step(i) : nested(depth - 1, i) + use(i));
  for (let i = 0; i < 80; i++) results[results.length] = use(i) + nested(2, i) + use(i); // hot
  undo();
  console.log(name, results.slice(59, 62), use(1));
}
function replace(object, key, value) {
  const old = Object.getOwnPropertyDescriptor(object, key);
  Object.defineProperty(object, key, { value, configurable: true, writable: true });
  return () => (old ? Object.defineProperty(object, key, old) : delete object[key]);
}
const holey = [1, , 3];
const arrayIterator = Object.getPrototypeOf([].values());
function sumOf(list) {
  let sum = 0;
  for (const item of list) sum += item;
  return sum;
}
run("floor", (i) => Math.floor(i / 2), () => replace(Math, "floor", () => 1000));
run("imul", (i) => Math.imul(i, 3), () => replace(Math, "imul", Math.max));
run("Math", (i) => Math.abs(-i), () => replace(globalThis, "Math", { abs: () => 7 }));
run("hole", () => holey[1] ?? 0, () => replace(Array.prototype, 1, 20));
run("past the end", () => holey[100] ?? 0, () => replace(Object.prototype, 100, 30));
run("push", (i) => [].push(i), () => replace(Array.prototype, "push", () => 40));
run("iterator", (i) => sumOf([i, 1]), () => replace(Array.prototype, Symbol.iterator, function* () { yield 50; }));
run("next", (i) => Math.max(...[i], 2), () => replace(arrayIterator, "next", () => ({ done: true })));
run("charCodeAt", (i) => "ab".charCodeAt(i & 1), () => replace(String.prototype, "charCodeAt", () => 60));
run("missing", (i) => ({ i }).absent ?? 0, () => replace(Object.prototype, "absent", 70));
run("call", (i) => sumOf.call(null, [i]), () => replace(Function.prototype, "call", () => 80));
run("instanceof", () => +(holey instanceof Array), () => replace(Array, Symbol.hasInstance, () => false));
run("species", (i) => [i].map((x) => x).extra ?? 0, () => replace(Array, Symbol.species, class { extra = 90; }));
run("length", () => new Uint8Array(2).length, () => replace(Uint8Array.prototype, "length", 100));
