#!/usr/bin/env node
// How the runtime's costs grow, beside node's: node benches/growth/run.mjs [LATERAL_FLAGS]
// Each script's first line gives its `n`. It runs at that size and at ten times it.
// LATERAL names the binary. Each output is checked against node's.

import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { lateral, measureProcess } from "../measure.mjs";

/** @param {string} path */
const besideThisFile = (path) => fileURLToPath(new URL(path, import.meta.url));

/**
 * @param {string} script
 * @param {number} n
 * @returns {Promise<number[]>} the table's figures
 */
async function costs(script, n) {
  const theirs = await measureProcess(process.execPath, [script, `${n}`]);
  const ours = await measureProcess(lateral, [
    "run",
    script,
    ...process.argv.slice(2),
    "--",
    `${n}`,
  ]);
  if (ours.stdout !== theirs.stdout) ours.fail("its output differs from node's");
  return [theirs.processMs, ours.processMs, theirs.hostBytes / 2 ** 20, ours.hostBytes / 2 ** 20];
}

console.log("| Script | node (ms) | Lateral (ms) | node (MiB) | Lateral (MiB) |");
console.log("|---|--:|--:|--:|--:|");
for (const file of readdirSync(besideThisFile(".")).filter((name) => name.endsWith(".js"))) {
  const script = besideThisFile(file);
  const n = Number(/^\/\/ n: (\d+)/.exec(readFileSync(script, "utf8"))[1]);
  const [few, many] = [await costs(script, n), await costs(script, 10 * n)];
  const cells = few.map((cost, column) => `${cost.toFixed(0)} to ${many[column].toFixed(0)}`);
  console.log(`| ${basename(file, ".js")} | ${cells.join(" | ")} |`);
}
