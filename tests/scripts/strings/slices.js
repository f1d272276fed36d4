// Long substrings share their string, and appends reuse a buffer. Neither may show.
let seed = 7;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
let hash = 0;
function note(value) {
  const text = String(value);
  for (let i = 0; i < text.length; i += 1 + (i >> 4)) hash = (hash * 31 + text.charCodeAt(i)) | 0;
  hash = (hash * 31 + text.length) | 0;
}
const word = () => ["ab", " ", '"', "é€", "12.5", "\n", "Z", "😀"][random(8)];
const words = (count) => Array.from({ length: count }, word).join("");

const pool = [words(900), words(400), words(200), words(5)];
const pick = () => pool[random(pool.length)];
const makers = [
  (s) => s.slice(random(40)),
  (s) => s.substring(random(s.length + 1), s.length - random(9)),
  (s) => s + word(),
  (s) => s + word() + word(),
  (s) => word() + s,
  (s) => (s.length < 2000 ? s + pick() : s.substr(700, 600)),
  (s) => (s.length < 2000 ? s + s : s.trim()),
  (s) => s.replace("ab", word()),
  (s) => s.padEnd(300, pick() || "-"),
];
const readers = [
  (s) => s.charCodeAt(s.length - 1),
  (s) => s[random(s.length + 1)],
  (s) => s.indexOf(word(), random(300)) + " " + s.lastIndexOf(word()),
  (s) => s.includes(pick().slice(3, 290)) + " " + s.endsWith(pick().slice(-280)),
  (s) => [s === pick(), s < pick(), s === s.split("").join("")],
  (s) => s.split(word()).length,
  (s) => new Map([[s, 1]]).get([...s].join("")) + " " + Object.keys({ [s]: 1 })[0],
  (s) => JSON.stringify(s) + JSON.parse(` ${JSON.stringify({ [s]: s })}`.slice(1))[s],
  (s) => s.replace(/ab|Z/g, "[$&]") + /^.{3}(.*)/s.exec(s)?.[1],
  (s) => s.toUpperCase() + parseFloat(s) + Buffer.from(s).length,
  (s) => [s, s].join(s) + s.repeat(2),
];
for (let round = 1; round <= 1200; round++) {
  const made = makers[random(makers.length)](pick());
  note(readers[random(2) ? 0 : random(readers.length)](made));
  pool[pool.length < 12 ? pool.length : random(12)] = made;
  if (round % 200 === 0) {
    pool.forEach(note);
    console.log(round, hash);
  }
}

// Two strings that grow from one buffer keep their own ends.
let stem = "x".repeat(300);
for (let i = 0; i < 5; i++) (stem += i).charCodeAt(0);
const [left, right] = [stem + "left", stem + "right"];
console.log(left.at(-1), right.at(-5), left.slice(-9), right.slice(-9), stem.slice(-9));
console.log(stem.slice(20));
