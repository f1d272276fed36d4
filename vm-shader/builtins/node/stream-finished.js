// `finished`, which tells when a stream has ended or failed, and `addAbortSignal`.
"use strict";

const { nextTick } = require("./engine");
const errors = require("./errors");
const { listenToAll } = require("./stream-legacy");
const { streamError } = require("./stream-life");
const status = require("./stream-status");

const { abortErrorOf, requireSignal, requireType, throwArgumentType } = errors;
const { hasReadingSide, hasWritingSide, isReadToEnd, isWrittenToEnd } = status;

function requireStream(stream) {
  if (status.isStream(stream)) return;
  throwArgumentType("stream", "an instance of ReadableStream, WritableStream, or Stream", stream);
}

// The error of a stream that has closed, or one that says that it has done so too soon.
function whyClosed(stream, awaitsEnd, awaitsFinish) {
  const error = status.errorOf(stream);
  if (error && error !== true) return error;
  const canBeRead = hasReadingSide(stream) && typeof stream.pause === "function";
  const isEarly =
    (awaitsEnd && canBeRead && !isReadToEnd(stream, false)) ||
    (awaitsFinish && !isWrittenToEnd(stream, false));
  return isEarly ? streamError("ERR_STREAM_PREMATURE_CLOSE") : undefined;
}

// Gives a function that stops the watching.
function finished(stream, options, callback) {
  if (arguments.length === 2) [options, callback] = [undefined, options];
  options = requireType(options ?? {}, "options", "object");
  requireType(callback, "callback", "function");
  const signal = requireSignal(options.signal, "options.signal");
  requireStream(stream);
  const reads = options.readable ?? hasReadingSide(stream);
  const writes = options.writable ?? hasWritingSide(stream);
  const { _readableState: reading, _writableState: writing } = stream;
  let hasEnded = isReadToEnd(stream, false);
  let hasFinished = isWrittenToEnd(stream, false);
  let awaitsClose =
    status.willEmitClose(stream) &&
    hasReadingSide(stream) === reads &&
    hasWritingSide(stream) === writes;

  let isTold = false;
  const tell = (error) => {
    if (isTold) return;
    isTold = true;
    signal?.removeEventListener("abort", abort);
    if (error === undefined) callback.call(stream);
    else callback.call(stream, error);
  };
  const afterOneSide = (isOtherOpen, isOtherWatched, isOtherDone) => {
    // A stream that is destroyed already may be a package's, which never says that it has closed.
    if (stream.destroyed) awaitsClose = false;
    if (awaitsClose && (!isOtherOpen || isOtherWatched)) return;
    if (!isOtherWatched || isOtherDone) tell();
  };
  const onEnd = () => {
    hasEnded = true;
    afterOneSide(stream.writable, writes, hasFinished);
  };
  const onFinish = () => {
    hasFinished = true;
    afterOneSide(stream.readable, reads, hasEnded);
  };
  const onClose = () => tell(whyClosed(stream, reads && !hasEnded, writes && !hasFinished));
  const abort = () => {
    tell(abortErrorOf(signal));
    stop();
  };

  const entries = [];
  if (writes && !writing) {
    const check = () => stream.writable || onFinish();
    entries.push([stream, "end", check], [stream, "close", check]);
  }
  entries.push([stream, "end", onEnd], [stream, "finish", onFinish], [stream, "close", onClose]);
  if (options.error !== false) entries.push([stream, "error", tell]);
  const stopListening = listenToAll(entries);
  const stop = () => {
    isTold = true;
    signal?.removeEventListener("abort", abort);
    stopListening();
  };

  const isOver = () => {
    if (writing?.errorEmitted || reading?.errorEmitted) return !awaitsClose;
    const isWritingOver = hasFinished || status.isWritable(stream) === false;
    const isReadingOver = hasEnded || status.isReadable(stream) === false;
    if (!reads && (!awaitsClose || status.isReadable(stream)) && isWritingOver) return true;
    return !writes && (!awaitsClose || status.isWritable(stream)) && isReadingOver;
  };
  if (status.isClosed(stream) || isOver()) nextTick(onClose);
  else if (signal?.aborted) nextTick(abort);
  signal?.addEventListener("abort", abort);
  return stop;
}

function whenFinished(stream, options) {
  return new Promise((resolve, reject) => {
    const stop = finished(stream, options, (error) => {
      if (options?.cleanup) stop();
      if (error) reject(error);
      else resolve();
    });
  });
}
finished[Symbol.for("nodejs.util.promisify.custom")] = whenFinished;

function addAbortSignal(signal, stream) {
  requireSignal(signal ?? null, "signal");
  requireStream(stream);
  const abort = () => stream.destroy(abortErrorOf(signal));
  if (signal.aborted) abort();
  else {
    signal.addEventListener("abort", abort, { once: true });
    finished(stream, () => signal.removeEventListener("abort", abort));
  }
  return stream;
}

module.exports = { addAbortSignal, finished, whenFinished };
