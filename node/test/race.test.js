"use strict";
// With default options, V8 goes on while Lateral is tried, and the faster one's result counts.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { inspect } = require("node:util");
const lateral = require("..");
const { range } = require("./common");
const { letLateralLose, letLateralWin, steadyClock } = require("./steady");

steadyClock(1);
const items = range(3000);

/** `make` gives a callback and what it changes. It is called once for node and once for Lateral. */
async function assertSame(name, make, { rest = [], list = items, hasMoved = true } = {}) {
  const outcomeOf = async (call) => {
    const [fn, state] = make();
    let value;
    try {
      value = await call(fn);
    } catch (error) {
      value = [error.name, error.message];
    }
    const whole = { depth: 9, maxArrayLength: null, maxStringLength: null };
    return [fn, inspect([value, state?.()], whole)];
  };
  const [, expected] = await outcomeOf((fn) => list[name](fn, ...rest));
  for (const forms of [lateral, lateral.promises]) {
    const [fn, outcome] = await outcomeOf((it) => forms[name](list, it, ...rest));
    assert.equal(outcome, expected);
    assert.equal(lateral.explain(fn).device !== "v8", hasMoved, String(lateral.explain(fn)));
  }
}

test("what V8 has done while Lateral was winning is done only once", async (t) => {
  t.after(letLateralWin());
  await assertSame("map", () => {
    let calls = 0;
    const [marks, state, order] = [new Int32Array(3000), { isBusy: false }, []];
    const noting = (x) => {
      [calls, marks[x], state.isBusy] = [calls + 1, marks[x] + 1, x < 2999];
      return order.push(x);
    };
    return [noting, () => [calls, marks, state, order]];
  });
  await assertSame("filter", () => [(x) => Math.abs(x % 3)], { list: Int32Array.from(items) });
  await assertSame("reduce", () => [(total, x) => total + Math.sqrt(x)], { rest: [0] });
  await assertSame("reduce", () => {
    const group = (all, x) => Object.assign(all || {}, { [x % 7]: [...(all[x % 7] ?? []), x] });
    return [group];
  });
});

test("so is what it has done to collections, getters and private fields", async (t) => {
  t.after(letLateralWin());
  await assertSame("map", () => {
    class Cache {
      static #made = 0;
      #entries = new Map();
      #reads = 0;
      get reads() {
        return ++this.#reads;
      }
      get all() {
        return [Cache.#made, this.#reads, this.#entries];
      }
      obtain(key) {
        const value = this.#entries.get(key) ?? { key, number: Cache.#made++ };
        this.#entries.delete(key);
        if (this.#entries.size > 8) this.#entries.delete(this.#entries.keys().next().value);
        return this.#entries.set(key, value).get(key);
      }
    }
    const [cache, open, pattern] = [new Cache(), {}, /\d/g];
    const use = (x) => {
      if (x % 2) delete open[`n${x - 1}`];
      else open[`n${x}`] = x;
      return [cache.obtain((x * x) % 17).number, cache.reads, pattern.exec("1a2b3")?.index];
    };
    return [use, () => [cache.all, open, pattern.lastIndex]];
  });
});

test("a call that prints or throws half way does so once, after the same writes", async (t) => {
  t.after(letLateralWin());
  const stays = { hasMoved: false };
  const printer = (lines) => new Proxy((line) => lines.push(line), {});
  await assertSame(
    "map",
    () => {
      const [lines, state] = [[], { count: 0 }];
      const print = printer(lines);
      return [(x) => (state.count++ % 1000 === 999 ? print(x) : x), () => [lines, state]];
    },
    stays,
  );
  await assertSame(
    "map",
    () => {
      let [count, cleaned] = [0, 0];
      const fail = (x) => {
        try {
          return x === 2500 ? null.property : Math.abs(count++);
        } finally {
          cleaned++;
        }
      };
      return [fail, () => [count, cleaned]];
    },
    stays,
  );
});

test("a loop that tries again after an error does not keep a copy busy", async () => {
  const source = new Proxy({ value: 7 }, {});
  const read = () => {
    for (;;) {
      try {
        return source.value;
      } catch {
        continue;
      }
    }
  };
  assert.deepEqual(await lateral.promises.map([0], read), [7]);
  assert.throws(() => lateral.map([0], read, { device: "cpu" }), /which is a proxy/);
});

test("items that V8 has done count, if chance may have sent it another way", (t) => {
  t.after(letLateralWin());
  const lucky = [];
  const report = new Proxy((x) => lucky.push(x), {});
  const draw = (x) => (Date.now() < 0 ? report(x) : x + Math.random() / 2);
  assert.deepEqual(lateral.map(items, draw).map(Math.floor), items);
  assert.notEqual(lateral.explain(draw).device, "v8", `${lateral.explain(draw)}`);
  const drawAll = () => range(20).map(draw).length;
  assert.deepEqual([lateral.auto(drawAll)(), lucky], [20, []]);
});

test("a Lateral that falls behind is stopped, and V8 finishes the loop", (t) => {
  const progress = { done: 0, atStop: undefined };
  t.after(letLateralLose(() => (progress.atStop ??= progress.done)));
  const slow = (x) => x + progress.done++;
  assert.deepEqual(
    lateral.map(items, slow),
    items.map((x) => 2 * x),
  );
  assert.ok(progress.atStop < 2400, `${progress.atStop}`);
  assert.match(String(lateral.explain(slow)), /in V8: .*Lateral was slower/);
});

test("a call of a function from auto that V8 wins has its error and its writes", (t) => {
  t.after(letLateralLose());
  const calls = [];
  const sum = lateral.auto((xs) => {
    calls.push(xs.length);
    return xs.reduce((total, x) => total + x.value, 0);
  });
  assert.equal(sum([{ value: 2 }]), 2);
  assert.throws(() => sum(Array(100).fill(null)), { name: "TypeError", stack: /race\.test\.js/ });
  assert.deepEqual([calls, lateral.explain(sum).device], [[1, 100], "v8"]);
});
