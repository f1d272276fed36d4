// A software adapter compiles slowly, so the device here is lost before it has compiled anything.

import assert from "node:assert/strict";
import { test } from "node:test";
import { skip } from "../../tests/browser/chromium.mjs";
import { usePlayground } from "./playground.js";

const SCRIPT = `const a = new Int32Array(2 ** 20);
for (let i = 0; i < a.length; i++) a[i] = Math.imul(i, i) ^ (i >> 3);
console.log(a[12345], a[2 ** 20 - 1]);`;
const OUTPUT = `${[12345, 2 ** 20 - 1].map((i) => Math.imul(i, i) ^ (i >> 3)).join(" ")}\n`;

const open = usePlayground({ webgpu: true });

test("a lost device gives a message, and leaves the page usable", { skip }, async (t) => {
  const playground = await open(t);
  const { page } = playground;
  assert.match(await playground.text("#adapter"), /swiftshader.*software/i);
  const [worker] = page.workers();
  await worker.evaluate(() => {
    const { createComputePipelineAsync } = GPUDevice.prototype;
    const { promise, resolve } = Promise.withResolvers();
    globalThis.loseDevice = resolve;
    GPUDevice.prototype.createComputePipelineAsync = async function (descriptor) {
      await promise;
      this.destroy();
      await this.lost;
      return createComputePipelineAsync.call(this, descriptor);
    };
  });
  await page.selectOption("#device", "gpu");
  await playground.write(SCRIPT);
  await page.click("#run");
  await page.waitForSelector("#activity:has-text('Compiling')");
  await worker.evaluate(() => globalThis.loseDevice());
  assert.match(await playground.settled(), /^Finished/, await playground.text("#output"));
  assert.ok((await playground.text("#output")).endsWith(OUTPUT));
  assert.match(await playground.text("#adapter"), /the GPU was lost/);
  assert.equal(await page.isVisible("#activity"), false);

  await page.selectOption("#device", "cpu");
  assert.equal(await playground.run(), OUTPUT);
});
