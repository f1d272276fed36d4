// Case, code points, normal forms and dictionary order.
let upper = 0;
let lower = 0;
const mix = (hash, s) => [...s].reduce((h, c) => Math.imul(h ^ c.codePointAt(0), 16777619), hash);
for (let unit = 0; unit < 0x530; unit++) {
  // Later versions of Unicode gave these two their capitals.
  if (unit === 0x19b || unit === 0x264) continue;
  upper = mix(upper, String.fromCharCode(unit).toUpperCase());
  lower = mix(lower, String.fromCharCode(unit).toLowerCase());
}
console.log(upper, lower, "straße ǆ ﬁ".toUpperCase(), "ΟΔΟΣ ΣΑΣ. Σ İ".toLowerCase());
console.log("Éa".repeat(20).toUpperCase(), "𐐀".toLowerCase());
console.log([..."a😀\ud800b"], "😀".codePointAt(0), "😀".codePointAt(1), String.fromCodePoint(0x1f600));
console.log("a\udc00".isWellFormed(), "😀".isWellFormed(), "a\udc00😀".toWellFormed());
console.log(["NFC", "NFD", "NFKC", "NFKD"].map((form) => escape("é\u0041\u030aﬁ".normalize(form))));
const words = ["b", "A", "é", "a", "Z", "e", "E", "f", "_x", "10", "9", "ä", "ab", "a b", "B"];
console.log(words.toSorted((a, b) => a.localeCompare(b)).join("|"));
console.log(words.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true })).join("|"));
console.log("á".localeCompare("A", undefined, { sensitivity: "base" }));
// Unicode 18 gives these a decomposition or a combining class, and node 20 has 17.
console.log(["\u0558", "\u05c8", "\u1ade"].map((it) => escape(`a\u0345${it}`.normalize("NFKD"))));
