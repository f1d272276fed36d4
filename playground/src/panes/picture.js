// The canvas. Frames come as fast as a script computes them, so they are kept and played at a steady rate.

import { byId } from "../dom.js";
import { counted } from "../wording.js";

const FRAME_MS = 1000 / 30;
const KEPT = { frames: 2000, bytes: 128 * 2 ** 20 };
/** A picture that is no wider than this is scaled up with sharp cells. */
const MAX_PIXELATED_WIDTH = 256;

const canvas = byId("canvas", HTMLCanvasElement);
const slider = byId("frame", HTMLInputElement);
const playButton = byId("play");

/** @type {Frame[]} */
let frames = [];
let keptBytes = 0;
let position = -1;
let skipped = 0;
let forgotten = 0;
let isPaused = false;
/** @type {number | undefined} */
let timer;

const isAtEnd = () => position === frames.length - 1;

/** @param {number} index */
function draw(index) {
  position = index;
  const { width, height, pixels } = frames[index];
  const image = new ImageData(width, height);
  const { data } = image;
  for (let from = 0, to = 0; to < data.length; from += 3, to += 4) {
    data[to] = pixels[from];
    data[to + 1] = pixels[from + 1];
    data[to + 2] = pixels[from + 2];
    data[to + 3] = 255;
  }
  Object.assign(canvas, { width, height, hidden: false });
  canvas.className = width <= MAX_PIXELATED_WIDTH ? "pixelated" : "";
  canvas.style.setProperty("--ratio", `${width / height}`);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

function showControls() {
  const isPlaying = !isPaused && !isAtEnd();
  byId("player").hidden = frames.length < 2;
  playButton.ariaLabel = isPlaying ? "Pause" : "Play";
  playButton.className = `quiet icon-${isPlaying ? "pause" : "play"}`;
  slider.max = `${frames.length - 1}`;
  slider.value = `${position}`;
  const facts = [`${canvas.width} × ${canvas.height}`];
  if (frames.length > 1) facts.unshift(`${position + 1} / ${frames.length}`);
  if (skipped > 0) facts.push(`${counted(skipped, "frame")} left out`);
  byId("picture-facts").textContent = facts.join(" · ");
}

function advance() {
  timer = undefined;
  if (!isPaused && !isAtEnd()) {
    draw(position + 1);
    timer = window.setTimeout(advance, FRAME_MS);
  }
  showControls();
}

/** @type {(frame: Frame, leftOut: number) => void} `leftOut` counts those that the worker has not sent */
export function addFrame(frame, leftOut) {
  frames.push(frame);
  keptBytes += frame.pixels.length;
  while (frames.length > KEPT.frames || (keptBytes > KEPT.bytes && frames.length > 1)) {
    keptBytes -= frames.shift()?.pixels.length ?? 0;
    position = Math.max(position - 1, -1);
    forgotten++;
  }
  skipped = leftOut + forgotten;
  if (timer === undefined) advance();
}

/** The last picture stays, dimmed, until the run gives one. */
export function expectFrames() {
  clearTimeout(timer);
  [frames, position, timer, isPaused] = [[], -1, undefined, false];
  keptBytes = skipped = forgotten = 0;
  canvas.classList.add("stale");
  byId("player").hidden = true;
}

export function clearPicture() {
  expectFrames();
  canvas.hidden = true;
  byId("picture-facts").textContent = "";
}

export const hasFrames = () => frames.length > 0;

playButton.onclick = () => {
  isPaused = !isPaused && !isAtEnd();
  if (isAtEnd()) position = -1;
  clearTimeout(timer);
  advance();
};

slider.oninput = () => {
  isPaused = true;
  draw(slider.valueAsNumber);
  showControls();
};
