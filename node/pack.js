"use strict";
// Packs a release into the folder that its argument names: what `build.js` has made, as this
// platform's package, and lateral-js without it. Only that copy of lateral-js depends on the
// platforms' packages, since `npm ci` would refuse a version of them that is not yet published.

const { execSync } = require("node:child_process");
const fs = require("node:fs");
const { tmpdir } = require("node:os");
const { join, resolve } = require("node:path");
const { ADDON_NAME, COMMAND_NAME, platformName } = require("./lib/binaries");

const destination = resolve(process.argv[2] ?? ".");

/** @param {string} folder */
const manifestIn = (folder) =>
  JSON.parse(fs.readFileSync(join(__dirname, folder, "package.json"), "utf8"));

/** @type {(manifest: object, names: string[]) => void} */
function pack(manifest, names) {
  const stage = fs.mkdtempSync(join(tmpdir(), "lateral-pack-"));
  try {
    for (const name of names) {
      fs.cpSync(join(__dirname, name), join(stage, name), { recursive: true });
    }
    fs.writeFileSync(join(stage, "package.json"), JSON.stringify(manifest, null, 2) + "\n");
    const env = { ...process.env, npm_config_pack_destination: destination };
    execSync("npm pack --loglevel error", { cwd: stage, env, stdio: "inherit" });
  } finally {
    fs.rmSync(stage, { recursive: true });
  }
}

const main = manifestIn(".");
const platforms = fs.readdirSync(join(__dirname, "npm")).map((it) => manifestIn(`npm/${it}`));
for (const { name, version } of platforms) {
  if (version !== main.version) throw new Error(`${name} must have the version ${main.version}`);
}
const names = fs.readdirSync(__dirname).filter((it) => !/^(lateral|node_modules$)/.test(it));
const optionalDependencies = Object.fromEntries(platforms.map((it) => [it.name, it.version]));

fs.mkdirSync(destination, { recursive: true });
pack(manifestIn(`npm/${platformName()}`), [ADDON_NAME, COMMAND_NAME, "LICENSE"]);
pack({ ...main, optionalDependencies, scripts: undefined, devDependencies: undefined }, names);
