"use strict";
// The GPU is lost below wgpu, by the Vulkan layer in the repository's `tests/failing-driver`.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { copyFileSync, mkdtempSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { test } = require("node:test");
const lateral = require("..");
const { runProgram } = require("./common");

const hasGpu = lateral.devices().length > 0 || process.env.LATERAL_REQUIRE_GPU === "1";
const skip = !hasGpu || process.platform !== "linux";
const SOURCES = join(__dirname, "../../tests/failing-driver");

const CHAIN = `(async () => {
  let device = "gpu";
  const step = async (array, fn) => {
    try {
      return await lateral.promises.map(array, fn, { device });
    } catch (error) {
      if (error.code !== "ERR_LATERAL_DEVICE" || device !== "gpu") throw error;
      return lateral.promises.map(array, fn, { device: (device = "cpu") });
    }
  };
  const weights = Float64Array.of(2);
  const start = lateral.upload(Float64Array.from({ length: 30000 }, (_, i) => i));
  const first = await step(start, (x) => x * weights[0]);
  weights[0] = 3;
  const second = await step(first, (x) => x * weights[0]);
  const drawn = await step(second, () => Math.random());
  const third = await step(second, (x) => x + 1);
  const doubled = await step(drawn, (x) => x * 2);
  for (const array of [start, second]) array.dispose();
  const halves = drawn.download();
  console.log(
    third.download().every((x, i) => x === 6 * i + 1),
    first.download().every((x, i) => x === 2 * i),
    doubled.download().every((x, i) => x === 2 * halves[i]),
    lateral.stats().calls.gpu,
  );
})();`;

test("device arrays outlive the GPU, whenever it is lost", { skip }, (t) => {
  const folder = mkdtempSync(join(tmpdir(), "failing-driver-"));
  t.after(() => rmSync(folder, { recursive: true }));
  execFileSync("rustc", ["--edition", "2024", "--out-dir", folder, join(SOURCES, "layer.rs")]);
  copyFileSync(join(SOURCES, "layer.json"), join(folder, "layer.json"));
  let remade = 0;
  for (let spared = 0; ; spared += 3) {
    const { status, stdout, stderr } = runProgram(CHAIN, {
      VK_LAYER_PATH: folder,
      VK_INSTANCE_LAYERS: "VK_LAYER_LATERAL_failing_driver",
      FAILING_DRIVER: `lost:${spared}`,
    });
    assert.equal(status, 0, stderr);
    assert.match(stdout, /^true true true \d\n$/);
    assert.doesNotMatch(stderr, /panicked/);
    if (stderr.includes("computes again")) remade++;
    if (stderr === "" && stdout.endsWith("5\n")) break;
  }
  assert.ok(remade > 1);
});
