// Prints `han-order.txt`: the Han characters in node's order. Each pair of characters is the first
// and the last of a run of code points.
//
//   node record-han-order.mjs > han-order.txt
const END = 0x40000;

const characters = Array.from({ length: END }, (_, code) => String.fromCodePoint(code)).filter(
  (character) => /\p{Unified_Ideograph}/u.test(character),
);
const runs = [];
for (const character of characters.sort(new Intl.Collator("en").compare)) {
  const run = runs.at(-1);
  if (run?.[1].codePointAt(0) === character.codePointAt(0) - 1) run[1] = character;
  else runs.push([character, character]);
}
console.log(runs.flat().join("").replace(/.{60}/gu, "$&\n"));
