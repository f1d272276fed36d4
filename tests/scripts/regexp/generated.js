// Random patterns on random texts.
let seed = 7;
const below = (limit) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % limit;
const pick = (list) => list[below(list.length)];
const several = (most, make) => Array.from({ length: below(most + 1) }, make);

const UNITS = String.raw`a a b B 1 é . - ] { \d \w \s \W \S \D \n \. \x61 \u0062 \0 \1 [ab] [^a]
  [] [^] [a-c1] [\d-] [-a] [\w-a] [A-b] [^\W1] [\b\s] [à-ÿ] [a\]]`.split(/\s+/);
const ASSERTIONS = ["^", "$", "\\b", "\\B"];
const QUANTIFIERS = ["", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,}?", "{,"];
let names = 0;

function term(depth) {
  if (below(8) === 0) return pick(ASSERTIONS);
  if (depth === 0 || below(3) > 0) return pick(UNITS) + pick(QUANTIFIERS);
  if (below(20) === 0) return `(?<=${pick(UNITS)})`;
  const opening = pick(["", "", "?:", "?=", "?!", `?<n${names++}>`]);
  return `(${opening}${pattern(depth - 1)})${pick(QUANTIFIERS)}`;
}

function pattern(depth) {
  const sequence = () => several(3, () => term(depth)).join("");
  return below(4) === 0 ? `${sequence()}|${sequence()}` : sequence();
}

function outcomes() {
  const regExp = new RegExp(pattern(2), [..."gimsy"].filter(() => below(4) === 0).join(""));
  const results = [4, 8, 12].map((most) => {
    const text = several(most, () => pick("aaabbAB1 \né-É")).join("");
    regExp.lastIndex = below(3);
    const match = regExp.exec(text);
    const replaced = text.replace(regExp, "<$&,$1>");
    return [text, match, match?.index, match?.groups, replaced, text.split(regExp)];
  });
  return `${regExp} ${JSON.stringify(results)}`;
}

console.log(/(?:(?:a?)*b)*c/.test("aab,ab,aab,aab"), /((a|b)+-){2}c/.exec("ab-a-ab-ba-c")?.[0]);
for (let i = 0; i < Number(process.argv[2] ?? 150); i++) console.log(outcomes());
