"use strict";
// Finds the addon and the command. A build from source leaves them in this package's own folder,
// and a release has them in a package for each platform.

const { existsSync } = require("node:fs");
const { join } = require("node:path");

/** A bundle that is an ES module has no such variable. */
const OWN_FOLDER = typeof __dirname === "string" ? join(__dirname, "..") : ".";
const ADDON_NAME = `lateral.${process.platform}-${process.arch}.node`;
const COMMAND_NAME = process.platform === "win32" ? "lateral.exe" : "lateral";

const hasGlibc = () => require("detect-libc").familySync() === "glibc";

/** As napi-rs names it, such as `linux-x64-gnu`. */
function platformName() {
  const { platform, arch } = process;
  if (platform === "linux") return `linux-${arch}-${hasGlibc() ? "gnu" : "musl"}`;
  return platform === "win32" ? `win32-${arch}-msvc` : `${platform}-${arch}`;
}

/**
 * @param {string} name
 * @returns {string | undefined} its path
 */
function findBinary(name) {
  if (existsSync(join(OWN_FOLDER, name))) return join(OWN_FOLDER, name);
  try {
    return require.resolve(`lateral-js-${platformName()}/${name}`);
  } catch {
    return undefined;
  }
}

module.exports = { ADDON_NAME, COMMAND_NAME, OWN_FOLDER, findBinary, hasGlibc, platformName };
