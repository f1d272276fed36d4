"use strict";
// Each operation on a cluster, against node's own result.

const assert = require("node:assert/strict");
const { availableParallelism } = require("node:os");
const { after, afterEach, before, describe, it } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const lateral = require("..");
const { range } = require("../cluster");
const common = require("./cluster-common");
const { NO_GPU, Rig, WITH_SERVER, callerOf, collect, runNode, spin, streamOf, until } = common;

const OTHER_NODE = process.env.LATERAL_OTHER_NODE;
const numbers = Array.from({ length: 1500 }, (_, i) => Math.sin(i) * 10 ** (i % 17));
const words = numbers.map((x, i) => `${i} é ${x}`);
const records = numbers.map((x, i) => ({ x, tags: new Set([i % 3]), when: new Date(i * 1e9) }));
const refusal = (message) => ({ code: "ERR_LATERAL_DEVICE", message });

describe("a cluster", WITH_SERVER, () => {
  let rig;
  let cluster;
  before(async () => {
    rig = await Rig.start(undefined, [
      { name: "a", env: { ...NO_GPU, TZ: "Asia/Kathmandu" } },
      { name: "b", launcher: [OTHER_NODE ?? process.execPath] },
    ]);
    ({ cluster } = rig);
  });
  after(() => rig.stop());
  afterEach(() => rig.whenClean());

  const chunksOf = (fn) => cluster.explain(fn).workers.reduce((sum, it) => sum + it.chunks, 0);

  for (const [kind, xs, size] of [
    ["numbers", numbers, (x) => x / 3],
    ["strings", words, (word) => word.toUpperCase().length / 7],
    ["objects", records, (it) => it.x + it.tags.size + it.when.getHours()],
  ]) {
    it(`gives the local results over ${kind}`, async () => {
      const wrap = (x, i) => ({ x, i, size: size(x) });
      assert.deepEqual(await cluster.map(xs, wrap), xs.map(wrap));
      assert.ok(chunksOf(wrap) > 1);
      const test = (x, i) => size(x) > 1 && i % 3;
      const [kept, wanted] = [await cluster.filter(xs, test), xs.filter(test)];
      assert.ok(kept.length === wanted.length && kept.every((x, i) => x === wanted[i]));
      for (const name of ["sum", "avg", "min", "max"]) {
        assert.equal(await cluster[name](xs, size), lateral[name](xs, size, { device: "v8" }));
      }
      const decay = (total, x, i) => total / 2 + x * i;
      assert.equal(await cluster.mapReduce(xs, size, decay, 1), xs.map(size).reduce(decay, 1));
      const fold = (total, x) => total / 2 + size(x);
      assert.equal(await cluster.reduce(xs, fold, 0), xs.reduce(fold, 0));
      assert.equal(await cluster.reduce(streamOf(xs), fold, 0), xs.reduce(fold, 0));
    });
  }

  it("takes typed arrays, ranges, iterables, holes and empty lists", async () => {
    const triple = (x, i) => x * 3.5 + i;
    const holes = Object.assign(new Array(400), { 1: 1, 2: undefined, 300: -0 });
    for (const xs of [Uint8Array.from(numbers), Buffer.from("abc"), holes, []]) {
      assert.deepEqual(await cluster.map(xs, triple), xs.map(triple));
      assert.deepEqual(await cluster.filter(xs, triple), xs.filter(triple));
      assert.deepEqual(
        await collect(cluster.stream.map(xs, triple)),
        Object.values(xs.map(triple)),
      );
    }
    const steps = range(1, -30, -0.1);
    assert.equal(steps.length, 310);
    for (const input of [() => steps, () => streamOf(steps), () => new Set(steps)]) {
      assert.deepEqual(await cluster.map(input(), triple), [...steps].map(triple));
    }
    assert.deepEqual(await collect(cluster.stream.filter(steps, (x) => x > 0.75)), [1, 0.9, 0.8]);
    assert.deepEqual([await cluster.min([0, -0]), await cluster.max([1, NaN])], [-0, NaN]);
    assert.deepEqual([await cluster.sum([]), await cluster.min(range(0))], [0, Infinity]);
    await assert.rejects(cluster.mapReduce([], triple, triple), /empty array/);
  });

  it("folds on the workers only a reducer that is associative", async () => {
    const join = (a, b) => `${a}|${b}`;
    assert.equal(await cluster.reduce(range(900), join), [...range(900)].reduce(join));
    assert.match(cluster.explain(join).reason, /in order/);
    const options = { associative: true };
    assert.equal(await cluster.reduce(words, join, "^", options), words.reduce(join, "^"));
    assert.ok(chunksOf(join) > 1);
    const count = (x) => ({ [x % 3]: 1 });
    const merge = (a, b) => ({
      ...a,
      ...Object.fromEntries(Object.keys(b).map((k) => [k, (a[k] ?? 0) + b[k]])),
    });
    const counts = await cluster.mapReduce(range(900), count, merge, undefined, options);
    assert.deepEqual(counts, { 0: 300, 1: 300, 2: 300 });
    const mean = (total, x, i, all) => total + x / all.length;
    assert.equal(await cluster.mapReduce(range(4), (x) => 2 * x, mean, 0), 3);
  });

  it("keeps classes, aliases and the identity of what it was given", async () => {
    class Point {
      #x;
      constructor(x) {
        this.#x = x;
      }
      scaled(by) {
        return this.#x * by;
      }
    }
    const [model, table] = [{ by: 3 }, new Float64Array([1, 2])];
    const items = Array.from({ length: 300 }, (_, i) => ({
      point: new Point(i),
      table,
      f: () => i,
    }));
    const notes = new WeakMap(items.map((item, i) => [item.point, i]));
    const use = (it) => [it.point.scaled(model.by) + it.f(), it.table, model, it];
    for (const input of [items, streamOf(items)]) {
      (await cluster.map(input, use)).forEach((got, i) => {
        use(items[i]).forEach((wanted, at) => assert.equal(got[at], wanted));
      });
    }
    const note = (it) => notes.get(it.point);
    assert.deepEqual(await cluster.map(items, note), items.map(note));
    await assert.rejects(cluster.map(streamOf(items), note), refusal(/`list\[0\].point`/));
    const step = (x, i, list) => x - (list[i - 1] ?? 0);
    assert.deepEqual(await cluster.map(numbers, step), numbers.map(step));
    await assert.rejects(cluster.map(range(9), step), refusal(/`list`.*never built/));
    assert.deepEqual(
      await cluster.map([1], (x) => x * model.by, { scope: { model: { by: 5 } } }),
      [5],
    );
    const clamp = require("lodash/clamp");
    assert.deepEqual(await cluster.map([1, 9], (x) => clamp(x, 2, 5)), [2, 5]);
  });

  it("reads its inputs when it is called, or says that it could not", async () => {
    const [settings, xs] = [{ by: 2 }, [1, 2]];
    const early = cluster.map(xs, (x) => x * settings.by);
    [settings.by, xs[1]] = [100, 100];
    assert.deepEqual(await early, [2, 4]);
    const items = [{ at: { x: 1 } }, { at: { x: 2 } }];
    const late = cluster.map(items, (it) => it.at.x);
    items[1].at.x = 3;
    await assert.rejects(late, { code: "ERR_LATERAL_CONFLICT", message: /`list\[1\].at`/ });
  });

  it("throws the error of the lowest index, after the results before it", async () => {
    class Broken extends Error {}
    const f = (x) => {
      if (x === 130) spin(400);
      if (x >= 130) throw Object.assign(new Broken(`at ${x}`), { x });
      return x;
    };
    const isFirst = (error) => error instanceof Broken && error.x === 130;
    const seen = [];
    await assert.rejects(collect(cluster.stream.map(range(5000), f), seen), isFirst);
    assert.deepEqual(seen, [...range(130)]);
    const fussy = (total, x) => {
      if (x === 129) throw "the reducer's";
      return x;
    };
    for (const associative of [false, true]) {
      await assert.rejects(
        cluster.mapReduce(range(500), f, fussy, 0, { associative }),
        /reducer's/,
      );
    }
    async function* failing() {
      yield* range(200);
      throw new Error("the source's");
    }
    await assert.rejects(cluster.map(failing(), f), isFirst);
    await assert.rejects(cluster.sum(failing()), /the source's/);
  });

  it("refuses a closure that writes to what it captured, by name", async () => {
    let count = 0;
    const [state, bytes, memo, seen] = [{ log: [] }, new Uint8Array(4), new Map(), new WeakSet()];
    for (const [name, f] of Object.entries({
      count: () => count++,
      "state.log": (it) => state.log.push(it.x),
      bytes: () => bytes[1]++,
      memo: (it) => memo.set(it.x, 1).size,
      seen: (it) => void seen.add(it),
      "list\\[1\\]": (it) => (it.x = 1),
    })) {
      await assert.rejects(
        cluster.map([{ x: 1 }, { x: 2 }], f),
        refusal(RegExp(`independent.*\`${name}\``)),
      );
      assert.match(String(cluster.explain(f)), /Has not run/);
    }
    assert.deepEqual([count, state.log, bytes[1], memo.size], [0, [], 0, 0]);
    const rarely = (x) => (x < 0 ? ++count : count);
    await assert.rejects(cluster.map([-1], rarely), refusal(/`count`/));
    assert.deepEqual(await cluster.map([1, 2], rarely), [0, 0]);
  });

  it("says what cannot move, and where", async () => {
    const fs = require("node:fs");
    await assert.rejects(
      cluster.map([1], () => fs.readFileSync(__filename)),
      refusal(/`fs.readFileSync`.*cluster.test.js:\d+/),
    );
    await assert.rejects(
      cluster.map([1, 2], (x) => x > 1 && process.pid),
      refusal(/`process`/),
    );
    await assert.rejects(
      cluster.map([1], () => cluster.close()),
      refusal(/a part of lateral-js/),
    );
    await assert.rejects(cluster.map([1], Math.abs, { device: "v8" }), refusal(/only Lateral/));
    await assert.rejects(cluster.map([1], Math.abs, { device: "gpu" }), refusal(/has none/));
    await assert.rejects(cluster.map([1], Math.abs, { retries: 1 }), TypeError);
    await assert.rejects(cluster.map("text", Math.abs), TypeError);
  });

  it("splits a chunk across the cores, and reports its progress", async () => {
    const f = (x) => Math.sqrt(x);
    const reports = [];
    await cluster.sum(range(3000), f, { device: "cpu", onProgress: (it) => reports.push(it) });
    assert.ok(lateral.explain(f).iterations.cpu > 1500, String(lateral.explain(f)));
    assert.ok(
      reports.length > 1 && reports.every((it, i) => it.done > (reports[i - 1]?.done ?? 0)),
    );
    assert.deepEqual(reports.at(-1), { done: 3000, total: 3000 });
  });

  it(
    "uses the cores for long items without being told to",
    { skip: availableParallelism() < 2 },
    async () => {
      const f = (seed) => {
        let total = 0;
        for (let i = 0; i < 300_000; i++) total += seed = (Math.imul(seed, 69069) + 1) | 0;
        return total;
      };
      await until(async () => {
        await cluster.sum(range(800), f);
        return cluster.explain(f).iterations.cpu > 0;
      });
    },
  );

  it("draws other random numbers in each chunk", async () => {
    assert.equal(new Set(await cluster.map(range(3000), () => Math.random())).size, 3000);
  });

  it("sends a closure once to each worker, whatever the number of calls and chunks", async () => {
    const sent = async () =>
      Number(/total_net_output_bytes:(\d+)/.exec(await rig.onlooker.control.info())[1]);
    const table = new Float64Array(500_000).fill(2);
    const f = (i) => table[i];
    const start = await sent();
    for (let i = 0; i < 3; i++) assert.equal(await cluster.sum(range(2000), f), 4000);
    assert.ok(chunksOf(f) > 2);
    assert.ok((await sent()) - start < 2.9 * table.byteLength);
  });

  it("keeps compiled code for the next chunk", async () => {
    const f = (x) => (x * 7) % 5;
    await until(async () => {
      await cluster.max(range(300_000), f);
      // So few items would never be compiled by themselves.
      await cluster.max(range(3), f);
      return cluster.explain(f).loops.some((loop) => loop.tier === "compiled");
    });
  });

  it("keeps to a slow reader's pace, and closes an iterator that it leaves", async () => {
    let [pulled, isClosed] = [0, false];
    async function* endless() {
      try {
        for (;;) yield String(pulled++).padEnd(100_000);
      } finally {
        isClosed = true;
      }
    }
    const results = cluster.stream.map(endless(), (text) => parseInt(text));
    assert.equal((await results.next()).value, 0);
    await until(async () => {
      const before = pulled;
      return (await sleep(700), pulled === before);
    });
    assert.ok(pulled < 600, `${pulled} items were read`);
    await results.return();
    await until(() => isClosed);
    const vast = cluster.stream.map(range(2 ** 52), (x) => x + 1);
    assert.equal((await vast.next()).value, 1);
    await vast.return();
  });

  it("keeps its chunks small from the start, if their results are large", async () => {
    const counts = [];
    const onProgress = ({ done }) => counts.push(done);
    const frames = cluster.stream.map(range(1000), () => new Uint8Array(5e6), { onProgress });
    assert.equal((await frames.next()).value.length, 5e6);
    await frames.return();
    assert.equal(counts[0], 1);
  });

  it("stops the workers at a signal or a timeout", async () => {
    const forever = () => spin(Infinity);
    const controller = new AbortController();
    const call = cluster.map(range(2), forever, { signal: controller.signal });
    await until(async () => (await cluster.workers()).some((it) => it.isBusy));
    controller.abort("enough");
    await assert.rejects(call, /enough/);
    await assert.rejects(cluster.map([1], forever, { timeout: 300 }), {
      code: "ERR_LATERAL_TIMEOUT",
    });
    await until(async () => (await cluster.workers()).every((it) => !it.isBusy));
  });

  it("ends a stream at its signal, in the middle of a chunk's results too", async () => {
    for (const stream of Object.values(cluster.stream)) {
      const controller = new AbortController();
      // A forced device gets all of so short a range as one chunk.
      const results = stream(range(1, 9), (x) => x, { device: "cpu", signal: controller.signal });
      assert.equal((await results.next()).value, 1);
      controller.abort("enough");
      await assert.rejects(results.next(), /enough/);
    }
  });

  it("gives each caller the bits and the local time of its own node", async () => {
    const caller = callerOf(`
      const f = (x) => [x ** 1.7, Math.pow(1.1, x), new Date(x * 1e9).getHours(), typeof Object.groupBy];
      const xs = range(0.1, 200, 0.37);
      require("node:assert").deepStrictEqual(await cluster.map(xs, f), [...xs].map(f));`);
    const env = { LATERAL_CLUSTER_URL: rig.url, TZ: "America/St_Johns" };
    const nodes = [process.execPath, OTHER_NODE ?? []].flat();
    for (const outcome of await Promise.all(
      nodes.map((it) => runNode(["--eval", caller], env, it)),
    )) {
      assert.deepEqual(outcome, { status: 0, output: "" });
    }
  });

  it("lists the workers with their devices and rates", async () => {
    // The list shows each worker's last report, which may date from the call before.
    await until(async () => (await cluster.workers()).every((it) => !it.isBusy));
    const { status, output } = await runNode([common.COMMAND, "workers", rig.url]);
    assert.equal(status, 0);
    assert.match(output, /Items\/s +Devices\na-\w+ +idle +\d+ +[\d.]+ +\d+ cores?\nb-/);
  });
});

const hasGpu = () => process.env.LATERAL_REQUIRE_GPU || lateral.devices().length > 0;

it("a worker uses its GPU", { ...WITH_SERVER, skip: WITH_SERVER.skip || !hasGpu() }, async (t) => {
  const { cluster } = await Rig.start(t, [{ name: "gpu", env: {} }]);
  const f = (x) => x * x + 0.1;
  assert.deepEqual(await cluster.map(range(128), f, { device: "gpu" }), [...range(128)].map(f));
  assert.equal(cluster.explain(f).device, "gpu");
  const [{ gpus }] = await cluster.workers();
  assert.ok(lateral.devices().every((description, i) => description.includes(gpus[i])));
});
