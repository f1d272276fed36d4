// The asynchronous forms of a function. Its work is done at once, and the outcome is told on a
// later turn of the event loop.
"use strict";

const { requireType } = require("./errors");

// Only a failure of the work is told later. A wrong argument is thrown.
function runThenTell(operation, values, succeed, fail) {
  try {
    setImmediate(succeed, operation(...values));
  } catch (error) {
    if (error?.errno === undefined && error?.code !== "ERR_BUFFER_TOO_LARGE") throw error;
    setImmediate(fail, error);
  }
}

// `name` is what an error calls the callback.
exports.withCallback =
  (operation, name) =>
  (...values) => {
    const callback = requireType(values.pop(), name, "function");
    const succeed = (result) => (result === undefined ? callback(null) : callback(null, result));
    runThenTell(operation, values, succeed, callback);
  };

exports.withPromise =
  (operation) =>
  (...values) =>
    new Promise((resolve, reject) => runThenTell(operation, values, resolve, reject));
