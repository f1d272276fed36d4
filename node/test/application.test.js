"use strict";
// The things that ordinary application code does, and that must not keep a call in V8.

const assert = require("node:assert/strict");
const EventEmitter = require("node:events");
const fs = require("node:fs");
const { test } = require("node:test");
const lateral = require("..");
const { CPU, assertMaps, assertSplit, range, runProgram } = require("./common");

const REFUSED = { code: "ERR_LATERAL_DEVICE" };

test("an arrow brings its `this`, and finding it runs none of the arrow", () => {
  let entries = 0;
  class Prices {
    rate = 3;
    #fee = 2;
    scale = ({ by = ++entries } = { by: 1 }) => this.rate * by;
    #round(x) {
      return Math.round(x);
    }
    callbacks() {
      return [(x) => x * this.rate + this.scale(), (x) => this.#round(x / 3) + this.#fee];
    }
  }
  for (const rate of [3, 4]) {
    for (const fn of Object.assign(new Prices(), { rate }).callbacks()) assertMaps(fn);
  }
  assert.equal(entries, 0);
});

test("nor does it run a closure that V8 has compiled, beside one that it has optimised", () => {
  const { stdout, stderr } = runProgram(
    `const make = (count = 0) => [() => count++, () => count];
    const [[hot], [warm, countOf]] = [make(), make(), make()].slice(1);
    %PrepareFunctionForOptimization(hot);
    hot(), warm();
    %CompileBaseline(warm);
    %OptimizeFunctionOnNextCall(hot);
    hot();
    console.log(lateral.map([0, 0], warm, { device: "cpu" }), countOf());`,
    {},
    ["--allow-natives-syntax", "--sparkplug"],
  );
  assert.equal(stdout, "[ 1, 2 ] 3\n", stderr);
});

test("a Buffer is read, written, made and given back", () => {
  const pixels = Buffer.from(range(400).map((x) => x % 251));
  const out = Buffer.alloc(100);
  const fn = (i) => [(out[i] = pixels.readUInt16BE(4 * i)), pixels.toString("hex", i, i + 2)];
  const results = lateral.map(range(100), fn, CPU);
  assertSplit(fn);
  const written = Buffer.from(out);
  assert.deepEqual(results, range(100).map(fn));
  assert.deepEqual(written, out);
  assertMaps((x) => [Buffer.from(`é${x}`), Buffer.isBuffer(pixels), new TextEncoder().encode(x)]);
  assertMaps((x) => 255 - x, pixels);
});

