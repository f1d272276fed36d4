// parallel: must
// `Object.groupBy` and `Map.groupBy`. The keys of an array are found by a loop that can be split.
function stepsToOne(n) {
  let steps = 0;
  for (; n !== 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}
const numbers = Array.from({ length: 2000 }, (_, i) => i + 1);
const bySteps = Map.groupBy(numbers, stepsToOne); // hot
let hash = 0;
for (const [steps, group] of bySteps) {
  for (const n of group) hash = Math.imul(hash ^ n, 16777619) + steps;
}
console.log(bySteps.size, hash, bySteps.get(9));

console.log(Object.groupBy([5, 1, , 2, 4], (n, i) => (n % 2 ? "odd" : i)));
console.log(Object.groupBy("a😀bA", (letter) => ({ toString: () => letter.toLowerCase() })));
console.log(Object.groupBy(new Set([1, 2]), (n) => (n > 1 ? "__proto__" : -1.5)));
console.log(Map.groupBy(new Float64Array([0, -0, NaN, NaN, 1]), (n) => n));

const growing = [1, 2];
console.log(Object.groupBy(growing, (n) => (n < 4 && growing.push(n + 2), n % 2)));
const shrinking = [1, 2, 3, 4];
console.log(Map.groupBy(shrinking, (n, i) => (shrinking.pop(), (shrinking[i] = 0), n > 1)));

function* endless() {
  try {
    for (;;) yield 1;
  } finally {
    console.log("closed");
  }
}
const failures = [
  () => Object.groupBy(null, String),
  () => Map.groupBy([]),
  () => Object.groupBy(endless(), () => BigInt(0.5)),
];
for (const failure of failures) {
  try {
    failure();
  } catch (error) {
    console.log(error.name, error.message);
  }
}
