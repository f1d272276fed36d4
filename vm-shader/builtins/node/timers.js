"use strict";

module.exports = {
  clearImmediate,
  clearInterval,
  clearTimeout,
  promises: require("./timers-promises"),
  setImmediate,
  setInterval,
  setTimeout,
};