test("private fields are copied both ways, and no constructor runs", () => {
  let made = 0;
  class Account {
    static #opened = 0;
    #balance;
    #history = [made++];
    constructor({ balance = made++ }) {
      this.#balance = balance;
      Account.#opened++;
    }
    static get opened() {
      return Account.#opened;
    }
    get statement() {
      return [this.#balance, ...this.#history];
    }
    add(amount) {
      this.#history.push(amount);
      return (this.#balance += amount);
    }
  }
  class Savings extends Account {
    #rate = 2;
    kind = "savings";
    #interest(x) {
      return x * this.#rate;
    }
    add(amount) {
      return super.add(this.#interest(amount));
    }
  }
  const accounts = range(100).map((i) => new (i % 2 ? Savings : Account)({ balance: i }));
  const deposit = (account) => account.add(5) + Account.opened;
  assert.deepEqual(lateral.map(accounts, deposit, CPU).slice(0, 2), [105, 111]);
  assertSplit(deposit);
  assert.deepEqual([accounts[3].statement, accounts[3].kind, made], [[13, 3, 10], "savings", 100]);
  lateral.map([0], () => new Account({ balance: 0 }).add(1), CPU);
  assert.equal(Account.opened, 101);
});

test("a captured `undefined` is a value, and a variable that is not yet initialised is not", () => {
  let limit;
  assertMaps((x) => Math.min(x, limit ?? 50));
  assertMaps((x) => (x > 99 ? [limit, typeof window, typeof console] : 0));
  const early = (x) => x > 99 && late;
  assert.throws(() => lateral.map(range(200), early, CPU), /`late`, which is not yet initialised/);
  const late = undefined;
  assertMaps(early);
});

test("assignments to captured variables are copied back", async () => {
  let [count, last, table] = [0, "", undefined];
  const tally = (x) => {
    if (x % 2) count++;
    ({ last } = { last: `#${x}` });
    return (table ??= range(9))[x % 9];
  };
  assert.deepEqual(
    lateral.map(range(200), tally, CPU),
    range(200).map((x) => x % 9),
  );
  assertSplit(tally);
  assert.deepEqual([count, last, table], [100, "#199", range(9)]);
  const both = [0, 1].map(() => lateral.promises.map(range(200), tally));
  await Promise.all(both);
  assert.equal(count, 300);

  const counter = (n = 0) => ({ add: () => ++n, read: () => n });
  const [a, b] = [counter(), counter()];
  assert.deepEqual(lateral.map([0, 1], () => [a.add(), a.read(), b.read()], CPU)[1], [2, 2, 0]);
  assert.deepEqual([a.read(), b.read()], [2, 0]);
  const constant = new Function("const k = 1; return () => (k = 1);")();
  assert.throws(() => lateral.map([0], constant, CPU), REFUSED);
  assert.throws(() => lateral.map([0], constant), TypeError);
});

test("a variable that one ES module assigns is the same in those that import it", async () => {
  const url = (text) => `data:text/javascript,${encodeURIComponent(text)}`;
  const counter = url("export let n = 0; export const add = () => n++;");
  const { fn } = await import(
    url(`import { n as seen, add } from "${counter}";
    export const fn = () => [add(), seen];`)
  );
  assert.deepEqual(lateral.map([0, 1], fn, CPU)[1], [1, 2]);
  assert.deepEqual(fn(), [2, 3]);
});

test("the entries of weak collections are copied both ways", () => {
  const items = range(100).map((x) => ({ x }));
  const [labels, seen] = [new WeakMap(items.map((it) => [it, { of: it.x }])), new WeakSet()];
  labels.set(Math.sin, "sine").set(labels.get(items[0]), "inner");
  assertMaps((it) => [labels.get(it), labels.get(labels.get(it)), labels.get(Math.sin)], items);
  lateral.map(items, (it) => it.x % 2 === 0 && seen.add(it) && labels.delete(it), CPU);
  assert.deepEqual([0, 1].map((i) => [seen.has(items[i]), labels.has(items[i])]).flat(), [
    true,
    false,
    false,
    true,
  ]);
});

test("what a call never reaches does not block it", (t) => {
  const log = (message) => fs.writeSync(2, message);
  class Service extends EventEmitter {
    db = { socket: new Proxy({}, {}), ready: Promise.resolve(), failure: new Error("none") };
    [Symbol.for("nodejs.util.inspect.custom")]() {}
    async load() {
      await import("node:os");
    }
    all(xs) {
      return lateral.map(xs, (x) => this.price(x));
    }
    price(x) {
      if (x < 0) log(this.emit("bad") && this.all([]) && this.load());
      return [x * 2, typeof this.load, this instanceof EventEmitter];
    }
  }
  BigInt.prototype.toJSON = () => "patched";
  t.after(() => delete BigInt.prototype.toJSON);
  const service = new Service();
  assertMaps((x) => JSON.stringify(service.price(x)));
  assertMaps((x) => [service, service.db.socket][x % 2]);
  assert.throws(() => lateral.map([1n], JSON.stringify, CPU), /changed `BigInt.prototype.toJSON`/);
});

test("a function that was left out is fetched when the call comes to it", async () => {
  const padding = `/* ${"x".repeat(20000)} */`;
  const handlers = Object.fromEntries(
    range(4).map((i) => [`on${i}`, new Function("x", `${padding} return x + ${i};`)]),
  );
  assert.deepEqual(await lateral.promises.map([0, 1], (x) => handlers[`on${x}`](x), CPU), [0, 2]);
  assertMaps((x) => handlers[`on${x % 4}`](x));
});

test("a long class goes with only the methods that are needed", () => {
  const unused = range(60)
    .map((i) => `unused${i}() { return process.pid + ${i}; }`)
    .join("\n");
  const Long = new Function(
    "k",
    `return class Long extends Map {
    size2 = 2
    ${unused}
    static of(x) { return new Long().set(x, k); }
    static  spaced() { return this === Long; }
    get first() { return [...this.values()][0] * this.size2; }
    set(key, value) { return super.set(key, value + 1); }
  }`,
  )(3);
  assertMaps((x) => [Long.of(x).first, Long.spaced(), Object.keys(Long.of(x))]);
});

test("a reason has the path from the program's variable, and the line", () => {
  const lineOf = (mark) =>
    fs.readFileSync(__filename, "utf8").split(`// ${mark}\n`)[0].split("\n").length;
  class Store {
    db = { socket: new Proxy({}, {}) };
    save(xs) {
      return lateral.map(xs, (x) => this.write(x), CPU);
    }
    write(x) {
      if (x === 0) return console.log(x); // logs
      return this.db.socket.size; // writes
    }
  }
  const reasonFor = (x) => {
    try {
      new Store().save([x]);
    } catch (error) {
      return error.message.replace("Cannot run on the CPU: the call ", "").replace(__filename, "");
    }
  };
  assert.equal(reasonFor(1), `uses \`this.db.socket\`, which is a proxy (:${lineOf("writes")})`);
  const through = `through \`this.write\` (:${lineOf("logs")})`;
  assert.equal(reasonFor(0), `reaches a use of \`console\`, which only node has, ${through}`);
  assert.throws(
    () => lateral.map([0, { at: [new Error()] }], (it) => it.at?.[0].name, CPU),
    /`list\[1\]\.at\[0\]`/,
  );
});

test("callbacks that use popular packages move", (t) => {
  if (!fs.existsSync(`${__dirname}/../node_modules/lodash`))
    return t.skip("they are not installed");
  const _ = require("lodash");
  const rows = (x) => range(9).map((i) => ({ id: (x * i) % 7, tags: { odd: i % 2 } }));
  assertMaps((x) => [
    _.sortBy(rows(x), "id"),
    _.groupBy(rows(x), "tags.odd"),
    _.cloneDeep(rows(x)),
  ]);
  assertMaps((x) => [_.uniq([x % 3, 1]), _.camelCase(`row ${x}`), _.sumBy(rows(x), (it) => it.id)]);
  const { addDays, differenceInDays, format } = require("date-fns");
  const start = new Date(2024, 0, 1);
  assertMaps((x) => [
    format(addDays(start, x), "EEE d MMM yyyy"),
    differenceInDays(x * 864e5, start),
  ]);
  const { mat4, vec3 } = require("gl-matrix");
  assertMaps((x) =>
    vec3.transformMat4(vec3.create(), [x, 1, 2], mat4.fromXRotation(mat4.create(), x)),
  );
});

test("typed arrays move from a context like jest's", () => {
  const { stdout, stderr } =
    runProgram(`const [vm, { createRequire }] = [require("vm"), require("module")];
    const context = vm.createContext({ Buffer, Uint8Array, performance, process });
    const modules = {};
    const requireFrom = (parent) => (name) => {
      const path = createRequire(parent).resolve(name);
      if (!path.endsWith("js")) return require(path);
      const text = "(function (module, require, __dirname, exports) {" + fs.readFileSync(path, "utf8") + "\\n})";
      modules[path] ?? vm.runInContext(text, context)((modules[path] = { exports: {} }), requireFrom(path), path + "/..", modules[path].exports);
      return modules[path].exports;
    };
    const main = ${JSON.stringify(require.resolve(".."))};
    console.log(vm.runInContext(\`(lateral) => {
      const [bytes, buffer] = [new Uint8Array(100), Buffer.alloc(100, 2)];
      const owner = { k: 3, fn() { return (x, i) => (bytes[i] = x * this.k * buffer[i]); } };
      const result = lateral.map(new Float64Array(100).fill(5), owner.fn(), { device: "cpu" });
      return [result instanceof Float64Array, result[99], bytes[99], bytes instanceof Uint8Array].join();
    }\`, context)(requireFrom(main)(main)));`);
  assert.equal(stdout, "true,30,30,true\n", stderr);
});

test("with no addon, as in a bundle, calls run in V8 after one warning", () => {
  const { stdout, stderr } =
    runProgram(`const fs = require("fs"), folder = fs.mkdtempSync(os.tmpdir() + "/bundle-");
    const own = ${JSON.stringify(`${__dirname}/..`)};
    for (const name of ["index.js", "lib"]) fs.cpSync(own + "/" + name, folder + "/" + name, { recursive: true });
    fs.symlinkSync(own + "/node_modules", folder + "/node_modules", "junction");
    const lost = require(folder);
    fs.rmSync(folder, { recursive: true });
    const fn = (x) => x + 1;
    console.log(lost.map([1], fn), lost.auto(fn)(2), lost.explain(fn).reason.includes("external"));
    lost.promises.sum([1, 2]).then(console.log);`);
  assert.equal(stdout, "[ 2 ] 3 true\n3\n", stderr);
  assert.equal(stderr.match(/cannot find its addon/g).length, 1);
});
