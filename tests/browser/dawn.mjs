// Gives node a worker's WebGPU, from Dawn, and runs scripts in the WebAssembly engine on that.
// It needs a node with WebAssembly's promise integration, such as 26, and `node web/build.mjs`.

import { readFileSync } from "node:fs";
import { create, globals } from "webgpu";
import { loadEngine, surroundings } from "../../node/browser/engine.js";

// wgpu looks for a worker's globals and lists a set's values, and node's `fetch` reads no files.
Object.assign(globalThis, globals, { WorkerGlobalScope: Object });
Object.defineProperty(navigator, "gpu", { value: create([]) });
const features = Object.getPrototypeOf((await navigator.gpu.requestAdapter()).features);
features.values = features[Symbol.iterator];
const headers = { "content-type": "application/wasm" };
globalThis.fetch = async (url) => new Response(readFileSync(url), { headers });

const engine = await loadEngine();

/**
 * @param {string} text
 * @param {import("../../node/browser/engine.js").Settings} settings
 */
export async function runOnDawn(text, settings) {
  const printed = [[], [], []];
  surroundings.onOutput = (descriptor, bytes) => printed[descriptor].push(bytes);
  const started = performance.now();
  await engine.start({ parallel: true, runsScript: true, ...settings });
  const status = await engine.run("/script.js", text);
  const ms = performance.now() - started;
  const [, stdout, stderr] = printed.map((parts) => String(Buffer.concat(parts)));
  return { status, stdout, stderr, ms, report: await engine.takeReport() };
}
