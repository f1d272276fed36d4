// `tsc` checks this file, and nothing runs it.

import lateral, { auto, promises, upload } from "../browser/index.js";
import { GPU, Texture } from "../browser/gpu.js";

const next = await promises.map(upload(new Float32Array(4)), (x) => x + 1);
export const numbers: Promise<Float32Array> = next.download();
export const first: Promise<number> = auto((xs: Float32Array) => xs[0])(next);
// @ts-expect-error A page has no blocking forms.
lateral.map([1], (x: number) => x);

const kernel = new GPU().createKernel(() => 0, { output: [1, 1] });
export const pixels: Promise<Uint8ClampedArray> = kernel.getPixels();
export const rows = kernel().then((texture: Texture) => texture.toArray().then(Array.isArray));
