"use strict";
// What is node's own is never copied, written, or taken back.

const assert = require("node:assert/strict");
const EventEmitter = require("node:events");
const { join } = require("node:path");
const { Writable } = require("node:stream");
const { test } = require("node:test");
const lateral = require("..");
const { Exchange } = require("../lib/exchange");
const { CPU, PRELUDE, assertMaps, assertStaysInV8, range, runProgram } = require("./common");

require("./steady").steadyClock();

test("node's functions and objects stay in V8, however often a call is tried", async (t) => {
  const [{ hrtime, env }, timer] = [process, setTimeout(() => {}, 1e6)];
  const load = require;
  t.after(() => clearTimeout(timer));
  for (let tries = 0; tries < 2; tries++) {
    await assertStaysInV8(() => hrtime().length, /`hrtime`, which is one of node's functions/);
    await assertStaysInV8((x) => join("a", `${x}`), /`join`, which is one of node's functions/);
    await assertStaysInV8(() => timer.hasRef(), /`timer`, which is an object of node's/);
    await assertStaysInV8(() => env.HOME, /`env`, which is node's own/);
    await assertStaysInV8(() => load.cache[__filename], /`load.cache`, which is node's own/);
    await assertStaysInV8(() => load.main.id, /`load.main`, which is an object of node's/);
  }
});

test("an emitter and the program's own stream still move", () => {
  class Scaler extends Writable {
    scale = 3;
  }
  const [scaler, emitter] = [new Scaler(), Object.assign(new EventEmitter(), { k: 2 })];
  assertMaps((x) => [x * scaler.scale * emitter.k, scaler instanceof EventEmitter]);
});

test("a promise form that V8 makes late finds a stream as it is", async () => {
  const written = [];
  const stream = new Writable({
    objectMode: true,
    write: (it, _, done) => done(!written.push(it)),
  });
  stream.cork();
  const promise = lateral.promises.map(range(100), (x) => x === 99 && stream.write("call"));
  stream.write("program");
  await promise;
  stream.uncork();
  assert.deepEqual(written, ["program", "call"]);
});

/** Two small buffers that are cut from one pool. */
function neighbours() {
  const pair = [0, 0].map(() => Buffer.allocUnsafe(100).fill(0));
  return pair[0].buffer === pair[1].buffer ? pair : neighbours();
}

test("a write to a small Buffer leaves the rest of its pool alone", (t) => {
  const [own, other] = neighbours();
  const { collect } = Exchange.prototype;
  // Another thread may do this at any time, as it does for `fs.read`.
  t.mock.method(Exchange.prototype, "collect", function () {
    other.fill(9);
    return collect.call(this);
  });
  lateral.map(range(100), (x) => (own[x] = x), CPU);
  assert.deepEqual([[...own], other], [range(100), Buffer.alloc(100, 9)]);
});

test("so does a promise form, wherever it runs", async () => {
  for (const last of [99, -1]) {
    const [own, other] = neighbours();
    const hidden = new Proxy({ other }, {});
    const fn = (x) => (own.writeUInt8(x, x) && x === last ? hidden.other[0] : 9);
    const promise = lateral.promises.map(range(100), fn);
    other.fill(9);
    assert.deepEqual(await promise, Array(100).fill(9));
    assert.deepEqual([[...own], other], [range(100), Buffer.alloc(100, 9)]);
  }
});

test("a Buffer is mapped and filtered without its deprecated constructor", () => {
  const program = `for (const device of ["v8", "cpu"]) {
    const list = Buffer.of(1, 2);
    console.log(lateral.map(list, (x) => x + 1, { device }), lateral.filter(list, (x) => x > 1, { device }));
  }`;
  const { stdout, stderr } = runProgram(program, {}, ["--pending-deprecation"]);
  assert.deepEqual([stdout, stderr], ["<Buffer 02 03> <Buffer 02>\n".repeat(2), ""]);
});

test("several workers can capture at once, with the debugger", () => {
  const work = `${PRELUDE} let count = 0;
    class Box { #value = 0; add(x) { return (this.#value += x); } }
    const box = new Box();
    lateral.map([1, 2, 3], (x) => box.add(x) + count++, { device: "cpu" });
    require("node:worker_threads").parentPort.postMessage([count, box.add(0)].join());`;
  const { stdout, stderr } = runProgram(`const { Worker } = require("node:worker_threads");
    for (let i = 0; i < 3; i++) new Worker(${JSON.stringify(work)}, { eval: true }).on("message", console.log);`);
  assert.deepEqual([stdout, stderr], ["3,6\n".repeat(3), ""]);
});
