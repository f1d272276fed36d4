// Grows the Rule 110 automaton from one cell, a generation to a row. Arguments: the number of cells,
// and the file to write. The generations depend on each other, but the cells within one do not.
const { writePng } = require("./png.js");

const size = Number(process.argv[2] ?? 1024);
const file = process.argv[3] ?? "rule-110.png";

const RULE = 110;

function nextGeneration(cells) {
  return cells.map((cell, i) => {
    const left = cells[(i + size - 1) % size];
    const right = cells[(i + 1) % size];
    return (RULE >> (4 * left + 2 * cell + right)) & 1;
  });
}

const first = new Uint8Array(size);
first[size - 1] = 1;
const history = [first];
while (history.length < size) history.push(nextGeneration(history.at(-1)));

const pixels = new Uint8Array(3 * size * size);
for (let y = 0; y < size; y++) {
  for (let x = 0; x < size; x++) {
    const at = 3 * (y * size + x);
    pixels[at] = pixels[at + 1] = pixels[at + 2] = history[y][x] ? 30 : 250;
  }
}

writePng(file, size, size, pixels);
