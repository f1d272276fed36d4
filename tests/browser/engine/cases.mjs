// The cases of `tests/cases`, and the check of a run of one.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";

const FOLDER = new URL("../../cases/", import.meta.url);

const read = (file) => readFileSync(new URL(file, FOLDER), "utf8");

export const cases = readdirSync(FOLDER, { recursive: true })
  .filter((file) => file.endsWith(".js"))
  .sort()
  .map((name) => ({ name, text: read(name), output: read(name.replace(/js$/, "out")) }));

/** Gives whether the case had to be split on the device. */
export function check({ name, text, output }, device, { error, status, stdout, stderr, report }) {
  assert.equal(error, undefined, name);
  assert.deepEqual({ name, status, stdout }, { name, status: 0, stdout: output }, stderr);
  const lines = text.split("\n").map((line) => line.trimEnd());
  const promises = ["// parallel: must", device === "cpu" && "// parallel: must on the CPU"];
  if (!promises.includes(lines[0])) return false;
  const line = lines.findIndex((it) => it.endsWith("// hot")) + 1;
  const loops = report.loops.filter((it) => it.line === line);
  const count = (place) => loops.reduce((sum, it) => sum + it.iterations[place], 0);
  const all = count("serial") + count("cpu") + count("gpu");
  assert.ok(2 * count(device) > all, `${name} was not split: ${JSON.stringify(loops)}`);
  return true;
}
