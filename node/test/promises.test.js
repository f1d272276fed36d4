"use strict";
// A promise form reads its inputs when it is called, wherever it runs.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const lateral = require("..");
const { Capture } = require("../lib/capture/capture");
const { range } = require("./common");

require("./steady").steadyClock();

const { promises } = lateral;
const CONFLICT = { code: "ERR_LATERAL_CONFLICT" };

/** A copy of a call is given up when it gets here, some turns of the event loop after it was made. */
const leaveAt = (x) => (x === 99 ? process.pid * 0 : 0);

async function assertFallsBack(fn, list, change) {
  const expected = list.map(fn);
  const promise = promises.map(list, fn);
  change();
  assert.deepEqual(await promise, expected);
  assert.equal(lateral.explain(fn).device, "v8");
}

test("V8 does not see later changes to objects, and leaves them in place", async () => {
  const inputs = () => ({
    settings: { rate: 1, old: 2 },
    table: new Map([["a", 1]]),
    bytes: Uint8Array.of(1, 2),
    day: new Date(5),
    list: range(100),
  });
  const change = ({ settings, table, bytes, day, list }) => {
    Object.assign(settings, { rate: 100, added: () => 0 });
    delete settings.old;
    table.set("a", 7).set("b", 8);
    bytes.fill(9);
    day.setTime(6);
    list.splice(50);
  };
  const [given, expected] = [inputs(), inputs()];
  const { settings, table, bytes, day } = given;
  const fn = (x) => [leaveAt(x), { ...settings }, [...table], [...bytes], +day];
  await assertFallsBack(fn, given.list, () => change(given));
  change(expected);
  expected.settings.added = settings.added;
  assert.deepEqual(given, expected);
});

test("it leaves the order that the program has given to keys", async () => {
  const [table, record] = [new Map(Object.entries({ a: 1, b: 2 })), { a: 1, b: 2 }];
  const fn = (x) => leaveAt(x) + [...table.keys()] + Object.keys(record);
  await assertFallsBack(fn, range(100), () => {
    table.delete("a");
    table.set("c", 3).set("a", 1).set("d", 4);
    delete record.a;
    record.a = 5;
  });
  assert.deepEqual([[...table.keys()].join(""), Object.keys(record).join("")], ["bcad", "ba"]);
});

test("a call that only V8 can make waits for an earlier one that writes its input", async () => {
  const list = [];
  const first = promises.map(range(100), (x) => list.push(x + leaveAt(0)));
  const second = promises.map([0], () => process.pid * 0 + list.push(100));
  assert.deepEqual([(await first)[99], await second, list], [100, [101], range(101)]);
});

test("a call over cheap records is made at once, with no copy", async (t) => {
  const records = range(50).map((id) => ({ id, name: `n${id}` }));
  const label = (record) => ({ id: record.id, label: record.name.toUpperCase() });
  const { mock } = t.mock.method(Capture.prototype, "capture");
  assert.deepEqual(await promises.map(records, label), records.map(label));
  assert.equal(mock.callCount(), 0);
});

test("V8 does not see later assignments to variables", async () => {
  let rate = 1;
  const scale = (x) => (x > 1000 ? scale(x / 2) : x * rate);
  await assertFallsBack(
    (x) => scale(x) + leaveAt(x),
    range(100),
    () => rate++,
  );
  const owner = { scale };
  const promise = promises.map(range(100), (x) => owner.scale(x) + leaveAt(x));
  rate++;
  await assert.rejects(promise, CONFLICT);
});

test("a function that would need an old value is not copied if the call changes it", async () => {
  let [rate, count] = [1, 0];
  const next = () => count++;
  const scale = (x) => x * rate + scale.calls++;
  scale.calls = 0;
  for (const fn of [(x) => (next(), count * rate + leaveAt(x)), (x) => scale(x) + leaveAt(x)]) {
    const promise = promises.map(range(100), fn);
    rate++;
    await assert.rejects(promise, CONFLICT);
  }
});

test("two changes to one number of a typed array are not mixed", async () => {
  const totals = new Int32Array(1);
  const promise = promises.map(range(100), (x) => (totals[0] = 1 + leaveAt(x)));
  totals[0] = 256;
  await assert.rejects(promise, CONFLICT);
  assert.equal(totals[0], 256);
});

test("a change to a built-in is made once", async (t) => {
  t.after(() => delete Math.calls);
  await promises.map(range(100), (x) => (Math.calls = (Math.calls ?? 0) + 1) + leaveAt(x));
  assert.equal(Math.calls, 100);
});

test("a call that cannot move is made at once", async () => {
  const settings = new Proxy({ rate: 1 }, {});
  const scale = (x) => leaveAt(0) + x * settings.rate;
  await assertFallsBack(scale, range(100), () => settings.rate++);
});

test("so is one that draws from the program's own `Math.random`", async (t) => {
  let seed = 0;
  t.mock.method(Math, "random", () => seed++);
  const promise = promises.map(range(100), (x) => Math.random() + leaveAt(x % 90));
  assert.equal(Math.random(), 100);
  assert.deepEqual(await promise, range(100));
});

test("the call's writes and the program's are both kept", async () => {
  for (const leave of [leaveAt, (x) => leaveAt(x % 90)]) {
    const state = { rate: 1, total: 0 };
    const add = (x) => (state.total += x * state.rate + leave(x));
    const both = Promise.all([promises.map(range(100), add), promises.map(range(100), add)]);
    state.rate = 100;
    await both;
    assert.deepEqual(state, { rate: 100, total: 9900 });
    const clashing = promises.map(range(100), add);
    state.total = 1;
    await assert.rejects(clashing, CONFLICT);
  }
});

test("a device array is read as it was", async () => {
  const fill = (array, from, to) => {
    for (let i = from; i < to; i++) array[i] = i;
  };
  for (const fn of [(x) => x, (x) => x + leaveAt(x)]) {
    const array = lateral.upload(new Float64Array(200));
    const filled = [0, 100].map((from) => promises.auto(fill)(array, from, from + 100));
    const sum = promises.sum(array, fn);
    await Promise.all(filled);
    assert.equal(await sum, 19900);
    const again = promises.sum(array, fn);
    lateral.auto((it) => it.fill(1), { device: "v8" })(array);
    assert.deepEqual([await again, lateral.sum(array)], [19900, 200]);
  }
});
