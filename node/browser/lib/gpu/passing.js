// Gives a kernel's program the pictures that a page has, as the pixels of a texture.

import { pass as passOther } from "../../../lib/gpu/passing.js";
import { flipRows } from "./values.js";

export { toTypedArray } from "../../../lib/gpu/passing.js";

/** @type {Record<string, [width: string, height: string]>} Where each kind has its size. */
const SIZES = {
  ImageData: ["width", "height"],
  ImageBitmap: ["width", "height"],
  OffscreenCanvas: ["width", "height"],
  HTMLCanvasElement: ["width", "height"],
  HTMLImageElement: ["naturalWidth", "naturalHeight"],
  HTMLVideoElement: ["videoWidth", "videoHeight"],
  VideoFrame: ["displayWidth", "displayHeight"],
};

/** @param {any} value */
const isPicture = (value) => Object.hasOwn(SIZES, value?.[Symbol.toStringTag]);

/** @type {(picture: any) => ImageData} */
function read(picture) {
  const tag = picture[Symbol.toStringTag];
  const [width, height] = SIZES[tag].map((key) => picture[key]);
  const hasNoFrame = picture.readyState < picture.HAVE_CURRENT_DATA;
  if (width * height === 0 || picture.complete === false || hasNoFrame) {
    throw new TypeError(`A kernel's ${tag} is empty, or has not loaded yet`);
  }
  if (tag === "ImageData" && picture.data instanceof Uint8ClampedArray) return picture;
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })
  );
  if (tag === "ImageData") context.putImageData(picture, 0, 0);
  else context.drawImage(picture, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}

/** @type {typeof passOther} As in gpu.js, `picture[0]` is the bottom row. */
export function pass(value, indexes, spare) {
  const isList = Array.isArray(value) && isPicture(value[0]) && value.every(isPicture);
  if (!isList && !isPicture(value)) return passOther(value, indexes, spare);
  const images = (isList ? value : [value]).map(read);
  const [{ width, height }] = images;
  if (images.some((it) => it.width !== width || it.height !== height)) {
    throw new TypeError("The pictures in an array must all have one size");
  }
  const data = new Uint8ClampedArray(4 * width * height * images.length);
  images.forEach((it, i) => data.set(flipRows(it.data, width), i * it.data.length));
  const shape = isList ? [images.length, height, width] : [height, width];
  if (indexes === shape.length + 1) return { form: "channels", data, shape: [...shape, 4] };
  if (indexes === shape.length) return { form: "pixels", data, shape };
  if (isList) throw new TypeError("An array of pictures must be indexed in full: `[z][y][x]`");
  return { form: "pixel rows", data, shape };
}
