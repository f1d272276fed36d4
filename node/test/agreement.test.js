"use strict";
// A call gives what this node would, or stays in V8.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const lateral = require("..");
const { hasGlibc } = require("../lib/binaries");
const {
  CPU,
  assertAgrees,
  assertMaps,
  assertSplit,
  assertStaysInV8,
  range,
  runProgram,
} = require("./common");

test("an index with a getter or other attributes keeps a call in V8", async () => {
  for (const length of [2, 5000]) {
    let reads = 0;
    const counted = Object.defineProperty(range(length), 1, { get: () => ++reads });
    assert.equal((await assertStaysInV8(() => counted[1], /getter/)).at(-1), 70);
    for (const attribute of ["enumerable", "writable", "configurable"]) {
      const odd = Object.defineProperty(range(length), 0, { [attribute]: false });
      await assertStaysInV8(() => Object.keys(odd).length, /attributes/);
    }
    const [frozen, sealed] = [Object.freeze(range(length)), Object.seal(range(length))];
    const sparse = Object.assign([], { [length]: 1 });
    assertMaps((x) => frozen[1] + sealed[1] + sparse[length] + x);
  }
  const hide = (x) => Object.defineProperty([x, x], 0, { enumerable: false });
  assert.deepEqual(Object.keys((await assertStaysInV8(hide, /attributes/))[0]), ["1"]);
  const fixed = Object.defineProperty([1], "length", { writable: false });
  await assertStaysInV8(() => fixed.length, /read-only/);
  assert.throws(() => new Function("return %HasDictionaryElements([])"), SyntaxError);
});

test("the strings of a template keep their identity", async () => {
  const tag = (strings) => strings;
  const site = () => tag`a`;
  const known = site();
  assert.ok((await assertStaysInV8(() => site() === known, /template/))[0]);
  assert.equal((await assertStaysInV8(site, /template/))[0], known);
});

test("a change to a built-in is refused, whatever leads to it", () => {
  const { getPrototypeOf } = Object;
  const changes = [
    () => (getPrototypeOf([]).mark = 1),
    () => (getPrototypeOf([]).join = 1),
    () => delete getPrototypeOf([]).join,
    () => getPrototypeOf([]).push(1),
    () => ([].join.mark = 1),
    () => (getPrototypeOf([].keys()).next = 1),
    () => Object.assign(Math, { sqrt: 1 }) && 0,
    () => Object.freeze(Math) && 0,
    () => Object.setPrototypeOf(Math, null) && 0,
    () => Object.defineProperty(Math, "sqrt", { enumerable: true }) && 0,
    () => Reflect.set(getPrototypeOf({}), "mark", 1),
  ];
  for (const change of changes) {
    const fn = (x) => x === 150 && change();
    assert.throws(() => lateral.map(range(200), fn, CPU), /changes a built-in/, `${change}`);
    assertMaps((x) => [
      [[].mark, [].join.mark, [][0], [x, x].join(), ...[x].keys(), Math.sqrt(x)],
      [Object.isExtensible(Math), Object.keys(Math), Math instanceof Object],
    ]);
  }
});

test("a built-in that only node has is never taken for missing", async () => {
  for (const [owner, key] of [
    [Math, "f16round"],
    [Array, "fromAsync"],
    [Object, "groupBy"],
    [new Set(), "union"],
    [ArrayBuffer.prototype, "resize"],
    [RegExp, "$+"],
  ]) {
    const fn = () => [typeof owner[key], key in owner, typeof [].keys().take];
    assertAgrees(fn, [0]);
  }
  await assertStaysInV8(() => Object.getOwnPropertyNames(Math).join(), /on a built-in/);
  assertMaps((x) => Object.getOwnPropertyNames({ x }));
  const revive = () => JSON.parse("1.0", (key, value, context) => context?.source ?? value);
  assertAgrees(revive, [0]);
});

test("a built-in is there in Lateral just where it is there in node", () => {
  const keys = ["groupBy", "union", "f16round", "take", "try", "escape", "isError", "toSorted"];
  assertMaps((x) => {
    const owners = [Object, Map, Math, RegExp, Error, new Set(), [], [].keys()];
    return owners.map((it) => keys[x % 8] in it);
  });
  assertAgrees(() => [typeof Iterator, typeof Float16Array], range(70));
  assertAgrees((x) => Object.groupBy?.([x, 2], (it) => it % 2), range(70));
  assertAgrees((x) => new WeakRef({ x }).deref(), range(70));
  assertAgrees((x) => new URL(`/a?b=${x}`, "http://localhost").search, range(70));
});

