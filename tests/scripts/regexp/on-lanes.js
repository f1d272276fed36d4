// parallel: must
// Each kind of term, matched inside a loop that GPU lanes must be able to run.
const patterns = [
  /^(\w+)\s*=\s*(.*?);?$/m,
  /(?<digit>\d)(?=[a-c])|\bB{1,2}\b/gi,
  /(?:(a)|(b)|-)+?1/,
  /((a*)*b)*[^\W\d]/y,
  /[é-ü\s]+(?!a)/g,
  /(?:)/g,
  /a.{2}\x62|\B-/s,
  /(?<=(\p{L})[^a]?)\1|É/giu,
  /[\q{ab|1=}[\w--[ab]]]{2,}/v,
];
const texts = Array.from({ length: 700 }, (_, i) => {
  let text = "";
  for (let n = Math.imul(i + 1, 2654435761) >>> 3; n > 0; n >>>= 3) text += "ab1= \né-"[n & 7];
  return text;
});

function outcome(text, i) {
  const pattern = patterns[i % patterns.length];
  const found = pattern.sticky ? "" : text.replace(pattern, "<$1,$<digit>,$&>");
  const all = pattern.global ? [...text.matchAll(pattern)].map((match) => match.index) : "";
  return `${found} ${all} ${text.search(pattern)} ${text.split(pattern)}`;
}

const outcomes = texts.map(outcome); // hot
let hash = 0;
for (const letter of outcomes.join()) hash = Math.imul(hash ^ letter.charCodeAt(0), 16777619);
console.log(hash, outcomes.slice(-14));
