import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { skip } from "../../tests/browser/chromium.mjs";
import { errorIn } from "../src/editor/errors.js";
import { usePlayground } from "./playground.js";

const open = usePlayground();

test("Stop ends an endless loop within a second, and the next run works", { skip }, async (t) => {
  const playground = await open(t);
  const { page } = playground;
  await playground.write(`console.log("first"); console.log("second"); for (;;);`);
  await page.click("#run");
  await page.waitForSelector("#output:has-text('second')");
  const closed = page.workers()[0].waitForEvent("close");
  await page.focus("#stop");
  const pressedAt = performance.now();
  await page.keyboard.press("Enter");
  await closed;
  assert.ok(performance.now() - pressedAt < 1000);
  assert.equal(await playground.settled(), "Stopped");
  assert.equal(await playground.run("console.log(6 * 7)"), "42\n");
});

test("the bytecode is that of the open script, after leaving a run", { skip }, async (t) => {
  const playground = await open(t);
  const { page } = playground;
  await playground.choose("Your script");
  await playground.write(`console.log("second");`);
  await playground.choose("Blur");
  await playground.write(`console.log("first"); for (;;);`);
  await page.click("#run");
  await page.waitForSelector("#output:has-text('first')");
  await page.click("[role=tab]:text('Bytecode')");
  await playground.choose("Your script");
  await page.waitForSelector("#bytecode :text('GetGlobal')");
  // By the end of a run, the worker has answered all that it was asked before.
  await page.click("[role=tab]:text('Output')");
  await playground.run();
  assert.match(await playground.text("#bytecode"), /second/);
});

test("a full heap or disk gives a message, and the next run works", { skip }, async (t) => {
  const playground = await open(t);
  const script = "const all = [];\nfor (;;) all.push(new Float64Array(2 ** 24));";
  assert.equal(await playground.press("#run", script), "Line 2: RangeError: Out of memory");
  const writer = `const bytes = new Uint8Array(2 ** 24);
for (let i = 0; i < 17; i++) require("fs").writeFileSync("part" + i, bytes);`;
  assert.match(await playground.press("#run", writer), /files can have 256 MiB/);
  assert.equal(await playground.run("console.log(6 * 7)"), "42\n");
});

test("the data for locales is fetched only when a script needs it", { skip }, async (t) => {
  const playground = await open(t);
  const fetched = [];
  playground.page.on("request", (request) => fetched.push(request.url().split("/").at(-1)));
  await playground.run("console.log(1234.5)");
  assert.ok(!fetched.includes("extras_bg.wasm"));
  assert.equal(await playground.run(`console.log(1234.5.toLocaleString("de"))`), "1.234,5\n");
  assert.ok(fetched.includes("extras_bg.wasm"));
});

test("errors are marked at their lines", { skip }, async (t) => {
  const playground = await open(t);
  for (const [culprit, message] of [
    ["let x = ;", /^SyntaxError: Unexpected token/],
    ["null.x;", /^TypeError: Cannot read properties of null/],
    [`require("./picture.js").show("a", 2, 2, []);`, /^RangeError: .* needs 12 bytes/],
  ]) {
    await playground.press("#run", `// Some text.\n${culprit}\n// More.`);
    assert.equal(await playground.text(".error-line"), culprit);
    assert.match(await playground.text(".line-note.error"), message);
  }
});

test("a long line of stderr does not hold up the search for an error's line", () => {
  // A quadratic search of this line would take hours.
  const stderr = `    at ${"/".repeat(4e6)}\nError: no\n    at f (/a.js:3:5)\n`;
  assert.deepEqual(errorIn(stderr, "/a.js"), { line: 3, column: 5, message: "Error: no" });
});

test("the margin and the panes say where loops ran, or what blocked them", { skip }, async (t) => {
  const playground = await open(t);
  const { page } = playground;
  assert.match(await playground.text("#adapter"), /^No GPU: this browser/);
  await page.selectOption("#device", "cpu");
  await playground.run(`const a = new Float64Array(1e6);
for (let i = 0; i < a.length; i++) a[i] = Math.sqrt(i) * Math.sin(i);
let s = 1;
for (let i = 0; i < 2e7; i++) s = (s * 31 + (s >> 3) + i) % 1000003;`);
  assert.match(await playground.text(".loop-gutter .cpu"), /^CPU [\d.]+ m?s$/);
  assert.match(await playground.text(".line-note.blocked"), /`s` depends on earlier iterations/);
  await page.click(".loop-gutter .blocked");
  assert.match(await page.innerText("#loops li:has(.blocked)"), /Line 4[^]*from the counter/);
  await page.click("[role=tab]:text('Bytecode')");
  await page.waitForSelector("#bytecode :text('GetGlobal')");
  await page.keyboard.press("ArrowRight");
  assert.match(await playground.text("#wgsl select"), /WGSL of line 2/);
  assert.match(await page.innerText("#wgsl .cm-content"), /\bfn |\bconst |\bvar\b/);

  await page.selectOption("#device", "gpu");
  assert.match(await playground.press("#run"), /GPU|adapter/);
  assert.equal(await page.getAttribute("#status", "data-state"), "failed");
});

