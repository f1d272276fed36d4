// How a writable stream hands its chunks to `_write` one at a time, and how it finishes.
"use strict";

const { nextTick } = require("./engine");
const life = require("./stream-life");

const { fail, streamError } = life;

class WritableState extends life.SideState {
  constructor(options, stream, isDuplex = false) {
    super(options, "writable", isDuplex);
    this.decodeStrings = options?.decodeStrings !== false;
    // The writes that wait, as `{chunk, encoding, callback}`, from `bufferedIndex` on.
    this.buffered = [];
    this.bufferedIndex = 0;
    this.bufferProcessing = false;
    this.corked = 0;
    this.needDrain = false;
    // Whether `_write` has yet to call back, and the size and the callback of that write.
    this.writing = false;
    this.writelen = 0;
    this.writecb = null;
    this.onwrite = (error) => afterWrite(stream, error);
    // How many writes have not been answered, and those whose answers share a coming tick.
    this.pendingcb = 0;
    this.dueAnswers = null;
    this.ending = false;
    this.finalCalled = false;
    this.prefinished = false;
    this.finished = false;
    this.endCallbacks = [];
  }

  get bufferedRequestCount() {
    return this.buffered.length - this.bufferedIndex;
  }

  getBuffer() {
    return this.buffered.slice(this.bufferedIndex);
  }

  takeBuffer() {
    const writes = this.getBuffer();
    this.buffered = [];
    this.bufferedIndex = 0;
    return writes;
  }

  sizeOf(chunk) {
    return this.objectMode ? 1 : chunk.length;
  }
}

function beginWrite(state, size, callback) {
  state.writelen = size;
  state.writecb = callback;
  state.writing = state.sync = true;
}

// Returns whether the writer may go on without waiting for `drain`.
function writeOrHold(stream, state, chunk, encoding, callback) {
  const size = state.sizeOf(chunk);
  state.pendingcb++;
  state.length += size;
  if (state.writing || state.corked > 0 || state.errored || !state.constructed) {
    state.buffered.push({ chunk, encoding, callback });
  } else {
    beginWrite(state, size, callback);
    stream._write(chunk, encoding, state.onwrite);
    state.sync = false;
  }
  const hasRoom = state.length < state.highWaterMark || state.length === 0;
  if (!hasRoom) state.needDrain = true;
  return hasRoom && !state.errored && !state.destroyed;
}

function writeHeld(stream, state) {
  const isBarred = state.corked > 0 || state.bufferProcessing || state.destroyed;
  if (isBarred || !state.constructed || state.bufferedRequestCount === 0) return;
  state.bufferProcessing = true;
  if (state.bufferedRequestCount > 1 && stream._writev) {
    const writes = state.takeBuffer();
    const callbacks = writes.map((it) => it.callback).filter(Boolean);
    state.pendingcb -= writes.length - 1;
    const answerAll = (error) => callbacks.forEach((callback) => callback(error));
    beginWrite(state, state.length, callbacks.length > 0 ? answerAll : null);
    stream._writev(writes, state.onwrite);
    state.sync = false;
  } else {
    do {
      const { chunk, encoding, callback } = state.buffered[state.bufferedIndex];
      state.buffered[state.bufferedIndex++] = null;
      beginWrite(state, state.sizeOf(chunk), callback);
      if (state.destroyed) state.onwrite(streamError("ERR_STREAM_DESTROYED", "write"));
      else stream._write(chunk, encoding, state.onwrite);
      state.sync = false;
    } while (state.bufferedRequestCount > 0 && !state.writing);
    if (state.bufferedIndex > state.bufferedRequestCount) state.buffered = state.takeBuffer();
  }
  state.bufferProcessing = false;
}

// Tells the writes that will never be made, and whoever waits for the end.
function refuseHeld(state) {
  if (state.writing) return;
  const reason = (method) => state.errored ?? streamError("ERR_STREAM_DESTROYED", method);
  for (const { chunk, callback } of state.takeBuffer()) {
    state.length -= state.sizeOf(chunk);
    callback?.(reason("write"));
  }
  for (const callback of state.endCallbacks.splice(0)) callback(reason("end"));
}

