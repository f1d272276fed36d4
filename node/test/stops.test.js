"use strict";

const assert = require("node:assert/strict");
const { getEventListeners } = require("node:events");
const { test } = require("node:test");
const { runInNewContext } = require("node:vm");
const lateral = require("..");
const { CPU, PRELUDE, assertMaps, assertSplit, range, runProgram } = require("./common");
const { liftTimeouts } = require("./steady");

const hasGpu = lateral.devices().length > 0 || process.env.LATERAL_REQUIRE_GPU === "1";
const TIMED_OUT = { name: "RangeError", code: "ERR_LATERAL_TIMEOUT" };
const xs = range(2000);

// One item never ends, and the probe does not try that one.
function stuck(x) {
  let k = 0;
  while (k < 9) k += x === 777 ? 0 : 1;
  return k;
}

test("a timeout ends an endless call wherever it runs", async () => {
  for (const device of ["auto", "v8", "cpu", ...(hasGpu ? ["gpu"] : [])]) {
    const options = { device, timeout: 300 };
    assert.throws(() => lateral.map(xs, stuck, options), TIMED_OUT);
    assert.throws(() => lateral.auto(stuck, options)(777), TIMED_OUT);
    await assert.rejects(lateral.promises.sum(xs, stuck, options), TIMED_OUT);
    assertMaps((x) => x + 1);
  }
});

test("a call that ends in time gives its result or its error", () => {
  const half = (x) => x / 2;
  for (const timeout of [600_000, Infinity]) {
    assert.deepEqual(lateral.map(xs, half, { device: "v8", timeout }), xs.map(half));
    assert.deepEqual(lateral.map(xs, half, { ...CPU, timeout }), xs.map(half));
    assertSplit(half);
    assert.throws(() => lateral.map([null], (x) => x.y, { timeout }), TypeError);
  }
  const timesOut = () => runInNewContext("for (;;);", {}, { timeout: 1 });
  assert.throws(() => lateral.map([0], timesOut, { timeout: 600_000 }), {
    code: "ERR_SCRIPT_EXECUTION_TIMEOUT",
  });
  for (const options of [{ timeout: 0 }, { timeout: "5" }, { signal: {} }])
    assert.throws(() => lateral.map(xs, half, options), TypeError);
});

test("a signal ends a promise form, and its writes are dropped", async () => {
  const controller = new AbortController();
  const { signal } = controller;
  const marks = new Int32Array(xs.length);
  const mark = (x) => (marks[x] = stuck(x));
  const reason = new Error("enough");
  setTimeout(() => controller.abort(reason), 300);
  const stopped = lateral.promises.map(xs, mark, { signal });
  const next = lateral.promises.sum(xs, CPU);
  await assert.rejects(stopped, reason);
  assert.equal(await next, 1999000);
  assert.ok(marks.every((it) => it === 0));
  assert.deepEqual(getEventListeners(signal, "abort"), []);
  assert.throws(() => lateral.sum(xs, { signal }), reason);
});

test("a call that waits for another keeps to its own limit", async (t) => {
  const controller = new AbortController();
  t.after(() => controller.abort());
  const first = lateral.promises.map(xs, stuck, { ...CPU, signal: controller.signal });
  await assert.rejects(lateral.promises.sum(xs, { ...CPU, timeout: 50 }), TIMED_OUT);
  const signal = AbortSignal.timeout(50);
  await assert.rejects(lateral.promises.sum(xs, { ...CPU, signal }), { name: "TimeoutError" });
  assert.throws(() => lateral.sum(xs, { ...CPU, timeout: 50 }), TIMED_OUT);
  const last = lateral.promises.sum(xs, CPU);
  controller.abort();
  await assert.rejects(first, { name: "AbortError" });
  assert.equal(await last, 1999000);
});

test("an endless promise form lets the event loop turn, and a small one does not wait", async (t) => {
  const controller = new AbortController();
  const endless = lateral.promises.map([777], stuck, { signal: controller.signal });
  await new Promise(setImmediate);
  t.after(liftTimeouts());
  assert.deepEqual(await lateral.promises.map([1, 2], stuck), [9, 9]);
  assert.deepEqual(lateral.map([1, 2], stuck), [9, 9]);
  controller.abort();
  await assert.rejects(endless, { name: "AbortError" });
});

const ENDLESS = `map(Array.from({ length: 2000 }, (_, i) => i), ${stuck}, { device: "cpu" })`;

test("the process can exit during a promise form", () => {
  const program = `lateral.promises.${ENDLESS}; setTimeout(() => process.exit(7), 200);`;
  assert.equal(runProgram(program).status, 7);
});

test("a worker can be terminated during a call", () => {
  for (const owner of ["lateral", "lateral.promises"]) {
    const work = `${PRELUDE} lateral.sum([1], { device: "cpu" });
      require("node:worker_threads").parentPort.postMessage(0); ${owner}.${ENDLESS};`;
    const { status, stdout } = runProgram(`const { Worker } = require("node:worker_threads");
      const worker = new Worker(${JSON.stringify(work)}, { eval: true });
      worker.on("message", () => setTimeout(() => worker.terminate().then(console.log), 200));`);
    assert.deepEqual([status, stdout], [0, "1\n"]);
  }
});

test("sixteen workers can each have an engine at once", () => {
  const inWorker = `${PRELUDE}
    const twice = (x) => 2 * x;
    const last = lateral.map(Array.from({ length: 200 }, (_, i) => i), twice, { device: "cpu" }).pop();
    require("node:worker_threads").parentPort.postMessage(last + lateral.explain(twice).iterations.cpu);
    setInterval(() => {}, 1000);`;
  const { stdout, stderr } = runProgram(`
    const { Worker } = require("node:worker_threads");
    const workers = Array.from({ length: 16 }, () => new Worker(${JSON.stringify(inWorker)}, { eval: true }));
    Promise.all(workers.map((it) => require("node:events").once(it, "message"))).then((answers) => {
      console.log(answers.join());
      workers.forEach((it) => it.terminate());
    });`);
  assert.equal(stdout.trim(), Array(16).fill(598).join(), stderr);
});
