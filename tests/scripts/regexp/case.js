// Without the `u` flag, `i` compares upper cases, and never crosses from ASCII to the rest.
const letters = "sSſkK\u212aiIıİßẞåÅ\u212bσςΣǆǅ_-^1";
const sources = String.raw`s ſ k \u212a i ı ß å σ ǅ \x53 \123 \w \W [\W_] [^\W] [a-z] [^a-z] [^^s]
  [\u0080-\uffff] [^\0-\x7f] [-k] [k-] [--9s] [Z-a] [\u03c2]`.split(/\s+/);
for (const source of sources) {
  const matched = (flags) => letters.match(new RegExp(source, flags))?.join("");
  console.log(source, matched("gi"), matched("giy"));
}
console.log("Ask_the kids!".replace(/[\W_]+/gi, "-"), /^ask$/i.test("ASK"), /^ask$/iu.test("Aſ\u212a"));
console.log(/(s)\1/i.exec("sſsS").index, /(s)\1/iu.exec("sſsS").index, /(σ)\1/i.test("Σς"));
console.log(/(?:(?:[\W_]|x)+,)+/i.exec("sk-X,_,k,")[0], /\bk\b/i.test("ſk"));
for (const flags of ["giu", "giv"]) {
  const sets = ["[\\W_]", "[^\\W]", "[\\\\W]"].map((source) => new RegExp(source, flags));
  console.log(...sets.map((set) => (letters + "w`\\😀").match(set).join("")));
}
