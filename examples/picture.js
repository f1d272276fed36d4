// Shows and loads pictures for the other examples. The playground has a twin of this file, which uses
// its canvas. `pixels` has a red, a green and a blue byte for each pixel, row by row from the top.
const fs = require("node:fs");
const { decodePng, encodePng } = require("./png.js");

const lastShown = new Map();

// Each call is a frame of an animation. The last one is written as a PNG file when the script ends.
function show(file, width, height, pixels) {
  if (pixels.BYTES_PER_ELEMENT !== 1 || pixels.length !== 3 * width * height) {
    throw new RangeError(`A picture of ${width} by ${height} needs ${3 * width * height} bytes`);
  }
  lastShown.set(file, { width, height, pixels: new Uint8Array(pixels) });
}

process.on("exit", () => {
  for (const [file, picture] of lastShown) {
    fs.writeFileSync(file, encodePng(picture));
    console.log(`Wrote ${file}, ${picture.width} by ${picture.height}`);
  }
});

// Gives `{ width, height, pixels }`.
function load(file) {
  return decodePng(fs.readFileSync(file));
}

module.exports = { show, load };
