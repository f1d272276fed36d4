// Values, revivers and node's error messages.
console.log(JSON.parse(' {"a": [1, -0, 2.5e3, 1e400, 12345678901234567890], "1": null, "a b": {}} '));
console.log(JSON.parse('["\\u00e9\\n\\"\\/", true, false, [], [[]], ""]'));
console.log(Object.keys(JSON.parse('{"__proto__": 1, "b": 2, "b": 3, "0": 4}')));
const doubled = (key, value) => (key === "x" ? undefined : value > 0 ? value * 2 : value);
console.log(JSON.parse('{"x": 1, "y": [1, {"x": 2, "z": 3}]}', doubled));

let depth = 0;
for (let list = JSON.parse("[".repeat(20000) + "]".repeat(20000)); list; list = list[0]) depth++;
console.log(depth);

const bad = ["", "{", "[1,]", '{"a" 1}', '{"a":1,}', "{a:1}", "01", "-", "1.", "1e", '"a', '"\\x"'];
bad.push('"\\u12"', '"\n"', "tru", "nulL", "1 2", "[1 2]", undefined, `[${"1,".repeat(20)}x,2,3,4,5,6,7]`);
for (const text of bad) {
  try {
    JSON.parse(text);
  } catch (error) {
    console.log(`${error}`);
  }
}

// Siblings mostly have the same keys, but nothing may be taken for granted.
console.log(JSON.parse('[{"ab":1,"c":2},{"abc":1,"c":2},{"a":1},{"a\\"":1,"c":2},{"a":{"a":1},"1":2},{"":1,"1":2}]'));
