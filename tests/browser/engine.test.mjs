// The WebAssembly engine in headless Chromium. It needs `node web/build.mjs`.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { skip } from "./chromium.mjs";
import { cases, check } from "./engine/cases.mjs";
import { openEngine } from "./engine/page.mjs";

/** SwiftShader runs every branch of the interpreter at each step, so it gets only compiled loops. */
const FOR_SWIFTSHADER = /fill-by-index|sum-min-max-count|no-fused-multiply-add/;

const HOT_LOOP = `const roots = new Float64Array(20000);
for (let i = 0; i < roots.length; i++) roots[i] = Math.sqrt(i) * 1.5;
console.log("filled");
for (let i = 0; i < roots.length; i++) roots[i] += i / 3;
console.log(roots[12345]);`;
const HOT_LOOP_OUTPUT = `filled\n${Math.sqrt(12345) * 1.5 + 12345 / 3}\n`;

const printedBy = ({ error, status, stdout, stderr }) => error ?? (status ? stderr : stdout);

describe("without WebGPU", { skip }, () => {
  let engine;
  const print = async (text, job) => printedBy(await engine.run({ text, ...job }));
  const hasExtras = () => engine.requests.some((path) => path.includes("extras"));
  before(async () => (engine = await openEngine()));
  after(() => engine.close());

  test("locale data is fetched only when a script needs it", async () => {
    assert.equal(await print("console.log('é'.toUpperCase(), Date.now() > 0)"), "É true\n");
    assert.equal(hasExtras(), false);
    const text = `console.log((1234.5).toLocaleString("de"), "ä".localeCompare("z", "sv"));
      console.log(new Date(0).toString(), new URL("../b", "https://a.example/x/y/z").href);`;
    const date = "Thu Jan 01 1970 00:00:00 GMT+0000 (Coordinated Universal Time)";
    assert.equal(await print(text), `1.234,5 1\n${date} https://a.example/x/b\n`);
    assert.equal(hasExtras(), true);
  });

  test("the cases are right, and split on the CPU where they must", async () => {
    const settings = { parallel: true, device: "cpu", explains: true };
    let split = 0;
    for (const it of cases) split += check(it, "cpu", await engine.run({ ...it, settings }));
    assert.ok(split > cases.length / 2);
  });

  test("hot code is compiled, and can recurse as deeply as under the command", async () => {
    const text = `const depth = (n) => (n === 0 ? 0 : 1 + depth(n - 1));
      let sum = 0;
      for (let i = 0; i < 300; i++) sum += depth(i * 100);
      try { depth(Infinity); } catch (error) { console.log(sum, error.name); }`;
    const outcome = await engine.run({ text, settings: { tier: "compiled", explains: true } });
    assert.equal(printedBy(outcome), "4485000 RangeError\n");
    assert.equal(outcome.report.loops[0].tier, "compiled");
  });

  test("a script has timers, TypeScript, and only the files that it is given", async () => {
    const text = `const fs = require("node:fs"), { twice } = require("./lib/twice");
      fs.writeFileSync("out.txt", twice(fs.readFileSync("in.txt", "utf8") as string));
      for (const use of [() => fs.readFileSync("/etc/passwd"), () => fs.readdirSync("/")]) {
        try { use(); } catch (error: any) { console.log(error.code); }
      }
      setTimeout(() => console.log(fs.readFileSync("./out.txt", "utf8")), 5);`;
    const files = { "/in.txt": "ab", "/lib/twice.js": "exports.twice = (it) => it + it;" };
    assert.equal(await print(text, { path: "/main.ts", files }), "ENOENT\nENOSYS\nabab\n");
  });

  test("each run has its own random numbers", async () => {
    const draw = () => print("console.log(Math.random())");
    assert.notEqual(await draw(), await draw());
  });

  test("bad scripts get a message, and the next one runs", async () => {
    for (const [text, message] of [
      ["let x = = 2;", /script\.js:1[^]*SyntaxError/],
      ["\nnull.x;", /script\.js:2[^]*TypeError/],
      ["for (const all = []; ; ) all.push(new Float64Array(1e6));", /RangeError: .*/],
      [`x = ${"[".repeat(1900)}${"]".repeat(1900)}; throw Error("nested")`, /nest/],
    ]) {
      assert.match(await print(text), message);
      assert.equal(await print("console.log(1)"), "1\n");
    }
  });

  test("asking for the GPU says why there is none", async () => {
    const settings = { parallel: true, device: "gpu" };
    assert.match(await print("", { settings }), /no WebGPU adapter/);
  });
});

describe("with WebGPU", { skip }, () => {
  let engine;
  const settings = { parallel: true, device: "gpu", tier: "compiled", explains: true };
  before(async () => (engine = await openEngine({ webgpu: true })));
  after(() => engine.close());

  test("compiled cases are right, and split on the GPU", async () => {
    for (const it of cases.filter(({ name }) => FOR_SWIFTSHADER.test(name))) {
      const outcome = await engine.run({ ...it, settings, seconds: 300 });
      assert.ok(check(it, "gpu", outcome));
      assert.match(outcome.report.adapter, /swiftshader/);
    }
  });

  test("the CPU takes over from a lost device, and says so", async () => {
    const outcome = await engine.run({ text: HOT_LOOP, settings, losesGpuAt: "filled" });
    assert.equal(printedBy(outcome), HOT_LOOP_OUTPUT);
    assert.match(outcome.stderr, /warning: the GPU was lost/);
    assert.equal(printedBy(await engine.run({ text: HOT_LOOP })), HOT_LOOP_OUTPUT);
  });
});
