// Plays Conway's Game of Life on a torus, with fading trails.
// Arguments: the board's side, the file to write, and the generations.
const { show } = require("./picture.js");

const size = Number(process.argv[2] ?? 512);
const file = process.argv[3] ?? "game-of-life.png";
const generations = Number(process.argv[4] ?? 100);

// A cell holds this while it lives, and then fades.
const ALIVE = 255;

// The same soup of cells on every run.
function startsAlive(index) {
  const mixed = Math.imul(index ^ (index >>> 7), 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 29 < 3;
}

function countNeighbours(board, x, y) {
  let count = 0;
  for (let dy = -1; dy <= 1; dy++) {
    const row = ((y + dy + size) % size) * size;
    for (let dx = -1; dx <= 1; dx++) {
      if ((dx !== 0 || dy !== 0) && board[row + ((x + dx + size) % size)] === ALIVE) count++;
    }
  }
  return count;
}

function step(board, next) {
  for (let y = 0; y < size; y++) {
    for (let x = 0; x < size; x++) {
      const cell = board[y * size + x];
      const neighbours = countNeighbours(board, x, y);
      const lives = neighbours === 3 || (neighbours === 2 && cell === ALIVE);
      next[y * size + x] = lives ? ALIVE : Math.floor(cell * 0.9);
    }
  }
}

function draw(board, pixels) {
  for (let i = 0; i < board.length; i++) {
    const cell = board[i];
    pixels[3 * i] = cell === ALIVE ? 255 : cell / 8;
    pixels[3 * i + 1] = cell === ALIVE ? 240 : cell / 3;
    pixels[3 * i + 2] = cell === ALIVE ? 200 : cell / 1.5;
  }
}

let board = Uint8Array.from({ length: size * size }, (_, i) => (startsAlive(i) ? ALIVE : 0));
let spare = new Uint8Array(size * size);
const pixels = new Uint8Array(3 * size * size);
for (let generation = 0; generation < generations; generation++) {
  step(board, spare);
  [board, spare] = [spare, board];
  draw(board, pixels);
  show(file, size, size, pixels);
}

const population = board.filter((cell) => cell === ALIVE).length;
console.log(`${population} cells are alive after ${generations} generations`);
