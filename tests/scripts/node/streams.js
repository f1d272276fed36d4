// The order of a stream's events, backpressure, failures, and the ways to build on its classes.
const stream = require("stream");
const { finished, pipeline } = require("stream/promises");
const consumers = require("stream/consumers");
const { once } = require("events");
const { inherits, promisify } = require("util");
const { Duplex, PassThrough, Readable, Stream, Transform, Writable } = stream;

const turn = () => new Promise(setImmediate);
const EVENTS = ["pipe", "unpipe", "pause", "resume", "drain", "finish", "end", "error", "close"];

// Gives all that happened to the streams which `build` passes to `watch`.
async function trace(build) {
  const log = [];
  const watch = (name, it) => {
    for (const event of EVENTS) it.on(event, (e) => log.push(`${name}:${event}${e?.code ?? e?.message ?? ""}`));
    return it;
  };
  build(watch, (text) => log.push(text));
  for (let k = 0; k < 20; k++) await turn();
  return log.join(" ");
}
const counting = (count, options) => {
  let next = 0;
  return new Readable({ ...options, read() { this.push(next < count ? `n${next++}` : null); } });
};
const slowSink = (say, options) =>
  new Writable({ ...options, write(chunk, _, done) { say(`<${chunk}>`); setImmediate(done); } });
const upper = () => new Transform({ transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()) });

require("./in-turn.cjs")({
  pipe: () => trace((watch, say) => watch("r", counting(4)).pipe(watch("w", slowSink(say, { highWaterMark: 4 })))),
  readable: () =>
    trace((watch, say) => {
      const source = watch("r", counting(4, { encoding: "utf8" }));
      source.on("readable", () => { for (let part; (part = source.read(3)) !== null; ) say(part); });
    }),
  cork: () =>
    trace((watch, say) => {
      const writev = (all, done) => done(void say(all.map((it) => it.chunk).join("+")));
      const sink = watch("w", new Writable({ writev, final: (done) => done(void say("final")) }));
      sink.cork();
      sink.write("a", () => say("a"));
      sink.write("62", "hex");
      sink.end("c", () => say("ended"));
    }),
  afterEnd: () => trace((watch, say) => watch("w", slowSink(say)).end("a").write("b", (e) => say(e.code))),
  construct: () =>
    trace((watch, say) => watch("w", slowSink(say, { construct: (done) => setImmediate(done, new Error("no")) })).end("a")),
  failedStage: () =>
    trace((watch, say) => {
      const failing = new Transform({ transform: (chunk, _, done) => done(new Error("bad")) });
      stream.pipeline(watch("r", counting(9, { highWaterMark: 1 })), watch("t", failing), watch("w", slowSink(say)), (e) => say("told " + e.message));
    }),
  halfOpen: () =>
    trace((watch) => watch("d", new Duplex({ allowHalfOpen: false, read() { this.push(null); } })).resume()),
  async backpressure() {
    let made = 0;
    const endless = new Readable({ objectMode: true, read() { this.push(made++); } });
    endless.pipe(new PassThrough({ objectMode: true })).pipe(new Writable({ objectMode: true, write() {} }));
    await turn();
    return made;
  },
  async functions() {
    const doubled = async function* (source) { for await (const n of source) yield 2 * n; };
    const sum = async (source) => { let total = 0; for await (const n of source) total += n; return total; };
    return [await pipeline([1, 2, 3], doubled, sum), await promisify(stream.pipeline)(Readable.from([4]), sum)];
  },
  async leaving() {
    const source = counting(100);
    for await (const chunk of source) break;
    return source.destroyed;
  },
  premature: () => finished(counting(3).destroy()),
  aborted() {
    const controller = new AbortController();
    setImmediate(() => controller.abort());
    return pipeline(new PassThrough(), new PassThrough(), { signal: controller.signal });
  },
  consumers: async () => [
    await consumers.text(Readable.from([Buffer.of(0xc3), Buffer.of(0xa9)])),
    await consumers.json(Readable.from(["[1,", "2]"])),
    await consumers.buffer(counting(2)),
  ],
  operators: async () => [
    await Readable.from([1, 2, 3, 4, 5]).drop(1).filter((n) => n !== 3).map(async (n) => n * n, { concurrency: 2 }).take(2).toArray(),
    await Readable.from([1, 2]).flatMap((n) => [n, n]).reduce((a, b) => a + b),
    await Readable.from([1, 2]).some((n) => n > 1),
    await Readable.from([1, 2]).every((n) => n > 1),
    await Readable.from([1, 2]).find((n) => n > 1),
  ],
  compose() {
    const joined = stream.compose(upper(), async function* (source) { for await (const it of source) yield `(${it})`; });
    return consumers.text(joined.end("ab"));
  },
  duplexFrom: () => consumers.text(Duplex.from(["x", "y"])),
  async older() {
    function Ticker() { Stream.call(this); this.readable = true; }
    inherits(Ticker, Stream);
    function Shout() { Transform.call(this, { decodeStrings: false }); }
    inherits(Shout, Transform);
    Shout.prototype._transform = (text, _, done) => done(null, text + "!");
    const ticker = new Ticker();
    const shout = ticker.pipe(new Shout());
    ticker.emit("data", "hey");
    ticker.emit("end");
    return [await consumers.text(shout), shout instanceof Writable, shout instanceof Stream, counting(1) instanceof Writable];
  },
  async unshift() {
    const source = counting(2, { encoding: "utf8" });
    await once(source, "readable");
    source.unshift(source.read(1).toUpperCase());
    return consumers.text(source);
  },
  statics() {
    class Own extends Readable {}
    Own.isWritable = 1;
    return [Own.isWritable, typeof stream.isWritable];
  },
  badChunk: () => new PassThrough().write(5),
  badMark: () => new Readable({ highWaterMark: -1 }),
  noWrite: () => new Writable().write("a"),
  async toStdout() {
    const source = counting(2);
    source.pipe(process.stdout);
    await finished(source);
    return [process.stdout instanceof Writable, process.stdout.writable];
  },
});
