#!/usr/bin/env node
// Measures the npm package against node, worker_threads and gpu.js, and prints Markdown tables.
// Each contender has a process of its own, which sends back one result.

"use strict";

const { fork } = require("node:child_process");
const { once } = require("node:events");
const { cpus } = require("node:os");
const { parseArgs } = require("node:util");

const USAGE = `Usage: node benches/node/compare.js [options] [product] [auto] [calls] [leak]

  --size small|medium|large   default: large, which has a product of 1024 by 1024
  --device auto|gpu|cpu       for Lateral; default: auto
  --warm SECONDS              the longest to wait for compiled code on the GPU; default: 20
  --calls N                   for the leak check; default: 100000

Build the package first. For gpu.js, run this in benches/node:
  npm install --no-save --ignore-scripts gpu.js@2.24.1 webgpu@0.6.2`;

async function measure(file, name, options) {
  const child = fork(require.resolve(file), [name, JSON.stringify(options)], {
    execArgv: ["--expose-gc"],
  });
  const failure = once(child, "exit").then(() => ({ ms: NaN, note: "failed" }));
  const [result] = await Promise.race([once(child, "message"), failure.then((it) => [it])]);
  await failure;
  return result;
}

const show = (ms) => (ms === undefined || Number.isNaN(ms) ? "" : ms.toFixed(ms < 100 ? 1 : 0));
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

function heading(...titles) {
  console.log();
  row(...titles);
  row(...titles.map(() => "---"));
}

function check(isRight) {
  if (!isRight) process.exitCode = 1;
  return isRight ? "" : "WRONG RESULT ";
}

const sections = {
  async product(options) {
    heading("Matrix product", "Rows", "First call, ms", "Warm, ms", "Where");
    const contenders = [
      ["node", "Float32Array"],
      ["worker_threads", "Float32Array"],
      ...["Float32Array", "Array"].flatMap((rows) => [
        ["gpu.js", rows],
        ["lateral-js/gpu", rows],
      ]),
    ];
    for (const [name, rows] of contenders) {
      const {
        firstMs,
        ms,
        note = "",
        isRight,
      } = await measure("./product", name, { ...options, rows });
      row(name, rows, show(firstMs), show(ms), check(isRight !== false) + note);
    }
  },

  async auto(options) {
    heading("Workload", "node, ms", "First call, ms", "Warm, ms", "× node", "Where");
    const names = ["mandelbrot", "matmul", "path_tracer"];
    const inNode = (name) => measure("./auto", name, { ...options, device: "v8" });
    const baselines = [];
    if (cpus().length > 2 * names.length) baselines.push(...(await Promise.all(names.map(inNode))));
    for (const [i, name] of names.entries()) {
      const node = baselines[i] ?? (await inNode(name));
      const { firstMs, ms, note, digest } = await measure("./auto", name, options);
      const where = check(digest === node.digest) + note;
      row(name, show(node.ms), show(firstMs), show(ms), show(node.ms / ms), where);
    }
  },

  async calls(options) {
    heading("A warm call on 10 elements", "node, µs", "lateral-js, µs");
    for (const name of ["map", "auto", "createKernel"]) {
      const { nodeUs, us } = await measure("./calls", name, options);
      row(name, nodeUs?.toFixed(2), us?.toFixed(2));
    }
  },

  async leak(options) {
    heading("Calls in Lateral", "µs each", "Resident MiB at each fifth", "GPU MiB", "Where");
    const { us, resident, gpu, note } = await measure("./calls", "leak", options);
    row(options.calls, show(us), resident?.map(show).join(", "), gpu?.map(show).join(", "), note);
  },
};

async function main() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      size: { type: "string", default: "large" },
      device: { type: "string", default: "auto" },
      warm: { type: "string", default: "20" },
      calls: { type: "string", default: "100000" },
      help: { type: "boolean" },
    },
  });
  if (values.help || positionals.some((name) => !Object.hasOwn(sections, name))) {
    console.log(USAGE);
    process.exit(values.help ? 0 : 2);
  }
  console.log(`node ${process.version}, ${cpus()[0]?.model.trim()} (${cpus().length} threads)`);
  for (const name of positionals.length > 0 ? positionals : Object.keys(sections)) {
    await sections[name](values);
  }
}

main();
