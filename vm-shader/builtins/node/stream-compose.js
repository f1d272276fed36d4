// `Duplex.from` and `compose`, which make one duplex stream of other things.
"use strict";

const { AbortController } = require("./abort");
const errors = require("./errors");
const { Duplex, PassThrough } = require("./stream-duplex");
const { finished } = require("./stream-finished");
const { streamOf } = require("./stream-iteration");
const { destroyAny } = require("./stream-life");
const { pipeline } = require("./stream-pipeline");
const { hasReadingSide, hasWritingSide, isIterable, isStream } = require("./stream-status");

const BODY_TYPES =
  "of type function or an instance of Blob, ReadableStream, WritableStream, Stream, Iterable, " +
  "AsyncIterable, or Promise or { readable, writable } pair";

// What is written goes to `input`, and what is read comes from `output`. Either may be missing. The
// writing is over once `input` has finished and `outcome`, a promise, has settled.
function join(input, output, outcome = undefined) {
  const joined = new Duplex({
    writable: Boolean(input),
    readable: Boolean(output),
    writableObjectMode: input?.writableObjectMode,
    readableObjectMode: output?.readableObjectMode,
    write: (chunk, encoding, done) =>
      input.write(chunk, encoding) ? done() : input.once("drain", done),
    final(done) {
      finished(input, { readable: false }, (error) => {
        if (!error) Promise.resolve(outcome).then(() => done(), done);
      });
      input.end();
    },
    read: () => output.resume(),
    destroy(error, done) {
      for (const part of [input, output]) destroyAny(part, error);
      done(error);
    },
  });
  const fail = (error) => error && joined.destroy(error);
  outcome?.catch(fail);
  if (input) finished(input, { readable: false }, fail);
  if (output) {
    finished(output, { writable: false }, (error) => (error ? fail(error) : joined.push(null)));
    output.pause().on("data", (chunk) => joined.push(chunk) || output.pause());
  }
  return joined;
}

function duplexOfFunction(body) {
  const input = new PassThrough({ objectMode: true });
  const controller = new AbortController();
  const outcome = body(input.iterator({ destroyOnReturn: false }), { signal: controller.signal });
  let joined;
  if (isIterable(outcome)) joined = join(input, streamOf(outcome));
  else if (typeof outcome?.then === "function")
    joined = join(input, undefined, Promise.resolve(outcome));
  else errors.throwArgumentValue("body", body, "must return an iterable or a promise");
  return joined.once("close", () => controller.abort());
}

async function* valueOnceSettled(promise) {
  const value = await promise;
  if (value !== undefined && value !== null) yield value;
}

function duplexOf(body) {
  if (hasReadingSide(body) && hasWritingSide(body)) return body;
  if (isStream(body)) return hasReadingSide(body) ? join(undefined, body) : join(body, undefined);
  if (typeof body === "function") return duplexOfFunction(body);
  if (isIterable(body)) return join(undefined, streamOf(body));
  if (typeof body?.then === "function") return join(undefined, streamOf(valueOnceSettled(body)));
  if (typeof body?.writable !== "object" && typeof body?.readable !== "object") {
    errors.throwArgumentType("body", BODY_TYPES, body);
  }
  const [input, output] = [body.writable, body.readable].map((part) =>
    !part || isStream(part) ? part : duplexOf(part),
  );
  return join(input, output);
}

function compose(...parts) {
  if (parts.length === 0) {
    errors.throwCoded(TypeError, "ERR_MISSING_ARGS", 'The "streams" argument must be specified');
  }
  if (parts.length === 1) return duplexOf(parts[0]);
  const isInner = (index) => index > 0 && index < parts.length - 1;
  const stages = parts.map((part, index) =>
    isStream(part) || isInner(index) ? part : duplexOf(part),
  );
  const [first, last] = [stages[0], stages.at(-1)];
  const piped = new Promise((resolve, reject) =>
    pipeline(stages, (error) => (error ? reject(error) : resolve())),
  );
  return join(hasWritingSide(first) && first, hasReadingSide(last) && last, piped);
}

module.exports = { compose, duplexOf };
