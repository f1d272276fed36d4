// `events.once` and `events.on`, which turn events into promises.
"use strict";

const { offerBufferedValues } = require("./engine");
const errors = require("./errors");

const { abortErrorOf, requireSignal, throwArgumentType } = errors;

// The values that have been taken are dropped once there are this many and they are half of all.
const MOST_TAKEN = 1024;

const asyncIteratorPrototype = Object.getPrototypeOf(
  Object.getPrototypeOf(async function* () {}).prototype,
);

// Listens to an emitter or to an `EventTarget`, and gives a function that stops that.
function listen(source, event, listener) {
  if (typeof source?.on === "function") {
    source.on(event, listener);
    return () => source.removeListener(event, listener);
  }
  if (typeof source?.addEventListener !== "function") {
    throwArgumentType("emitter", "an instance of EventEmitter", source);
  }
  source.addEventListener(event, listener);
  return () => source.removeEventListener(event, listener);
}

// Listens for the event, and for what ends the wait for it. Gives a function that stops all that.
function listenOrFail(source, event, signal, listener, fail) {
  if (requireSignal(signal, "options.signal")?.aborted) throw abortErrorOf(signal);
  const stops = [listen(source, event, listener)];
  if (event !== "error" && typeof source.on === "function")
    stops.push(listen(source, "error", fail));
  if (signal) stops.push(listen(signal, "abort", () => fail(abortErrorOf(signal))));
  return () => stops.forEach((stop) => stop());
}

async function once(source, event, options) {
  return new Promise((resolve, reject) => {
    const settle = (decide, outcome) => {
      stop();
      decide(outcome);
    };
    const hear = (...values) => settle(resolve, values);
    const stop = listenOrFail(source, event, options?.signal, hear, (error) =>
      settle(reject, error),
    );
  });
}

// An event's value is the list of its arguments, unless it `hasOneArgument`.
function iterateEvents(source, event, options, hasOneArgument) {
  const markOf = (name, usual) => {
    const mark = options?.[name + "WaterMark"] ?? options?.[name + "Watermark"] ?? usual;
    return errors.requireInteger(
      mark,
      `options.${name}WaterMark`,
      1,
      Number.MAX_SAFE_INTEGER,
      "&&",
    );
  };
  const most = markOf("high", Number.MAX_SAFE_INTEGER);
  const buffer = { values: [], at: 0, least: markOf("low", 1) };
  const takers = [];
  let [isPaused, isOver, failure] = [false, false, undefined];

  const hear = (value) => {
    if (takers.length > 0) return takers.shift().resolve({ value, done: false });
    if (!isPaused && buffer.values.length - buffer.at >= most) {
      isPaused = true;
      source.pause();
    }
    buffer.values.push(value);
  };
  const close = () => {
    for (const stop of stops.splice(0)) stop();
    isOver = true;
    for (const taker of takers.splice(0)) taker.resolve({ value: undefined, done: true });
    return Promise.resolve({ value: undefined, done: true });
  };
  const fail = (error) => {
    if (takers.length > 0) takers.shift().reject(error);
    else failure = { error };
    close();
  };
  const take = () => {
    const value = buffer.values[buffer.at++];
    const left = buffer.values.length - buffer.at;
    if (left === 0 || (buffer.at > MOST_TAKEN && buffer.at > left)) {
      buffer.values = buffer.values.slice(buffer.at);
      buffer.at = 0;
    }
    if (isPaused && left < buffer.least) {
      source.resume();
      isPaused = false;
    }
    return value;
  };

  const listener = hasOneArgument ? hear : (...values) => hear(values);
  const stops = [listenOrFail(source, event, options?.signal, listener, fail)];
  for (const name of options?.close ?? []) stops.push(listen(source, name, close));
  const iterator = {
    __proto__: asyncIteratorPrototype,
    next() {
      if (buffer.at < buffer.values.length) return Promise.resolve({ value: take(), done: false });
      if (failure) {
        const rejected = Promise.reject(failure.error);
        failure = undefined;
        return rejected;
      }
      return isOver ? close() : new Promise((resolve, reject) => takers.push({ resolve, reject }));
    },
    return: close,
    throw: fail,
  };
  offerBufferedValues(iterator, buffer);
  return iterator;
}

function addAbortListener(signal, listener) {
  errors.requireType(listener, "listener", "function");
  if (requireSignal(signal ?? null, "signal").aborted) queueMicrotask(() => listener());
  const stop = listen(signal, "abort", listener);
  return { __proto__: null, [Symbol.dispose ?? Symbol.for("nodejs.dispose")]: stop };
}

module.exports = { addAbortListener, iterateEvents, once };
