// Draws a spiral on the edge of the Mandelbrot set. Arguments: the width, and the file to write.
const { writePng } = require("./png.js");

const width = Number(process.argv[2] ?? 900);
const height = Math.ceil((width * 2) / 3);
const file = process.argv[3] ?? "mandelbrot.png";

const view = { re: -0.7453, im: 0.1127, span: 0.012 };
const MAX_STEPS = 1000;

// How soon the point flies off, as a smooth number, or 0 if it stays.
function escapeTime(re, im) {
  let x = 0;
  let y = 0;
  for (let step = 1; step <= MAX_STEPS; step++) {
    const nextX = x * x - y * y + re;
    y = 2 * x * y + im;
    x = nextX;
    const squared = x * x + y * y;
    if (squared > 256) return step + 4 - Math.log2(Math.log2(squared));
  }
  return 0;
}

const pixels = new Uint8ClampedArray(3 * width * height);
const scale = view.span / width;
for (let row = 0; row < height; row++) {
  for (let column = 0; column < width; column++) {
    const re = view.re + (column - width / 2) * scale;
    const im = view.im - (row - height / 2) * scale;
    const time = escapeTime(re, im);
    if (time === 0) continue;
    const phase = 3.2 * Math.log(time);
    const at = 3 * (row * width + column);
    pixels[at] = 128 + 127 * Math.cos(phase + 3.0);
    pixels[at + 1] = 128 + 127 * Math.cos(phase + 3.6);
    pixels[at + 2] = 128 + 127 * Math.cos(phase + 4.2);
  }
}

writePng(file, width, height, pixels);
