// The controls under the canvas. Each works out new arguments, and the script is run again with them.

import { splitArguments } from "../arguments.js";
import { byId } from "../dom.js";
import { GALLERY } from "../gallery.js";

const ZOOM_STEP = 5;
/** Below the least span, neighbouring pixels are the same f64. */
const SPAN = { least: 2e-13, most: 4 };
/** A spiral that goes on for ever, about a Misiurewicz point. */
const DEEP_VIEW = ["-0.7756837680090538", "0.1364673682946901", "1e-9"];
const MAX_UPLOAD_SIDE = 1024;

const canvas = byId("canvas");
const FIRST_VIEW = splitArguments(GALLERY.find(({ tool }) => tool === "zoom")?.args ?? "");

/**
 * @param {string[]} args the width, the file, the centre and the span
 * @param {number} factor
 * @param {number[]} offset of the new centre from the old, in widths of the picture
 */
function zoomed(args, factor, [right, up] = [0, 0]) {
  const [width, file, ...view] = FIRST_VIEW.map((first, i) => args[i] ?? first);
  const [re, im, span] = view.map(Number);
  const next = Math.min(Math.max(span / factor, SPAN.least), SPAN.most);
  const digits = 4 - Math.floor(Math.log10(next));
  const centre = [re + right * span, im + up * span].map((part) => Number(part.toFixed(digits)));
  return [width, file, ...centre, Number(next.toPrecision(3))].map(String);
}

/** @param {Blob} file gives its size and then its pixels, as `picture.cjs` reads them */
async function decode(file) {
  const bitmap = await createImageBitmap(file);
  const scale = Math.min(1, MAX_UPLOAD_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((it) => Math.ceil(it * scale));
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d")
  );
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, width, height);
  const rgb = context.getImageData(0, 0, width, height).data.filter((_, i) => i % 4 !== 3);
  const bytes = new Uint8Array(8 + rgb.length);
  new Uint32Array(bytes.buffer, 0, 2).set([width, height]);
  bytes.set(rgb, 8);
  return bytes;
}

/** @type {Map<string, Uint8Array>} The picture that the user has chosen, as a script's file. */
export const uploads = new Map();

/** @param {import("../gallery.js").Example["tool"]} tool */
export function showTool(tool) {
  byId("zoom").hidden = tool !== "zoom";
  byId("upload").hidden = tool !== "upload";
}

/**
 * @param {object} page
 * @param {() => string[]} page.shownArgs those that drew the picture
 * @param {(args: string[]) => void} page.runWith
 * @param {(message: string) => void} page.complain
 */
export function connectTools({ shownArgs, runWith, complain }) {
  byId("zoom-in").onclick = () => runWith(zoomed(shownArgs(), ZOOM_STEP));
  byId("zoom-out").onclick = () => runWith(zoomed(shownArgs(), 1 / ZOOM_STEP));
  byId("zoom-deep").onclick = () => runWith([...zoomed(shownArgs(), 1).slice(0, 2), ...DEEP_VIEW]);
  canvas.onclick = ({ offsetX, offsetY, shiftKey }) => {
    if (byId("zoom").hidden) return;
    const { clientWidth: width, clientHeight: height } = canvas;
    const offset = [(offsetX - width / 2) / width, (height / 2 - offsetY) / width];
    runWith(zoomed(shownArgs(), shiftKey ? 1 / ZOOM_STEP : ZOOM_STEP, offset));
  };

  const chosen = byId("chosen", HTMLInputElement);
  byId("choose").onclick = () => chosen.click();
  chosen.onchange = async () => {
    const [file] = chosen.files ?? [];
    chosen.value = "";
    if (!file) return;
    const bytes = await decode(file).catch(() =>
      complain(`This browser cannot decode ${file.name}.`),
    );
    if (!bytes) return;
    const path = `pictures/${file.name.replace(/[^\p{L}\p{N}.-]+/gu, "-")}`;
    uploads.clear();
    uploads.set(`/${path}`, bytes);
    runWith([shownArgs()[0] ?? "512", "blurred.png", path]);
  };
}
