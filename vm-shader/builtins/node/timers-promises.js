"use strict";

const { declareMissing } = require("./errors");

exports.setTimeout = (delay, value, options) =>
  new Promise((resolve) => {
    const timer = setTimeout(resolve, delay, value);
    if (options?.ref === false) timer.unref();
  });
exports.setImmediate = (value) => new Promise((resolve) => setImmediate(resolve, value));
declareMissing(exports, "timers/promises", "setInterval");
