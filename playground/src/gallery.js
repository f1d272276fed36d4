// The files of `examples/` that the page offers.

/**
 * @typedef {object} Example
 * @property {string} file
 * @property {string} title
 * @property {string} summary
 * @property {string} args
 * @property {number} [thumbnailSize] the first argument of the run that draws its thumbnail
 * @property {"zoom" | "upload"} [tool] the controls that go with its picture
 */

/** @type {Example[]} */
export const GALLERY = [
  {
    file: "mandelbrot.js",
    title: "Mandelbrot",
    summary: "Zoom past f32",
    args: "900 mandelbrot.png -0.7453 0.1127 0.012",
    thumbnailSize: 180,
    tool: "zoom",
  },
  {
    file: "path-tracer.js",
    title: "Path tracer",
    summary: "Classes, recursion",
    args: "480",
    thumbnailSize: 128,
  },
  {
    file: "game-of-life.js",
    title: "Game of Life",
    summary: "300 generations",
    args: "256 game-of-life.png 300",
    thumbnailSize: 44,
  },
  {
    file: "rule-110.js",
    title: "Rule 110",
    summary: "Grown from one cell",
    args: "512",
    thumbnailSize: 44,
  },
  {
    file: "n-bodies.js",
    title: "N bodies",
    summary: "Two galaxies meet",
    args: "1000",
    thumbnailSize: 600,
  },
  {
    file: "gaussian-blur.js",
    title: "Blur",
    summary: "Try your own picture",
    args: "768",
    thumbnailSize: 96,
    tool: "upload",
  },
  {
    file: "fuzzy-match.js",
    title: "Fuzzy match",
    summary: "Objects and strings",
    args: "8000",
  },
];

/** @param {string} file */
export const exampleNamed = (file) => GALLERY.find((example) => example.file === file);
