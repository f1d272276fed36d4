// Draws a spiral on the edge of the Mandelbrot set. Arguments: the width,
// the file to write, and the view's centre (re, im) and span.
const { show } = require("./picture.js");

const width = Number(process.argv[2] ?? 900);
const height = Math.ceil((width * 2) / 3);
const file = process.argv[3] ?? "mandelbrot.png";

const [centreRe = -0.7453, centreIm = 0.1127, span = 0.012] =
  process.argv.slice(4).map(Number);
// A closer view needs more steps, and colours that change faster.
const depth = Math.max(0, Math.round(Math.log10(0.012 / span)));
const maxSteps = 1000 + 400 * depth;
const contrast = 3.2 + depth;

// How soon the point flies off, as a smooth number, or 0 if it stays.
function escapeTime(re, im) {
  let x = 0;
  let y = 0;
  for (let step = 1; step <= maxSteps; step++) {
    const nextX = x * x - y * y + re;
    y = 2 * x * y + im;
    x = nextX;
    const squared = x * x + y * y;
    if (squared > 256) return step + 4 - Math.log2(Math.log2(squared));
  }
  return 0;
}

const pixels = new Uint8ClampedArray(3 * width * height);
const scale = span / width;
for (let row = 0; row < height; row++) {
  for (let column = 0; column < width; column++) {
    const re = centreRe + (column - width / 2) * scale;
    const im = centreIm - (row - height / 2) * scale;
    const time = escapeTime(re, im);
    if (time === 0) continue;
    const phase = contrast * Math.log(time);
    const at = 3 * (row * width + column);
    pixels[at] = 128 + 127 * Math.cos(phase + 3.0);
    pixels[at + 1] = 128 + 127 * Math.cos(phase + 3.6);
    pixels[at + 2] = 128 + 127 * Math.cos(phase + 4.2);
  }
}

show(file, width, height, pixels);

// Most GPU code has only f32, in which the columns of a close view run together.
const asF32 = (_, column) => Math.fround(centreRe + (column - width / 2) * scale);
const distinct = new Set(Array.from({ length: width }, asF32)).size;
console.log(`Pixels are ${scale.toExponential(1)} apart.`);
console.log(`f32 could tell ${distinct} of these ${width} columns apart.`);
