// The functions that compile to opcodes still follow a script's changes to Math.
const compute = (x) =>
  [Math.sqrt(x), Math.floor(x / 2), Math.max(x, 1, 20, 3), Math.imul(x, 2)].join(" ");
console.log(compute(9));

Math.sqrt = function (...values) {
  return `sqrt(${values}) on Math: ${this === Math}`;
};
Math.max = (...values) => `max(${values})`;
console.log(compute(9));

globalThis.Math = { sqrt: () => "a", floor: () => "b", max: () => "c", imul: (a, b) => a + b };
console.log(compute(9));

delete Math.floor;
try {
  compute(9);
} catch (error) {
  console.log(String(error));
}
