// A loop that has been compiled starts to note its matches when it loads a module that reads them.
const reads = [];
for (let i = 0, reader; i < 20000; i++) {
  if (i === 19997) reader = require("./parts/last-match-reader.cjs");
  if (/(\d+)$/.test(`id ${i}`) && reader) reads.push(reader());
}
console.log(reads);
