// Grows the Rule 110 automaton from one cell, a generation to a row. The
// generations depend on each other, but the cells within one do not.
// Arguments: the number of cells, and the file to write.
const { show } = require("./picture.js");

const size = Number(process.argv[2] ?? 1024);
const file = process.argv[3] ?? "rule-110.png";

const RULE = 110;
const ROWS_PER_FRAME = Math.ceil(size / 100);

function nextGeneration(cells) {
  return cells.map((cell, i) => {
    const left = cells[(i + size - 1) % size];
    const right = cells[(i + 1) % size];
    return (RULE >> (4 * left + 2 * cell + right)) & 1;
  });
}

const pixels = new Uint8Array(3 * size * size).fill(250);

function drawRow(y, cells) {
  for (let x = 0; x < size; x++) {
    const at = 3 * (y * size + x);
    pixels[at] = pixels[at + 1] = pixels[at + 2] = cells[x] ? 30 : 250;
  }
}

let cells = new Uint8Array(size);
cells[size - 1] = 1;
for (let y = 0; y < size; y++) {
  if (y > 0) cells = nextGeneration(cells);
  drawRow(y, cells);
  if ((size - 1 - y) % ROWS_PER_FRAME === 0) show(file, size, size, pixels);
}

const population = cells.reduce((sum, cell) => sum + cell, 0);
console.log(`${population} cells are alive in generation ${size}`);