test("output stays text, and a flood of it is cut and reported", { skip }, async (t) => {
  const playground = await open(t);
  const { page } = playground;
  const markup = "<img src=x><b>é</b>";
  assert.equal(await playground.run(`console.log("${markup}")`), `${markup}\n`);

  const text = await playground.run(`for (let i = 0; i < 1e5; i++) console.log("line " + i);`);
  assert.match(text, /^line 0\n[^]*[\d,]+ bytes of output left out[^]*line 99999\n$/);
  assert.ok(text.length < 120_000);

  await playground.write(`const { show } = require("./picture.js");
for (let i = 0; ; i++) console.log(i), show("a", 8, 8, new Uint8Array(192).fill(i));`);
  await page.click("#run");
  await page.waitForSelector("#output .note");
  await page.waitForSelector("#picture-facts:has-text('frames left out')");
  assert.equal(await playground.press("#stop"), "Stopped");
});

test(
  "the keyboard runs a script with its arguments, and leaves the editor",
  { skip },
  async (t) => {
    const playground = await open(t, { viewport: { width: 360, height: 740 } });
    const { page } = playground;
    await page.fill("#args", `1 "two words"`);
    await playground.write(
      `require("fs").writeFileSync("out.txt", process.argv.slice(2).join("|"))`,
    );
    await page.keyboard.press("Control+Enter");
    await playground.settled();
    await page.keyboard.press("Tab");
    assert.equal(await page.locator("#editor :focus").count(), 0);
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.press("#output a", "Enter"),
    ]);
    assert.equal((await (await download.createReadStream()).toArray()).join(""), "1|two words");
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  },
);

test("a script survives a reload, and a link shares it without running it", { skip }, async (t) => {
  const script = `console.log("héllo 🌍", process.argv[2])`;
  const sender = await open(t, { permissions: ["clipboard-read", "clipboard-write"] });
  await sender.choose("Your script");
  await sender.write(script);
  await sender.page.fill("#args", "7");
  await sender.page.reload();
  assert.equal(await sender.run(), "héllo 🌍 7\n");
  await sender.page.click("#share");
  await sender.page.waitForSelector("#status:has-text('clipboard')");
  const link = await sender.page.evaluate(() => navigator.clipboard.readText());

  const receiver = await open(t, { link });
  await receiver.page.waitForSelector("#shared-note");
  assert.equal(await receiver.text("#editor .cm-content"), script);
  assert.deepEqual([await receiver.settled(), await receiver.text("#output")], ["Ready", ""]);
  assert.equal(await receiver.run(), "héllo 🌍 7\n");

  await sender.write("// My own work.");
  await sender.page.goto(link);
  await sender.page.waitForSelector("#shared-note");
  await sender.choose("Your script");
  assert.equal(await sender.text("#editor .cm-content"), "// My own work.");

  const linkTo = (shared) =>
    link.replace(/=.*/, `=${deflateSync(JSON.stringify(shared)).toString("base64url")}`);
  await receiver.page.goto(linkTo({ file: "mandelbrot.js", text: "", args: "" }));
  await receiver.page.waitForSelector("#file-name:text('mandelbrot.js')");
  assert.equal(await receiver.page.isVisible("#zoom"), false);
  await receiver.run();
  assert.equal(await receiver.page.isVisible("#zoom"), true);

  const tooLong = linkTo({ text: " ".repeat(2 ** 21), args: "" });
  for (const bad of [link.slice(0, -12), tooLong]) {
    await sender.choose("Mandelbrot");
    await sender.page.goto(bad);
    await sender.page.waitForSelector("#status:has-text('damaged or too long')");
  }
});

test("no script is lost to another tab, or to one tap", { skip }, async (t) => {
  const first = await open(t);
  const second = await first.newTab();
  await second.choose("Your script");
  await second.write("// One.");
  await first.choose("Your script");
  await first.page.waitForSelector("#editor :text('// One.')");
  await first.write("// Two.");
  await second.page.waitForSelector("#editor :text('// Two.')");

  first.page.once("dialog", (dialog) => dialog.dismiss());
  await first.page.click("#reset");
  assert.equal(await first.text("#editor .cm-content"), "// Two.");
  first.page.once("dialog", (dialog) => dialog.accept());
  await first.page.click("#reset");
  await first.page.waitForSelector("#editor :text('Write or paste')");
});
