// What differs between platforms, checked so that each prints the same.
const assert = require("assert");
const fs = require("fs");
const os = require("os");
const path = require("path");
const { createRequire } = require("module");
const { fileURLToPath, pathToFileURL } = require("url");

const isWindows = process.platform === "win32";
const caught = (work) => {
  try {
    work();
  } catch (error) {
    return error;
  }
};

console.log(path === (isWindows ? path.win32 : path.posix), os.EOL === (isWindows ? "\r\n" : "\n"));
console.log(__filename === path.resolve(process.argv[1]), __dirname === path.dirname(__filename), process.cwd() === path.resolve());
console.log(module.paths[0] === path.join(__dirname, "node_modules"), module.paths.at(-1) === path.join(path.parse(__dirname).root, "node_modules"));
process.env.Mixed_Case = "a";
process.env.MIXED_CASE = "b";
console.log(process.env.Mixed_Case === (isWindows ? "b" : "a"), "mixed_case" in process.env === isWindows);
console.log(caught(() => assert(1 > 2)).message, process.cpuUsage().user >= 0);

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "lateral é#-")));
const at = (...names) => path.join(folder, ...names);
const shown = (text) => text.replaceAll(folder, "").replaceAll(path.sep, "/");
fs.mkdirSync(at("a", "b", "node_modules", "dep"), { recursive: true });
fs.writeFileSync(at("a", "b", "node_modules", "dep", "index.js"), "module.exports = __filename;");
fs.writeFileSync(at("a", "c.cjs"), "module.exports = {};");
fs.writeFileSync(at("a", "b", "m.mjs"), "export { default as dep } from 'dep'; export { default as c } from '../c.cjs'; export const { url, dirname } = import.meta;");
console.log(folder.startsWith("\\\\?\\"), fs.readdirSync(folder, { recursive: true }).map(shown).sort().at(-1));
console.log(caught(() => fs.readFileSync(folder)).code, caught(() => fs.cpSync(at("a"), at("a", "b", "c"), { recursive: true })).code);
const missing = caught(() => fs.realpathSync(at("a", "no", "such")));
console.log(missing.code, missing.errno === (isWindows ? -4058 : -2), shown(missing.path));

const c = require(at("a", "c.cjs"));
console.log(c === require(folder + "/a/b/../c.cjs"), c === createRequire(at("a") + path.sep)(`.${path.sep}c.cjs`));
import(pathToFileURL(at("a", "b", "m.mjs"))).then(async (m) => {
  console.log(m.c === c, shown(m.dep), shown(m.dirname), shown(fileURLToPath(m.url + "/../../c.cjs")));
  console.log(await import(pathToFileURL(at("no.mjs"))).catch((error) => shown(error.message.split(" imported")[0])));
  fs.rmSync(folder, { recursive: true });
});
