// The text that a reviver is given, and `JSON.rawJSON`.
const text =
  ' { "big": 12345678901234567890, "a": [1.0, "\\u0041\\"", true, {}, []], "big": -0e1, "7" : null } ';
JSON.parse(text, (key, value, context) => (console.log(JSON.stringify(key), context), value));
console.log(
  JSON.parse("[9007199254740993]", (key, value, { source } = {}) =>
    source ? BigInt(source) : value,
  ),
);

// A value that the reviver has replaced has no text.
JSON.parse("[1, 2, [3], 4]", function (key, value, context) {
  if (value === 1) Object.assign(this, { 1: 5, 2: [3] });
  console.log(key, value, context.source);
  return value;
});

const raw = JSON.rawJSON("1e1000");
console.log(raw, Object.isFrozen(raw), JSON.isRawJSON(raw), JSON.isRawJSON({ rawJSON: "1" }));
const exactly = (key, value) => (typeof value === "bigint" ? JSON.rawJSON(value) : value);
console.log(JSON.stringify({ id: 2n ** 70n, list: [raw, JSON.rawJSON('"\\u0041"')] }, exactly, 1));
for (const wrong of ["", " 1", "1 ", "{}", "[1]", "tru", undefined]) {
  try {
    JSON.rawJSON(wrong);
  } catch (error) {
    console.log(error.name, error.message);
  }
}
