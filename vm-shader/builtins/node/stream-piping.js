// `pipe`, `unpipe` and `wrap` of a readable stream.
"use strict";

const { nextTick } = require("./engine");
const { fail } = require("./stream-life");

function pipe(source, target, options) {
  const state = source._readableState;
  const waiting = state.awaitDrainWriters;
  state.pipes.push(target);
  let isConnected = true;
  let awaitsDrains = false;

  const leave = () => source.unpipe(target);
  const onEnd = options?.end !== false && !target._isStdio ? () => target.end() : leave;
  const onDrain = () => {
    waiting.delete(target);
    if (waiting.size === 0 && source.listenerCount("data") > 0) source.resume();
  };
  const holdBack = () => {
    if (isConnected) {
      if (state.pipes.includes(target)) waiting.add(target);
      source.pause();
    }
    if (!awaitsDrains) target.on("drain", onDrain);
    awaitsDrains = true;
  };
  const onData = (chunk) => {
    if (target.write(chunk) === false) holdBack();
  };
  const onError = (error) => {
    leave();
    target.removeListener("error", onError);
    // This listener must not make an error count as handled.
    if (target.listenerCount("error") > 0) return;
    const other = target._writableState ?? target._readableState;
    if (other && !other.errorEmitted && !target._isStdio) fail(target, error);
    else target.emit("error", error);
  };
  const onUnpipe = (from, progress) => {
    if (from !== source || progress?.hasUnpiped !== false) return;
    progress.hasUnpiped = true;
    target.removeListener("close", leave);
    target.removeListener("finish", leave);
    target.removeListener("drain", onDrain);
    target.removeListener("error", onError);
    target.removeListener("unpipe", onUnpipe);
    source.removeListener("end", onEnd);
    source.removeListener("data", onData);
    isConnected = false;
    // The other targets must not wait for a drain that nothing listens for.
    const owesDrain = !target._writableState || target._writableState.needDrain;
    if (awaitsDrains && owesDrain && (waiting.size > 0 || state.pipes.length > 0)) onDrain();
  };

  if (state.endEmitted) nextTick(onEnd);
  else source.once("end", onEnd);
  target.on("unpipe", onUnpipe);
  source.on("data", onData);
  if (target.prependListener) target.prependListener("error", onError);
  else target.on("error", onError);
  target.once("close", leave);
  target.once("finish", leave);
  target.emit("pipe", source);
  if (target.writableNeedDrain === true) holdBack();
  else if (!state.flowing) source.resume();
  return target;
}

// With no target, it leaves them all.
function unpipe(source, target) {
  const { pipes } = source._readableState;
  const at = target ? pipes.indexOf(target) : 0;
  if (pipes.length === 0 || at < 0) return source;
  const left = pipes.splice(at, target ? 1 : pipes.length);
  if (pipes.length === 0) source.pause();
  for (const each of left) each.emit("unpipe", source, { hasUnpiped: false });
  return source;
}

// Feeds a stream from an older one, which has only events.
function wrap(stream, older) {
  let isPaused = false;
  older.on("data", (chunk) => {
    if (stream.push(chunk) || !older.pause) return;
    isPaused = true;
    older.pause();
  });
  older.on("end", () => stream.push(null));
  older.on("error", (error) => fail(stream, error));
  older.on("close", () => stream.destroy());
  older.on("destroy", () => stream.destroy());
  stream._read = () => {
    if (!isPaused) return;
    isPaused = false;
    older.resume?.();
  };
  for (const name of Object.keys(older)) {
    if (typeof older[name] === "function") stream[name] ??= older[name].bind(older);
  }
  return stream;
}

module.exports = { pipe, unpipe, wrap };
