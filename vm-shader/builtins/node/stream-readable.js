// `Readable`, and how its listeners start and stop the flow.
"use strict";

const { nextTick } = require("./engine");
const { declareMissing } = require("./errors");
const { Stream, inherit } = require("./stream-legacy");
const life = require("./stream-life");
const { ReadableState, addChunk, announce, fillSoon, flow, read } = require("./stream-reading");

function Readable(options) {
  if (!(this instanceof Readable)) return new Readable(options);
  this._readableState = new ReadableState(options, this);
  Stream.call(this, options);
  life.adoptOptions(this, options, ["read"]);
  life.construct(this, () => this._readableState.needReadable && fillSoon(this));
}
inherit(Readable, Stream);

function startFlowing(stream) {
  const state = stream._readableState;
  if (!state.reading) stream.read(0);
  state.resumeScheduled = false;
  stream.emit("resume");
  flow(stream);
  if (state.flowing && !state.reading) stream.read(0);
}

// A listener for `readable` holds the flow back, so it may go on once that has left.
function reviewListeners(stream) {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount("readable") > 0;
  if (state.resumeScheduled && state.paused === false) state.flowing = true;
  else if (stream.listenerCount("data") > 0) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

// A method that another file has, which is loaded only if it is called.
const methodOf = (file, name) =>
  function (...values) {
    return require(file)[name](this, ...values);
  };

const { prototype } = Readable;
Object.assign(prototype, life.commonMethods, {
  read,
  _read() {
    throw life.streamError("ERR_METHOD_NOT_IMPLEMENTED", "_read");
  },
  push(chunk, encoding) {
    return addChunk(this, chunk, encoding, false);
  },
  unshift(chunk, encoding) {
    return addChunk(this, chunk, encoding, true);
  },
  setEncoding(encoding) {
    const state = this._readableState;
    state.decodeAs(encoding);
    const text = Array.from(state.buffer, (chunk) => state.decoder.write(chunk)).join("");
    state.buffer.clear();
    if (text !== "") state.buffer.push(text);
    state.length = text.length;
    return this;
  },
  on(event, listener) {
    Stream.prototype.on.call(this, event, listener);
    const state = this._readableState;
    if (event === "data") {
      state.readableListening ||= this.listenerCount("readable") > 0;
      if (state.flowing !== false) this.resume();
    } else if (event === "readable" && !state.endEmitted && !state.readableListening) {
      state.readableListening = state.needReadable = true;
      state.flowing = state.emittedReadable = false;
      if (state.length > 0) announce(this);
      else if (!state.reading) nextTick(() => this.read(0));
    }
    return this;
  },
  removeListener(event, listener) {
    Stream.prototype.removeListener.call(this, event, listener);
    if (event === "readable") nextTick(reviewListeners, this);
    return this;
  },
  removeAllListeners(...events) {
    Stream.prototype.removeAllListeners.apply(this, events);
    if (events[0] === "readable" || events[0] === undefined) nextTick(reviewListeners, this);
    return this;
  },
  resume() {
    const state = this._readableState;
    if (!state.flowing) {
      state.flowing = !state.readableListening;
      if (!state.resumeScheduled) nextTick(startFlowing, this);
      state.resumeScheduled = true;
    }
    state.paused = false;
    return this;
  },
  pause() {
    const state = this._readableState;
    if (state.flowing !== false) {
      state.flowing = false;
      this.emit("pause");
    }
    state.paused = true;
    return this;
  },
  isPaused() {
    return this._readableState.paused === true || this._readableState.flowing === false;
  },
  pipe: methodOf("./stream-piping", "pipe"),
  unpipe: methodOf("./stream-piping", "unpipe"),
  wrap: methodOf("./stream-piping", "wrap"),
  iterator: methodOf("./stream-iteration", "iterate"),
  [Symbol.asyncIterator]: methodOf("./stream-iteration", "iterate"),
});
Object.assign(prototype, { addListener: prototype.on, off: prototype.removeListener });

const OPERATORS = "compose drop every filter find flatMap forEach map reduce some take toArray";
for (const name of OPERATORS.split(" ")) {
  const value = methodOf("./stream-operators", name);
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
}

life.defineViews(prototype, "_readableState", {
  ...life.commonViews,
  readable: (it) => it.readable !== false && !it.destroyed && !it.errorEmitted && !it.endEmitted,
  readableAborted: (it) =>
    it.readable !== false && Boolean(it.destroyed || it.errored) && !it.endEmitted,
  readableBuffer: "buffer",
  readableDidRead: "dataEmitted",
  readableEncoding: "encoding",
  readableEnded: "endEmitted",
  readableFlowing: "flowing",
  readableHighWaterMark: "highWaterMark",
  readableLength: "length",
  readableObjectMode: "objectMode",
});

Readable.ReadableState = ReadableState;
Readable.from = (source, options) => require("./stream-iteration").streamOf(source, options);
Readable.wrap = (source, options) => {
  const objectMode = source.readableObjectMode ?? source.objectMode ?? true;
  const destroy = (error, done) => {
    life.destroyAny(source, error);
    done(error);
  };
  return new Readable({ objectMode, ...options, destroy }).wrap(source);
};
declareMissing(Readable, "stream.Readable", "fromWeb toWeb");

module.exports = { Readable };
