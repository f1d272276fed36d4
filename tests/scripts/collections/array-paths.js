// Each method must do the same to a plain array, to a subclass and to an array-like.
let seed = 1;
const below = (n) => ((seed = (Math.imul(seed, 1664525) + 1013904223) | 0) >>> 8) % n;
class Row extends Array {}
const show = (v) => {
  if (typeof v !== "object") return String(v);
  let text = "";
  for (let k = 0; k < v.length; k++) text += (k in v ? show(v[k]) : "_") + " ";
  return "[" + text + "]";
};
const position = () => [undefined, 1.5, "2", Infinity][below(12)] ?? below(30) - 15;
const items = () => Array.from({ length: below(4) }, () => below(9));
const argumentsFor = {
  at: () => [position()],
  concat: () => [items(), 1, [, 2]].slice(below(4)),
  copyWithin: () => [position(), position(), position()].slice(0, 2 + below(2)),
  fill: () => [7, position(), position()].slice(0, 1 + below(3)),
  filter: () => [(x) => x > 3],
  findLastIndex: () => [(x) => !x],
  flatMap: () => [(x, k) => (k % 2 ? [x, , [k]] : x)],
  includes: () => [[undefined, 3][below(2)], position()],
  indexOf: () => [[undefined, 3][below(2)], position()],
  join: () => ["-"],
  lastIndexOf: () => [3, position()].slice(0, 1 + below(2)),
  map: () => [(x, k) => x * k],
  pop: () => [],
  push: items,
  reduceRight: () => [(text, x, k) => text + x + k, ""],
  reverse: () => [],
  shift: () => [],
  slice: () => [position(), position()].slice(0, below(3)),
  sort: () => [undefined, (a, b) => b - a].slice(below(2)),
  splice: () => [position(), position(), ...items()].slice(0, below(6)),
  toReversed: () => [],
  toSorted: () => [],
  toSpliced: () => [position(), position(), ...items()].slice(0, below(6)),
  unshift: items,
};

for (const [method, makeArguments] of Object.entries(argumentsFor)) {
  const hashes = [0, 0, 0];
  for (let round = 0; round < 40; round++) {
    const length = below(20);
    const receivers = [new Array(length), new Row(length), { length }];
    for (let k = 0; k < length; k++) {
      const value = below(14);
      if (value < 13)
        for (const receiver of receivers) receiver[k] = value < 12 ? value : undefined;
    }
    const list = makeArguments();
    receivers.forEach((receiver, which) => {
      const text = show(Array.prototype[method].apply(receiver, list)) + show(receiver);
      for (let k = 0; k < text.length; k++) {
        hashes[which] = Math.imul(hashes[which] ^ text.charCodeAt(k), 16777619);
      }
    });
  }
  console.log(method, hashes.join(" "));
}
