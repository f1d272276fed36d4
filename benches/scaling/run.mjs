#!/usr/bin/env node
// What ten times the iterations costs: node benches/scaling/run.mjs [LATERAL_FLAGS]
// LATERAL names the binary. Each output is checked against node's.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { lateral, measure } from "../measure.mjs";

const KINDS = ["map", "sum", "filter", "objects", "steps"];
const ITERATIONS = 1_000_000;

/** @param {string} path */
const besideThisFile = (path) => fileURLToPath(new URL(path, import.meta.url));
const script = besideThisFile("loops.js");
const scratch = mkdtempSync(join(tmpdir(), "lateral-scaling-"));
const report = join(scratch, "report.json");

/**
 * @param {string} kind
 * @param {number} iterations
 * @returns {Promise<number[]>} the table's figures, from the second of two runs
 */
async function costs(kind, iterations) {
  const size = [kind, String(iterations)];
  const expected = execFileSync(process.execPath, [script, ...size], { stdio: "pipe" }).toString();
  const args = ["run", script, ...process.argv.slice(2), "--report", report, "--", ...size];
  await measure(lateral, args, expected);
  const { kernelMs, processMs, hostBytes } = await measure(lateral, args, expected);
  const gpuBytes = JSON.parse(readFileSync(report, "utf8")).gpu_bytes;
  return [kernelMs, processMs, hostBytes / 2 ** 20, gpuBytes / 2 ** 20];
}

console.log(
  "| Loop | Kernel (ms) | Process (ms) | Host (MiB) | GPU (MiB) |\n|---|--:|--:|--:|--:|",
);
for (const kind of KINDS) {
  const [few, many] = [await costs(kind, ITERATIONS), await costs(kind, 10 * ITERATIONS)];
  const cells = few.map((cost, column) => `${cost.toFixed(0)} to ${many[column].toFixed(0)}`);
  console.log(`| ${kind} | ${cells.join(" | ")} |`);
}
rmSync(scratch, { recursive: true });
