// How chunks enter and leave a readable stream, and when it says so.
"use strict";

const { nextTick } = require("./engine");
const errors = require("./errors");
const life = require("./stream-life");
const { ChunkQueue } = require("./stream-queue");

const { fail, streamError } = life;

const HIGHEST_MARK = 2 ** 30;

class ReadableState extends life.SideState {
  constructor(options, stream, isDuplex = false) {
    super(options, "readable", isDuplex);
    this.buffer = new ChunkQueue();
    this.pipes = [];
    // The targets of pipes that have asked for a pause.
    this.awaitDrainWriters = new Set();
    // `null` until something asks for the data, or asks for a pause.
    this.flowing = null;
    this.paused = null;
    this.endEmitted = false;
    this.dataEmitted = false;
    // Whether a call of `_read` has yet to push.
    this.reading = false;
    this.readingMore = false;
    this.needReadable = false;
    this.emittedReadable = false;
    this.readableListening = false;
    this.resumeScheduled = false;
    this.decoder = null;
    this.encoding = null;
    if (options?.encoding) this.decodeAs(options.encoding);
  }

  get pipesCount() {
    return this.pipes.length;
  }

  decodeAs(encoding) {
    this.decoder = new (require("./string_decoder").StringDecoder)(encoding);
    this.encoding = this.decoder.encoding;
  }

  hold(chunk, isFirst) {
    this.length += this.objectMode ? 1 : chunk.length;
    if (isFirst) this.buffer.unshift(chunk);
    else this.buffer.push(chunk);
  }

  // How much a read of `wanted` would give now. NaN asks for whatever there is.
  available(wanted) {
    if (wanted <= 0 || (this.length === 0 && this.ended)) return 0;
    if (this.objectMode) return 1;
    if (Number.isNaN(wanted)) {
      return this.flowing && this.length > 0 ? this.buffer.first().length : this.length;
    }
    if (wanted <= this.length) return wanted;
    return this.ended ? this.length : 0;
  }
}

function flow(stream) {
  const state = stream._readableState;
  while (state.flowing && stream.read() !== null);
}

function announceNow(stream) {
  const state = stream._readableState;
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) {
    stream.emit("readable");
    state.emittedReadable = false;
  }
  state.needReadable ||= !state.flowing && !state.ended && state.length <= state.highWaterMark;
  flow(stream);
}

// Emits `readable` on a later tick, unless that is due already.
function announce(stream) {
  const state = stream._readableState;
  state.needReadable = false;
  if (state.emittedReadable) return;
  state.emittedReadable = true;
  nextTick(announceNow, stream);
}

function fill(stream) {
  const state = stream._readableState;
  const hasRoom = () => state.length < state.highWaterMark || (state.flowing && state.length === 0);
  while (!state.ended && !state.reading && hasRoom()) {
    const before = state.length;
    stream.read(0);
    if (state.length === before) break;
  }
  state.readingMore = false;
}

// Reads ahead on a later tick, up to the high-water mark.
function fillSoon(stream) {
  const state = stream._readableState;
  if (state.readingMore || state.reading || !state.constructed) return;
  state.readingMore = true;
  nextTick(fill, stream);
}

function emitEnd(stream) {
  const { _readableState: state, _writableState: writing } = stream;
  if (state.errored || state.closeEmitted || state.endEmitted || state.length > 0) return;
  state.endEmitted = true;
  stream.emit("end");
  if (stream.writable && stream.allowHalfOpen === false) {
    nextTick(() => stream.writable && !stream.writableEnded && !stream.destroyed && stream.end());
  } else if (state.autoDestroy) {
    const isWritingOver = writing?.autoDestroy && (writing.finished || writing.writable === false);
    if (!writing || isWritingOver) stream.destroy();
  }
}

function endSoon(stream) {
  if (!stream._readableState.endEmitted) nextTick(emitEnd, stream);
}

function takeEnd(stream, state) {
  state.reading = false;
  if (state.ended) return;
  const rest = state.decoder?.end();
  if (rest) state.hold(rest, false);
  state.ended = true;
  if (state.sync) return announce(stream);
  state.needReadable = false;
  state.emittedReadable = true;
  announceNow(stream);
}

