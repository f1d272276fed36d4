// Blurs a picture more and more towards the right. Arguments: the side of a
// test card, the file to write, and a picture to use in place of the card.
const { load, show } = require("./picture.js");

const size = Number(process.argv[2] ?? 512);
const file = process.argv[3] ?? "gaussian-blur.png";
const original = process.argv[4];

// Coloured rings on a chequerboard.
function drawCard() {
  const pixels = new Uint8ClampedArray(3 * size * size);
  for (let y = 0; y < size; y++) {
    for (let x = 0; x < size; x++) {
      const ring = Math.floor(Math.hypot(x / size - 0.5, y / size - 0.5) * 20);
      const grey = (Math.floor((16 * x) / size) + Math.floor((16 * y) / size)) % 2 ? 235 : 25;
      const colour = ring < 8 ? [ring % 2 ? 240 : 20, 30 * ring, 240 - 30 * ring] : [grey, grey, grey];
      pixels.set(colour, 3 * (y * size + x));
    }
  }
  return { width: size, height: size, pixels };
}

const { width, height, pixels } = original ? load(original) : drawCard();

// Weights that add up to 1, out to three standard deviations on each side.
function gaussian(sigma) {
  const radius = Math.ceil(3 * sigma);
  const curve = Array.from({ length: 2 * radius + 1 }, (_, i) =>
    Math.exp(-0.5 * ((i - radius) / sigma) ** 2),
  );
  const total = curve.reduce((a, b) => a + b);
  return curve.map((weight) => weight / total);
}

const kernels = Array.from({ length: width }, (_, x) => gaussian(0.1 + (x * x) / width / 50));
const clamp = (position, length) => Math.min(Math.max(position, 0), length - 1);

// Blurs along one direction. A pass across and a pass down make a round blur.
function blur(source, dx, dy) {
  const target = new Uint8ClampedArray(source.length);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const weights = kernels[x];
      const radius = weights.length >> 1;
      let red = 0;
      let green = 0;
      let blue = 0;
      for (let offset = -radius; offset <= radius; offset++) {
        const weight = weights[offset + radius];
        const from = 3 * (clamp(y + offset * dy, height) * width + clamp(x + offset * dx, width));
        red += weight * source[from];
        green += weight * source[from + 1];
        blue += weight * source[from + 2];
      }
      const to = 3 * (y * width + x);
      target[to] = red;
      target[to + 1] = green;
      target[to + 2] = blue;
    }
  }
  return target;
}

show(file, width, height, blur(blur(pixels, 1, 0), 0, 1));
console.log(`Blurred ${width * height} pixels, with up to ${kernels.at(-1).length} weights each way`);
