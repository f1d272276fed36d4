#!/usr/bin/env node
// Times the workloads in node and in Lateral, and prints a Markdown table.

import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { lateral, measure } from "./measure.mjs";
import { optionsOrExit } from "./usage.mjs";
import { headingLines, meanLine, resultLine } from "./table.mjs";

const USAGE = `Usage: node benches/compare.mjs [options] [-- LATERAL_FLAGS]

  --size small|medium|large   default: medium
  --only NAME,NAME            the workloads to run; default: all
  --runs N                    take the run with the median kernel time of N; default: 1
  --warm-ups N                runs that fill the caches before those; default: 1
  --no-cold                   skip the run with empty caches
  --node-flags=FLAGS          for node, such as --node-flags=--jitless
  --node-times FILE           reuse node's measurements from FILE, and save new ones there
  --workloads FOLDER          default: benches/workloads

LATERAL names the binary; default: target/release/lateral.
Every run's output is checked against the recorded one.`;

const besideThisFile = (path) => fileURLToPath(new URL(path, import.meta.url));

function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      size: { type: "string", default: "medium" },
      only: { type: "string" },
      runs: { type: "string", default: "1" },
      "warm-ups": { type: "string", default: "1" },
      "no-cold": { type: "boolean" },
      "node-flags": { type: "string", default: "" },
      "node-times": { type: "string" },
      workloads: { type: "string", default: besideThisFile("workloads") },
      help: { type: "boolean" },
    },
  });
  if (!["small", "medium", "large"].includes(values.size))
    throw new Error(`no size '${values.size}'`);
  if (!/^[1-9]\d*$/.test(values.runs)) throw new Error("--runs takes a positive whole number");
  if (!/^\d+$/.test(values["warm-ups"])) throw new Error("--warm-ups takes a whole number");
  const scripts = readdirSync(values.workloads).filter((file) => file.endsWith(".js"));
  const known = scripts.map((file) => basename(file, ".js")).sort();
  const names = values.only?.split(",") ?? known;
  for (const name of names) if (!known.includes(name)) throw new Error(`no workload '${name}'`);
  const nodeFlags = values["node-flags"].split(" ").filter(Boolean);
  return { ...values, names, nodeFlags, runs: Number(values.runs), lateralFlags: positionals };
}

async function medianRun(count, run) {
  const runs = [];
  while (runs.length < count) runs.push(await run());
  return runs.sort((a, b) => a.kernelMs - b.kernelMs)[(count - 1) >> 1];
}

async function measureNode(options, { name, script, expected }) {
  const file = options["node-times"];
  const saved = file && existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  const key = [process.version, ...options.nodeFlags, name, options.size].join(" ");
  const args = [...options.nodeFlags, script, options.size];
  saved[key] ??= await medianRun(options.runs, () => measure(process.execPath, args, expected));
  if (file) writeFileSync(file, JSON.stringify(saved, null, 2) + "\n");
  return saved[key];
}

async function measureLateral(options, { script, expected }, scratch, environment) {
  const path = join(scratch, "report.json");
  const args = ["run", script, ...options.lateralFlags, "--report", path, "--", options.size];
  const measured = await measure(lateral, args, expected, environment);
  return { ...measured, report: JSON.parse(readFileSync(path, "utf8")) };
}

function readWorkload(options, name) {
  const script = join(options.workloads, `${name}.js`);
  const expected = readFileSync(join(options.workloads, `${name}.${options.size}.out`), "utf8");
  return { name, script, expected };
}

function measureCold(options, name, scratch) {
  return measureLateral(options, readWorkload(options, name), scratch, {
    LATERAL_CACHE_DIR: mkdtempSync(join(scratch, "cache-")),
    __GL_SHADER_DISK_CACHE: "0",
    MESA_SHADER_CACHE_DISABLE: "true",
  });
}

async function compareWarm(options, name, scratch) {
  const workload = readWorkload(options, name);
  const runLateral = () => measureLateral(options, workload, scratch);
  const node = await measureNode(options, workload);
  for (let run = 0; run < Number(options["warm-ups"]); run++) await runLateral();
  const warm = await medianRun(options.runs, runLateral);

  const { adapter, gpu_bytes: gpuBytes, loops } = warm.report;
  const total = (device) => loops.reduce((sum, loop) => sum + loop.iterations[device], 0);
  const gpuShare = total("gpu") / (total("gpu") + total("cpu"));
  return { name, node, warm, adapter, gpuBytes, gpuShare };
}

function describeSetting(options, results) {
  const command = ["lateral run", ...options.lateralFlags].join(" ");
  const node = ["node", process.version, ...options.nodeFlags].join(" ");
  const adapter = results.find((result) => result.adapter)?.adapter ?? "no GPU";
  const machine = `${cpus()[0]?.model.trim()} (${cpus().length} threads), ${adapter}`;
  return `\`${command}\` against ${node}, size ${options.size}, median of ${options.runs}. ${machine}.`;
}

// A workload that fails is reported and left out, so that the others are still measured.
async function attempt(name, work) {
  try {
    await work();
  } catch (error) {
    console.log(`| ${name} | failed |`);
    console.error(error.message);
    process.exitCode = 1;
  }
}

async function main(options) {
  const scratch = mkdtempSync(join(tmpdir(), "lateral-compare-"));
  const results = [];
  const keep = (result) => {
    results.push(result);
    console.log(resultLine(result));
  };
  console.log(headingLines());
  // Cold runs come last, since each may leave a compiler at work behind it.
  const awaitingCold = [];
  const keepWarm = options["no-cold"] ? keep : (result) => awaitingCold.push(result);
  for (const name of options.names)
    await attempt(name, async () => keepWarm(await compareWarm(options, name, scratch)));
  for (const result of awaitingCold)
    await attempt(result.name, async () =>
      keep({ ...result, cold: await measureCold(options, result.name, scratch) }),
    );
  rmSync(scratch, { recursive: true, maxRetries: 5 });
  console.log(`${meanLine(results)}\n\n${describeSetting(options, results)}`);
}

const options = optionsOrExit(readOptions, USAGE);
if (options.help) console.log(USAGE);
else await main(options);
