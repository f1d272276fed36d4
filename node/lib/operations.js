"use strict";
// `map` and its kin, and `auto`, as steps that `steps.js` finishes at once or as a promise.

const { types } = require("node:util");
const { NO_ADDON, hasAddon } = require("./addon");
const { Capture } = require("./capture/capture");
const { sourceOf } = require("./capture/built-ins");
const { getConnection } = require("./capture/closures");
const { portableOrNot } = require("./capture/portable");
const { getEngine } = require("./engine");
const { keptInV8 } = require("./capture/opaque");
const { requireLikelyRun, withPlace } = require("./capture/reasons");
const { adopt, storageOf } = require("./device-array");
const { BUILT_IN_PATHS } = require("./graph/format");
const { historyOf } = require("./history");
const { keepingLastMatch } = require("./last-match");
const { limitOf } = require("./limit");
const { callMethod, parts } = require("./parts");
const { Explanation } = require("./reports");
const { runRange, runWhole } = require("./schedule");
const { withScope } = require("./scope");

/**
 * @typedef {import("../index").Options} Options
 * @typedef {import("./steps").Steps<any>} Steps
 */

const DEVICES = ["auto", "gpu", "cpu", "v8"];

/** @type {WeakMap<Function, { fn: Function, options?: Options }>} What stands behind a wrapper. */
const wrapped = new WeakMap();

/** @param {unknown} x */
const identity = (x) => x;

/** @param {unknown} fn */
function checkFunction(fn) {
  if (typeof fn !== "function") throw new TypeError(`Expected a function, and got ${typeof fn}`);
}

/** @param {Options} [options] */
function checkOptions(options = {}) {
  if (Object(options) !== options) throw new TypeError("The options must be an object");
  const { device = "auto", scope, timeout, signal, ...others } = options;
  for (const name in others) throw new TypeError(`There is no option "${name}"`);
  if (!DEVICES.includes(device))
    throw new TypeError(`The device must be one of: ${DEVICES.join(", ")}`);
  if (scope !== undefined && Object(scope) !== scope)
    throw new TypeError("The scope must be an object");
  if (timeout !== undefined && !(typeof timeout === "number" && timeout > 0))
    throw new TypeError("The timeout must be a positive number of milliseconds");
  if (signal !== undefined && !(signal instanceof AbortSignal))
    throw new TypeError("The signal must be an AbortSignal");
  return { device, scope, timeout, signal };
}

/**
 * @param {boolean} isAsync
 * @param {any} xs
 * @param {Function} callback
 * @param {Options} [options]
 */
function jobOver(isAsync, xs, callback, options) {
  const storage = storageOf(xs);
  if (!storage && !Array.isArray(xs) && !types.isTypedArray(xs)) {
    throw new TypeError("Expected an array, a typed array or a device array");
  }
  storage?.current();
  checkFunction(callback);
  const { device, scope, timeout, signal } = checkOptions(options);
  /** @type {unknown[]} */
  const args = [xs, withScope(callback, scope), xs.length];
  const limit = limitOf(timeout, signal);
  return { history: historyOf(callback), device, isAsync, args, limit, callback, scope };
}

/** @param {any} xs */
const isSubclassed = (xs) => !storageOf(xs) && !BUILT_IN_PATHS.has(xs.constructor);

/** @type {(done: any, rest: any, at: number) => unknown} */
function mergeMapped(done, rest, at) {
  for (let i = 0; i < at; i++) if (i in done) rest[i] = done[i];
  return rest;
}

/**
 * @param {"map" | "filter"} name
 * @param {import("./lane").Range["merge"]} merge
 * @returns {(isAsync: boolean, xs: any, callback: Function, options?: Options) => Steps}
 */
const collecting = (name, merge) =>
  function* (isAsync, xs, callback, options) {
    const job = jobOver(isAsync, xs, callback, options);
    if (isSubclassed(xs)) {
      return yield* runWhole({ ...job, args: [xs, name, job.args[1]] }, callMethod, undefined);
    }
    const storage = storageOf(xs);
    const range = { part: parts[name], from: 0, to: xs.length, merge };
    const result = yield* runRange(
      { ...job, keepsArrays: storage !== undefined, isIndexed: name === "map" },
      range,
    );
    if (Array.isArray(xs) || storageOf(result)) return result;
    const type = storage?.type ?? xs.constructor[Symbol.species];
    const typed = Array.isArray(result) ? new type(result) : result;
    return storage ? adopt(typed) : typed;
  };

/**
 * @param {"sum" | "min" | "max"} name
 * @param {number} state
 * @returns {(isAsync: boolean, xs: any, callback?: Function | Options, options?: Options) => Steps}
 */
