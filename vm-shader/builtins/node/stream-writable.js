// `Writable`.
"use strict";

const { nextTick } = require("./engine");
const { declareMissing, throwArgumentType } = require("./errors");
const { Stream, inherit } = require("./stream-legacy");
const life = require("./stream-life");
const writing = require("./stream-writing");

const { fail, streamError } = life;
const { WritableState, finishIfDone, writeHeld } = writing;

function Writable(options) {
  if (!(this instanceof Writable)) return new Writable(options);
  this._writableState = new WritableState(options, this);
  Stream.call(this, options);
  life.adoptOptions(this, options, ["write", "writev", "final"]);
  life.construct(this, () => writing.startWriting(this));
}
inherit(Writable, Stream);

// A duplex stream is one too, though its prototypes are those of a readable one.
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(candidate) {
    if (Function.prototype[Symbol.hasInstance].call(this, candidate)) return true;
    return this === Writable && candidate?._writableState instanceof WritableState;
  },
});

// Gives the error that refuses the chunk, or else whether there is room for more.
function write(stream, chunk, encoding, callback) {
  const state = stream._writableState;
  if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
  if (typeof callback !== "function") callback = null;
  if (chunk === null) throw life.nullValueError();
  if (encoding && encoding !== "buffer") require("./bytes").encodingOf(encoding);
  encoding ||= state.defaultEncoding;
  if (!state.objectMode && (typeof chunk !== "string" || state.decodeStrings)) {
    if (typeof chunk !== "string" && !ArrayBuffer.isView(chunk)) {
      throwArgumentType("chunk", life.CHUNK_TYPES, chunk);
    }
    chunk = life.bufferOfChunk(chunk, encoding);
    encoding = "buffer";
  }
  if (!state.ending && !state.destroyed) {
    return writing.writeOrHold(stream, state, chunk, encoding, callback);
  }
  const code = state.ending ? "ERR_STREAM_WRITE_AFTER_END" : "ERR_STREAM_DESTROYED";
  const error = streamError(code, "write");
  if (callback) nextTick(callback, error);
  fail(stream, error, true);
  return error;
}

Object.assign(Writable.prototype, life.commonMethods, {
  pipe() {
    fail(this, streamError("ERR_STREAM_CANNOT_PIPE"));
  },
  write(chunk, encoding, callback) {
    return write(this, chunk, encoding, callback) === true;
  },
  cork() {
    this._writableState.corked++;
  },
  uncork() {
    const state = this._writableState;
    if (state.corked === 0) return;
    state.corked--;
    if (!state.writing) writeHeld(this, state);
  },
  setDefaultEncoding(encoding) {
    require("./bytes").encodingOf(encoding ?? null);
    this._writableState.defaultEncoding = encoding.toLowerCase();
    return this;
  },
  _write(chunk, encoding, callback) {
    if (!this._writev) throw streamError("ERR_METHOD_NOT_IMPLEMENTED", "_write");
    this._writev([{ chunk, encoding }], callback);
  },
  _writev: null,
  end(chunk, encoding, callback) {
    const state = this._writableState;
    if (typeof chunk === "function") [chunk, callback] = [undefined, chunk];
    else if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    const outcome = chunk === undefined || chunk === null || write(this, chunk, encoding);
    let error = typeof outcome === "boolean" ? undefined : outcome;
    if (state.corked > 0) {
      state.corked = 1;
      this.uncork();
    }
    if (!error && !state.errored && !state.ending) {
      state.ending = true;
      finishIfDone(this, state, true);
      state.ended = true;
    } else if (state.finished) error ??= streamError("ERR_STREAM_ALREADY_FINISHED", "end");
    else if (state.destroyed) error ??= streamError("ERR_STREAM_DESTROYED", "end");
    if (typeof callback !== "function") return this;
    if (error || state.errored || state.finished) nextTick(callback, error ?? state.errored);
    else state.endCallbacks.push(callback);
    return this;
  },
  destroy(error, callback) {
    const state = this._writableState;
    const owesAnswers = state.bufferedRequestCount > 0 || state.endCallbacks.length > 0;
    if (owesAnswers && !state.destroyed) nextTick(writing.refuseHeld, state);
    return life.commonMethods.destroy.call(this, error, callback);
  },
});

const writableViews = {
  writable: (it) => it.writable !== false && !it.destroyed && !it.errored && !it.ending,
  writableAborted: (it) =>
    it.writable !== false && Boolean(it.destroyed || it.errored) && !it.finished,
  writableBuffer: (it) => it.getBuffer(),
  writableCorked: "corked",
  writableEnded: "ending",
  writableFinished: "finished",
  writableHighWaterMark: "highWaterMark",
  writableLength: "length",
  writableNeedDrain: (it) => it.needDrain && !it.destroyed && !it.ending,
  writableObjectMode: "objectMode",
};
life.defineViews(Writable.prototype, "_writableState", { ...life.commonViews, ...writableViews });

Writable.WritableState = WritableState;
declareMissing(Writable, "stream.Writable", "fromWeb toWeb");

module.exports = { Writable, writableViews };
