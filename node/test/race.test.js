"use strict";
// With default options, V8 goes on while Lateral is tried, and the faster one's result counts.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const lateral = require("..");
const { Engine } = require("../lib/engine");
const { range, runProgram } = require("./common");

/** Runs the function in a node whose V8 only interprets, so that Lateral wins even on a busy machine. */
function withSlowV8(program) {
  const text = `const assert = require("assert/strict"), range = ${range};
    os.availableParallelism = () => 16; (${program})();`;
  const { status, stderr } = runProgram(text, {}, ["--no-opt", "--no-maglev", "--no-sparkplug"]);
  assert.equal(status, 0, stderr);
}

test("a loop is handed over part way, and what V8 has done meanwhile is done only once", () => {
  withSlowV8(() => {
    const spin = (x) => {
      for (let i = 0; i < 40000; i++) x = (Math.imul(x, 31) + i) | 0;
      return x;
    };
    const items = range(6000);
    const expected = lateral.map(items, (x) => spin(x), { device: "cpu" });
    let calls = 0;
    const [marks, state, order] = [new Int32Array(6000), { isBusy: false }, []];
    const noting = (x) => {
      const result = spin(x);
      [calls, marks[x], state.isBusy] = [calls + 1, marks[x] + 1, x < 5999];
      order.push(x);
      return result;
    };
    const isOdd = (x) => spin(x) & 1;
    const add = (total, x) => total + spin(x);
    assert.deepEqual(lateral.map(items, noting), expected);
    assert.deepEqual([calls, lateral.max(marks), state.isBusy, order], [6000, 1, false, items]);
    const odd = Int32Array.from(items.filter((x) => expected[x] & 1));
    assert.deepEqual(lateral.filter(Int32Array.from(items), isOdd), odd);
    assert.equal(lateral.reduce(items, add, 0), lateral.sum(expected));
    for (const fn of [noting, isOdd, add])
      assert.notEqual(lateral.explain(fn).device, "v8", `${lateral.explain(fn)}`);
  });
});

test("items that V8 has done count, if chance may have sent it another way", () => {
  withSlowV8(() => {
    const lucky = [];
    const report = new Proxy((x) => lucky.push(x), {});
    const deadline = Date.now() + 1e6;
    const draw = (x) => {
      for (let i = 0, y = x; i < 40000; i++) y = (Math.imul(y, 31) + i) | 0;
      return Date.now() > deadline ? report(x) : x + Math.random();
    };
    assert.deepEqual(lateral.map(range(6000), draw).map(Math.floor), range(6000));
    assert.notEqual(lateral.explain(draw).device, "v8", `${lateral.explain(draw)}`);
    const drawAll = () => range(20).map(draw).length;
    assert.deepEqual([lateral.auto(drawAll)(), lucky], [20, []]);
  });
});

test("Lateral cuts V8 short in a function from auto, and its writes replace V8's", () => {
  withSlowV8(async () => {
    const state = { runs: 0, isBusy: false, seen: new Set() };
    const fill = (out) => {
      [state.runs, state.isBusy] = [state.runs + 1, true];
      state.seen.add(out).add({});
      for (let y = 0; y < out.length; y++) {
        let x = y;
        for (let i = 0; i < 200000; i++) x = (Math.imul(x, 31) + i) | 0;
        out[y] += x;
      }
      state.isBusy = false;
      return out;
    };
    const out = new Int32Array(3000);
    assert.equal(lateral.auto(fill)(out), out);
    assert.notEqual(lateral.explain(fill).device, "v8");
    assert.deepEqual([state.runs, state.isBusy, state.seen.size], [1, false, 2]);
    assert.deepEqual(await lateral.promises.auto(fill)(new Int32Array(3000)), out);
    assert.notEqual(lateral.explain(fill).device, "v8");
  });
});

test("a promise form moves to Lateral when that is faster", () => {
  withSlowV8(async () => {
    const spin = (x) => {
      for (let i = 0; i < 20000; i++) x = (Math.imul(x, 31) + i) | 0;
      return x;
    };
    const results = await lateral.promises.map(range(12000), spin);
    assert.notEqual(lateral.explain(spin).device, "v8");
    assert.deepEqual([results[0], results[11999]], [spin(0), spin(11999)]);
  });
});

test("a Lateral that falls behind is stopped, and V8 finishes the loop", (t) => {
  const progress = { done: 0, atStop: undefined };
  const endless = { hasEnded: () => false, stop: () => (progress.atStop ??= progress.done) };
  t.mock.method(Engine.prototype, "serve", () => endless);
  const slow = (x) => {
    for (const start = Date.now(); Date.now() - start < 2;);
    return x + progress.done++;
  };
  assert.deepEqual(
    lateral.map(range(1000), slow),
    range(1000).map((x) => 2 * x),
  );
  assert.ok(progress.atStop < 800, `${progress.atStop}`);
  assert.match(String(lateral.explain(slow)), /in V8: .*Lateral was slower/);
});

test("a short call of a function from auto is V8's, with its error and its writes", () => {
  const calls = [];
  const sum = lateral.auto((xs) => {
    calls.push(xs.length);
    return xs.reduce((total, x) => total + x.value, 0);
  });
  assert.equal(sum([{ value: 2 }]), 2);
  assert.throws(() => sum(Array(100).fill(null)), { name: "TypeError", stack: /race\.test\.js/ });
  assert.deepEqual([calls, lateral.explain(sum).device], [[1, 100], "v8"]);
});

test("a promise form over cheap records is made at once, with no copy", async () => {
  const records = range(100000).map((id) => ({ id, name: `n${id}` }));
  const label = (record) => ({ id: record.id, label: record.name.toUpperCase() });
  const { bytesIn } = lateral.stats();
  assert.deepEqual(await lateral.promises.map(records, label), records.map(label));
  assert.equal(lateral.stats().bytesIn, bytesIn);
});

test("a long promise form lets the event loop turn, and a small one does not wait for it", async () => {
  const wait = (ms) => {
    for (const start = Date.now(); Date.now() - start < ms;);
    return ms;
  };
  const controller = new AbortController();
  const options = { signal: controller.signal, timeout: 20_000 };
  const long = lateral.promises.map(Array(64).fill(60_000), wait, options);
  await new Promise((resolve) => setTimeout(resolve, 300));
  const double = (x) => [x, x].reduce((a, b) => a + b);
  assert.deepEqual(await lateral.promises.map([1, 2], double), [2, 4]);
  assert.deepEqual(await lateral.promises.map([0, 1], wait), [0, 1]);
  assert.deepEqual(lateral.map([1, 2], double), [2, 4]);
  controller.abort();
  await assert.rejects(long, { name: "AbortError" });
});
