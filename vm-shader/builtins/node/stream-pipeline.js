// `pipeline`, whose stages are streams, iterables and functions of iterables.
"use strict";

const { describeReceived, nextTick } = require("./engine");
const errors = require("./errors");
const { PassThrough } = require("./stream-duplex");
const { finished } = require("./stream-finished");
const { destroyAny, streamError } = require("./stream-life");
const status = require("./stream-status");

const { abortErrorOf, throwArgumentType, throwCoded } = errors;
const { hasReadingSide, isAsyncIterable, isIterable, isReadable, isStream } = status;

const PREMATURE = "ERR_STREAM_PREMATURE_CLOSE";
const SOURCE_TYPES =
  "an instance of Readable, Iterable, AsyncIterable, ReadableStream, or TransformStream";

function throwBadReturn(expected, stage, value) {
  const got = describeReceived(value).replace(/^an /, "");
  const message = `Expected ${expected} to be returned from the "${stage}" function but got ${got}.`;
  throwCoded(TypeError, "ERR_INVALID_RETURN_VALUE", message);
}

// Writes each value, and waits whenever the stream asks for that.
async function pump(values, target, ends) {
  let failure, wake;
  const proceed = (error) => {
    failure ??= error;
    wake?.();
  };
  const wait = () =>
    new Promise((resolve, reject) => {
      wake = () => (failure ? reject(failure) : resolve());
      if (failure) wake();
    });
  target.on("drain", proceed);
  const stopWatching = finished(target, { readable: false }, proceed);
  try {
    if (target.writableNeedDrain) await wait();
    for await (const value of values) if (!target.write(value)) await wait();
    if (ends) {
      target.end();
      await wait();
    }
  } finally {
    stopWatching();
    target.removeListener("drain", proceed);
  }
}

class Pipeline {
  #callback;
  #signal;
  #stopHearingSignal;
  // It stops the stages that are functions, and is made only for them.
  #controller;
  #failure;
  #result;
  // How many ends of connections have yet to report.
  #awaited = 0;
  #destroyers = [];
  // A last stage that can be read goes on being used, so it must lose our listeners.
  #releases = [];

  constructor(callback, signal) {
    this.#callback = callback;
    this.#signal = errors.requireSignal(signal, "options.signal");
    const abort = () => this.#fail(abortErrorOf(signal));
    if (signal?.aborted) nextTick(abort);
    signal?.addEventListener("abort", abort);
    this.#stopHearingSignal = () => this.#signal?.removeEventListener("abort", abort);
  }

  #fail(error, isLastWord = false) {
    if (error && (!this.#failure || this.#failure.code === PREMATURE)) this.#failure = error;
    if (!this.#failure && !isLastWord) return;
    while (this.#destroyers.length > 0) this.#destroyers.shift()(this.#failure);
    this.#stopHearingSignal();
    this.#controller?.abort();
    if (!isLastWord) return;
    if (!this.#failure) for (const release of this.#releases) release();
    nextTick(this.#callback, this.#failure, this.#result);
  }

  // Gives the function by which one more end reports.
  #expectReport() {
    this.#awaited++;
    return (error) => this.#report(error);
  }

  // A failure counts as a report too, so the callback need not wait for every stage to close.
  #report(error) {
    this.#fail(error, --this.#awaited === 0);
  }

  #context() {
    this.#controller ??= new (require("./abort").AbortController)();
    return { signal: this.#controller.signal };
  }

  // Destroys the stream at the end, unless it has finished. Gives a function that stops the watching.
  #own(stream, readable, writable) {
    let isDone = false;
    stream.on("close", () => (isDone = true));
    this.#destroyers.push((error) => {
      if (!isDone) destroyAny(stream, error ?? streamError("ERR_STREAM_DESTROYED", "pipe"));
    });
    return finished(stream, { readable, writable }, (error) => (isDone = !error));
  }

