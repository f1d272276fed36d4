// Callbacks and patched prototypes that change what a method sees part of the way through.
const growing = [1, 2, 3];
console.log(Array.from(growing, (x) => (x < 3 ? growing.push(x + 10) : x)).join());
const shrinking = [1, 2, 3, 4];
console.log(Array.from(shrinking, (x) => x + shrinking.pop()).join());
const overwritten = [1, 2, 3];
console.log(Int8Array.from(overwritten, (x) => ((overwritten[2] = 9), x)).join());
const emptied = [1, 2, 3, 4];
console.log(emptied.slice({ valueOf: () => (emptied.length = 1) }).length);
const resorted = [3, 1, 2];
console.log(resorted.sort((a, b) => ((resorted.length = 0), a - b)).join());

const cycle = [1, [2]];
cycle[1].push(cycle, 3);
console.log(cycle.join("+"), String(cycle));

const sparse = new Array(2 ** 31);
sparse.push("last");
console.log(sparse.length, sparse.at(-1), sparse.pop(), sparse.length);

Array.prototype[1] = "inherited";
console.log([0, , 2].slice().hasOwnProperty(1), [0, , 2].indexOf("inherited"));
Array.prototype.length = 0;

Object.defineProperty(Int8Array.prototype, "length", { value: 1 });
console.log(new Int8Array(3).length, Array.from(new Int8Array(3)).length);

class Other extends Array {}
Array.prototype.constructor = Other;
console.log([1].map((x) => x) instanceof Other, [1].concat(2) instanceof Other);

const iteratorPrototype = Object.getPrototypeOf([].values());
const next = iteratorPrototype.next;
iteratorPrototype.next = function () {
  next.call(this);
  return next.call(this);
};
const skipped = [Array.from([1, 2, 3, 4]), new Uint8Array([1, 2, 3, 4]), new Set([1, 2]).size];
iteratorPrototype.next = next;
console.log(skipped.join(" "));
