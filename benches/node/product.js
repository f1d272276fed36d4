// One matrix product, from rows in node's memory to rows in node's memory.

"use strict";

const { once } = require("node:events");
const { availableParallelism } = require("node:os");
const { Worker, isMainThread, parentPort } = require("node:worker_threads");
const { name, options, report, time, timeLateral, timeWarm } = require("./contender");

const n = { small: 64, medium: 400, large: 1024 }[options.size];

function kernel(a, b) {
  let sum = 0;
  for (let i = 0; i < this.constants.n; i++) sum += a[this.thread.y][i] * b[i][this.thread.x];
  return sum;
}

function multiplyRows({ a, b, c, n, from, to }) {
  for (let y = from; y < to; y++) {
    for (let x = 0; x < n; x++) {
      let sum = 0;
      for (let i = 0; i < n; i++) sum += a[y * n + i] * b[i * n + x];
      c[y * n + x] = sum;
    }
  }
}

/** Copies the rows into shared memory, lets `multiply` fill the product, and gives its rows. */
function throughSharedMemory(A, B, multiply) {
  const [a, b, c] = [0, 1, 2].map(() => new Float32Array(new SharedArrayBuffer(4 * n * n)));
  return async () => {
    A.forEach((row, y) => a.set(row, y * n));
    B.forEach((row, y) => b.set(row, y * n));
    await multiply({ a, b, c, n, from: 0, to: n });
    return A.map((_, y) => c.subarray(y * n, (y + 1) * n));
  };
}

const settings = { output: [n, n], constants: { n } };

const contenders = {
  node: (A, B) => time(throughSharedMemory(A, B, multiplyRows)),

  worker_threads(A, B) {
    const workers = Array.from({ length: availableParallelism() }, () => new Worker(__filename));
    const edge = (i) => Math.round((i * n) / workers.length);
    const share = (job) => (worker, i) => {
      worker.postMessage({ ...job, from: edge(i), to: edge(i + 1) });
      return once(worker, "message");
    };
    return timeWarm(throughSharedMemory(A, B, (job) => Promise.all(workers.map(share(job)))));
  },

  async "gpu.js"(A, B) {
    const { create, globals } = await import("webgpu");
    Object.assign(globalThis, globals, { navigator: { gpu: create([]) } });
    const { GPU } = require("gpu.js");
    const multiply = new GPU({ mode: "webgpu" }).createKernel(kernel, settings);
    const timed = await timeWarm(() => multiply(A, B));
    const { info } = await globalThis.navigator.gpu.requestAdapter();
    return { ...timed, note: `WebGPU, ${info.device}` };
  },

  "lateral-js/gpu"(A, B) {
    const { GPU } = require("../../node/gpu");
    const multiply = new GPU({ device: options.device }).createKernel(kernel, settings);
    return timeLateral(multiply, () => multiply(A, B));
  },
};

async function measure() {
  const matrix = (seed) =>
    Array.from({ length: n }, (_, y) =>
      globalThis[options.rows].from({ length: n }, (_, x) =>
        Math.fround(Math.sin(seed + y * n + x)),
      ),
    );
  const [A, B] = [matrix(1), matrix(2)];
  const { result, ...timed } = await contenders[name](A, B);
  // gpu.js adds in f32, so it is only near.
  const tolerance = name === "gpu.js" ? 1e-3 : 0;
  const isRight = A.every((_, y) => {
    const x = (y * 7) % n;
    const exact = kernel.call({ ...settings, thread: { x, y } }, A, B);
    return Math.abs(result[y][x] - Math.fround(exact)) <= tolerance;
  });
  return { ...timed, isRight };
}

if (isMainThread) report(measure);
else parentPort.on("message", (job) => parentPort.postMessage(multiplyRows(job)));
