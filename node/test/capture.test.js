"use strict";

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { test } = require("node:test");
const lateral = require("..");
const { CPU, assertMaps, assertStaysInV8, range } = require("./common");

/** `make` gives a function and its arguments. It is called once for node and once for Lateral. */
function assertSameEffects(make) {
  const [fn, ...args] = make();
  const [expectedFn, ...expectedArgs] = make();
  const outcome = [lateral.auto(fn, CPU)(...args), args];
  const expected = [expectedFn(...expectedArgs), expectedArgs];
  assert.deepEqual(outcome, expected);
  // This sees the order of keys too.
  const { inspect } = require("node:util");
  assert.equal(inspect(outcome, { depth: 9 }), inspect(expected, { depth: 9 }));
}

test("numbers, arrays, objects and other functions come along", () => {
  const k = 3;
  const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
  assertMaps((x) => fib(x % 12) * k);

  const table = Object.assign(new Int16Array(100).fill(4), { width: 10 });
  const list = Object.assign(range(100), { label: "n" });
  const settings = {
    nested: { list },
    get half() {
      return this.nested.list.length / 2;
    },
  };
  settings.self = settings;
  assertMaps((x) => table[x % table.width] + settings.self.half + list.label);

  const adders = range(5).map((n) => (x) => x + n);
  const { sqrt } = Math;
  const tag = Symbol("tag");
  const things = {
    names: new Map([[1, "one"]]),
    seen: new Set([tag]),
    day: new Date(5),
    [tag]: /1+/,
  };
  assertMaps((x) => [
    adders[x % 5](sqrt(x)),
    things.names.get(x),
    things.seen.has(tag),
    +things.day,
    things[tag].test(x),
  ]);
});

test("a variable's value is read on each call, and can hide a built-in", () => {
  let k = 1;
  const Math = { abs: (x) => x + k };
  const fn = (x) => Math.abs(x);
  assertMaps(fn);
  k = 2;
  assertMaps(fn);
});

test("classes come along, and their instances come back", () => {
  let definitions = 0;
  class Shape {
    static count = ++definitions;
    sides = 0;
    describe() {
      return `${this.sides} sides, area ${this.area}`;
    }
    *[Symbol.iterator]() {
      yield this.sides;
    }
  }
  class Square extends Shape {
    sides = 4;
    constructor(side) {
      super();
      this.side = side;
    }
    get area() {
      return this.side ** 2;
    }
    describe() {
      return `square of ${super.describe()}`;
    }
    static of(side) {
      return new this(side);
    }
  }
  Square.prototype.grown = function (by) {
    return Square.of(this.side + by + Shape.count);
  };
  function Legacy(value) {
    this.value = value;
  }
  Legacy.prototype = {
    twice() {
      return 2 * this.value;
    },
  };
  class Counter {
    #count = 1;
    next() {
      return ++this.#count;
    }
  }
  const unit = new Square(1);
  const grow = unit.grown.bind(unit);
  assertMaps((x) => [grow(x), unit.grown(x).describe(), ...unit, new Legacy(x).twice()]);
  assertMaps((x) => new Counter().next() + x);
  assert.equal(lateral.map(range(70), () => unit, CPU)[69], unit);
  assert.equal(definitions, 1);
});

test("writes to arguments and captured objects are copied back", () => {
  assertSameEffects(() => {
    const shared = { hits: 0, gone: 1, moved: 2, kept: 3 };
    const fn = (a, b, map, set, day) => {
      a.item.hits++;
      b[0].hits++;
      delete b[0].gone;
      delete b[0].moved;
      b[0].moved = b;
      b.push(Object.freeze([1]), "x".repeat(5000));
      b.extra = Object.assign(new Uint8Array(100), { note: "y" });
      map.delete("a");
      map.set(a, 5);
      set.add(-0);
      day.setTime(9);
      return /(?<digit>\d)/.exec("a1");
    };
    const map = new Map(Object.entries({ a: 1, b: 2 }));
    return [fn, { item: shared }, [shared], map, new Set(), new Date(0)];
  });
  const bins = new Uint32Array(4);
  lateral.map(range(100), (x) => bins[x % 4]++, CPU);
  assert.deepEqual([...bins], [25, 25, 25, 25]);
});

test("views of one buffer stay aliases", () => {
  assertSameEffects(() => {
    const whole = Int32Array.from(range(300));
    const shift = (from, to, bytes) => {
      for (let i = 0; i < to.length; i++) to[i] = from[i] + 1;
      return [bytes.getUint8(8), to.subarray(1, 3)];
    };
    return [shift, whole, whole.subarray(1), new DataView(whole.buffer)];
  });
});

test("a call that throws commits nothing in Lateral, and is node's own in V8", () => {
  class Refusal extends Error {}
  const fill = (array) => {
    for (let i = 0; i < array.length; i++) {
      if (i === 90) throw Object.assign(new Refusal("too far"), { at: i });
      array[i] = 1;
    }
  };
  const array = new Uint8Array(100);
  assert.throws(
    () => lateral.auto(fill, CPU)(array),
    (error) => error instanceof Refusal && error.at === 90 && error.message === "too far",
  );
  assert.equal(lateral.sum(array), 0);
  assert.throws(() => lateral.auto(fill)(array), { stack: /capture\.test\.js/ });
  assert.equal(lateral.sum(array), 90);
});

