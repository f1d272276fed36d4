// parallel: must
// Printing and reading fractions, BigInt arithmetic and case mapping need no host.
const text = "Straße ΟΔΟΣ ǆ ᾳ Ⴀ 𐐨 ".repeat(20);
const results = new Array(1000);
for (let i = 0; i < results.length; i++) { // hot
  const x = (i + 1) / 7e3;
  const mixed = BigInt.asUintN(64, BigInt(i) * 0x9e3779b97f4a7c15n) % 1000000000039n;
  const piece = text.slice(i % 50).slice(i % 23, (i % 23) + 6);
  results[i] = `${x} ${Number(`${x}`) === x} ${x.toFixed(3)} ${mixed} ${i & 1 ? piece.toUpperCase() : piece.toLowerCase()}`;
}
let hash = 0;
for (const character of results.join()) hash = (hash * 31 + character.codePointAt(0)) | 0;
console.log(hash, results[998]);
