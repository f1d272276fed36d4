// No code here names `RegExp`, so no match is noted until the first read. That may fail by name,
// but it must not give another match.
const read = (...letters) => /x/.constructor[letters.join("")];
const results = [/(first)/.test("first")];
try {
  results.push(read("$", 1) === "first");
} catch (error) {
  results.push(error.message.startsWith("Lateral does not support RegExp.$1 "));
}

results.push(/(second)/.test("second"), read("$", 1));
console.log(results);