  #watch(stream, isFirst, isLast, ends) {
    const release = ends ? this.#own(stream, !isLast, !isFirst) : undefined;
    const onError = (error) => {
      if (error && error.name !== "AbortError" && error.code !== PREMATURE) this.#report(error);
    };
    stream.on("error", onError);
    if (!isLast || !isReadable(stream)) return;
    this.#releases.push(() => {
      release?.();
      stream.removeListener("error", onError);
    });
  }

  #pipe(source, target, ends) {
    const [reportSource, reportTarget] = [this.#expectReport(), this.#expectReport()];
    let hasEnded = false;
    target.on("close", () => hasEnded || this.#report(streamError(PREMATURE)));
    source.pipe(target, { end: false });
    const end = () => {
      hasEnded = true;
      target.end();
    };
    if (!ends) reportTarget();
    else if (status.isReadToEnd(source)) nextTick(end);
    else source.once("end", end);
    finished(source, { readable: true, writable: false }, (error) => {
      const state = source._readableState;
      // Some streams close while they still hold chunks, which are then read all the same.
      if (error?.code === PREMATURE && state?.ended && !state.errored && !state.errorEmitted) {
        source.once("end", reportSource).once("error", reportSource);
      } else reportSource(error);
    });
    return finished(target, { readable: false, writable: true }, reportTarget);
  }

  #pump(values, target, ends) {
    const report = this.#expectReport();
    pump(values, target, ends).then(report, report);
  }

  #feed(source, target, isLast, ends) {
    if (hasReadingSide(source)) {
      const release = this.#pipe(source, target, ends);
      if (isLast && isReadable(target)) this.#releases.push(release);
    } else if (isIterable(source)) this.#pump(source, target, ends);
    else throwArgumentType("val", SOURCE_TYPES, source);
  }

  // A pipeline always ends in a stream, so what a last function gives is put into one.
  #collect(outcome, ends) {
    const stream = new PassThrough({ objectMode: true });
    if (typeof outcome?.then === "function") {
      const report = this.#expectReport();
      const succeed = (result) => {
        this.#result = result;
        if (result !== undefined && result !== null) stream.write(result);
        if (ends) stream.end();
        report();
      };
      outcome.then(succeed, (error) => {
        stream.destroy(error);
        report(error);
      });
    } else if (isAsyncIterable(outcome)) this.#pump(outcome, stream, ends);
    else throwBadReturn("AsyncIterable or Promise", "destination", outcome);
    this.#own(stream, false, true);
    return stream;
  }

  #start(stage) {
    if (typeof stage !== "function") {
      if (isIterable(stage) || hasReadingSide(stage)) return stage;
      return require("./stream-compose").duplexOf(stage);
    }
    const source = stage(this.#context());
    if (!isIterable(source)) throwBadReturn("Iterable, AsyncIterable or Stream", "source", source);
    return source;
  }

  connect(stages, endsLast) {
    let output;
    stages.forEach((stage, index) => {
      const isLast = index === stages.length - 1;
      const ends = !isLast || endsLast;
      if (index > 0 && typeof stage !== "function" && !isStream(stage)) {
        stage = require("./stream-compose").duplexOf(stage);
      }
      if (isStream(stage)) this.#watch(stage, index === 0, isLast, ends);
      if (index === 0) output = this.#start(stage);
      else if (typeof stage !== "function") {
        this.#feed(output, stage, isLast, ends);
        output = stage;
      } else {
        const input = isIterable(output) ? output : require("./stream-iteration").iterate(output);
        output = stage(input, this.#context());
        if (isLast) output = this.#collect(output, ends);
        else if (!isAsyncIterable(output)) {
          throwBadReturn("AsyncIterable", `transform[${index - 1}]`, output);
        }
      }
    });
    return output;
  }
}

function connect(stages, callback, options) {
  if (stages.length === 1 && Array.isArray(stages[0])) stages = stages[0];
  if (stages.length < 2) {
    throwCoded(TypeError, "ERR_MISSING_ARGS", 'The "streams" argument must be specified');
  }
  return new Pipeline(callback, options?.signal).connect(stages, options?.end !== false);
}

function pipeline(...stages) {
  const callback = errors.requireType(stages.pop(), "streams[stream.length - 1]", "function");
  let isTold = false;
  return connect(stages, (error, result) => {
    if (isTold) return;
    isTold = true;
    callback(error, result);
  });
}

function whenPiped(...stages) {
  return new Promise((resolve, reject) => {
    const last = stages.at(-1);
    const hasOptions = typeof last === "object" && !isStream(last) && !isIterable(last);
    const options = hasOptions ? stages.pop() : undefined;
    connect(stages, (error, result) => (error ? reject(error) : resolve(result)), options);
  });
}
pipeline[Symbol.for("nodejs.util.promisify.custom")] = whenPiped;

module.exports = { pipeline, whenPiped };
