// Signs of zero, ties and the conversion of arguments.
const show = (x) => (Object.is(x, -0) ? "-0" : String(x));
const values = [
  0,
  -0,
  0.49999999999999994,
  0.5,
  -0.5,
  -0.2,
  2.5,
  -2.5,
  -2147483648,
  4503599627370497,
  1e-46,
  NaN,
  -Infinity,
  "7.5",
  null,
  undefined,
];
for (const name of ["round", "ceil", "floor", "trunc", "sign", "abs", "fround", "clz32", "sqrt"]) {
  console.log(name, values.map((x) => show(Math[name](x))).join(" "));
}
console.log(
  [
    Math.max(),
    Math.min(),
    Math.max(-0, 0),
    Math.min(0, -0),
    Math.max(1, NaN, 3),
    Math.min("2", 5, true),
    Math.max(...[4, 9, 2, 7]),
    Math.max(undefined),
  ]
    .map(show)
    .join(" "),
);
console.log(
  Math.hypot(),
  Math.hypot(-3),
  Math.hypot(1, 2, 2),
  Math.hypot(NaN, Infinity),
  Math.imul(0xffffffff, "5"),
);

const order = [];
const noisy = (x) => ({ valueOf: () => (order.push(x), x) });
console.log(Math.max(noisy(NaN), noisy(2), noisy(3)), Math.atan2(noisy(0), noisy(1)), order.join());

let inRange = true;
const seen = new Set();
for (let i = 0; i < 100; i++) {
  const x = Math.random();
  inRange &&= x >= 0 && x < 1;
  seen.add(x);
}
console.log(inRange, seen.size);
