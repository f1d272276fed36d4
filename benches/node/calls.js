// What a small call costs, and whether many calls leak.

"use strict";

const lateral = require("../../node");
const { GPU } = require("../../node/gpu");
const { name, options, report } = require("./contender");

const SMALL_CALLS = 100000;
const MIB = 2 ** 20;

function microsecondsEach(call, count) {
  const start = performance.now();
  for (let i = 0; i < count; i++) call(i);
  return (1000 * (performance.now() - start)) / count;
}

function smallCall() {
  const xs = Array.from({ length: 10 }, (_, i) => i);
  const triple = (values) => values.map((x) => x * 3);
  const fast = lateral.auto(triple);
  const kernel = new GPU().createKernel("function (a) { return a[this.thread.x] * 3; }");
  kernel.setOutput([10]);
  const call = {
    map: (k) => lateral.map(xs, (x) => x * k),
    auto: () => fast(xs),
    createKernel: () => kernel(xs),
  }[name];
  const warm = (fn) => [0, 1].map(() => microsecondsEach(fn, SMALL_CALLS))[1];
  return { nodeUs: warm(() => triple(xs)), us: warm(call) };
}

// The calls are forced into Lateral, with a new closure each time, and the event loop never turns.
function leak() {
  const xs = Float64Array.from({ length: 1000 }, (_, i) => i);
  const device = options.device === "auto" ? "cpu" : options.device;
  const call = (k) => lateral.map(xs, (x) => x * k, { device });
  const result = { resident: [], gpu: [] };
  for (let fifth = 0; fifth < 5; fifth++) {
    result.us = microsecondsEach(call, options.calls / 5);
    globalThis.gc();
    result.resident.push(process.memoryUsage.rss() / MIB);
    result.gpu.push(lateral.stats().gpuBytes / MIB);
  }
  return { ...result, note: device === "gpu" ? lateral.stats().adapter : device };
}

report(async () => (name === "leak" ? leak() : smallCall()));