const folding = (name, state) =>
  function* (isAsync, xs, callback = identity, options = undefined) {
    if (typeof callback === "object") [callback, options] = [identity, callback];
    const job = jobOver(isAsync, xs, callback, options);
    return yield* runRange(job, { part: parts[name], from: 0, to: xs.length, state });
  };

/**
 * `undefined` is an initial value only as the last argument, so that options can follow none.
 * @param {[unknown?, Options?]} rest
 */
const initialOf = (rest) => (rest.length === 1 || rest[0] !== undefined ? [rest[0]] : []);

const operations = {
  map: collecting("map", mergeMapped),
  filter: collecting("filter", (done, rest, at, count) => done.slice(0, count).concat(rest)),
  sum: folding("sum", 0),
  min: folding("min", Infinity),
  max: folding("max", -Infinity),

  /** @type {ReturnType<typeof folding>} */
  *avg(isAsync, xs, callback, options) {
    const length = xs?.length;
    return (yield* operations.sum(isAsync, xs, callback, options)) / length;
  },

  /** @type {(isAsync: boolean, xs: any, reducer: Function, ...rest: [unknown?, Options?]) => Steps} */
  *reduce(isAsync, xs, reducer, ...rest) {
    const job = jobOver(isAsync, xs, reducer, rest[1]);
    const range = { part: parts.reduce, from: 0, to: xs.length, state: rest[0] };
    if (initialOf(rest).length === 0) {
      if (storageOf(xs) && xs.length > 0)
        return yield* runRange(job, { ...range, part: parts.reduceFromFirst });
      while (range.from < range.to && !(range.from in xs)) range.from++;
      if (range.from === range.to)
        throw new TypeError("Reduce of empty array with no initial value");
      range.state = xs[range.from++];
    }
    return yield* runRange(job, range);
  },

  /** @type {(isAsync: boolean, xs: any, mapper: Function, reducer: Function, ...rest: [unknown?, Options?]) => Steps} */
  *mapReduce(isAsync, xs, mapper, reducer, ...rest) {
    const job = jobOver(isAsync, xs, mapper, rest[1]);
    checkFunction(reducer);
    job.args.push(withScope(reducer, rest[1]?.scope), initialOf(rest));
    return yield* runRange(job, { part: parts.mapReduce, from: 0, to: xs.length, state: [] });
  },
};

/** @param {Function} fn What is done once for a process or a text need not slow its first call. */
function prepareToCapture(fn) {
  const portable = hasAddon() && portableOrNot(sourceOf(fn));
  if (!portable || (!portable.hasLoop && !portable.mayCall)) return;
  getConnection();
  getEngine();
}

/**
 * @param {(steps: Steps) => unknown} finish
 * @param {boolean} isAsync
 * @param {Function} fn
 * @param {Options} [options]
 */
function auto(finish, isAsync, fn, options) {
  checkFunction(fn);
  const { device, scope, timeout, signal } = checkOptions(options);
  const history = historyOf(fn);
  if (device !== "v8") keepingLastMatch(() => prepareToCapture(fn));
  const { wrapper } = {
    /** @param {unknown[]} args */
    wrapper(...args) {
      const job = { history, device, isAsync, args, scope, limit: limitOf(timeout, signal) };
      return finish(runWhole(job, withScope(fn, scope), this));
    },
  };
  wrapped.set(wrapper, { fn, options });
  keptInV8.set(wrapper, "a function from `auto`");
  return wrapper;
}

/**
 * @param {Function} subject
 * @param {Options} [given]
 */
function explain(subject, given) {
  checkFunction(subject);
  const { fn, options = given } = wrapped.get(subject) ?? { fn: subject };
  const { scope } = checkOptions(options);
  const { last, obstacle, wanted } = historyOf(fn);
  if (last && last.device !== "v8") return last;
  if (!hasAddon()) return new Explanation("v8", NO_ADDON);
  return keepingLastMatch(() => {
    if (obstacle) return new Explanation("v8", withPlace(obstacle));
    const capture = new Capture({
      wanted,
      isThorough: false,
      allowanceMs: Infinity,
      searchMs: Infinity,
    });
    try {
      capture.capture([withScope(fn, scope)]);
      requireLikelyRun(capture);
    } catch (error) {
      return new Explanation("v8", withPlace(/** @type {Error} */ (error)));
    }
    const traps = [...capture.closures.values()].flatMap((it) => it.factory?.traps ?? []);
    const trap = traps.find((it) => !it.want);
    const unless = trap ? `, unless it reaches ${trap.what}` : "";
    return last ?? new Explanation(null, `nothing keeps it out of Lateral${unless}`);
  });
}

module.exports = {
  auto,
  checkFunction,
  checkOptions,
  explain,
  identity,
  initialOf,
  operations,
  wrapped,
};
