"use strict";

const assert = require("node:assert/strict");
const { existsSync, mkdtempSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { test } = require("node:test");
const lateral = require("..");
const { runProgram } = require("./common");

const skip = lateral.devices().length === 0 && process.env.LATERAL_REQUIRE_GPU !== "1";

const PROGRAM = `
  const xs = Array.from({ length: 200 }, (_, i) => i);
  const label = (x) => "n" + x;
  console.log(lateral.map(xs, label, { device: "gpu" }).at(-1), lateral.explain(label).device);`;

test("with an empty cache, another process compiles the GPU's kernel", { skip }, (t) => {
  const cache = mkdtempSync(join(tmpdir(), "first-run-"));
  t.after(() => rmSync(cache, { recursive: true, maxRetries: 10 }));
  const run = runProgram(PROGRAM, { LATERAL_CACHE_DIR: cache, LATERAL_TRUST_SOFTWARE_GPU: "1" });
  assert.equal(run.stdout, "n199 gpu\n", run.stderr);
  assert.ok(existsSync(join(cache, "lock")), "only that process locks the cache");
});
