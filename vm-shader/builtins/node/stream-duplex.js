// `Duplex`, `Transform` and `PassThrough`.
"use strict";

const { Stream, inherit } = require("./stream-legacy");
const life = require("./stream-life");
const { Readable } = require("./stream-readable");
const { ReadableState, fillSoon } = require("./stream-reading");
const { Writable, writableViews } = require("./stream-writable");
const { WritableState, startWriting } = require("./stream-writing");

// The callback of a write whose output has yet to be read.
const HELD_CALLBACK = Symbol("heldCallback");

function Duplex(options) {
  if (!(this instanceof Duplex)) return new Duplex(options);
  const reading = (this._readableState = new ReadableState(options, this, true));
  const writing = (this._writableState = new WritableState(options, this, true));
  this.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options?.readable === false) {
    Object.assign(reading, { readable: false, ended: true, endEmitted: true });
  }
  if (options?.writable === false) {
    Object.assign(writing, { writable: false, ending: true, ended: true, finished: true });
  }
  Stream.call(this, options);
  life.adoptOptions(this, options, ["read", "write", "writev", "final"]);
  life.construct(this, () => {
    if (reading.needReadable) fillSoon(this);
    startWriting(this);
  });
}
inherit(Duplex, Readable);
for (const name of Object.keys(Writable.prototype)) {
  if (name !== "pipe") Duplex.prototype[name] = Writable.prototype[name];
}
life.defineViews(Duplex.prototype, "_writableState", writableViews);
Duplex.from = (source) => require("./stream-compose").duplexOf(source);

function Transform(options) {
  if (!(this instanceof Transform)) return new Transform(options);
  // A stream that may hold no output must not hold input in its place.
  if ((options?.highWaterMark ?? options?.readableHighWaterMark) === 0) {
    const writableHighWaterMark = options.writableHighWaterMark || 0;
    options = { ...options, highWaterMark: null, readableHighWaterMark: 0, writableHighWaterMark };
  }
  Duplex.call(this, options);
  this._readableState.sync = false;
  this[HELD_CALLBACK] = null;
  if (typeof options?.transform === "function") this._transform = options.transform;
  if (typeof options?.flush === "function") this._flush = options.flush;
  // A stream with a `_final` of its own is flushed after that.
  this.on("prefinish", () => this._final !== flushAndEnd && flushAndEnd.call(this));
}
inherit(Transform, Duplex);
Object.setPrototypeOf(require("./lazy-transform").LazyTransform, Transform.prototype);

function flushAndEnd(callback) {
  const done = (error, output) => {
    if (error) return callback ? callback(error) : this.destroy(error);
    if (output !== undefined && output !== null) this.push(output);
    this.push(null);
    callback?.();
  };
  if (typeof this._flush === "function" && !this.destroyed) this._flush(done);
  else done();
}

Object.assign(Transform.prototype, {
  _final: flushAndEnd,
  _transform() {
    throw life.streamError("ERR_METHOD_NOT_IMPLEMENTED", "_transform");
  },
  _write(chunk, encoding, callback) {
    const { _readableState: reading, _writableState: writing } = this;
    const before = reading.length;
    this._transform(chunk, encoding, (error, output) => {
      if (error) return callback(error);
      if (output !== undefined && output !== null) this.push(output);
      const hasRoom = reading.length === before || reading.length < reading.highWaterMark;
      if (writing.ended || hasRoom) callback();
      else this[HELD_CALLBACK] = callback;
    });
  },
  _read() {
    const callback = this[HELD_CALLBACK];
    this[HELD_CALLBACK] = null;
    callback?.();
  },
});

function PassThrough(options) {
  if (!(this instanceof PassThrough)) return new PassThrough(options);
  Transform.call(this, options);
}
inherit(PassThrough, Transform);
PassThrough.prototype._transform = (chunk, encoding, callback) => callback(null, chunk);

module.exports = { Duplex, PassThrough, Transform };
