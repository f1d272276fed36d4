import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { serve, skip } from "../../tests/browser/chromium.mjs";
import { usePlayground } from "./playground.js";

const open = usePlayground();

/** Only the browser's engine takes this branch. */
const IN_BROWSER = "!process.versions";

test("Compare gives both engines' times, and finds equal outputs", { skip }, async (t) => {
  const playground = await open(t);
  await playground.choose("Game of Life");
  await playground.page.fill("#args", "32 life.png 20");
  assert.equal(await playground.press("#compare"), "The outputs are equal.");
  const races = await playground.page.locator(".races section").allTextContents();
  assert.match(races[0], /^Cold.*Lateral[\d.]+ m?sBrowser[\d.]+ m?s$/);
  assert.match(races[1], /^Warm.*Lateral[\d.]+ m?sBrowser[\d.]+ m?s$/);

  const script = `#!/usr/bin/env node
console.log("%s has %d", "it", 2, new Map([[1, { a: [-0, 2n, "é"] }]]), process.argv.slice(2));
console.group("A table");
console.table([{ a: 1, b: "x" }, { a: 22, c: [1, 2] }, 3]);
console.groupEnd();
process.stdout.write(Uint8Array.of(104, 105, 10));
setTimeout(() => process.stdout.write("last"), 30);
await new Promise((resolve) => setTimeout(resolve, 5));
console.count();`;
  assert.equal(await playground.press("#compare", script), "The outputs are equal.");
});

test("Compare says how outputs differ", { skip }, async (t) => {
  const playground = await open(t);
  const pixels = `Uint8Array.of(0, 0, ${IN_BROWSER})`;
  for (const [script, detail] of [
    [`console.log(1); console.log(${IN_BROWSER})`, "Line 2\nLateral: false\nBrowser: true"],
    [`require("./picture.js").show("a", 1, 1, ${pixels})`, "The pictures differ."],
    [`if (${IN_BROWSER}) Promise.reject(new Error("no"))`, "Uncaught Error: no\n"],
    [`require("zlib")`, "Uncaught Error: Compare has no module 'zlib'\n"],
  ]) {
    await playground.press("#compare", script);
    assert.equal(await playground.text("#comparison pre"), detail);
  }
});

test("scripts reach no network, storage or DOM, in either engine", { skip }, async (t) => {
  const playground = await open(t);
  const { page } = playground;
  const server = await serve(fileURLToPath(new URL(".", import.meta.url)));
  t.after(server.close);
  const script = `const url = "${server.url}";
const names = \`fetch XMLHttpRequest WebSocket WebSocketStream WebTransport EventSource importScripts
  Worker BroadcastChannel FontFace postMessage indexedDB caches localStorage navigator location
  document window self\`.split(/\\s+/);
console.log(names.filter((name) => globalThis[name] !== undefined));
for (const load of [(it) => import(it), (it) => eval("import(it)")]) {
  await load(url + "under-node.js").then(() => console.log("loaded"), () => console.log("refused"));
}`;
  assert.equal(await playground.press("#compare", script), "The outputs are equal.");
  assert.equal(await playground.text("#output"), "[]\nrefused\nrefused\n");

  // The frame holds by itself, for a global that the worker might fail to remove.
  await playground.write(`while (${IN_BROWSER});`);
  await page.click("#compare");
  await page.waitForSelector("#status:has-text('3 of 4')");
  const frame = await (await page.waitForSelector("iframe", { state: "attached" })).contentFrame();
  await frame.waitForFunction(() => window.worker, null, { polling: 50 });
  const outcomes = await frame.evaluate((url) => {
    const attempts = [
      () => fetch(url, { mode: "no-cors" }),
      () => indexedDB.open("a"),
      () => localStorage.length,
      () => parent.document,
    ];
    return Promise.all(attempts.map((it) => Promise.try(it).catch((error) => error.name)));
  }, server.url);
  assert.deepEqual(outcomes, ["TypeError", "SecurityError", "SecurityError", "SecurityError"]);
  assert.deepEqual(server.requests, []);

  assert.equal(await playground.press("#stop"), "Stopped");
  assert.equal(await page.locator("iframe").count(), 0);
  assert.equal(await playground.press("#compare", "console.log(1)"), "The outputs are equal.");
});
