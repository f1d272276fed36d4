// The page's twin of `examples/picture.js`. It runs beside the script, in Lateral and under Compare.
const fs = require("node:fs");

/** @type {(file: string, width: number, height: number, pixels: Uint8Array) => void} */
function show(file, width, height, pixels) {
  if (pixels.BYTES_PER_ELEMENT !== 1 || pixels.length !== 3 * width * height) {
    throw new RangeError(`A picture of ${width} by ${height} needs ${3 * width * height} bytes`);
  }
  fs.writeFileSync(`/dev/canvas/${width}x${height}`, pixels);
}

/** @param {string} file a reload forgets the chosen picture, but keeps the argument that names it */
function readChosen(file) {
  try {
    return file.startsWith("pictures/") ? fs.readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} file the page has decoded it, and has put its size before its pixels */
function load(file) {
  const bytes = readChosen(file);
  if (!bytes) {
    throw new Error(`There is no ${file}. Use "Choose a picture" to give the script one.`);
  }
  const [width, height] = new Uint32Array(new Uint8Array(bytes.subarray(0, 8)).buffer);
  return { width, height, pixels: new Uint8ClampedArray(bytes.subarray(8)) };
}

module.exports = { show, load };
