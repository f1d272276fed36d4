// parallel: must
// Matchers are compiled with the loop that calls them, on the GPU too.
const words = Array.from({ length: 2000 }, (_, i) => `${"Ab".repeat(i % 4)}${i}${".,!x"[i % 4]}`);
const shared = /^(?:Ab|A)+b\d/;

const scores = new Int32Array(words.length);
for (let i = 0; i < words.length; i++) { // hot
  const word = words[i];
  scores[i] = word.search(/\d{2}[.,!]+$/) * 2 + (shared.test(word) ? 1 : 0);
}
console.log(scores.reduce((hash, score) => Math.imul(hash ^ score, 16777619), 0));
