// `timers/promises`.
"use strict";

const { abortErrorOf, requireSignal } = require("./errors");

// `start` is given the function that the timer is to call.
function waitFor(start, options) {
  return new Promise((resolve, reject) => {
    const signal = requireSignal(options?.signal, "options.signal");
    if (signal?.aborted) throw abortErrorOf(signal);
    const timer = start((value) => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    });
    const abort = () => {
      clearTimeout(timer);
      reject(abortErrorOf(signal));
    };
    signal?.addEventListener("abort", abort);
    if (options?.ref === false) timer.unref();
  });
}

exports.setTimeout = (delay, value, options) =>
  waitFor((done) => setTimeout(done, delay, value), options);
exports.setImmediate = (value, options) => waitFor((done) => setImmediate(done, value), options);

exports.setInterval = async function* (delay, value, options) {
  const signal = requireSignal(options?.signal, "options.signal");
  let [owed, wake] = [0, undefined];
  const timer = setInterval(() => {
    owed++;
    wake?.();
  }, delay);
  const abort = () => wake?.();
  signal?.addEventListener("abort", abort);
  if (options?.ref === false) timer.unref();
  try {
    while (!signal?.aborted) {
      if (owed === 0) await new Promise((resolve) => (wake = resolve));
      for (; owed > 0; owed--) yield value;
    }
    throw abortErrorOf(signal);
  } finally {
    clearInterval(timer);
    signal?.removeEventListener("abort", abort);
  }
};

exports.scheduler = {
  wait: (delay, options) => exports.setTimeout(delay, undefined, options),
  yield: () => exports.setImmediate(),
};
