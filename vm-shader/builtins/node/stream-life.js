// What the readable and the writable side of a stream share: how they are set up and destroyed.
"use strict";

const { nextTick } = require("./engine");
const errors = require("./errors");

const { newCoded } = errors;

const CONSTRUCTED = Symbol("constructed");
const FAILURES = {
  ERR_METHOD_NOT_IMPLEMENTED: (method) => `The ${method}() method is not implemented`,
  ERR_MULTIPLE_CALLBACK: () => "Callback called multiple times",
  ERR_STREAM_ALREADY_FINISHED: (method) => `Cannot call ${method} after a stream was finished`,
  ERR_STREAM_CANNOT_PIPE: () => "Cannot pipe, not readable",
  ERR_STREAM_DESTROYED: (method) => `Cannot call ${method} after a stream was destroyed`,
  ERR_STREAM_PREMATURE_CLOSE: () => "Premature close",
  ERR_STREAM_PUSH_AFTER_EOF: () => "stream.push() after EOF",
  ERR_STREAM_UNSHIFT_AFTER_END_EVENT: () => "stream.unshift() after end event",
  ERR_STREAM_WRITE_AFTER_END: () => "write after end",
};
const CHUNK_TYPES = "of type string or an instance of Buffer, TypedArray, or DataView";

const usualMarks = { bytes: 16384, objects: 16 };

