"use strict";
// Lateral cuts V8 short in a function from `auto`, and its writes replace V8's.

const assert = require("node:assert/strict");
const { test } = require("node:test");

let hold = () => {};
const { isEncoding } = Buffer;
// The package takes this for node's own. So that one name holds V8 for ever, and not Lateral.
Buffer.isEncoding = (name) => {
  while (name === "ucs-2") hold();
  return isEncoding(name);
};

const lateral = require("..");
const { range } = require("./common");

require("./steady").steadyClock();

function assertCuts(fn, ...args) {
  const value = lateral.auto(fn)(...args);
  assert.notEqual(lateral.explain(fn).device, "v8");
  return value;
}

test("half-made writes are replaced, and a `finally` block runs once", () => {
  let [runs, cleaned] = [0, 0];
  const state = { isBusy: false, seen: new Set(), scratch: [] };
  const fill = (out) => {
    try {
      [runs, state.isBusy, state.temporary] = [runs + 1, true, 1];
      state.seen.add(out).add({});
      state.scratch.push(1);
      for (let i = 0; i < out.length; i++) {
        if (i === 150) Buffer.isEncoding("ucs-2");
        out[i] += i;
      }
      return out;
    } finally {
      [cleaned, state.isBusy] = [cleaned + 1, false];
      delete state.temporary;
      state.scratch.pop();
    }
  };
  const out = new Int32Array(300);
  assert.equal(assertCuts(fill, out), out);
  assert.deepEqual([runs, cleaned, [...out]], [1, 1, range(300)]);
  assert.deepEqual(
    { ...state, seen: [...state.seen] },
    { isBusy: false, seen: [out, {}], scratch: [] },
  );
});

test("an array that V8 was joining can be joined again", () => {
  const list = [1, { toString: () => Buffer.isEncoding("ucs-2") }];
  const join = () => range(3).map(() => list.join());
  assert.deepEqual(assertCuts(join), Array(3).fill("1,true"));
  list.pop();
  assert.equal(list.join(), "1");
});

test("new typed arrays are still zeros, after V8 was cut short in making a Buffer", (t) => {
  const NodeBuffer = Buffer[Symbol.species];
  t.after(() => (hold = () => {}));
  hold = () => {
    Object.setPrototypeOf(NodeBuffer, function () {
      for (Object.setPrototypeOf(NodeBuffer, Uint8Array); ;);
    });
    Buffer.allocUnsafeSlow(5000);
  };
  assertCuts(() => range(99).map(() => Buffer.isEncoding("ucs-2")));
  Object.setPrototypeOf(NodeBuffer, Uint8Array);
  for (let i = 0; i < 20_000; i++) {
    const bytes = new Uint8Array(5000);
    assert.equal(bytes[99], 0);
    bytes.fill(7);
  }
});

test("the program's jobs and its context outlast the cut, and the debugger", async () => {
  const storage = new (require("node:async_hooks").AsyncLocalStorage)();
  const order = [];
  let count = 0;
  const tally = () => range(2).map(() => Buffer.isEncoding("ucs-2") && ++count);
  await storage.run("context", async () => {
    await null;
    process.nextTick(() => order.push("tick"));
    queueMicrotask(() => order.push("microtask"));
    order.push(assertCuts(tally));
    await new Promise(setImmediate);
    order.push(storage.getStore());
  });
  assert.deepEqual(order, [[1, 2], "microtask", "tick", "context"]);
});
