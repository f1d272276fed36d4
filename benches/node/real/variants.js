"use strict";
// Writes a real job again, with its main loop handed to lateral-js or to piscina.

const { readFileSync, writeFileSync } = require("node:fs");
const { join, parse } = require("node:path");
const EDITS = require("./edits");

const IN_MODULE = `import { createRequire } from "node:module";
const require = createRequire(import.meta.url);\n`;

/** @type {(text: string, edit: import("./edits").Edit) => string} */
function apply(text, edit) {
  const [from, to, replacement] = edit.length === 3 ? edit : [edit[0], "", edit[1]];
  const start = text.indexOf(from);
  const end = text.indexOf(to, start + from.length);
  if (start < 0 || end < 0) throw new Error(`the job no longer has ${JSON.stringify(from + to)}`);
  return text.slice(0, start) + replacement + text.slice(end + to.length);
}

/** @param {string} file */
const requireOf = (file) => `require(${JSON.stringify(join(__dirname, file))})`;

/**
 * @param {string} jobs the folder of the jobs
 * @param {string} job
 * @param {"lateral" | "piscina"} kind
 * @param {string} folder where to write it, which has their `node_modules`
 * @returns {string | undefined} its path, unless there is no such variant
 */
function writeVariant(jobs, job, kind, folder) {
  const edits = EDITS[job][kind] ?? EDITS[job].both;
  if (!edits) return undefined;
  const body = edits.reduce(apply, readFileSync(join(jobs, job), "utf8"));
  const { name, ext } = parse(job);
  // Waiting for the threads takes an ES module.
  const isModule = kind === "piscina" || ext === ".mjs";
  const count = body.split("MAP(").length - 1;
  const pool = `${requireOf("pool.js")}(require("piscina"), import.meta.url, ${count})`;
  const text =
    kind === "lateral"
      ? `const lateral = ${requireOf("watched.js")};\n${body.replaceAll("MAP(", "lateral.map(")}`
      : `const pool = ${pool};\n${body.replaceAll("MAP(", "await pool.map(")}`;
  const path = join(folder, `${name}.${kind}.${isModule ? "mjs" : "js"}`);
  writeFileSync(path, (isModule ? IN_MODULE : "") + text);
  return path;
}

module.exports = { JOBS: Object.keys(EDITS), writeVariant };