test("what cannot be moved runs in V8, and explain says why", async () => {
  await assertStaysInV8((x) => x === 69 && console.name, /reaches a use of `console`/);
  const { memoryUsage } = process;
  await assertStaysInV8(() => memoryUsage.rss(), /`memoryUsage.rss`, which is a native/);
  await assertStaysInV8(() => process.pid, /`process`/);
  const proxy = new Proxy({}, { get: () => 1 });
  await assertStaysInV8(() => proxy.x, /uses `proxy`, which is a proxy/);
  const shared = new Uint8Array(new SharedArrayBuffer(1));
  await assertStaysInV8(() => shared[0], /shared memory/);
  assert.throws(() => lateral.map([1], () => ArrayBuffer.isView(shared), CPU), /shared memory/);
  class Secret {
    #value = 7;
    get value() {
      return this.#value;
    }
  }
  const secrets = await assertStaysInV8(() => new Secret(), /private fields/);
  assert.equal(secrets[0].value, 7);
  await assertStaysInV8((x) => () => x, /new function/);
  await assertStaysInV8((x) => [x].values(), /Iterator/);
  await assertStaysInV8(async (x) => x, /async/);
  await assertStaysInV8(() => Math.abs.constructor.name, /`Function`/);
  await assertStaysInV8((x) => x.toLocaleString(), /toLocaleString/);
  await assertStaysInV8(() => new Error().stack.length, /stack/);
  await assertStaysInV8(() => (Math.answer ??= undefined), /changes a built-in|Math.answer/);
  delete Math.answer;
  const early = () => late;
  assert.throws(() => lateral.map([1], early, CPU), /not yet initialised|Cannot access/);
  const late = 1;
});

test("what cannot be moved does no harm on a path that is not taken", () => {
  let table;
  let made = 0;
  class Noisy {
    value = 2;
    print() {
      console.log({ process }, ++made);
    }
  }
  const library = { load: () => require("node:fs"), square: (x) => (table ??= range(200))[x] ** 2 };
  const fn = (x) => (x < 0 ? console.log(x) : library.square(x) * new Noisy().value);
  assert.match(lateral.explain(fn).reason, /unless it reaches a use of `console`/);
  assertMaps(fn);
});

test("sloppy code gives node's result", async () => {
  const frozen = Object.freeze({ x: 1 });
  const sloppy = (text) => new Function("frozen", `return ${text}`)(frozen);
  const ignored = sloppy("() => { frozen.x = 2; return frozen.x; }");
  assert.deepEqual(await lateral.promises.map([0], ignored), [1]);
  assertMaps(sloppy("function (x) { return [typeof this, Math.max.apply(this, [x, 9])]; }"));
  assertMaps(new Function("root", "return function () { return this === root; }")(globalThis));
  await assertStaysInV8(sloppy("() => { try { frozen.x = 2; } catch { return 0; } }"), /catches/);
  await assertStaysInV8(sloppy("({ f() { return typeof this; } }).f"), /strict mode/);
  await assertStaysInV8(sloppy("function (x) { x = 1; return arguments[0]; }"), /strict mode/);
  await assertStaysInV8(sloppy("() => { { function f() {} } return typeof f; }"), /strict mode/);
});

test("a changed built-in is noticed", async (t) => {
  t.mock.method(Math, "random", () => 0.5);
  await assertStaysInV8(() => Math.random(), /changed `Math.random`/);
  assertMaps((x) => Math.sqrt(x));
  Array.prototype.extra = 1;
  t.after(() => delete Array.prototype.extra);
  const firstKey = () => {
    for (const key in []) return key;
  };
  assert.throws(() => lateral.map([1], firstKey, CPU), /changed `Array.prototype.extra`/);
});

test("scope gives variables and an arrow's this", () => {
  const xs = range(100);
  const times = new Function("x", "return x * k");
  const expected = xs.map((x) => x * 3);
  assert.deepEqual(lateral.map(xs, times, { scope: { k: 3 } }), expected);
  assert.deepEqual(lateral.map(xs, times, { scope: { k: 3 }, ...CPU }), expected);
  const owner = {
    k: 3,
    run(scope) {
      return lateral.map(xs, (x) => x * this.k, { scope, ...CPU });
    },
  };
  assert.deepEqual(
    owner.run({ this: { k: 6 } }),
    expected.map((x) => 2 * x),
  );
});

test("scope serves where there is no inspector", () => {
  const script = `
    require("node:inspector").Session = function () { throw new Error("not here"); };
    const lateral = require(process.argv[1]);
    {
      const k = 3, fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
      const fn = (x) => Math.abs(fib(x)) * k;
      console.log(lateral.explain(fn).reason);
      console.log(lateral.map([10], fn, { device: "cpu", scope: { k, fib } }));
    }`;
  const printed = execFileSync(process.execPath, ["-e", script, require.resolve("..")]);
  assert.match(String(printed), /list `fib`, `k` in `scope`.*\n\[ 165 \]/);
});

test("a typed array that is made from a property called length may share a buffer", () => {
  const holder = { length: new ArrayBuffer(100) };
  const mark = (i) => {
    const bytes = new Uint8Array(holder.length);
    bytes[i] = i;
  };
  lateral.map(range(100), mark, CPU);
  assert.deepEqual([...new Uint8Array(holder.length)], range(100));
});
