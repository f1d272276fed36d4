// Measures the WebAssembly engine in headless Chromium: its download, its time to a first output, and
// its serial speed beside the browser's own engine. Run `node web/build.mjs` first.

import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { ROOT, openEngine } from "../../tests/browser/engine/page.mjs";
import { geometricMean, workloads } from "./workloads.mjs";

const STARTS = 5;

const { values: options } = parseArgs({
  options: { size: { type: "string", default: "medium" }, only: { type: "string", default: "" } },
});

for (const module of ["engine", "extras"]) {
  const files = [`${module}.js`, `${module}_bg.wasm`];
  const bytes = Buffer.concat(files.map((it) => readFileSync(`${ROOT}node/browser/wasm/${it}`)));
  const brotli = brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } });
  const sizes = [bytes, gzipSync(bytes), brotli].map((it) => (it.length / 1e6).toFixed(2));
  console.log(`${module}: ${sizes[0]} MB, ${sizes[1]} with gzip, ${sizes[2]} with Brotli`);
}

const starts = [];
while (starts.length < STARTS) {
  const engine = await openEngine();
  const started = performance.now();
  await engine.page.reload();
  await engine.run({ text: "console.log(1)" });
  starts.push(Math.round(performance.now() - started));
  await engine.close();
}
console.log(`From load to first output, each in a new browser: ${starts.join(", ")} ms\n`);

/** This runs in the page. */
function runInOwnEngine(job) {
  const worker = new Worker("/benches/browser/own-engine.js");
  worker.postMessage(job);
  const outcome = new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
  return outcome.finally(() => worker.terminate());
}

const engine = await openEngine();
const speeds = [];
console.log("| Workload, ms | Chromium | Lateral | Speed |\n|---|--:|--:|--:|");
for (const { name, text, output } of workloads(options.size, options.only)) {
  const own = await engine.page.evaluate(runInOwnEngine, { text, size: options.size });
  const ours = await engine.run({ text, settings: { arguments: ["", "", options.size] } });
  if (ours.stdout !== output) throw new Error(`${name} is wrong: ${ours.error ?? ours.stderr}`);
  speeds.push(own.ms / ours.ms);
  const cells = [name, own.ms.toFixed(), ours.ms.toFixed(), `${speeds.at(-1).toFixed(2)}×`];
  console.log(`| ${cells.join(" | ")} |`);
}
console.log(`\nGeometric mean: ${geometricMean(speeds).toFixed(2)}×`);
await engine.close();
