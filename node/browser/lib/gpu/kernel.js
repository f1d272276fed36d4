// A kernel in a page, where it makes its own canvas, and where kernels pass each other promises.

import { createKernel as createShared, runners } from "../../../lib/gpu/kernel.js";
import { activeTrace } from "../../../lib/gpu/pipeline.js";
import { Texture } from "./values.js";

const newCanvas = () => globalThis.document?.createElement("canvas") ?? new OffscreenCanvas(1, 1);

/** @type {typeof createShared} */
export function createKernel(source, settings, mapped) {
  const kernel = createShared(source, { ...settings, asyncMode: true }, mapped);
  let { canvas } = kernel;
  return Object.defineProperty(kernel, "canvas", {
    get() {
      if (canvas || !kernel.graphical || kernel.context) return canvas;
      const [width, height] = kernel.output ?? [1, 1];
      return (canvas = Object.assign(newCanvas(), { width, height }));
    },
    set(given) {
      canvas = given;
    },
  });
}

/** @type {(promise: unknown) => Promise<unknown>} */
async function read(promise) {
  const result = /** @type {any} */ (await promise);
  if (result instanceof Texture) return result.toArray();
  if (!(result?.result instanceof Texture)) return result;
  const arrays = await Promise.all(Object.values(result).map(read));
  return Object.fromEntries(Object.keys(result).map((key, i) => [key, arrays[i]]));
}

/** @type {typeof import("../../../lib/gpu/kernel").combineKernels} */
export function combineKernels(kernels, combiner) {
  const members = kernels.flatMap((kernel) => runners.get(kernel) ?? []);
  return (...args) => {
    if (activeTrace()) return combiner(...args);
    /** @type {Texture[]} */
    const textures = [];
    for (const runner of members) runner.combined = textures;
    const result = new Promise((resolve) => resolve(combiner(...args)));
    for (const runner of members) runner.combined = undefined;
    return read(result).finally(() => textures.forEach((texture) => texture.delete()));
  };
}
