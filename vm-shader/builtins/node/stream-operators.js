// The methods of a readable stream that work as an array's do. Each takes the stream first.
"use strict";

const { AbortController } = require("./abort");
const errors = require("./errors");
const { streamOf } = require("./stream-iteration");

const { abortErrorOf, requireInteger, requireSignal, requireType } = errors;

const SKIPPED = Symbol("skipped");

function signalOf(options) {
  const signal = requireType(options ?? {}, "options", "object").signal;
  return requireSignal(signal, "options.signal") ?? new AbortController().signal;
}

function stopIfAborted(signal) {
  if (signal.aborted) throw abortErrorOf(signal);
}

// Gives the results in order, with up to `concurrency` calls under way. A result never waits for a
// later chunk to arrive.
async function* resultsOf(stream, callback, signal, concurrency) {
  const chunks = stream[Symbol.asyncIterator]();
  const running = [];
  let arriving;
  let isExhausted = false;
  const start = ({ value, done }) => {
    arriving = undefined;
    isExhausted = done;
    if (done) return;
    const result = (async () => callback(value, { signal }))();
    running.push({ result, settled: result.catch(() => {}) });
  };
  try {
    while (!isExhausted || running.length > 0) {
      stopIfAborted(signal);
      if (!isExhausted && running.length < concurrency) {
        arriving ??= chunks.next();
        const first = running[0]?.settled.then(() => undefined);
        const step = await (first ? Promise.race([arriving, first]) : arriving);
        if (step !== undefined) {
          start(step);
          continue;
        }
      }
      const result = await running.shift().result;
      if (result !== SKIPPED) yield result;
    }
  } finally {
    if (arriving === undefined) await chunks.return();
    else {
      arriving.catch(() => {});
      stream.destroy();
    }
  }
}

function mapped(stream, callback, options) {
  const most = Math.floor(options?.concurrency ?? 1);
  requireInteger(most, "options.concurrency", 1, Number.MAX_SAFE_INTEGER, "&&");
  return resultsOf(stream, callback, signalOf(options), most);
}

const checked = (callback) => requireType(callback, "fn", "function");

function filtered(stream, test, options) {
  checked(test);
  const keep = async (chunk, context) => ((await test(chunk, context)) ? chunk : SKIPPED);
  return mapped(stream, keep, options);
}

async function* sliced(stream, start, end, signal) {
  stopIfAborted(signal);
  let count = 0;
  for await (const chunk of stream) {
    stopIfAborted(signal);
    if (count >= start && count < end) yield chunk;
    if (++count >= end) return;
  }
}

function countOf(value) {
  const count = Number(value) || 0;
  return count < 0 ? errors.throwOutOfRange("number", ">= 0", count) : count;
}

async function* flattened(lists) {
  for await (const list of lists) yield* list;
}

module.exports = {
  map: (stream, callback, options) => streamOf(mapped(stream, checked(callback), options)),
  filter: (stream, test, options) => streamOf(filtered(stream, test, options)),
  flatMap: (stream, callback, options) =>
    streamOf(flattened(mapped(stream, checked(callback), options))),
  drop: (stream, count, options) =>
    streamOf(sliced(stream, countOf(count), Infinity, signalOf(options))),
  take: (stream, count, options) => streamOf(sliced(stream, 0, countOf(count), signalOf(options))),
  compose(stream, next, options) {
    const composed = require("./stream-compose").compose(stream, next);
    if (options?.signal) require("./stream-finished").addAbortSignal(options.signal, composed);
    return composed;
  },
  async forEach(stream, callback, options) {
    const results = mapped(stream, checked(callback), options);
    while (!(await results.next()).done);
  },
  async find(stream, test, options) {
    for await (const chunk of filtered(stream, test, options)) return chunk;
  },
  async some(stream, test, options) {
    for await (const passes of mapped(stream, checked(test), options)) if (passes) return true;
    return false;
  },
  async every(stream, test, options) {
    for await (const passes of mapped(stream, checked(test), options)) if (!passes) return false;
    return true;
  },
  async toArray(stream, options) {
    const [signal, chunks] = [signalOf(options), []];
    for await (const chunk of stream) {
      stopIfAborted(signal);
      chunks.push(chunk);
    }
    return chunks;
  },
  async reduce(stream, reducer, ...rest) {
    requireType(reducer, "reducer", "function");
    const signal = signalOf(rest[1]);
    let total = rest.length > 0 ? rest[0] : SKIPPED;
    for await (const chunk of stream) {
      stopIfAborted(signal);
      total = total === SKIPPED ? chunk : await reducer(total, chunk, { signal });
    }
    if (total !== SKIPPED) return total;
    const message = "Reduce of an empty stream requires an initial value";
    errors.throwCoded(TypeError, "ERR_MISSING_ARGS", message);
  },
};
