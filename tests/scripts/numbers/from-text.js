// Number, parseFloat and parseInt on well-formed and broken text.
const show = (x) => (Object.is(x, -0) ? "-0" : String(x));
const texts = [
  "",
  " \n",
  "12",
  " -0 ",
  "+.5",
  "5.",
  ".",
  "-",
  "1e3",
  "1e",
  "1e+",
  "1.5E-3x",
  "1.2.3",
  "0x1F",
  "-0x1F",
  "0x",
  "0b101",
  "0o17",
  "017",
  "1_000",
  "Infinity",
  "-Infinity!",
  "infinity",
  "9007199254740993",
  "0x20000000000003",
  "1e23",
  "1e400",
  "2.4703282292062328e-324",
  "0.1234567890123456789",
  "zzzzzzzzzzzzzz",
  "\u00a07\ufeff",
];
for (const text of texts) {
  const results = [
    Number(text),
    parseFloat(text),
    parseInt(text),
    parseInt(text, 16),
    parseInt(text, 36),
  ];
  console.log(results.map(show).join(" "));
}
console.log(
  parseInt("11", 1),
  parseInt("11", "2"),
  parseInt(1e21),
  Number(),
  Number([7]),
  Number(null),
);
for (const x of [1, 1.5, 2 ** 53, NaN, Infinity, "1", "x"]) {
  console.log(
    isNaN(x),
    isFinite(x),
    Number.isNaN(x),
    Number.isFinite(x),
    Number.isInteger(x),
    Number.isSafeInteger(x),
  );
}
console.log(
  Number.parseInt === parseInt,
  typeof new Number(1),
  new (class extends Number {})(4) + 1,
);