function answerFailure(stream, state, error, callback) {
  state.pendingcb--;
  callback?.(error);
  refuseHeld(state);
  fail(stream, error);
}

function answer(stream, state, count, callback) {
  if (state.needDrain && state.length === 0 && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit("drain");
  }
  for (; count > 0; count--) {
    state.pendingcb--;
    callback?.(null);
  }
  if (state.destroyed) refuseHeld(state);
  finishIfDone(stream, state, true);
}

// Writes that end at once, and have the same callback, are answered on one tick.
function answerSoon(stream, state, callback) {
  if (state.dueAnswers?.callback === callback) return void state.dueAnswers.count++;
  const due = (state.dueAnswers = { count: 1, callback });
  nextTick(() => {
    state.dueAnswers = null;
    answer(stream, state, due.count, callback);
  });
}

function afterWrite(stream, error) {
  const state = stream._writableState;
  if (!state.writing) return fail(stream, streamError("ERR_MULTIPLE_CALLBACK"));
  const { sync, writecb: callback } = state;
  state.length -= state.writelen;
  state.writing = false;
  state.writecb = null;
  state.writelen = 0;
  if (error) {
    life.noteError(stream, error);
    if (sync) nextTick(answerFailure, stream, state, error, callback);
    else answerFailure(stream, state, error, callback);
    return;
  }
  writeHeld(stream, state);
  if (sync) answerSoon(stream, state, callback);
  else answer(stream, state, 1, callback);
}

function mayFinish(state) {
  const isStopped = state.destroyed || state.errored || state.errorEmitted || state.closeEmitted;
  const isIdle = state.length === 0 && state.bufferedRequestCount === 0 && !state.writing;
  return state.ending && state.constructed && !state.finished && isIdle && !isStopped;
}

function finish(stream, state) {
  state.pendingcb--;
  state.finished = true;
  for (const callback of state.endCallbacks.splice(0)) callback(state.errored);
  stream.emit("finish");
  const reading = stream._readableState;
  const isReadingOver = reading?.autoDestroy && (reading.endEmitted || reading.readable === false);
  if (state.autoDestroy && (!reading || isReadingOver)) stream.destroy();
}

function callFinal(stream, state) {
  let isDone = false;
  const done = (error) => {
    if (isDone) return fail(stream, error ?? streamError("ERR_MULTIPLE_CALLBACK"));
    isDone = true;
    state.pendingcb--;
    if (error) {
      for (const callback of state.endCallbacks.splice(0)) callback(error);
      fail(stream, error, state.sync);
    } else if (mayFinish(state)) {
      state.prefinished = true;
      stream.emit("prefinish");
      state.pendingcb++;
      nextTick(finish, stream, state);
    }
  };
  state.sync = true;
  state.pendingcb++;
  try {
    stream._final(done);
  } catch (error) {
    done(error);
  }
  state.sync = false;
}

function finishIfDone(stream, state, mustWait) {
  if (!mayFinish(state)) return;
  if (!state.prefinished && !state.finalCalled) {
    state.finalCalled = true;
    if (typeof stream._final === "function") callFinal(stream, state);
    else {
      state.prefinished = true;
      stream.emit("prefinish");
    }
  }
  if (state.pendingcb > 0 || (!mustWait && !mayFinish(state))) return;
  state.pendingcb++;
  if (!mustWait) return finish(stream, state);
  nextTick(() => (mayFinish(state) ? finish(stream, state) : state.pendingcb--));
}

// Goes on with what had to wait for `_construct`.
function startWriting(stream) {
  const state = stream._writableState;
  if (!state.writing) writeHeld(stream, state);
  finishIfDone(stream, state, false);
}

module.exports = { WritableState, finishIfDone, refuseHeld, startWriting, writeHeld, writeOrHold };
