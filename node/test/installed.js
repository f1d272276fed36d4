"use strict";
// Packs what `build.js` has made, installs it in an empty folder, and uses it as the READMEs do.
// It needs the npm registry, so `npm test` leaves it out. Given a folder, it keeps the tarballs there.

const assert = require("node:assert/strict");
const { execFileSync, execSync, spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { tmpdir } = require("node:os");
const { delimiter, dirname, join, resolve } = require("node:path");
const { after, before, test } = require("node:test");
const { COMMAND_NAME, platformName } = require("../lib/binaries");

const REPOSITORY = join(__dirname, "../..");
const isWindows = process.platform === "win32";
const scratch = fs.mkdtempSync(join(tmpdir(), "lateral-installed-"));
const [project, tarballs] = [join(scratch, "my project"), resolve(process.argv[2] ?? scratch)];
const COMMAND = join(project, "node_modules/lateral-js/bin/lateral.js");

const hasRust = (folder) => fs.existsSync(join(folder, isWindows ? "cargo.exe" : "cargo"));
const folders = [dirname(process.execPath), ...process.env.PATH.split(delimiter)];
process.env.PATH = folders.filter((it) => !hasRust(it)).join(delimiter);
const options = { cwd: project, encoding: "utf8", timeout: 300_000 };

function write(name, text) {
  fs.writeFileSync(join(project, name), text);
  return name;
}

const runNode = (args, more) => spawnSync(process.execPath, args, { ...options, ...more });

function examplesIn(readme) {
  const text = fs.readFileSync(join(REPOSITORY, readme), "utf8");
  return [...text.matchAll(/^```js\n(.*?)^```/gms)].map((match) => match[1]);
}

before(() => {
  execFileSync(process.execPath, [join(__dirname, "../pack.js"), tarballs]);
  fs.cpSync(join(REPOSITORY, "examples"), join(project, "examples"), { recursive: true });
  write("package.json", "{}");
  const names = fs.readdirSync(tarballs).filter((name) => name.endsWith(".tgz"));
  const paths = names.map((name) => `"${join(tarballs, name)}"`).join(" ");
  // The tarballs stand in for the optional packages, which must not come from the registry.
  execSync(`npm install --omit=optional --ignore-scripts --no-audit --no-fund ${paths}`, options);
});

after(() => fs.rmSync(scratch, { recursive: true, maxRetries: 10 }));

test("npx runs the README's first example on all cores", () => {
  const line =
    "npx --no lateral-js run examples/collatz.js --parallel --device cpu --report r.json";
  assert.equal(execSync(line, options), "{ start: 77031, longest: 351 }\n");
  const { loops } = JSON.parse(fs.readFileSync(join(project, "r.json"), "utf8"));
  assert.ok(loops.some((loop) => loop.iterations.cpu > 0));
});

test("the library runs the READMEs' examples", () => {
  const check = `
    const copy = lateral.map(xs, (x) => fib(x % 20) * k, { device: "cpu" });
    require("node:assert").deepStrictEqual(copy, xs.map((x) => fib(x % 20) * k));`;
  const [first, deviceArrays] = examplesIn("node/README.md");
  const inputs = "const xs = Array.from({ length: 999 }, (_, i) => i), multiply = (a, b) => a * b;";
  for (const text of [first + deviceArrays, inputs + examplesIn("README.md")[0]]) {
    const run = runNode([write("example.js", text + check)]);
    assert.deepEqual([run.status, run.stderr], [0, ""]);
  }
});

test("the command passes on its arguments, its streams and its exit status", () => {
  const script = `
    console.log(require("fs").readFileSync(0, "utf8"), process.argv.slice(2));
    console.error("to stderr");
    process.exitCode = 7;`;
  const args = [COMMAND, "run", write("io.js", script), "--", "a b", "", 'é"'];
  const { stdout, stderr, status } = runNode(args, { input: "from stdin" });
  assert.deepEqual(
    [stdout, stderr, status],
    [`from stdin [ 'a b', '', 'é"' ]\n`, "to stderr\n", 7],
  );
  assert.equal(runNode([COMMAND, "--no-such-option"]).status, 2);
});

test("the command gets each signal once, and dies of one", { skip: isWindows }, async () => {
  const script = `
    for (const name of ["SIGINT", "SIGUSR1"]) process.on(name, () => console.log(name));
    setTimeout(() => {}, 60000);
    console.log("ready");`;
  const child = spawn(process.execPath, [COMMAND, "run", write("signals.js", script)], options);
  const [exited, lines] = [once(child, "exit"), []];
  for await (const line of require("node:readline").createInterface(child.stdout)) {
    child.kill(["SIGINT", "SIGUSR1", "SIGTERM"][lines.push(line) - 1]);
  }
  assert.deepEqual(lines, ["ready", "SIGINT", "SIGUSR1"]);
  assert.deepEqual(await exited, [null, "SIGTERM"]);
});

test("without its binary, the command says what to install", () => {
  fs.rmSync(join(project, "node_modules", `lateral-js-${platformName()}`, COMMAND_NAME));
  const { stderr, status } = runNode([COMMAND, "--version"]);
  assert.ok(stderr.includes(`install the optional package lateral-js-${platformName()}`), stderr);
  assert.equal(status, 1);
});
