"use strict";
// lateral-js, which says at exit how many calls it has moved, and with `EXPLAIN` why.

const lateral = require("../../../node");

/** @type {Set<Function>} */
const functions = new Set();

process.on("exit", () => {
  for (const fn of process.env.EXPLAIN ? functions : []) console.error(String(lateral.explain(fn)));
  console.error(`calls ${JSON.stringify(lateral.stats().calls)}`);
});

const options = { device: process.env.DEVICE ?? "auto" };

module.exports = {
  map(list, fn) {
    functions.add(fn);
    // By default V8 makes the first items, in which a package may replace its own functions.
    if (options.device !== "auto") list.slice(0, 1).forEach(fn);
    return lateral.map(list, fn, options);
  },
  auto: (fn) => functions.add(fn) && lateral.auto(fn, options),
};
