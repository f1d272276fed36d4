// What `process.stdout` and `process.stderr` have beside the `write` of `library/output.js`.
"use strict";

const engine = require("./engine");
const { declareUnknown } = require("./errors");
const { Writable } = require("./stream-writable");

const { standardError: stderr, standardOutput: stdout } = engine;

// A write waits until the reader has taken it, so nothing is ever held back.
class WriteStream extends Writable {
  _write(chunk, encoding, callback) {
    // The script may have replaced `write`, but `end` does not go through that.
    if (!writeChunk(this.fd, chunk)) engine.noteFailedWrite(this.fd);
    callback();
  }

  // The descriptor stays open, and the stream can be used again.
  _destroy(error, callback) {
    callback(error);
    this._undestroy();
  }

  cork() {}

  uncork() {}
}
Object.defineProperty(WriteStream.prototype, "_isStdio", { value: true });
declareUnknown(WriteStream.prototype, "process.stdout", "bytesWritten");

for (const stream of [stdout, stderr]) {
  Writable.call(Object.setPrototypeOf(stream, WriteStream.prototype));
  if (engine.terminalSize(stream.fd)) require("./terminal").makeTerminal(stream);
}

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

module.exports = { reportFailures, stderr, stdout, writeChunk };
