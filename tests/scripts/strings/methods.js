// Cutting, searching, padding and splitting, with arguments of every kind.
const text = "The quick brown fox, the lazy dog";
const positions = [undefined, -100, -3, -0, 0, 1.9, "4", 20, 33, 100, NaN, Infinity, null];
for (const method of ["at", "charAt", "charCodeAt", "codePointAt", "slice", "substring", "substr"]) {
  console.log(method, JSON.stringify(positions.map((at) => text[method](at))));
}
for (const method of ["slice", "substring", "substr"]) {
  console.log(method, JSON.stringify(positions.map((at) => text[method](10, at))));
}
for (const method of ["indexOf", "lastIndexOf", "includes", "startsWith", "endsWith"]) {
  for (const search of ["", "T", "he", "quick", "dog", "cat"]) {
    console.log(method, search, positions.map((at) => +text[method](search, at)).join());
  }
}
console.log("ab".padStart(7, "xyz"), "ab".padEnd(4), "ab".padEnd(9, ""), "ab".repeat(3));
console.log([" \t\na b\u00a0\ufeff".trim(), "  a ".trimStart(), " a  ".trimEnd(), "  ".trim()]);
console.log("a,b,,cd,".split(","), "a--b--".split("--", 2), "abc".split(""), "".split(","));
console.log("".split(""), "abc".split(), "abc".split("b", 0), "a1b".split(1));
console.log(text.replace("quick", "[$&|$`|$$|$1]"), "aaa".replaceAll("a", (_, at) => at));
console.log("abc".replaceAll("", "-"), "x".concat(1, null, [2, 3]), String.raw`a\n${1}b`);
console.log(String(Symbol("s")), String(), String(null), new String("ab").length);
for (const fail of [
  () => "a".repeat(-1),
  () => "ab".repeat(2 ** 29),
  () => "a".startsWith(/a/),
  () => "a".replaceAll(/a/, ""),
  () => String.prototype.trim.call(null),
  () => String.fromCodePoint(1.5),
]) {
  try {
    fail();
  } catch (error) {
    console.log(error.name, error.message);
  }
}
