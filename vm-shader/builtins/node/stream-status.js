// How far a stream has come. It may be one of ours, or a package's with only some of the fields.
// Where that cannot be told, the answer is `null`.
"use strict";

const has = (value, method) => typeof value?.[method] === "function";

const isStream = (value) =>
  Boolean(value?._readableState || value?._writableState) ||
  (has(value, "on") && (has(value, "write") || has(value, "pipe")));

function hasReadingSide(value) {
  if (!has(value, "pipe") || !has(value, "on")) return false;
  const { _readableState: reading, _writableState: writing } = value;
  return !writing || (Boolean(reading) && reading.readable !== false);
}

function hasWritingSide(value) {
  if (!has(value, "write") || !has(value, "on")) return false;
  return !value._readableState || value._writableState?.writable !== false;
}

const isAsyncIterable = (value) => has(value, Symbol.asyncIterator);
const isIterable = (value) => isAsyncIterable(value) || has(value, Symbol.iterator);
const stateOf = (stream) => stream._writableState || stream._readableState;

const isDestroyed = (stream) =>
  isStream(stream) ? Boolean(stream.destroyed || stateOf(stream)?.destroyed) : null;

// Unless it `isStrict`, it is enough that nothing is left for the event to wait for.
function hasReachedEnd(state, announced, isStrict) {
  if (state?.errored) return false;
  if (typeof state?.[announced] !== "boolean") return null;
  return state[announced] || (!isStrict && state.ended === true && state.length === 0);
}

const isReadToEnd = (stream, isStrict = true) =>
  hasReadingSide(stream) ? hasReachedEnd(stream._readableState, "endEmitted", isStrict) : null;

function isWrittenToEnd(stream, isStrict = true) {
  if (!hasWritingSide(stream)) return null;
  return stream.writableFinished || hasReachedEnd(stream._writableState, "finished", isStrict);
}

function isReadable(stream) {
  if (typeof stream?.readable !== "boolean") return null;
  return !isDestroyed(stream) && hasReadingSide(stream) && stream.readable && !isReadToEnd(stream);
}

function isWritable(stream) {
  if (typeof stream?.writable !== "boolean") return null;
  const hasEnded = stream.writableEnded || stream._writableState?.ended;
  return !isDestroyed(stream) && hasWritingSide(stream) && stream.writable && !hasEnded;
}

const isFinished = (stream) =>
  isStream(stream) ? isDestroyed(stream) || !(isReadable(stream) || isWritable(stream)) : null;

const errorOf = (stream) =>
  stream?._writableState?.errored || stream?._readableState?.errored || null;

function isClosed(stream) {
  if (typeof stream.closed === "boolean") return stream.closed;
  return Boolean(stream._writableState?.closed || stream._readableState?.closed);
}

function willEmitClose(stream) {
  const state = stateOf(stream);
  return Boolean(state?.autoDestroy && state.emitClose && state.closed === false);
}

module.exports = {
  errorOf,
  hasReadingSide,
  hasWritingSide,
  isAsyncIterable,
  isClosed,
  isDestroyed,
  isFinished,
  isIterable,
  isReadToEnd,
  isReadable,
  isStream,
  isWritable,
  isWrittenToEnd,
  willEmitClose,
};
