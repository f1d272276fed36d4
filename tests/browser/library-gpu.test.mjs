// `lateral-js/gpu` in a page.

/* global lateral, GPU, range, failureOf, pixelsOf, document, Image, ImageData, createImageBitmap, GPUAdapter */

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { skip } from "./chromium.mjs";
import { usePage } from "./library/page.mjs";

/** It runs in the page. A result under 64 KiB would come back from the GPU at once. */
async function drawGradient(device) {
  const kernel = new GPU({ device }).createKernel(
    function (blue) {
      this.color(this.thread.x / 255, this.thread.y / 255, blue / 255);
    },
    { output: [133, 130], graphical: true },
  );
  globalThis.lastKernel = kernel;
  const before = lateral.stats().bytesOut;
  await kernel(9);
  const bytesOut = lateral.stats().bytesOut - before;
  return { shown: pixelsOf(kernel.canvas), bytesOut, device: lateral.explain(kernel).device };
}

const lastPixels = async () => [...(await globalThis.lastKernel.getPixels())];

const GRADIENT = Array.from({ length: 133 * 130 }, (_, i) => [
  i % 133,
  129 - Math.floor(i / 133),
  9,
  255,
]).flat();

describe("lateral-js/gpu in a page with no WebGPU", { skip, timeout: 120_000 }, () => {
  const { inPage } = usePage();

  test("kernels, textures, combinations and pipelines give promises", async () => {
    const results = await inPage(async () => {
      const gpu = new GPU();
      function add(a, b) {
        return a[this.thread.x] + b[this.thread.x];
      }
      const [plain, piped] = [false, true].map((pipeline) =>
        gpu.createKernel(add, { output: [2], pipeline }),
      );
      const texture = await piped([1, 2], [3, 4]);
      const copy = texture.clone();
      await piped(copy, copy);
      const pair = gpu.createKernel((a) => [a, a + 1], { output: [1] });
      const combined = gpu.combineKernels(plain, (a) => plain(plain(a, a), a));
      const pipeline = gpu.createPipeline((a) => ({ last: plain(plain(a, a), a), a }));
      const onCpu = new GPU({ mode: "cpu" }).createKernel(add, { output: [2] });
      const arrays = [
        plain([1, 2], texture),
        copy.toArray(),
        (await pair(5))[0],
        combined([1, 2]),
        (await pipeline([2, 3])).last,
        onCpu([1, 2], [1, 2]),
      ];
      return [...(await Promise.all(arrays)).map(String), lateral.explain(onCpu).device];
    });
    assert.deepEqual(results, ["9,14", "4,6", "5,6", "3,6", "6,9", "2,4", "cpu"]);
  });

  test("a graphical kernel makes a canvas, and draws on it", async () => {
    const { shown, device } = await inPage(drawGradient);
    assert.deepEqual([shown, await inPage(lastPixels), device], [GRADIENT, GRADIENT, "cpu"]);
  });

  test("images, ImageData, canvases and video are arguments", async () => {
    const pixels = [255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255];
    const { copies, corner, layered, unloaded } = await inPage(async (pixels) => {
      const data = new ImageData(new Uint8ClampedArray(pixels), 2);
      const source = Object.assign(document.createElement("canvas"), { width: 2, height: 2 });
      const video = Object.assign(document.createElement("video"), {
        muted: true,
        srcObject: source.captureStream(),
      });
      source.getContext("2d").putImageData(data, 0, 0);
      const image = Object.assign(new Image(), { src: source.toDataURL() });
      await Promise.all([image.decode(), video.play()]);

      const [gpu, canvas] = [new GPU(), document.createElement("canvas")];
      const copy = gpu.createKernel(
        function (picture) {
          const pixel = picture[this.thread.y][this.thread.x];
          this.color(pixel.r, pixel[1], pixel.b, pixel.a);
        },
        { output: [2, 2], graphical: true, canvas },
      );
      const copies = [];
      for (const picture of [data, source, image, await createImageBitmap(data), video]) {
        await copy(picture);
        copies.push(pixelsOf(canvas));
      }
      const first = gpu.createKernel((picture) => picture[0][0][2], { output: [1] });
      const deep = gpu.createKernel((list) => list[1][1][1].g, { output: [1] });
      return {
        copies,
        corner: (await first(data))[0],
        layered: (await deep([new ImageData(2, 2), image]))[0],
        unloaded: await failureOf(copy(new Image())),
      };
    }, pixels);
    assert.deepEqual(copies, Array(5).fill(pixels));
    assert.deepEqual([corner, layered], [1, 1]);
    assert.match(unloaded, /^TypeError: .*has not loaded/);
  });
});

describe("the library in a page with WebGPU", { skip, timeout: 300_000 }, () => {
  const { inPage, inWorker } = usePage({ webgpu: true });

  test("a map runs on the GPU, a frame goes from there to the canvas, and outlives the GPU", async () => {
    await inPage(() => lateral.promises.sum([1], { device: "cpu" }));
    await inWorker(() => {
      const { requestDevice } = GPUAdapter.prototype;
      GPUAdapter.prototype.requestDevice = async function (descriptor) {
        return (globalThis.device = await requestDevice.call(this, descriptor));
      };
    });
    const [values, iterations] = await inPage(async () => {
      const f = (x) => x / 3;
      const values = await lateral.promises.map(new Float64Array(range(256)), f, { device: "gpu" });
      return [[...values], lateral.explain(f).iterations];
    });
    assert.deepEqual(
      values,
      Array.from({ length: 256 }, (_, x) => x / 3),
    );
    assert.ok(iterations.gpu > 128);

    const { shown, device, bytesOut } = await inPage(drawGradient, "gpu");
    assert.deepEqual([shown, device], [GRADIENT, "gpu"]);
    assert.ok(bytesOut < GRADIENT.length / 10, `${bytesOut} bytes came back`);

    await inWorker(async () => void (globalThis.device.destroy(), await globalThis.device.lost));
    assert.deepEqual(await inPage(lastPixels), GRADIENT);
    assert.equal(await inWorker(() => "device" in globalThis), false, "a new worker has drawn it");
  });
});
