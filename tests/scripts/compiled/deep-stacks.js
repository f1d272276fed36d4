// tier: compiled
// Recursion goes deeper than the processor's stack holds native frames, so they are dropped and the
// interpreter takes them over. Then the stack overflows, again and again. Node needs `--stack-size=7000`
// to record the output.
function descend(depth, scale) {
  if (depth === 0) return 0;
  const mine = { depth, part: depth * scale };
  return descend(depth - 1, scale) + mine.part - mine.depth;
}
const even = (n) => (n === 0 ? 1 : odd(n - 1) + 1);
const odd = (n) => (n === 0 ? 0 : even(n - 1) + 0.5);
let unwound = 0;
function throwsAtTheBottom(depth) {
  try {
    if (depth === 0) throw new RangeError("bottom");
    throwsAtTheBottom(depth - 1);
  } finally {
    unwound++;
  }
}
let sum = 0;
for (let i = 0; i < 100; i++) sum += descend(i % 5, 1.5) + even(i % 7); // hot
console.log(sum);

for (let round = 0; round < 2; round++) {
  console.log(descend(25000, 1.5), even(30001));
  try {
    throwsAtTheBottom(22000);
  } catch (error) {
    console.log(error.message, unwound);
  }
}

const endless = (depth) => endless(depth + 1) + 1;
const getter = { get self() { return this.self + 1; } };
let [entered, left] = [0, 0];
function counted() {
  entered++;
  try {
    counted();
  } finally {
    left++;
  }
}
for (const overflow of [() => endless(0), () => getter.self, counted, () => endless(0.5)]) {
  try {
    overflow();
  } catch (error) {
    console.log(error.name, error.message, entered - left, descend(10, 2));
  }
}