test("powers have this node's bits", () => {
  const { pow } = Math;
  const bases = range(3000).map((i) => (i % 2 ? i / 37 : 1 + (i - 1500) / 1e6));
  // Only there does Lateral have a `pow` like that of every supported node.
  const isKnown = process.arch === "x64" && hasGlibc();
  const check = isKnown ? assertMaps : assertAgrees;
  assertMaps((x, i) => [x ** 2, pow(-x, 2), x ** 0.5, 2 ** ((i % 2100) - 1022), x ** 1], bases);
  check((x, i) => {
    const [list, holder] = [[x], { x }];
    holder.x **= 1 / 3;
    list[i - i] **= -2.4;
    const edges = [x ** 190, x ** -168, (-x) ** (i % 9), x ** 0.5, (x / 1e300 / 1e15) ** 0.7];
    return [Math.pow(x, 2.4), pow(x, i * 90), 2 ** 32 * 10 ** -5.5, holder.x, list, edges];
  }, bases);
  const odd = [0, -0, 1, -1, 0.5, 3, -3, Infinity, -Infinity, NaN, 1e300, 1e-300, "2", null];
  check((i) => odd[i % 14] ** odd[(i / 14) | 0], range(196));
  assertMaps((i) => String(BigInt(i) ** 3n));
});

test("functions that a build of node may round differently only now and then have its bits", () => {
  const xs = range(40000).map((i) => i / 40001);
  assertAgrees((x) => Math.acosh(1 + 20 * x), xs);
  assertAgrees((x) => Math.atanh(x), xs);
  assertAgrees((x) => Math.cosh(20 * x), xs);
  assertMaps((x) => Math.hypot(x, 3 * x + 1), xs);
});

test("moved code that reads the last match gets node's", async () => {
  const digits = (x) => /(\d+)/.test(`id${x}`) && RegExp.$1;
  assert.equal((await assertStaysInV8(digits, /RegExp\.\$1/))[69], "69");
});

test("text follows this node's version of Unicode", () => {
  const characters = [0x264, 0x1acf, 0x1c89, 0xa7ce, 0xa7f1, 0x10efa, 0x16ea0, 0x1ccd6, 0x1e6e3];
  const fns = [
    (text) => `a${text}\u0323\u0301`.normalize("NFKD"),
    (text) => text.toUpperCase() + text.toLowerCase(),
    (text) => /\p{L}/u.test(text),
  ];
  for (const fn of fns) {
    for (const text of characters.map((it) => String.fromCodePoint(it))) {
      assertAgrees(fn, [text]);
    }
  }
  assertAgrees(
    (text) => /\p{Emoji}|\p{Script=Han}|\u{1c8a}/iu.test(text),
    characters.map((it) => String.fromCodePoint(it)),
  );
  assertMaps((x) => `Éß${x}`.normalize("NFD").toUpperCase());
});

test("local time follows node's zone, as it is at each call", (t) => {
  const { TZ } = process.env;
  t.after(() => (TZ === undefined ? delete process.env.TZ : (process.env.TZ = TZ)));
  const times = range(1500).map((i) => Date.UTC(1830, 0) + i * 61.3 * 864e5);
  const local = (time, i) => [
    new Date(time).getHours() * 60 + new Date(time).getSeconds(),
    new Date(time).getTimezoneOffset(),
    new Date(2026, 2, 1 + (i % 250), 2, 30).getTime(),
  ];
  for (const zone of ["Europe/Amsterdam", "America/New_York", "Australia/Lord_Howe", "UTC"]) {
    process.env.TZ = zone;
    assertMaps(local, times);
  }
  assert.throws(() => lateral.map([0], () => Date(), CPU), /name of the time zone/);
  assert.throws(() => lateral.map([0], () => new Date(3000, 0), CPU), /not known/);
});

test("the last match is node's after a call", () => {
  const lastMatch = () =>
    ["input", "$`", "$&", "$'", "$1", "$2", "$3", "$+"].map((key) => RegExp[key]);
  const xs = range(200);
  const fns = [
    (x) => x < 150 && /(\d)(\d+)/.test(`id${x}!`),
    (x) => /never/.test(x),
    (x) => x + 1,
    (x) => `${x}`.replace(/(?<=(1))9/g, "-"),
  ];
  for (const fn of fns) {
    /(?<=(a))(b)c(?=.(e))/.exec("-abcde");
    xs.map(fn);
    const expected = lastMatch();
    /(?<=(a))(b)c(?=.(e))/.exec("-abcde");
    lateral.map(xs, fn, CPU);
    lateral.map(xs, fns[1], CPU);
    assert.deepEqual(lastMatch(), expected);
    assertSplit(fn);
  }
});

/** Runs the body while the owner has the property. */
async function withProperty(owner, key, value, body) {
  const original = Object.getOwnPropertyDescriptor(owner, key);
  Object.defineProperty(owner, key, { value, writable: true, configurable: true });
  try {
    await body();
  } finally {
    if (original) Object.defineProperty(owner, key, original);
    else delete owner[key];
  }
}

