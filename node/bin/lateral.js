#!/usr/bin/env node
"use strict";
// The `lateral` command. All but the subcommands for clusters are those of the native program.

const { ADDON_NAME, COMMAND_NAME, findBinary, platformName } = require("../lib/binaries");

/** @type {(message: string) => never} */
function fail(message) {
  console.error(`lateral: ${message}`);
  process.exit(1);
}

/** @param {string} name */
function pathOf(name) {
  const remedy = () => `install the optional package lateral-js-${platformName()}`;
  return findBinary(name) ?? fail(`${name} is missing: ${remedy()}, or build it from source`);
}

/**
 * Windows cannot replace a process. Its console tells the child of Ctrl-C too, and the child is
 * ended whenever node is.
 * @type {(program: string, args: string[]) => never}
 */
function runAsChild(program, args) {
  for (const signal of ["SIGINT", "SIGBREAK", "SIGHUP"]) process.on(signal, () => {});
  const child = require("node:child_process").spawnSync(program, args, { stdio: "inherit" });
  if (child.error) throw child.error;
  process.exit(child.status ?? 1);
}

/** @param {string[]} args */
function runNative(args) {
  const program = pathOf(COMMAND_NAME);
  try {
    if (process.platform === "win32") runAsChild(program, args);
    require(pathOf(ADDON_NAME)).replaceProcess(program, args);
  } catch (error) {
    fail(`cannot start ${program}: ${/** @type {Error} */ (error).message}`);
  }
}

const args = process.argv.slice(2);
if (["worker", "workers", "cluster"].includes(args[0]))
  require("../lib/cluster/command.js").main(args);
else runNative(args);
