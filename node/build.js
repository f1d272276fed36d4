"use strict";
// Builds the addon with cargo, or takes the library that its argument names, and puts it where the
// package loads it from.

const { execFileSync } = require("node:child_process");
const { copyFileSync, rmSync } = require("node:fs");
const { ADDON_PATH } = require("./lib/addon");

function build() {
  const command = "build --release --package lateral-node --message-format json-render-diagnostics";
  const messages = execFileSync("cargo", command.split(" "), {
    cwd: __dirname,
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const artifact = messages
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line))
    .find((message) => message.target?.name === "lateral_node");
  return artifact.filenames[0];
}

const library = process.argv[2] ?? build();
// Writing over a library would crash any process that has it loaded.
rmSync(ADDON_PATH, { force: true });
copyFileSync(library, ADDON_PATH);