test("a changed built-in is noticed, however the call comes to it", async () => {
  const [M, secret] = [Math, Symbol("secret")];
  const cases = [
    [Math, "sqrt", (x) => Math["sq" + "rt"](x)],
    [Math, "cbrt", (x) => M["cb" + "rt"](x)],
    [String.prototype, "bold", (x) => `${x}`["bo" + "ld"]()],
    [Array.prototype, "extra", (x) => [x]["ex" + "tra"]?.()],
    [Object.prototype, "extra", (x) => ({ x })["ex" + "tra"]?.()],
    [Array.prototype, secret, (x) => [x][secret]?.()],
    [Map.prototype, Symbol.toPrimitive, (x) => `${new Map()}${x}`],
    [Set.prototype, Symbol.for("extra"), (x) => new Set([x])[Symbol.for("ex" + "tra")]?.()],
  ];
  for (const [owner, key, fn] of cases) {
    const assertMoves = () =>
      assert.deepEqual(lateral.map(range(200), fn, CPU), range(200).map(fn));
    assertMoves();
    await withProperty(
      owner,
      key,
      () => "patched",
      async () => {
        assert.deepEqual(await assertStaysInV8(fn, /has changed/), range(70).map(fn));
        if (key !== Symbol.toPrimitive) assertMaps((x) => [Math.abs(x), { x }]);
      },
    );
    assertMoves();
  }
  const change = (x) => x === 150 && Object.assign(Math, { sqrt: 1 }) && 0;
  assert.throws(() => lateral.map(range(200), change, CPU), /changes a built-in/);
});

test("a frozen prototype keeps a call in V8", () => {
  const { stdout } = runProgram(`Object.freeze(Object.prototype);
    const fn = (key) => Reflect.set({}, key, 1);
    lateral.promises.map(["toString"], fn).then(console.log);`);
  assert.equal(stdout, "[ false ]\n");
});

test("what differs between versions of node is noticed under a name that is put together", async () => {
  const M = Math;
  const xs = range(500).map((x) => x / 101);
  for (const fn of [(x) => Math["po" + "w"](x, 1 / 3), (x) => M["po" + "w"](x, 7 / 3)]) {
    assertAgrees(fn, xs);
  }
  const revive = () => JSON["par" + "se"]("1.0", (key, value, context) => context?.source ?? value);
  assertAgrees(revive, [0]);
  await assertStaysInV8(() => Reflect["own" + "Keys"](Math).length, /on a built-in/);
  assertAgrees((x) => new RegExp("\\" + "p{L}", "u").test(x), ["a", "\u{16ea0}"]);
  await assertStaysInV8((x) => `id${x}`["mat" + "ch"]("(\\d+)")[1], /without naming/);
  assertMaps((x) => new RegExp(`^${x % 3}`).test(x));
});

test("a node with other Unicode tables has them compared, or is not relied on", () => {
  const { stdout, stderr } = runProgram(`
    const isSame = process.versions.unicode === "17.0";
    Object.defineProperty(process.versions, "unicode", { value: "1.0" });
    const all = Array.from({ length: 0x1f000 >> 6 }, (_, i) => String.fromCodePoint(i << 6)).join("");
    const named = (text) => text.normalize("NFKD") + text.toLowerCase() + text.toUpperCase();
    const classes = (text) => text.replace(/\\p{L}/gu, "");
    const unnamed = (text) => text["to" + "UpperCase"]();
    for (const [fn, text] of [[named, isSame ? all : "\\u03c9"], [isSame ? classes : unnamed, "a"], [unnamed, "é"], [unnamed, "\\u03c9"]]) {
      try {
        console.log(lateral.map([text], fn, { device: "cpu" })[0] === fn(text));
      } catch (error) {
        console.log(error.code);
      }
    }`);
  assert.equal(stdout, "true\ntrue\ntrue\nERR_LATERAL_DEVICE\n", stderr);
});

test("a pattern that V8 matches against the specification gives V8's result", () => {
  const [given, text] = [/(?<!x)/gu, "x\u{1f600}abcb"];
  for (const fn of [
    (it) => it.replace(/\B/gu, "-"),
    (it) => it.replace(given, "-"),
    (it) => it.replace(new RegExp("\\" + "B", "gu"), "-"),
    (it) => it.match(new RegExp("(?:[^a]b)+", "v"))[0],
  ]) {
    assertAgrees(fn, [text]);
  }
  assertMaps((x) => /(?<!\p{L})1/u.test(`${x}`));
});

test(
  "a call that detaches a buffer stays in V8",
  { skip: !ArrayBuffer.prototype.transfer },
  async () => {
    const buffers = range(70).map((length) => new ArrayBuffer(length));
    const lengths = await assertStaysInV8((x) => buffers[x].transfer().byteLength, /detach/);
    assert.deepEqual([lengths, buffers.every((it) => it.detached)], [range(70), true]);
  },
);

test("a buffer that is detached already is not taken for an empty one", async () => {
  const view = new Uint8Array(8);
  structuredClone(view, { transfer: [view.buffer] });
  const fills = () => {
    try {
      return view.fill(0).length;
    } catch {
      return -1;
    }
  };
  assert.equal((await assertStaysInV8(fills, /detached/))[0], -1);
});
