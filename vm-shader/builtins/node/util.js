// `util`.
"use strict";

const engine = require("./engine");
const { declareMissing, declareUnknown, newCoded, requireType } = require("./errors");

const CUSTOM_PROMISE = Symbol.for("nodejs.util.promisify.custom");

// The older form has three arguments in place of the options.
function inspect(value, options, depth, colors) {
  const isOlderForm = typeof options === "boolean" || depth !== undefined;
  return engine.inspect(value, isOlderForm ? { showHidden: options, depth, colors } : options);
}
inspect.custom = Symbol.for("nodejs.util.inspect.custom");

const defaultOptions = Object.seal({
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
});
Object.defineProperty(inspect, "defaultOptions", {
  get() {
    engine.useViewOptions(defaultOptions);
    return defaultOptions;
  },
  set(options) {
    Object.assign(inspect.defaultOptions, options);
  },
});
engine.defineLazy(inspect, "colors", () => require("./util-text").colors);
declareUnknown(inspect, "util.inspect", "styles");

function promisify(original) {
  requireType(original, "original", "function");
  if (original === setTimeout) return require("./timers-promises").setTimeout;
  if (original === setImmediate) return require("./timers-promises").setImmediate;
  if (original[CUSTOM_PROMISE]) return original[CUSTOM_PROMISE];
  function promisified(...values) {
    return new Promise((resolve, reject) => {
      original.call(this, ...values, (error, result) => (error ? reject(error) : resolve(result)));
    });
  }
  Object.defineProperty(promisified, CUSTOM_PROMISE, { value: promisified, configurable: true });
  return Object.defineProperties(promisified, Object.getOwnPropertyDescriptors(original));
}
promisify.custom = CUSTOM_PROMISE;

function callbackify(original) {
  requireType(original, "original", "function");
  return function (...values) {
    const callback = requireType(values.pop(), "last argument", "function").bind(this);
    const falsy = (reason) =>
      Object.assign(
        newCoded(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"),
        { reason },
      );
    original.apply(this, values).then(
      (result) => engine.nextTick(callback, null, result),
      (reason) => engine.nextTick(callback, reason || falsy(reason)),
    );
  };
}

function inherits(child, parent) {
  Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

const warnedCodes = new Set();

function deprecate(original, message, code) {
  let hasWarned = false;
  function deprecated(...values) {
    if (!hasWarned && !warnedCodes.has(code)) {
      hasWarned = true;
      if (code !== undefined) warnedCodes.add(code);
      process.emitWarning(message, "DeprecationWarning", code);
    }
    if (new.target) return Reflect.construct(original, values, new.target);
    return original.apply(this, values);
  }
  deprecated.prototype = original.prototype;
  return deprecated;
}

const ofText =
  (name) =>
  (...values) =>
    require("./util-text")[name](...values);
const types = require("./util-types");

module.exports = {
  _extend: (target, source) => Object.assign(target, typeof source === "object" ? source : null),
  callbackify,
  debug: ofText("debuglog"),
  debuglog: ofText("debuglog"),
  deprecate,
  format: engine.format,
  formatWithOptions: engine.formatWithOptions,
  inherits,
  inspect,
  isArray: Array.isArray,
  isBuffer: (value) => require("./buffer").Buffer.isBuffer(value),
  isDate: types.isDate,
  isError: (value) => types.isNativeError(value) || value instanceof Error,
  isNull: (value) => value === null,
  isNullOrUndefined: (value) => value === null || value === undefined,
  isObject: (value) => typeof value === "object" && value !== null,
  isPrimitive: (value) => Object(value) !== value,
  isRegExp: types.isRegExp,
  isDeepStrictEqual: (a, b) => require("./deep-equal").isDeepStrictEqual(a, b),
  parseArgs: (config) => require("./parse-args").parseArgs(config),
  promisify,
  stripVTControlCharacters: ofText("stripVTControlCharacters"),
  styleText: ofText("styleText"),
  toUSVString: (text) => `${text}`.toWellFormed(),
  types,
  ...require("./text-codecs"),
};
for (const type of ["Boolean", "Function", "Number", "String", "Symbol", "Undefined"]) {
  module.exports["is" + type] = (value) => typeof value === type.toLowerCase();
}
// What the npm package needs in order to copy values, and to behave as the node around it does.
Object.defineProperty(module.exports, Symbol.for("lateral.embedding"), { value: engine.embedding });
declareMissing(
  module.exports,
  "util",
  "MIMEParams MIMEType aborted getSystemErrorMap getSystemErrorName log parseEnv",
);
