"use strict";
// gpu.js's interface on Lateral. docs/gpu-js.md in Lateral's repository lists the differences.

const { combineKernels, createKernel } = require("./lib/gpu/kernel");
const { readSource } = require("./lib/gpu/sources");
const { Input, Texture } = require("./lib/gpu/values");

/**
 * @typedef {import("./lib/gpu/sources").Code} Code
 * @typedef {Record<string, any>} Settings
 */

/** The modes in which gpu.js runs plain JavaScript. */
const V8_MODES = ["cpu", "dev"];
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

  /** @type {{ destroy(): void }[]} */
  kernels = [];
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
   * @param {Code} source
   * @param {Settings} settings
   */
  createKernel(source, settings = {}) {
    return this.#create(source, settings);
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
  }
}

/** @type {(value: ArrayLike<number>, size: import("./gpu").Size) => Input} */
const input = (value, size) => new Input(value, size);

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

module.exports = { GPU, Input, Texture, alias, input };
