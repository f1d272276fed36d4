// Runs one program after another, each in a realm of its own, since starting node takes longer than
// a program does. A request is a line of JSON, and so is its reply.

import { createInterface } from "node:readline";
import { format } from "node:util";
import { runInNewContext } from "node:vm";

function run({ program, timeout }) {
  let stdout = "";
  const log = (...values) => void (stdout += `${format(...values)}\n`);
  const options = { timeout, microtaskMode: "afterEvaluate" };
  try {
    // As in a CommonJS module, its variables are not global.
    const globals = { console: { log }, performance };
    runInNewContext(`(function () {${program}\n}).call({})`, globals, options);
    return { Ok: stdout.toWellFormed() };
  } catch (error) {
    return { Err: String(error?.stack ?? error) };
  }
}

for await (const line of createInterface({ input: process.stdin }))
  console.log(JSON.stringify(run(JSON.parse(line))));