const streamError = (code, detail) => newCoded(Error, code, FAILURES[code](detail));
const nullValueError = () =>
  newCoded(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");

// Packages read these fields, so they have node's names. `side` is "readable" or "writable".
class SideState {
  constructor(options, side, isDuplex) {
    this.objectMode = Boolean(options?.objectMode || (isDuplex && options?.[side + "ObjectMode"]));
    const name =
      options?.highWaterMark == null && isDuplex ? side + "HighWaterMark" : "highWaterMark";
    const mark = options?.[name] ?? usualMarks[this.objectMode ? "objects" : "bytes"];
    if (!Number.isInteger(mark) || mark < 0) errors.throwArgumentValue("options." + name, mark);
    this.highWaterMark = mark;
    this.defaultEncoding = options?.defaultEncoding ?? "utf8";
    if (this.defaultEncoding !== "utf8") require("./bytes").encodingOf(this.defaultEncoding);
    this.length = 0;
    this.ended = false;
    // Whether the stream's own `_read` or `_write` is still on the stack.
    this.sync = true;
    this.constructed = true;
    this.autoDestroy = options?.autoDestroy !== false;
    this.emitClose = options?.emitClose !== false;
    this.destroyed = false;
    this.errored = null;
    this.errorEmitted = false;
    this.closed = false;
    this.closeEmitted = false;
  }
}

const sidesOf = (stream) => [stream._writableState, stream._readableState].filter(Boolean);
const hasOnEitherSide = (stream, field) =>
  Boolean(stream._writableState?.[field] || stream._readableState?.[field]);

function setOnBothSides(stream, field, value) {
  for (const side of sidesOf(stream)) side[field] = value;
}

function noteError(stream, error) {
  if (error) for (const side of sidesOf(stream)) side.errored ||= error;
}

function emitError(stream, error) {
  if (hasOnEitherSide(stream, "errorEmitted")) return;
  setOnBothSides(stream, "errorEmitted", true);
  stream.emit("error", error);
}

function tearDown(stream, reason, callback) {
  let isDone = false;
  const done = (error) => {
    if (isDone) return;
    isDone = true;
    noteError(stream, error);
    setOnBothSides(stream, "closed", true);
    if (typeof callback === "function") callback(error);
    nextTick(() => {
      if (error) emitError(stream, error);
      setOnBothSides(stream, "closeEmitted", true);
      if (hasOnEitherSide(stream, "emitClose")) stream.emit("close");
    });
  };
  try {
    stream._destroy(reason || null, done);
  } catch (error) {
    done(error);
  }
}

function destroy(error, callback) {
  if (hasOnEitherSide(this, "destroyed")) {
    if (typeof callback === "function") callback();
    return this;
  }
  noteError(this, error);
  setOnBothSides(this, "destroyed", true);
  if (sidesOf(this)[0].constructed) tearDown(this, error, callback);
  else this.once(CONSTRUCTED, (failure) => tearDown(this, error || failure, callback));
  return this;
}

// Makes a stream that has ended ready for use again.
function revive() {
  const reading = this._readableState;
  const writing = this._writableState;
  const cleared = { destroyed: false, closed: false, closeEmitted: false, errorEmitted: false };
  for (const side of sidesOf(this))
    Object.assign(side, cleared, { constructed: true, errored: null });
  if (reading) {
    reading.reading = false;
    reading.ended = reading.endEmitted = reading.readable === false;
  }
  if (writing) {
    writing.finalCalled = writing.prefinished = false;
    writing.ended = writing.ending = writing.finished = writing.writable === false;
  }
}

function fail(stream, error, mustWait = false) {
  if (hasOnEitherSide(stream, "destroyed")) return;
  if (hasOnEitherSide(stream, "autoDestroy")) return void stream.destroy(error);
  if (!error) return;
  noteError(stream, error);
  if (mustWait) nextTick(emitError, stream, error);
  else emitError(stream, error);
}

// Runs the stream's `_construct`, if it has one, and then `proceed`.
function construct(stream, proceed) {
  if (typeof stream._construct !== "function") return;
  setOnBothSides(stream, "constructed", false);
  let isDone = false;
  const done = (error) => {
    if (isDone) return fail(stream, error ?? streamError("ERR_MULTIPLE_CALLBACK"));
    isDone = true;
    setOnBothSides(stream, "constructed", true);
    if (hasOnEitherSide(stream, "destroyed")) stream.emit(CONSTRUCTED, error);
    else if (error) fail(stream, error, true);
    else proceed();
  };
  nextTick(() => {
    try {
      stream._construct((error) => nextTick(done, error));
    } catch (error) {
      nextTick(done, error);
    }
  });
}

// Takes the methods that the options give, as `read` for `_read`, and their signal.
function adoptOptions(stream, options, methods) {
  if (!options) return;
  for (const name of [...methods, "destroy", "construct"]) {
    if (typeof options[name] === "function") stream["_" + name] = options[name];
  }
  if (options.signal) require("./stream-finished").addAbortSignal(options.signal, stream);
}

// Destroys any kind of stream, with an `AbortError` if it was cut short for no other reason.
function destroyAny(stream, error) {
  const { isDestroyed, isFinished } = require("./stream-status");
  if (!stream || isDestroyed(stream)) return;
  if (!error && !isFinished(stream)) error = new errors.AbortError();
  if (typeof stream.destroy === "function") stream.destroy(error);
  else if (typeof stream.close === "function") stream.close();
  else {
    nextTick(() => {
      if (error) stream.emit("error", error);
      stream.emit("close");
    });
  }
}

// Gives a prototype getters that read one side's state. Each is a field's name or a function.
function defineViews(prototype, stateKey, views) {
  for (const name of Object.keys(views)) {
    const view = views[name];
    function get() {
      const state = this[stateKey];
      return typeof view === "string" ? state?.[view] : state && view(state);
    }
    // Older packages assign to these.
    function set(value) {
      if (name === "destroyed") setOnBothSides(this, name, value);
      else if (this[stateKey]) this[stateKey][name] = Boolean(value);
    }
    const isSettable = name === "destroyed" || name === "readable" || name === "writable";
    Object.defineProperty(prototype, name, {
      get,
      set: isSettable ? set : undefined,
      configurable: true,
    });
  }
}

// It is loaded on first use, since `process.stdout` needs this file and seldom needs buffers.
let Buffer;

// A chunk is a text or a view.
function bufferOfChunk(chunk, encoding) {
  Buffer ??= require("./buffer").Buffer;
  if (typeof chunk === "string") return Buffer.from(chunk, encoding);
  return chunk instanceof Buffer
    ? chunk
    : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
}

module.exports = {
  CHUNK_TYPES,
  SideState,
  adoptOptions,
  bufferOfChunk,
  commonViews: { closed: "closed", destroyed: "destroyed", errored: "errored" },
  commonMethods: {
    destroy,
    _undestroy: revive,
    _destroy(error, callback) {
      callback(error);
    },
  },
  construct,
  defineViews,
  destroyAny,
  fail,
  noteError,
  nullValueError,
  streamError,
  usualMarks,
};
