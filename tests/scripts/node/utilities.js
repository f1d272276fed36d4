const attempt = require("./attempt.cjs");
const assert = require("assert");
const EventEmitter = require("events");
const os = require("os");
const util = require("util");

const cycle = () => { const it = { list: [] }; it.list.push(it); return it; };
const verdict = (check, a, b) => { try { return check(a, b) ?? true; } catch (error) { return error.operator; } };
for (const [a, b] of [
  [1, "1"], [0, -0], [NaN, NaN], [[1, , 2], [1, undefined, 2]], [{ a: 1, b: 2 }, { b: 2, a: 1 }], [{ a: 1 }, { a: "1" }],
  [{}, Object.create(null)], [[], {}], [new Date(1), new Date(2)], [/a/g, /a/g], [new Error("a"), new Error("b")],
  [new Set([{}, 1]), new Set([1, {}])], [new Map([[{}, 1]]), new Map([[{}, 2]])], [Float64Array.of(0), Float64Array.of(-0)],
  [Buffer.of(1), Uint8Array.of(1)], [cycle(), cycle()], [null, {}], [new Number(1), new Number(2)],
]) {
  console.log(verdict(assert.equal, a, b), verdict(assert.deepEqual, a, b), verdict(assert.strict.deepEqual, a, b), util.isDeepStrictEqual(b, a));
}
const failing = () => JSON.parse("{");
attempt(
  () => assert(0, "said why"),
  () => assert.ok(null, new RangeError("own error")),
  () => assert.strictEqual(1, 2),
  () => assert.notStrictEqual(1, 1),
  () => assert.equal(1, 2),
  () => assert.match("abc", /x/),
  () => assert.fail(),
  () => assert.throws(() => {}, TypeError),
  () => [SyntaxError, /JSON/, { name: "SyntaxError" }, (error) => "stack" in error].map((it) => assert.throws(failing, it)),
  () => [TypeError, /XML/, { name: "Error" }].map((it) => verdict(assert.throws, failing, it)),
  () => assert.doesNotThrow(() => assert.fail("inner")),
);

const emitter = new (class extends EventEmitter {})();
const log = (...values) => console.log("heard", ...values);
emitter.on("a", log).once("a", () => log("once")).prependListener("a", () => log("first"));
console.log(emitter.emit("a", 1), emitter.off("a", log).emit("a"), emitter.listenerCount("a"), emitter.removeAllListeners().emit("a"));
attempt(() => emitter.emit("error", 5));

const options = { size: { type: "string", short: "s", default: "8" }, quiet: { type: "boolean", short: "q" }, tag: { type: "string", multiple: true } };
const parse = (line, more) => () => util.parseArgs({ args: line.split(" "), options, ...more });
attempt(
  parse("-qs4 in --tag=a --tag b -- --out", { allowPositionals: true }),
  parse("--other=1 -x", { strict: false }),
  parse("--other"), parse("--size"), parse("--quiet=1"), parse("in"),
);

console.log(util.format("%s=%d", "a", 1.5), util.inspect({ a: { b: { c: { d: 1 } } } }, false, null), util.types.isTypedArray(Buffer.of()), util.types.isMap({}));
console.log(os.cpus().length > 0, os.availableParallelism() > 0, JSON.stringify(os.EOL), process.pid > 0, process.memoryUsage().heapUsed > 0, process.versions.node.split(".")[0]);

(async () => {
  await assert.rejects(async () => failing(), SyntaxError);
  await assert.rejects(Promise.resolve()).catch((error) => console.log(error.message));
  setImmediate(() => emitter.emit("done", 1, 2));
  console.log(await EventEmitter.once(emitter, "done"), await require("timers/promises").setTimeout(1, "woke"));
  console.log(await util.promisify((x, done) => done(null, x + 1))(1));
})();
