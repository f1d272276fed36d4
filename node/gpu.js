"use strict";
// gpu.js's interface on Lateral. docs/gpu-js.md in Lateral's repository lists the differences.

const { fromJSON } = require("./lib/gpu/export");
const { combineKernels, createKernel } = require("./lib/gpu/kernel");
const { createPipeline } = require("./lib/gpu/pipeline");
const { V8_MODES } = require("./lib/gpu/runner");
const { readSource } = require("./lib/gpu/sources");
const { Input, Texture, input } = require("./lib/gpu/values");

/**
 * @typedef {import("./lib/gpu/sources").Code} Code
 * @typedef {Record<string, any>} Settings
 */

const OTHER_MODES = ["gpu", "async", "webgl", "webgl2", "headlessgl", "webgpu", "webasm"];

class GPU {
  /** Programs test this before they ask for the mode `gpu`, which here works without one. */
  static isGPUSupported = true;
  static isKernelMapSupported = true;
  static isSinglePrecisionSupported = true;
  static isCanvasSupported = false;
  static isOffscreenCanvasSupported = false;
  static isGPUHTMLImageArraySupported = false;
  static isHeadlessGLSupported = false;
  static isWebGLSupported = false;
  static isWebGL2Supported = false;
  static isWebGPUSupported = false;
  static isWebAssemblySupported = false;

  static async isWebGPUAvailable() {
    return false;
  }

  /** Programs ask this what the back end can do. */
  Kernel = {
    features: {
      isFloatRead: true,
      isIntegerDivisionAccurate: true,
      isTextureFloat: true,
      kernelMap: true,
      channelCount: 4,
      // Only memory limits an output. A square of this side takes a quarter of Lateral's heap.
      maxTextureSize: 16384,
    },
  };
  /** @type {{ destroy(): void }[]} */
  kernels = [];
  /** @type {{ destroy(): Promise<void> }[]} */
  #pipelines = [];
  injectedNative = "";

  /** @param {Settings} settings */
  constructor({ mode, device, canvas, context, functions = [], nativeFunctions = [] } = {}) {
    if (mode && !V8_MODES.includes(mode) && !OTHER_MODES.includes(mode)) {
      throw new TypeError(`There is no mode "${mode}"`);
    }
    this.mode = mode;
    this.device = device ?? (V8_MODES.includes(mode) ? "v8" : "auto");
    this.canvas = canvas;
    this.context = context;
    /** @type {unknown[]} */
    this.functions = [...functions];
    /** @type {unknown[]} */
    this.nativeFunctions = [...nativeFunctions];
  }

  /**
   * @param {Code} source
   * @param {Settings} settings
   * @param {[string, import("./lib/gpu/sources").Added][]} [mapped]
   */
  #create(source, settings, mapped) {
    if (typeof source !== "function" && typeof source !== "string") {
      throw new TypeError("A kernel must be a function, or its text");
    }
    const { mode, device, canvas, context, injectedNative } = this;
    const shared = { mode, device, canvas, context, injectedNative, asyncMode: mode === "async" };
    const functions = [...this.functions, ...(settings.functions ?? [])];
    const nativeFunctions = [...this.nativeFunctions, ...(settings.nativeFunctions ?? [])];
    const kernel = createKernel(
      source,
      { ...shared, ...settings, functions, nativeFunctions },
      mapped,
    );
    this.kernels.push(kernel);
    return kernel;
  }

  /**
   * @param {Code | object} source or what a kernel's `toJSON` gave
   * @param {Settings} settings
   */
  createKernel(source, settings = {}) {
    if (typeof source !== "object") return this.#create(source, settings);
    const saved = fromJSON(source);
    return this.#create(saved.source, { ...saved.settings, ...settings }, saved.mapped);
  }

  /**
   * @param {Record<string, Code> | Code[]} functions the last result of each is an output too
   * @param {Code} source
   * @param {Settings} settings
   */
  createKernelMap(functions, source, settings = {}) {
    const entries = Object.entries(functions);
    return this.#create(
      source,
      settings,
      entries.map(([key, code]) => [key, { source: code }]),
    );
  }

  /** @param {Function[]} kernels and then a function that calls them */
  combineKernels(...kernels) {
    const combiner = kernels.pop();
    if (typeof combiner !== "function") throw new TypeError("The last argument must be a function");
    return combineKernels(kernels, combiner);
  }

  /**
   * @param {Function} orchestrate runs once, and the kernels that it calls run on each call
   * @param {Settings} settings
   */
  createPipeline(orchestrate, { constants } = {}) {
    const pipeline = createPipeline(orchestrate, constants);
    this.#pipelines.push(pipeline);
    return pipeline;
  }

  /**
   * @param {Code} source
   * @param {{ name?: string }} settings
   */
  addFunction(source, { name } = {}) {
    return this.setFunctions([...this.functions, { name, source }]);
  }

  /**
   * @param {string} name
   * @param {string} source in JavaScript
   */
  addNativeFunction(name, source) {
    return this.setNativeFunctions([...this.nativeFunctions, { name, source }]);
  }

  /** @param {unknown[]} functions */
  setFunctions(functions) {
    return Object.assign(this, { functions });
  }

  /** @param {unknown[]} nativeFunctions */
  setNativeFunctions(nativeFunctions) {
    return Object.assign(this, { nativeFunctions });
  }

  /** @param {string} injectedNative declarations of functions, in JavaScript */
  injectNative(injectedNative) {
    return Object.assign(this, { injectedNative });
  }

  async destroy() {
    for (const kernel of this.kernels.splice(0)) kernel.destroy();
    await Promise.all(this.#pipelines.splice(0).map((pipeline) => pipeline.destroy()));
  }
}

/**
 * A copy of a function under another name, and without its closure.
 * @param {string} name
 * @param {Code} source
 * @returns {Function}
 */
function alias(name, source) {
  const { text, root } = readSource({ source }).parsed;
  const show = (/** @type {{ start: number, end: number }} */ node) =>
    text.slice(node.start, node.end);
  const body = root.expression ? `{ return (${show(root.body)}); }` : show(root.body);
  return new Function(`return function ${name}(${root.params.map(show)}) ${body}`)();
}

const utils = {
  /** @param {() => unknown} arrow gives a variable, whose name a minifier may have changed */
  getMinifySafeName(arrow) {
    const { body } = readSource({ source: arrow }).parsed.root;
    const { name } = body.type === "BlockStatement" ? Object(body.body[0]?.argument) : body;
    if (name === undefined) throw new TypeError("Expected a function such as `() => name`");
    return name;
  },
};

module.exports = { GPU, Input, Texture, alias, input, utils };
