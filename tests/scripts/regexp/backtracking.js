// Dense random patterns over three letters, which make terms backtrack into each other.
let seed = 11;
const below = (limit) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % limit;
const pick = (list) => list[below(list.length)];
const several = (most, make) => Array.from({ length: below(most + 1) }, make).join("");

const ATOMS = String.raw`a a a b b c . [ab] [^a] \1 \2 \w`.split(" ");
const QUANTIFIERS = ",,,,,*,+,?,*?,+?,??,{2},{0},{3}".split(",").concat("{0,2}", "{2,3}?", "{2,}");

function term(depth) {
  if (below(10) === 0) return pick(["^", "$", "\\b", "\\B"]);
  if (depth === 0 || below(5) > 1) return pick(ATOMS) + pick(QUANTIFIERS);
  if (below(5) === 0) return `(${pick(["?<=", "?<!", "?=", "?!"])}${pattern(depth - 1)})`;
  return `(${pick(["", "?:"])}${pattern(depth - 1)})${pick(QUANTIFIERS)}`;
}

function pattern(depth) {
  const sequence = () => several(3, () => term(depth));
  return Array.from({ length: pick([1, 1, 2, 3]) }, sequence).join("|");
}

function hashOfOutcomes(count) {
  let hash = 0;
  for (let i = 0; i < count; i++) {
    const regExp = new RegExp(pattern(2), pick(["", "d", "i", "y"]));
    for (const most of [3, 6, 6]) {
      const match = regExp.exec(several(most, () => pick("aaabbc")));
      const text = JSON.stringify([match, match?.index, match?.indices]);
      for (let k = 0; k < text.length; k++) hash = Math.imul(hash ^ text.charCodeAt(k), 16777619);
    }
  }
  return hash;
}

for (let round = 0; round < 5; round++) console.log("linked", hashOfOutcomes(200));

const words = "abcdefgh abcdefgx abcdefghij xabcdefgh abcdefg";
console.log(words.match(/abcdefgh(?:ij)?|(?<=xabcdefg)h /g), words.search(/(?<=xabcdefg)h/));

// Long texts make the stack grow, and take no frames.
console.log(/^(?:a|ab|b)*c$/.test("ab".repeat(100000) + "c"));
console.log(/^(a|ab)+?(b)$/.exec("a".repeat(50000) + "b").slice(1));
console.log('"a" "b\n" '.repeat(20000).replace(/"([^]*?)"/g, "").length);

// These use up the budget for linking, so the patterns after them run as listings.
for (let i = 0; i < 200; i++) new RegExp(`[${"a".repeat(25000)}]${i}`);
for (let i = 0; i < 1000; i++) new RegExp(`${i}`);
for (let round = 0; round < 5; round++) console.log("listed", hashOfOutcomes(200));
console.log(/x/.compile("(?<letter>\\p{Lu})\\s\\1\\b", "iu").exec("- 𐐀 𐐨a"));

// A listing that turns out to be hot is linked.
const hot = new RegExp("(\\d+)-(?:a|ab)*c");
let total = 0;
for (let i = 0; i < 2000; i++) total += +hot.exec(`x${i}-ababc`)[1];
console.log(total);
