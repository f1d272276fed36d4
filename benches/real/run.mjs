#!/usr/bin/env node
// Times the real jobs as whole processes, and prints Lateral's speed against node's in Markdown.

import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { lateral, measureProcess } from "../measure.mjs";
import { optionsOrExit } from "../usage.mjs";

const USAGE = `Usage: node benches/real/run.mjs [options] [-- FLAGS]

  --size small|large   default: large
  --only REGEX         the jobs to run; default: all
  --warm-ups N         runs between the cold one and the warm one; default: 1
  --jobs FOLDER        one with numeric/ and dynamic/ in it; default: benches/real

Run \`npm install\` in that folder first. LATERAL names the binary; default: target/release/lateral.
Each job runs serially, and then with --parallel and FLAGS. Every output is checked against node's.`;

/** @typedef {{ size: string, only: string, "warm-ups": string, jobs: string, flags: string[] }} Options */
/** @typedef {{ cold: number, warm: number, launch: string }} Runs times in milliseconds */

/** @param {string} path */
const besideThisFile = (path) => fileURLToPath(new URL(path, import.meta.url));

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
 * @param {string[]} flags
 * @param {string} expected what node printed
 * @returns {Promise<Runs>}
 */
async function measureLateral(options, script, flags, expected) {
  const scratch = mkdtempSync(join(tmpdir(), "lateral-real-"));
  const report = join(scratch, "report.json");
  try {
    const args = ["run", script, ...flags, "--report", report, "--", options.size];
    const times = [];
    while (times.length < Number(options["warm-ups"]) + 2) {
      const run = await measureProcess(lateral, args, { LATERAL_CACHE_DIR: scratch });
      if (run.stdout !== expected) run.fail("its output differs from node's");
      times.push(run.processMs);
    }
    return { cold: times[0], warm: times.at(-1), launch: longestLaunch(report) };
  } finally {
    rmSync(scratch, { recursive: true, maxRetries: 5 });
  }
}

/** @param {string[]} cells */
const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);
/** @param {number} ratio */
const asRatio = (ratio) => `${ratio.toFixed(2)}×`;

/**
 * @param {Options} options
 * @param {string} script
 * @returns {Promise<number[]>} the speed against node, in the order of the table's columns
 */
async function compare(options, script) {
  const node = await measureProcess(process.execPath, [script, options.size]);
  const serial = await measureLateral(options, script, [], node.stdout);
  const flags = ["--parallel", ...options.flags];
  const split = await measureLateral(options, script, flags, node.stdout);
  const times = [serial.cold, serial.warm, split.cold, split.warm];
  const ratios = times.map((ms) => node.processMs / ms);
  printRow([parse(script).name, node.processMs.toFixed(0), ...ratios.map(asRatio), split.launch]);
  return ratios;
}

/** @param {number[]} ratios */
function geometricMean(ratios) {
  return Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
}

/** @param {Options} options */
async function main(options) {
  const speeds = ["Serial, cold", "Warm", "`--parallel`, cold", "Warm"];
  printRow(["Job", "node, ms", ...speeds, "Longest launch"]);
  console.log("|---|--:|--:|--:|--:|--:|---|");
  for (const kind of ["numeric", "dynamic"]) {
    const rows = [];
    const files = readdirSync(join(options.jobs, kind)).filter((file) => /\.m?js$/.test(file));
    for (const file of files.filter((file) => file.match(options.only)).sort()) {
      rows.push(await compare(options, join(options.jobs, kind, file)));
    }
    if (rows.length === 0) continue;
    const means = speeds.map((_, column) => geometricMean(rows.map((row) => row[column])));
    const cells = means.map((mean) => `**${asRatio(mean)}**`);
    printRow([`**${rows.length} ${kind}**`, "", ...cells, ""]);
  }
  const machine = `${cpus()[0]?.model.trim()} (${cpus().length} threads)`;
  console.log(`\nAgainst node ${process.version}, size ${options.size}. ${machine}.`);
}

await main(optionsOrExit(readOptions, USAGE));
