// From a readable stream to an async iterator, and back.
"use strict";

const { Buffer } = require("./buffer");
const { nextTick } = require("./engine");
const { throwArgumentType } = require("./errors");
const { finished } = require("./stream-finished");
const { destroyAny, nullValueError } = require("./stream-life");
const { Readable } = require("./stream-readable");
const { isAsyncIterable, isIterable } = require("./stream-status");

async function* chunksOf(stream, destroysOnReturn) {
  let wake;
  const onReadable = () => wake?.();
  stream.on("readable", onReadable);
  // It is `null` after a good end.
  let failure;
  const stopWatching = finished(stream, { writable: false }, (error) => {
    failure = error ?? null;
    wake?.();
  });
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (failure) throw failure;
      else if (failure === null) return;
      else await new Promise((resolve) => (wake = resolve));
    }
  } catch (error) {
    failure = error;
    throw error;
  } finally {
    const isOurs = failure === undefined || stream._readableState.autoDestroy;
    if ((failure || destroysOnReturn) && isOurs) destroyAny(stream, null);
    else {
      stream.removeListener("readable", onReadable);
      stopWatching();
    }
  }
}

function iterate(stream, options) {
  if (typeof stream.read !== "function") stream = Readable.wrap(stream, { objectMode: true });
  return Object.assign(chunksOf(stream, options?.destroyOnReturn !== false), { stream });
}

async function closeIterator(iterator, error) {
  if (error && typeof iterator.throw === "function") {
    const { value, done } = await iterator.throw(error);
    await value;
    if (done) return;
  }
  if (typeof iterator.return === "function") await (await iterator.return()).value;
}

// `Readable.from`
function streamOf(source, options) {
  if (typeof source === "string" || source instanceof Buffer) {
    function read() {
      this.push(source);
      this.push(null);
    }
    return new Readable({ objectMode: true, ...options, read });
  }
  if (!isIterable(source)) throwArgumentType("iterable", "an instance of Iterable", source);
  const isAsync = isAsyncIterable(source);
  const iterator = source[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
  const stream = new Readable({ objectMode: true, highWaterMark: 1, ...options });
  let isPulling = false;

  async function pull() {
    isPulling = true;
    try {
      for (;;) {
        let { value, done } = isAsync ? await iterator.next() : iterator.next();
        if (done) return void stream.push(null);
        if (typeof value?.then === "function") value = await value;
        if (value === null) throw nullValueError();
        if (!stream.push(value)) break;
      }
      isPulling = false;
    } catch (error) {
      stream.destroy(error);
    }
  }

  stream._read = () => void (isPulling || pull());
  stream._destroy = (error, done) => {
    closeIterator(iterator, error).then(
      () => nextTick(done, error),
      (failure) => nextTick(done, failure || error),
    );
  };
  return stream;
}

module.exports = { iterate, streamOf };
