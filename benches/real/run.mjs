#!/usr/bin/env node
// Times the real jobs in node and in Lateral, as whole processes, and prints a Markdown table.

import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { measureProcess } from "../measure.mjs";

const USAGE = `Usage: node benches/real/run.mjs [options] [-- LATERAL_FLAGS]

  --size small|large   default: large
  --only REGEX         the jobs to run; default: all
  --warm-ups N         runs between the cold one and the warm one; default: 1
  --jobs FOLDER        one with numeric/ and dynamic/ in it; default: benches/real

Run \`npm install\` in that folder first. LATERAL names the binary; default: target/release/lateral.
Every run's output is checked against node's.`;

/** @typedef {{ size: string, only: string, "warm-ups": string, jobs: string, flags: string[] }} Options */
/** @typedef {{ node: number, cold: number, warm: number }} Times in milliseconds */

/** @param {string} path */
const besideThisFile = (path) => fileURLToPath(new URL(path, import.meta.url));
const lateral = process.env.LATERAL ?? besideThisFile("../../target/release/lateral");

/** @returns {Options} */
function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      size: { type: "string", default: "large" },
      only: { type: "string", default: "" },
      "warm-ups": { type: "string", default: "1" },
      jobs: { type: "string", default: besideThisFile(".") },
    },
  });
  if (!["small", "large"].includes(values.size)) throw new Error(`no size '${values.size}'`);
  if (!/^\d+$/.test(values["warm-ups"])) throw new Error("--warm-ups takes a whole number");
  if (!existsSync(join(values.jobs, "node_modules"))) throw new Error("the packages are missing");
  return { ...values, flags: positionals };
}

/**
 * @param {string} reportPath
 * @returns {string} where the loop that spent longest in launches ran
 */
function longestLaunch(reportPath) {
  const loops = JSON.parse(readFileSync(reportPath, "utf8")).loops.filter((it) => it.launches > 0);
  const [longest] = loops.sort((a, b) => b.launch_ms - a.launch_ms);
  if (!longest) return "";
  const place = longest.iterations.gpu > longest.iterations.cpu ? "GPU" : "CPU lanes";
  return `${place}, ${longest.tier}, ${longest.launch_ms.toFixed(0)} ms`;
}

/**
 * @param {Options} options
 * @param {string} script
 * @returns {Promise<Times>}
 */
async function compare(options, script) {
  const scratch = mkdtempSync(join(tmpdir(), "lateral-real-"));
  const report = join(scratch, "report.json");
  try {
    const node = await measureProcess(process.execPath, [script, options.size]);
    const args = ["run", script, ...options.flags, "--report", report, "--", options.size];
    const runs = [];
    while (runs.length < Number(options["warm-ups"]) + 2) {
      const run = await measureProcess(lateral, args, { LATERAL_CACHE_DIR: scratch });
      if (run.stdout !== node.stdout) run.fail("its output differs from node's");
      runs.push(run.processMs);
    }
    const times = { node: node.processMs, cold: runs[0], warm: runs.at(-1) };
    const cells = Object.values(times).map((ms) => ms.toFixed(0));
    cells.push(`${(times.node / times.warm).toFixed(2)}×`, longestLaunch(report));
    console.log(`| ${parse(script).name} | ${cells.join(" | ")} |`);
    return times;
  } finally {
    rmSync(scratch, { recursive: true, maxRetries: 5 });
  }
}

/**
 * @param {Times[]} results
 * @param {"cold" | "warm"} run
 */
function meanRatio(results, run) {
  const sum = results.reduce((total, times) => total + Math.log(times.node / times[run]), 0);
  return `${Math.exp(sum / results.length).toFixed(2)}×`;
}

/** @param {Options} options */
async function main(options) {
  console.log("| Job | node (ms) | Cold (ms) | Warm (ms) | Against node | Longest launch |");
  console.log("|---|--:|--:|--:|--:|---|");
  for (const kind of ["numeric", "dynamic"]) {
    const results = [];
    const files = readdirSync(join(options.jobs, kind)).filter((file) => /\.m?js$/.test(file));
    for (const file of files.filter((file) => file.match(options.only)).sort()) {
      results.push(await compare(options, join(options.jobs, kind, file)));
    }
    if (results.length === 0) continue;
    const [cold, warm] = [meanRatio(results, "cold"), meanRatio(results, "warm")];
    console.log(`| **${results.length} ${kind}** | | ${cold} | | **${warm}** | |`);
  }
  const command = ["lateral run", ...options.flags].join(" ");
  const machine = `${cpus()[0]?.model.trim()} (${cpus().length} threads)`;
  console.log(
    `\n\`${command}\` against node ${process.version}, size ${options.size}. ${machine}.`,
  );
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(2);
}
await main(options);