function deliver(stream, state, chunk, isFirst) {
  if (state.flowing && state.length === 0 && !state.sync && stream.listenerCount("data") > 0) {
    if (state.awaitDrainWriters.size > 0) state.awaitDrainWriters.clear();
    state.dataEmitted = true;
    stream.emit("data", chunk);
  } else {
    state.hold(chunk, isFirst);
    if (state.needReadable) announce(stream);
  }
  fillSoon(stream);
}

// Does `push`, or `unshift` if the chunk `isFirst`. Returns whether there is room for more.
function addChunk(stream, chunk, encoding, isFirst) {
  const state = stream._readableState;
  if (chunk === null) {
    takeEnd(stream, state);
    return false;
  }
  if (!state.objectMode && typeof chunk === "string") {
    encoding ||= state.defaultEncoding;
    if (encoding !== state.encoding) {
      chunk = life.bufferOfChunk(chunk, encoding);
      if (isFirst && state.encoding) chunk = chunk.toString(state.encoding);
      encoding = undefined;
    }
  } else if (!state.objectMode && chunk !== undefined) {
    if (!ArrayBuffer.isView(chunk)) {
      fail(stream, errors.argumentTypeError("chunk", life.CHUNK_TYPES, chunk));
      return false;
    }
    chunk = life.bufferOfChunk(chunk);
    encoding = undefined;
  }
  if (!state.objectMode && !(chunk?.length > 0)) {
    if (!isFirst) {
      state.reading = false;
      fillSoon(stream);
    }
  } else if (isFirst ? state.endEmitted : state.ended) {
    const code = isFirst ? "ERR_STREAM_UNSHIFT_AFTER_END_EVENT" : "ERR_STREAM_PUSH_AFTER_EOF";
    fail(stream, streamError(code));
  } else if (state.destroyed || state.errored) {
    return false;
  } else if (isFirst) {
    deliver(stream, state, chunk, true);
  } else {
    state.reading = false;
    if (state.decoder && !encoding) chunk = state.decoder.write(chunk);
    if (state.objectMode || chunk.length > 0) deliver(stream, state, chunk, false);
    else fillSoon(stream);
  }
  return !state.ended && (state.length < state.highWaterMark || state.length === 0);
}

function askForMore(stream, state) {
  state.reading = state.sync = true;
  if (state.length === 0) state.needReadable = true;
  try {
    stream._read(state.highWaterMark);
  } catch (error) {
    fail(stream, error);
  }
  state.sync = false;
}

function read(size) {
  const state = this._readableState;
  let wanted = size ?? NaN;
  if (size !== undefined && !Number.isInteger(size)) wanted = parseInt(size, 10);
  if (wanted > state.highWaterMark) {
    if (wanted > HIGHEST_MARK) errors.throwOutOfRange("size", "<= 1GiB", wanted);
    state.highWaterMark = 1 << (32 - Math.clz32(wanted - 1));
  }
  if (wanted !== 0) state.emittedReadable = false;
  const isFull = state.length >= Math.max(state.highWaterMark, 1);
  const onlyAnnounces = wanted === 0 && state.needReadable && (isFull || state.ended);
  let count = state.available(wanted);
  if (onlyAnnounces || (count === 0 && state.ended)) {
    if (state.length === 0 && state.ended) endSoon(this);
    else if (onlyAnnounces) announce(this);
    return null;
  }

  const runsLow = state.length === 0 || state.length - count < state.highWaterMark;
  const isBarred = state.ended || state.reading || state.destroyed || state.errored;
  if ((state.needReadable || runsLow) && !isBarred && state.constructed) {
    askForMore(this, state);
    if (!state.reading) count = state.available(wanted);
  }

  let chunk = null;
  if (count > 0 && state.length > 0) {
    chunk = state.objectMode ? state.buffer.shift() : state.buffer.take(count);
    state.length -= count;
    if (state.awaitDrainWriters.size > 0) state.awaitDrainWriters.clear();
  } else {
    state.needReadable ||= state.length <= state.highWaterMark;
    count = 0;
  }
  if (state.length === 0 && !state.ended) state.needReadable = true;
  if (state.length === 0 && state.ended && wanted !== count) endSoon(this);
  if (chunk !== null && !state.errorEmitted && !state.closeEmitted) {
    state.dataEmitted = true;
    this.emit("data", chunk);
  }
  return chunk;
}

module.exports = { ReadableState, addChunk, announce, fillSoon, flow, read };
