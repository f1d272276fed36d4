// A software adapter compiles slowly, so these runs are few and small.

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
  await page.workers()[0].evaluate(() => {
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
      const device = await requestDevice.call(this, descriptor);
      device.queue.submit = () => device.destroy();
      return device;
    };
  });
  await page.selectOption("#device", "gpu");
  await playground.press("#run", SCRIPT);
  await page.waitForSelector("footer:has-text('lost')");

  await page.selectOption("#device", "cpu");
  assert.equal(await playground.run(), OUTPUT);
});
