// parallel: must
const { createInterface } = require("readline");
const { Readable } = require("stream");

const chunk = (first) => Array.from({ length: 700 }, (_, n) => `row,${first + n}\r\n`).join("");

function stir(seed) {
  for (let k = 0; k < 150; k++) seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
  return seed;
}

async function main() {
  const lines = createInterface({ input: Readable.from([chunk(0), chunk(700), chunk(1400)]) });
  const rare = [];
  let total = 0;
  for await (const line of lines) { // hot
    const number = Number(line.slice(4));
    if (number === 2000) break;
    const hash = stir(number);
    total += hash / 7;
    if (hash % 97 === 0) rare.push(line);
    if (number % 500 === 0) console.log(line, hash);
    if (number === 1250) queueMicrotask(() => console.log("between lines", total));
  }
  console.log(total, rare.join(" "));
}
main();
