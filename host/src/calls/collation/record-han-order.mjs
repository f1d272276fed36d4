// Prints `han-order.txt`: the main block of Han characters in node's order. Each pair of characters
// is the first and the last of a run of code points.
//
//   node record-han-order.mjs > han-order.txt
const FIRST = 0x4e00;
const END = 0xa000;

const characters = Array.from({ length: END - FIRST }, (_, k) => String.fromCharCode(FIRST + k));
const runs = [];
for (const character of characters.sort(new Intl.Collator("en").compare)) {
  const run = runs.at(-1);
  if (run?.[1].charCodeAt(0) === character.charCodeAt(0) - 1) run[1] = character;
  else runs.push([character, character]);
}
console.log(runs.flat().join("").replace(/.{60}/g, "$&\n"));
