// Numbers as text, in every notation.
const values = [
  0,
  -0,
  7,
  -42,
  0.5,
  2.5,
  -1.005,
  0.1 + 0.2,
  999.9996,
  1234567.891,
  2 ** 31,
  2 ** 53 - 1,
  2 ** 64,
  1e21,
  1.5e-7,
  -1e-9,
  NaN,
  -Infinity,
];
for (const x of values) {
  console.log(
    [
      x,
      x.toFixed(0),
      x.toFixed(2),
      x.toPrecision(1),
      x.toPrecision(7),
      x.toExponential(),
      x.toExponential(2),
    ].join(" "),
  );
  console.log(
    [
      x.toString(16),
      x.toString(7),
      x.toLocaleString("en-US"),
      x.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 }),
    ].join(" "),
  );
}
console.log((0.1).toFixed(60), (5e-324).toPrecision(30), new Number(255).toString(2));

for (const attempt of [
  () => (1).toFixed(101),
  () => (1).toPrecision(0),
  () => (1).toExponential(-1),
  () => (1).toString(37),
  () => Number.prototype.valueOf.call("1"),
]) {
  try {
    attempt();
  } catch (error) {
    console.log(String(error));
  }
}
