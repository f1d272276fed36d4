// parallel: any
// A string that is being filled while loops launch must reach the device whole.
const busy = { toJSON: () => Array.from({ length: 100 }, (_, i) => i * i).at(-1) };
const text = JSON.stringify({ before: "b".repeat(40), busy, after: ["c".repeat(40), busy] });
const codes = Array.from({ length: text.length }, (_, i) => text.charCodeAt(i));
console.log(String.fromCharCode(...codes));
