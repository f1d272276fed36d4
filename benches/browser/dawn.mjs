// Times the workloads in the WebAssembly engine on a real GPU, through Dawn, which is Chromium's WebGPU.
// `tests/browser/dawn.mjs` says what it needs.

import { parseArgs } from "node:util";
import { runOnDawn } from "../../tests/browser/dawn.mjs";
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

const { device, tier, size } = options;

console.log("| Workload | Each run, ms: kernel (whole) | On the GPU |\n|---|--:|--:|");
for (const { name, text, output } of workloads(size, options.only)) {
  const runs = [];
  while (runs.length < Number(options.runs)) {
    const run = await runOnDawn(text, { device, tier, arguments: ["", "", size] });
    if (run.stdout !== output) throw new Error(`${name} is wrong: ${run.stderr}`);
    runs.push(run);
  }
  const kernel = (run) => Number(/kernel_ms (\S+)/.exec(run.stderr)?.[1]).toFixed(1);
  const times = runs.map((run) => `${kernel(run)} (${run.ms.toFixed()})`);
  const onGpu = runs.at(-1).report.loops.reduce((sum, it) => sum + it.iterations.gpu, 0);
  console.log(`| ${name} | ${times.join(", ")} | ${onGpu} |`);
}
// Dawn keeps the event loop alive.
process.exit();
