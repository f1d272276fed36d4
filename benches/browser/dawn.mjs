// Runs the workloads in the WebAssembly engine on a real GPU, through Dawn, which is Chromium's WebGPU.
// It needs a node with WebAssembly's promise integration, such as 26, and `node web/build.mjs`.

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { create, globals } from "webgpu";
import { loadEngine, surroundings } from "../../node/browser/engine.js";
import { workloads } from "./workloads.mjs";

const { values: options } = parseArgs({
  options: {
    size: { type: "string", default: "large" },
    only: { type: "string", default: "" },
    device: { type: "string", default: "gpu" },
    tier: { type: "string", default: "compiled" },
    runs: { type: "string", default: "2" },
  },
});

// wgpu looks for a worker's globals, and node's `fetch` reads no files.
Object.assign(globalThis, globals, { WorkerGlobalScope: Object });
Object.defineProperty(navigator, "gpu", { value: create([]) });
const headers = { "content-type": "application/wasm" };
globalThis.fetch = async (url) => new Response(readFileSync(url), { headers });

const engine = await loadEngine();
let printed = "";
surroundings.onOutput = (_, bytes) => (printed += Buffer.from(bytes));

console.log("| Workload | Each run, ms: whole (its launches) | On the GPU |\n|---|--:|--:|");
for (const { name, text, output } of workloads(options.size, options.only)) {
  const times = [];
  let loops = [];
  while (times.length < Number(options.runs)) {
    const { device, tier, size } = options;
    const started = performance.now();
    printed = "";
    await engine.start({ parallel: true, runsScript: true, device, tier, arguments: ["", "", size] });
    await engine.run(`/${name}.js`, text);
    const whole = performance.now() - started;
    ({ loops } = await engine.takeReport());
    const launches = loops.reduce((sum, it) => sum + it.launch_ms, 0);
    times.push(printed === output ? `${whole.toFixed()} (${launches.toFixed()})` : "wrong");
    if (printed !== output) process.exitCode = 1;
    if (printed !== output) console.error(printed);
  }
  const onGpu = loops.reduce((sum, it) => sum + it.iterations.gpu, 0);
  console.log(`| ${name} | ${times.join(", ")} | ${onGpu} |`);
}
// Dawn keeps the event loop alive.
process.exit();
