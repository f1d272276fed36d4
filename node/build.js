"use strict";
// Builds the addon and the command with cargo, and puts them where the package finds them. Given
// the path of the addon's library, and perhaps that of the command, it takes those instead.

const { execFileSync } = require("node:child_process");
const { copyFileSync, rmSync } = require("node:fs");
const { join } = require("node:path");
const { ADDON_NAME, COMMAND_NAME } = require("./lib/binaries");

/** @returns {string[]} the library and the command */
function build() {
  const command = "build --release --package lateral-node --package lateral --message-format";
  const output = execFileSync("cargo", [...command.split(" "), "json-render-diagnostics"], {
    cwd: __dirname,
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const messages = output
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const addon = messages.find((it) => it.filenames && it.target.name === "lateral_node");
  return [
    addon.filenames.find((/** @type {string} */ it) => /\.(so|dylib|dll)$/.test(it)),
    messages.find((it) => it.executable && it.target.name === "lateral").executable,
  ];
}

const sources = process.argv.length > 2 ? process.argv.slice(2) : build();
[ADDON_NAME, COMMAND_NAME].slice(0, sources.length).forEach((name, index) => {
  // Writing over a file would crash any process that is running it.
  rmSync(join(__dirname, name), { force: true });
  copyFileSync(sources[index], join(__dirname, name));
});
