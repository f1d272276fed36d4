// `lateral-js` from a plain module script, with no WebGPU.

/* global lateral, range, failureOf */

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { skip } from "./chromium.mjs";
import { usePage } from "./library/page.mjs";

const xs = Array.from({ length: 300 }, (_, i) => i);

describe("lateral-js in a page", { skip, timeout: 120_000 }, () => {
  const { inPage } = usePage();

  test("map takes its variables from scope, and explain says where it ran", async () => {
    const [values, explanation] = await inPage(async () => {
      const k = 3;
      const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
      const f = (x) => fib(x % 10) * k;
      const values = await lateral.promises.map(range(300), f, {
        scope: { k, fib },
        device: "cpu",
      });
      return [values, { ...lateral.explain(f) }];
    });
    const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
    assert.deepEqual(
      values,
      xs.map((x) => fib(x % 10) * 3),
    );
    assert.equal(explanation.device, "cpu");
    assert.ok(explanation.iterations.cpu > 0);
  });

  test("Math has node 20's bits, and not the page's", async () => {
    const digest = await inPage(async () => {
      const { pow } = Math;
      const f = (i) => pow(i / (i % 2 ? 2003 : 101), 1 / 3 + (i % 7));
      const samples = await lateral.promises.map(new Float64Array(range(2000)), f, {
        scope: { pow },
      });
      return new Int32Array(samples.buffer).reduce((sum, word) => ((sum << 5) - sum + word) | 0, 0);
    });
    // That of `node/lib/agreement/math.js`, which is from node 20.
    assert.equal(digest, -479818722);
  });

  test("the other operations give what the list's own methods give", async () => {
    const results = await inPage(async () => {
      const { filter, reduce, mapReduce, sum, avg, min, max } = lateral.promises;
      const xs = range(300);
      return Promise.all([
        filter(xs, (x) => x % 100 === 1),
        filter(new Int16Array(xs), (x) => x > 297).then((it) => [it.constructor.name, ...it]),
        reduce(xs, (a, b) => a + b),
        mapReduce(
          xs,
          (x) => `${x % 2}`,
          (a, b) => a + Number(b),
          0,
        ),
        sum(xs, (x) => x / 2),
        avg(xs),
        min(xs),
        max([]),
        sum(xs, (x) => x, { device: "v8" }),
      ]);
    });
    assert.deepEqual(results, [
      [1, 101, 201],
      ["Int16Array", 298, 299],
      44850,
      150,
      22425,
      149.5,
      0,
      -Infinity,
      44850,
    ]);
  });

  test("objects, strings and classes cross both ways", async () => {
    const results = await inPage(async () => {
      class Point {
        constructor(x) {
          this.x = x;
        }
      }
      const table = Object.assign(range(100), { bonus: 7 });
      const items = [{ name: "\ufeffé\ud800", tags: new Map([["a", 1n]]), when: new Date(5) }];
      const f = (it) => ({
        it,
        point: new Point(table.bonus + table[2]),
        text: `${it.name}${it.tags.get("a")}${it.when.getFullYear() > 1968}${btoa("a")}`,
      });
      const [{ it, point, text }] = await lateral.promises.map(items, f, {
        scope: { Point, table },
      });
      return [it === items[0], point instanceof Point, point.x, JSON.stringify(text)];
    });
    assert.deepEqual(results, [true, true, 9, JSON.stringify("\ufeffé\ud8001trueYQ==")]);
  });

  test("a missing variable is an error with its name", async () => {
    const messages = await inPage(async () => {
      const [a, missing, status] = [1, 2, 3];
      const helper = (x) => x + missing;
      const attempt = (f, scope) => failureOf(lateral.promises.map([1], f, { scope }));
      return [
        await attempt((x) => x + missing),
        await attempt((x) => x + a + missing, { a }),
        await attempt((x) => helper(x), { helper }),
        await attempt(() => typeof missing),
        String(lateral.explain((x) => x * missing)),
        await attempt((x) => x + status),
      ];
    });
    assert.match(messages.pop(), /^ERR_LATERAL_DEVICE: .*`status`/);
    for (const message of messages) assert.match(message, /list `missing` in `scope`/);
  });

  test("what cannot run in the worker is an error, and changes nothing", async () => {
    const results = await inPage(async () => {
      const out = [0];
      const attempt = (f, options) =>
        failureOf(lateral.promises.map([1], f, { scope: { out }, ...options }));
      const { random } = Math;
      Math.random = () => 0.5;
      const seeded = attempt(() => Math.random());
      Math.random = random;
      return [
        await attempt((x) => console.log((out[0] = x))),
        await attempt((x) => {
          throw new RangeError(`bad ${(out[0] = x)}`);
        }),
        await seeded,
        await attempt((x) => x, { device: "gpu" }),
        await failureOf((async () => lateral.map([1], (x) => x))()),
        `${out} ${await lateral.devices()}`,
      ];
    });
    const wanted = [
      /`console`, which only the page has/,
      /^RangeError: bad 1$/,
      /changed `Math.random`/,
      /^ERR_LATERAL_DEVICE: Cannot run on the GPU/,
      /Use promises.map/,
      /^0 $/,
    ];
    wanted.forEach((pattern, i) => assert.match(results[i], pattern));
  });

  test("a call reads its inputs at once, and sees what earlier calls write", async () => {
    const [grid, clash, kept] = await inPage(async () => {
      const add = lateral.auto((grid, from, { amount }) => {
        for (let i = from; i < grid.length; i++) grid[i] += amount;
      });
      const [grid, settings] = [new Int32Array(4), { amount: 1 }];
      const first = add(grid, 0, settings);
      settings.amount = 10;
      await Promise.all([first, add(grid, 2, settings)]);
      const before = [...grid];
      const last = failureOf(add(grid, 0, settings));
      grid[0] = -1;
      return [before, await last, [...grid]];
    });
    assert.deepEqual(grid, [1, 1, 11, 11]);
    assert.match(clash, /^ERR_LATERAL_CONFLICT/);
    assert.deepEqual(kept, [-1, 1, 11, 11]);
  });

  test("device arrays stay in the worker", async () => {
    const [total, bytes, start] = await inPage(async () => {
      const { map, filter, reduce, auto } = lateral.promises;
      const doubled = await map(lateral.upload(range(10_000)), (x) => 2 * x);
      const before = lateral.stats();
      const bump = auto((list) => {
        for (let i = 0; i < list.length; i++) list[i]++;
      });
      await Promise.all([bump(doubled), bump(doubled)]);
      const kept = await filter(doubled, (x) => x > 2);
      const total = await reduce(kept, (a, b) => a + b);
      const after = lateral.stats();
      const bytes = after.bytesIn + after.bytesOut - before.bytesIn - before.bytesOut;
      return [total, bytes, [...(await kept.download()).subarray(0, 2)]];
    });
    assert.deepEqual([total, start], [10_000 * 10_001 - 2, [4, 6]]);
    assert.ok(bytes < 20_000, `${bytes} bytes`);
  });

  test("the page goes on during an endless call, which can be stopped, and loses nothing", async () => {
    const results = await inPage(async () => {
      const { map, sum } = lateral.promises;
      const first = await map(lateral.upload([1, 2]), (x) => x + 1);
      const second = await map(first, (x) => x * 10);
      first.dispose();
      const drawn = await map(second, () => Math.random());
      const total = await sum(drawn);
      const controller = new AbortController();
      const spin = () => {
        for (;;);
      };
      const endless = failureOf(map([1], spin, { signal: controller.signal }));
      const [next, impatient] = [sum(second), failureOf(sum(second, { timeout: 200 }))];
      const timedOut = await impatient;
      controller.abort(new RangeError("enough"));
      return [timedOut, await endless, await next, total === (await sum(drawn))];
    });
    assert.match(results.shift(), /^ERR_LATERAL_TIMEOUT/);
    assert.deepEqual(results, ["RangeError: enough", 50, true]);
  });
});
