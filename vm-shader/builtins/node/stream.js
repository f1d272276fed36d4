// `stream`, which is `Stream` itself.
"use strict";

const { defineLazy, kindOf } = require("./engine");
const { declareMissing, requireInteger } = require("./errors");
const { Stream } = require("./stream-legacy");

const life = () => require("./stream-life");
const status = () => require("./stream-status");

// Most scripts use a few of these, so each file is loaded when it is first needed.
const FILES = {
  Readable: "readable",
  Writable: "writable",
  Duplex: "duplex",
  Transform: "duplex",
  PassThrough: "duplex",
  addAbortSignal: "finished",
  compose: "compose",
  finished: "finished",
  pipeline: "pipeline",
  isDestroyed: "status",
  isReadable: "status",
  isWritable: "status",
};
for (const name of Object.keys(FILES)) {
  defineLazy(Stream, name, () => require("./stream-" + FILES[name])[name]);
}
defineLazy(Stream, "promises", () => require("./stream-promises"));

module.exports = Object.assign(Stream, {
  Stream,
  destroy: (stream, error) => life().destroyAny(stream, error),
  getDefaultHighWaterMark: (objectMode) => life().usualMarks[objectMode ? "objects" : "bytes"],
  setDefaultHighWaterMark(objectMode, value) {
    requireInteger(value, "value", 0, Number.MAX_SAFE_INTEGER, "&&");
    life().usualMarks[objectMode ? "objects" : "bytes"] = value;
  },
  isDisturbed: (stream) => Boolean(stream?.readableDidRead || stream?.readableAborted),
  isErrored: (stream) => Boolean(status().errorOf(stream)),
  _isUint8Array: (value) => kindOf(value) === "Uint8Array",
  _uint8ArrayToBuffer: (bytes) => life().bufferOfChunk(bytes),
});
declareMissing(Stream, "stream", "duplexPair");
