// `util`.
"use strict";

const engine = require("./engine");
const { declareMissing, declareUnknown, requireType } = require("./errors");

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
declareUnknown(inspect, "util.inspect", "colors styles");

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

module.exports = {
  deprecate,
  format: engine.format,
  inherits,
  inspect,
  isArray: Array.isArray,
  isDeepStrictEqual: (a, b) => require("./deep-equal").isDeepStrictEqual(a, b),
  parseArgs: (config) => require("./parse-args").parseArgs(config),
  promisify,
  types: require("./util-types"),
  ...require("./text-codecs"),
};
// What the npm package needs in order to copy values, and to behave as the node around it does.
Object.defineProperty(module.exports, Symbol.for("lateral.embedding"), { value: engine.embedding });
declareMissing(
  module.exports,
  "util",
  `MIMEParams MIMEType aborted callbackify debug debuglog formatWithOptions getSystemErrorMap
  getSystemErrorName isBoolean isBuffer isDate isError isFunction isNull isNullOrUndefined isNumber
  isObject isPrimitive isRegExp isString isSymbol isUndefined log parseEnv
  stripVTControlCharacters styleText toUSVString`,
);
