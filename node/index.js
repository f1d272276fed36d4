"use strict";
// The package's public face. `index.d.ts` and README.md describe it.

const { loadAddon } = require("./lib/addon");
const { keptInV8 } = require("./lib/capture/opaque");
const { DeviceArray, upload } = require("./lib/device-array");
const { auto: wrap, explain, operations } = require("./lib/operations");
const { statistics } = require("./lib/reports");
const { finish, finishAsync } = require("./lib/steps");

/** @typedef {Record<keyof typeof operations | "auto", Function>} Forms */

/** @param {boolean} isAsync */
function forms(isAsync) {
  const run = isAsync ? finishAsync : finish;
  /** @type {Record<string, Function>} */
  const functions = { auto: wrap.bind(undefined, run, isAsync) };
  for (const [name, steps] of Object.entries(operations)) {
    functions[name] = (/** @type {unknown[]} */ ...args) =>
      run(Reflect.apply(steps, undefined, [isAsync, ...args]));
  }
  return /** @type {Forms} */ (functions);
}

const blocking = forms(false);
const { map, filter, reduce, mapReduce, sum, avg, min, max, auto } = blocking;
const promises = forms(true);
const stats = () => structuredClone(statistics);
const devices = () => loadAddon().devices();

// A callback may well mention the package, and must not take all of it along.
for (const fn of [
  ...Object.values(blocking),
  ...Object.values(promises),
  explain,
  upload,
  stats,
  devices,
]) {
  keptInV8.set(fn, "a function of lateral-js");
}

// Only plain names here, so that node finds them for `import { map } from "lateral-js"`.
module.exports = {
  map,
  filter,
  reduce,
  mapReduce,
  sum,
  avg,
  min,
  max,
  auto,
  promises,
  explain,
  upload,
  DeviceArray,
  stats,
  devices,
};
