// `process.stdin`, which arrives as one chunk, and what the other two streams have beside `write`.
"use strict";

const engine = require("./engine");
const { declareMissing, declareUnknown } = require("./errors");
const EventEmitter = require("./events");

const { standardError: stderr, standardOutput: stdout } = engine;

class ReadStream extends EventEmitter {
  fd = 0;
  isTTY = engine.isInputTerminal() || undefined;
  readable = true;
  readableEncoding = null;
  readableEnded = false;
  #isFlowing = false;

  #readAll() {
    const whole = require("./fs").readFileSync(0, this.readableEncoding);
    return whole.length > 0 ? [whole] : [];
  }

  #end() {
    this.readable = false;
    this.readableEnded = true;
    this.emit("end");
    this.emit("close");
  }

  setEncoding(encoding) {
    this.readableEncoding = require("./bytes").encodingOf(encoding ?? "utf8");
    return this;
  }

  on(event, listener) {
    if (event === "readable") this.read();
    super.on(event, listener);
    return event === "data" ? this.resume() : this;
  }

  addListener(event, listener) {
    return this.on(event, listener);
  }

  resume() {
    if (this.#isFlowing) return this;
    this.#isFlowing = true;
    setImmediate(() => {
      for (const chunk of this.#readAll()) this.emit("data", chunk);
      this.#end();
    });
    return this;
  }

  async *[Symbol.asyncIterator]() {
    await new Promise((resolve) => setImmediate(resolve));
    yield* this.#readAll();
    this.#end();
  }
}

// A write waits until the reader has taken it, so nothing is ever buffered.
class WriteStream extends EventEmitter {
  cork() {}
  uncork() {}
}
Object.assign(WriteStream.prototype, {
  closed: false,
  destroyed: false,
  errored: null,
  writable: true,
  writableEnded: false,
  writableFinished: false,
  writableObjectMode: false,
  writableLength: 0,
  writableNeedDrain: false,
});
Object.setPrototypeOf(stdout, WriteStream.prototype);
Object.setPrototypeOf(stderr, WriteStream.prototype);
declareMissing(WriteStream.prototype, "process.stdout", "destroy end pipe setDefaultEncoding");
declareUnknown(
  WriteStream.prototype,
  "process.stdout",
  "bytesWritten writableCorked writableHighWaterMark",
);
declareMissing(
  ReadStream.prototype,
  "process.stdin",
  "destroy isPaused pause pipe read setRawMode toArray unpipe unshift",
);
declareUnknown(
  ReadStream.prototype,
  "process.stdin",
  `bytesRead closed destroyed readableDidRead readableFlowing readableHighWaterMark readableLength`,
);

// Returns whether all is well with the stream.
function writeChunk(stream, chunk, encoding) {
  const named = typeof encoding === "string" && encoding !== "buffer" ? encoding : undefined;
  return engine.writeBytes(stream, require("./bytes").bytesOf(chunk, "chunk", named));
}

const streamsThatFailed = new Set();

// Each failure is as `host/src/machine/output.rs` gives it.
function reportFailures(failures, writers) {
  for (const [number, isByConsole, details] of failures) {
    const error = require("./file-calls").systemError(details, "write");
    const isBrokenPipe = error.code === "EPIPE";
    if (isBrokenPipe) {
      error.stack = error.stack.replace(error.message, "write EPIPE");
      error.message = "write EPIPE";
    }
    // Node's console overlooks its first failure. Only a reader that has left is harmless, though.
    const isOverlooked = isByConsole && isBrokenPipe && !streamsThatFailed.has(number);
    streamsThatFailed.add(number);
    for (const { stream, callback } of writers) if (stream === number) callback(error);
    const stream = number === 1 ? stdout : stderr;
    if (!isOverlooked || stream.listenerCount("error") > 0) stream.emit("error", error);
  }
}

module.exports = { reportFailures, stderr, stdin: new ReadStream(), stdout, writeChunk };
