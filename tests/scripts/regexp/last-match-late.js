// parallel: must
// `RegExp` is only passed on, so the spine notes its matches and the loop's lanes do not.
const read = (holder, ...letters) => holder[letters.join("")];
const results = [/(on the spine)/.test("on the spine")];

const texts = Array.from({ length: 2000 }, (_, i) => `id ${i}`);
const lengths = texts.map((text) => /id (\d+)/.exec(text)[1].length); // hot
// The read may fail by name, but it must not give an earlier match.
try {
  results.push(read(RegExp, "$", 1) === "1999");
} catch (error) {
  results.push(error.message.startsWith("Lateral does not support RegExp.$1 "));
}

// From the first read on, lanes note their matches too.
results.push(texts.filter((text) => /(\d)7$/.test(text)).length, read(RegExp, "in", "put"));
console.log(
  results,
  lengths.reduce((a, b) => a + b),
);
