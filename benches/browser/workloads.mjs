// The workloads, for the benchmarks of the WebAssembly engine.

import { readFileSync, readdirSync } from "node:fs";

const FOLDER = new URL("../workloads/", import.meta.url);

/** @type {(size: string, only: string) => { name: string, text: string, output: string }[]} */
export function workloads(size, only) {
  const read = (/** @type {string} */ file) => readFileSync(new URL(file, FOLDER), "utf8");
  const names = readdirSync(FOLDER).flatMap((file) => /^(\w+)\.js$/.exec(file)?.[1] ?? []);
  const chosen = names.filter((name) => new RegExp(only).test(name));
  return chosen.map((name) => ({
    name,
    text: read(`${name}.js`),
    output: read(`${name}.${size}.out`),
  }));
}

/** @param {number[]} numbers */
export const geometricMean = (numbers) =>
  Math.exp(numbers.reduce((sum, it) => sum + Math.log(it), 0) / numbers.length);
