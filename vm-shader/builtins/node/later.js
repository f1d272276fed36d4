// The asynchronous forms of a function. Its work is done at once, and the outcome is told on a
// later turn of the event loop.
"use strict";

const { startImmediate } = require("./engine");
const { abortErrorOf, requireSignal, requireType } = require("./errors");

// Only a failure of the work is told later. A wrong argument is thrown.
function tellLater(operation, values, succeed, fail) {
  const signal = requireSignal(values.at(-1)?.signal, "options.signal");
  const tell = (result) => (signal?.aborted ? fail(abortErrorOf(signal)) : succeed(result));
  try {
    startImmediate(tell, signal?.aborted ? undefined : operation(...values));
  } catch (error) {
    if (error?.errno === undefined && error?.code !== "ERR_BUFFER_TOO_LARGE") throw error;
    startImmediate(fail, error);
  }
}

// `name` is what an error calls the callback.
const withCallback =
  (operation, name) =>
  (...values) => {
    const callback = requireType(values.pop(), name, "function");
    const succeed = (result) => (result === undefined ? callback(null) : callback(null, result));
    tellLater(operation, values, succeed, callback);
  };

const withPromise =
  (operation) =>
  (...values) =>
    new Promise((resolve, reject) => tellLater(operation, values, resolve, reject));

module.exports = { tellLater, withCallback, withPromise };
