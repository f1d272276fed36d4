// Lets two discs of stars pull each other apart, and draws their paths.
// Arguments: the number of stars, and the file to write.
const { show } = require("./picture.js");

const count = Number(process.argv[2] ?? 1000);
const file = process.argv[3] ?? "n-bodies.png";

const STEPS = 100;
const TIME_STEP = 0.025;
// Keeps the force finite when two stars meet.
const SOFTENING = 0.01;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SIDE = 600;

// The stars take turns between the discs. The first of each is its heavy centre.
function newStar(index) {
  const side = index % 2 ? 1 : -1;
  const radius = 0.55 * Math.sqrt((index >> 1) / (count / 2));
  const angle = (index >> 1) * GOLDEN_ANGLE;
  const speed = radius / (radius * radius + SOFTENING) ** 0.75;
  return {
    x: side * 0.9 + radius * Math.cos(angle),
    y: radius * Math.sin(angle),
    vx: -speed * Math.sin(angle),
    vy: side * 0.45 + speed * Math.cos(angle),
    mass: index < 2 ? 1 : 0.2 / count,
    colour: side > 0 ? [255, 150, 60] : [70, 150, 255],
  };
}

function accelerate(stars) {
  for (const star of stars) {
    let ax = 0;
    let ay = 0;
    for (const other of stars) {
      const dx = other.x - star.x;
      const dy = other.y - star.y;
      const squared = dx * dx + dy * dy + SOFTENING;
      const pull = other.mass / (squared * Math.sqrt(squared));
      ax += pull * dx;
      ay += pull * dy;
    }
    star.vx += ax * TIME_STEP;
    star.vy += ay * TIME_STEP;
  }
}

function plot(pixels, { x, y, colour }, brightness) {
  const column = Math.floor((0.5 + x / 4) * SIDE);
  const row = Math.floor((0.5 - y / 4) * SIDE);
  if (column < 0 || column >= SIDE || row < 0 || row >= SIDE) return;
  for (let c = 0; c < 3; c++) pixels[3 * (row * SIDE + column) + c] += brightness * colour[c];
}

const stars = Array.from({ length: count }, (_, i) => newStar(i));
const pixels = new Uint8ClampedArray(3 * SIDE * SIDE);
for (let step = 1; step <= STEPS; step++) {
  accelerate(stars);
  for (const star of stars) {
    star.x += star.vx * TIME_STEP;
    star.y += star.vy * TIME_STEP;
  }
  for (const star of stars) plot(pixels, star, 0.1 + 0.7 * (step / STEPS) ** 4);
  show(file, SIDE, SIDE, pixels);
}

const energy = stars.reduce((sum, { mass, vx, vy }) => sum + (mass * (vx * vx + vy * vy)) / 2, 0);
console.log(`The kinetic energy after ${STEPS} steps is ${energy.toFixed(8)}`);
