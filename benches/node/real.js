#!/usr/bin/env node
"use strict";
// Times the real jobs whose main loop is independent, as whole processes under node: plain, with that
// loop in lateral-js, and on piscina's threads. It prints Markdown.

const { existsSync, mkdtempSync, rmSync, symlinkSync } = require("node:fs");
const { cpus, tmpdir } = require("node:os");
const { join, parse, resolve } = require("node:path");
const { parseArgs } = require("node:util");
const { JOBS, writeVariant } = require("./real/variants");

const USAGE = `Usage: node benches/node/real.js [options]

  --size small|large   default: large
  --only REGEX         the jobs to run; default: all
  --columns A,B        any of cold, warm and piscina; default: cold,piscina
  --device DEVICE      lateral-js's option; default: auto
  --explain            prints where each loop ran and why, which takes some time
  --jobs FOLDER        default: benches/real, where you must run \`npm install\` first

Plain node always runs, and every output is checked against its own. A cold run of lateral-js has an
empty cache, and a warm one follows another.`;

const TITLES = { cold: "lateral-js, cold", warm: "lateral-js, warm", piscina: "piscina" };

/** @typedef {{ speed: number, ms: number, hasMoved?: boolean }} Result */

function readOptions() {
  const { values } = parseArgs({
    options: {
      size: { type: "string", default: "large" },
      only: { type: "string", default: "" },
      columns: { type: "string", default: "cold,piscina" },
      device: { type: "string", default: "auto" },
      explain: { type: "boolean", default: false },
      jobs: { type: "string", default: join(__dirname, "../real") },
    },
  });
  const wanted = values.columns.split(",");
  for (const it of wanted) if (!Object.hasOwn(TITLES, it)) throw new Error(`no column '${it}'`);
  if (!["small", "large"].includes(values.size)) throw new Error(`no size '${values.size}'`);
  if (!existsSync(join(values.jobs, "node_modules"))) throw new Error("the packages are missing");
  const columns = Object.keys(TITLES).filter((it) => wanted.includes(it));
  return { ...values, columns, only: new RegExp(values.only) };
}

/**
 * @param {ReturnType<typeof readOptions>} options
 * @param {string} job
 * @param {string} folder
 * @returns {Promise<{ nodeMs: number, results: (Result | undefined)[] }>}
 */
async function measureJob({ size, columns, device, explain, jobs }, job, folder) {
  const { measureProcess } = await import("../measure.mjs");
  const plain = await measureProcess(process.execPath, [join(jobs, job), size]);
  const cache = join(folder, parse(job).name);
  const environment = { LATERAL_CACHE_DIR: cache, DEVICE: device, EXPLAIN: explain ? "1" : "" };
  const results = [];
  for (const column of columns) {
    const script = writeVariant(jobs, job, column === "piscina" ? column : "lateral", folder);
    const measure = () => measureProcess(process.execPath, [script, size], environment);
    if (column === "warm" && !columns.includes("cold")) await measure();
    const run = script && (await measure());
    if (run && run.stdout !== plain.stdout) run.fail("its output differs from plain node's");
    if (run && explain) console.error(run.stderr);
    const calls = JSON.parse(/^calls (.*)$/m.exec(run?.stderr)?.[1] ?? "null");
    const hasMoved = calls ? calls.cpu + calls.gpu > 0 : undefined;
    results.push(run && { ms: run.processMs, speed: plain.processMs / run.processMs, hasMoved });
  }
  return { nodeMs: plain.processMs, results };
}

/** @param {string[]} cells */
const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);
/** @param {number} ratio */
const asRatio = (ratio) => `${ratio.toFixed(2)}×`;

/** @param {Result | undefined} result */
function cellOf(result) {
  const place = result?.hasMoved === undefined ? "" : result.hasMoved ? ", moved" : ", in V8";
  return result ? `${result.ms.toFixed(0)} (${asRatio(result.speed)})${place}` : "";
}

/** @param {Result[]} results */
function summaryOf(results) {
  if (results.length === 0) return "none";
  const logs = results.map((it) => Math.log(it.speed));
  const mean = Math.exp(logs.reduce((a, b) => a + b) / logs.length);
  return `${results.length} at ${asRatio(mean)}, the slowest at ${asRatio(Math.exp(Math.min(...logs)))}`;
}

/** @param {ReturnType<typeof readOptions>} options */
async function main(options) {
  const { columns, jobs, only, size } = options;
  const folder = mkdtempSync(join(tmpdir(), "lateral-real-"));
  const rows = [];
  try {
    symlinkSync(resolve(jobs, "node_modules"), join(folder, "node_modules"), "junction");
    printRow(["Job, ms", "node", ...columns.map((it) => TITLES[it])]);
    console.log(`|---|--:|${"--:|".repeat(columns.length)}`);
    for (const job of JOBS.filter((it) => only.test(it))) {
      const { nodeMs, results } = await measureJob(options, job, folder);
      printRow([parse(job).name, nodeMs.toFixed(0), ...results.map(cellOf)]);
      rows.push(results);
    }
  } finally {
    rmSync(folder, { recursive: true, maxRetries: 5 });
  }
  console.log();
  columns.forEach((column, i) => {
    const all = rows.map((row) => row[i]).filter(Boolean);
    const moved =
      column === "piscina" ? "" : ` Moved: ${summaryOf(all.filter((it) => it.hasMoved))}.`;
    console.log(`- ${TITLES[column]}: ${summaryOf(all)}.${moved}`);
  });
  const machine = `${cpus()[0]?.model.trim()} (${cpus().length} threads)`;
  console.log(`\nMeans are geometric. node ${process.version}, size ${size}. ${machine}.`);
}

import("../usage.mjs").then(({ optionsOrExit }) => main(optionsOrExit(readOptions, USAGE)));
