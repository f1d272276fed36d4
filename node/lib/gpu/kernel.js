"use strict";
// A kernel: a function that carries gpu.js's settings and methods.

const { wrapped } = require("../operations");
const { finish, finishAsync } = require("../steps");
const { toJSON, toText } = require("./export");
const { activeTrace } = require("./pipeline");
const { Runner } = require("./runner");
const { readSource } = require("./sources");
const { Texture, listSize } = require("./values");

/** A change to one of these changes the functions that a kernel can call. */
const CODE_SETTINGS = ["functions", "nativeFunctions", "injectedNative"];
const SETTINGS = "constants pipeline immutable graphical canvas context asyncMode device".split(
  " ",
);
/** These tune the shaders that gpu.js writes. They are kept, and have no effect. */
const IDLE_SETTINGS = `constantTypes debug dynamicArguments dynamicOutput
  fixIntegerDivisionAccuracy loopMaxIterations optimizeFloatMemory poolSize precision returnType
  strictIntegers tactic useLegacyEncoder warnVarUsage`.split(/\s+/);

/** @type {WeakMap<Function, Runner>} */
const runners = new WeakMap();

/**
 * gpu.js lists the types by position, even if they were given by name.
 * @param {import("./sources").Code} source
 * @param {any} types
 */
function listTypes(source, types) {
  if (!types || Array.isArray(types)) return types;
  const { params } = readSource({ source }).parsed.root;
  return params.map((/** @type {{ name: string }} */ { name }) => types[name]);
}

/**
 * @param {import("./sources").Code} source
 * @param {Record<string, any>} settings
 * @param {[string, import("./sources").Added][]} [mapped]
 */
function createKernel(source, settings, mapped) {
  /** @type {(args: unknown[], isAsync: boolean) => unknown} */
  const call = (args, isAsync) =>
    activeTrace()?.record(runner, args) ??
    (isAsync ? finishAsync : finish)(runner.call(args, isAsync));
  /** @type {any} */
  const kernel = (/** @type {unknown[]} */ ...args) =>
    call(args, Boolean(kernel.asyncMode) && !runner.combined);
  const runner = new Runner(kernel, mapped);
  runners.set(kernel, runner);
  wrapped.set(kernel, { fn: () => {} });

  /** @type {(name: string, accept?: (value: any) => unknown) => void} */
  const addSetting = (name, accept = (value) => value) => {
    const set = (/** @type {unknown} */ value) => {
      if (CODE_SETTINGS.includes(name)) runner.forgetCode();
      return Object.assign(kernel, { [name]: accept(value) });
    };
    kernel[`set${name[0].toUpperCase()}${name.slice(1)}`] = set;
    if (settings[name] !== undefined && settings[name] !== null) set(settings[name]);
  };
  for (const name of [...CODE_SETTINGS, ...SETTINGS, ...IDLE_SETTINGS]) addSetting(name);
  addSetting("output", listSize);
  addSetting("argumentTypes", (types) => listTypes(source, types));
  addSetting("randomSeed", (seed) => {
    runner.seededCalls = 0;
    return seed;
  });
  Object.defineProperty(kernel, "built", { get: () => runner.isBuilt });
  return Object.assign(kernel, {
    source,
    mode: settings.mode,
    addFunction: (/** @type {unknown} */ fn) => kernel.setFunctions([...kernel.functions, fn]),
    build: () => runner.build(),
    exec: (/** @type {unknown[]} */ ...args) => call(args, true),
    getPixels: (flip = false) => runner.pixels(flip),
    toString: (/** @type {unknown[]} */ ...args) => toText(runner, args.length),
    toJSON: () => toJSON(runner),
    destroy: () => runner.destroy(),
  });
}

/**
 * @param {Function[]} kernels their results stay where they are while `combiner` runs
 * @param {Function} combiner
 */
function combineKernels(kernels, combiner) {
  const members = kernels.map((kernel) => runners.get(kernel));
  /** @type {(result: any) => unknown} */
  const read = (result) => {
    if (result instanceof Texture) return result.toArray();
    if (!(result?.result instanceof Texture)) return result;
    return Object.fromEntries(Object.entries(result).map(([key, it]) => [key, read(it)]));
  };
  const setCombined = (/** @type {Texture[] | undefined} */ textures) => {
    for (const runner of members) if (runner) runner.combined = textures;
  };
  return (/** @type {unknown[]} */ ...args) => {
    if (activeTrace()) return combiner(...args);
    /** @type {Texture[]} */
    const textures = [];
    setCombined(textures);
    try {
      return read(combiner(...args));
    } finally {
      setCombined(undefined);
      for (const texture of textures) texture.delete();
    }
  };
}

module.exports = { combineKernels, createKernel, runners };
