"use strict";
// A kernel: a function that carries gpu.js's settings, and runs its program on each call.

const { Rows, adopt, storageOf } = require("../device-array");
const { historyOf } = require("../history");
const { checkOptions, wrapped } = require("../operations");
const { finish, finishAsync, runRange } = require("../schedule");
const { writeProgram } = require("./program");
const { Sources, declaredIn } = require("./sources");
const { Texture, listSize, nest, pass, product } = require("./values");

/**
 * @typedef {import("./sources").Added} Added
 * @typedef {import("../schedule").Steps<any>} Steps
 */

/** A change to one of these changes the functions that a kernel can call. */
const CODE_SETTINGS = ["functions", "nativeFunctions", "injectedNative"];
const SETTINGS = "constants pipeline immutable graphical canvas context asyncMode device".split(
  " ",
);
/** These tune the shaders that gpu.js writes. They are kept, and have no effect. */
const IDLE_SETTINGS = `argumentTypes constantTypes debug dynamicArguments dynamicOutput
  fixIntegerDivisionAccuracy loopMaxIterations optimizeFloatMemory precision returnType
  strictIntegers tactic useLegacyEncoder warnVarUsage`.split(/\s+/);

/** @type {(added: any) => Added} */
const toAdded = (added) =>
  typeof added === "object" ? { ...added, slot: undefined } : { source: added };

/** @type {WeakMap<Function, Runner>} */
const runners = new WeakMap();

class Runner {
  /** @type {Sources | undefined} */
  sources;
  /** @type {Map<string, import("./sources").Port[]>} */
  #ports = new Map();
  /** @type {Map<string, { part: Function, history: import("../history").History }>} */
  #programs = new Map();
  /** @type {import("./values").Spare[]} */
  #spares = [];
  /** @type {Texture[]} What the next call writes over, unless the kernel is immutable. */
  #textures = [];
  /** @type {{ bytes: any, output: number[] } | undefined} */
  #picture;
  /** @type {Texture[] | undefined} The textures made so far, while `combineKernels` has it. */
  combined;

  /**
   * @param {any} kernel
   * @param {[string, Added][] | undefined} mapped the other outputs of a kernel map, by key
   */
  constructor(kernel, mapped) {
    this.kernel = kernel;
    this.mapped = mapped;
    this.widths = [0, ...(mapped ?? []).map(() => 0)];
  }

  #readSources() {
    const { source, functions, nativeFunctions, injectedNative } = this.kernel;
    this.#ports.clear();
    this.#programs.clear();
    return new Sources(source, [
      ...[...functions, ...nativeFunctions].map(toAdded),
      ...declaredIn(injectedNative),
      ...(this.mapped ?? []).map(([, added], i) => ({ ...added, slot: i + 1 })),
    ]);
  }

  /**
   * @param {unknown[]} args
   * @param {boolean} isAsync
   * @returns {Steps}
   */
  *call(args, isAsync) {
    const { output, graphical, pipeline } = this.kernel;
    if (!output) throw new TypeError("The kernel needs an output size");
    if (graphical && output.length !== 2) {
      throw new Error("Output must have 2 dimensions on graphical mode");
    }
    if (graphical && pipeline) throw new TypeError("A graphical kernel cannot be a pipeline");
    const keepsArrays = !graphical && (pipeline || this.combined !== undefined);
    const resized = new Set();
    for (;;) {
      try {
        const arrays = yield* this.#run(args, isAsync, keepsArrays);
        if (graphical) return this.#paint(arrays[0], output);
        return this.#results(arrays, output, keepsArrays);
      } catch (error) {
        const { $$slot: slot, $$width: width } = Object(error);
        if (slot === undefined) throw error;
        if (resized.has(slot) || !Number.isInteger(width)) {
          throw new TypeError("A kernel must return numbers, or arrays that all have one length");
        }
        resized.add(slot);
        this.widths = this.widths.with(slot, width);
      }
    }
  }

  /**
   * @param {unknown[]} args
   * @param {boolean} isAsync
   * @param {boolean} keepsArrays
   */
  *#run(args, isAsync, keepsArrays) {
    const { output, graphical, mode } = this.kernel;
    const constants = this.kernel.constants ?? {};
    const { device } = checkOptions({ device: this.kernel.device });
    const sources = (this.sources ??= this.#readSources());
    const portsKey = JSON.stringify([args.length, Object.keys(constants)]);
    const ports = this.#ports.get(portsKey) ?? sources.ports(args.length, Object.keys(constants));
    this.#ports.set(portsKey, ports);

    const holders = { argument: args, constant: constants, variable: sources.readVariables() };
    const passed = ports.map(({ from, key, indexes }, i) =>
      pass(holders[from][key], indexes, isAsync ? undefined : (this.#spares[i] ??= {})),
    );

    const { widths } = this;
    /** @type {import("./program").Layout} */
    const layout = {
      rank: output.length,
      widths,
      colour: graphical ? (mode === "cpu" ? "trunc" : "round") : undefined,
      forms: passed.map((it) => it.form),
    };
    const key = portsKey + JSON.stringify(layout);
    let program = this.#programs.get(key);
    if (!program) {
      const part = writeProgram(sources, ports, layout);
      this.#programs.set(key, (program = { part, history: historyOf(part) }));
    }
    const { part, history } = program;
    wrapped.set(this.kernel, { fn: part });

    const [width, height = 1, depth = 1] = output;
    const inputs = [];
    for (const { data, shape } of passed) inputs.push(data, shape);
    const job = { history, device, isAsync, keepsArrays, args: [width, height, depth, ...inputs] };
    const to = product(output);
    /** @type {(done: Float32Array[], rest: Float32Array[], at: number) => unknown} */
    const merge = (done, rest, at) => {
      rest.forEach((array, i) => array.set(done[i].subarray(0, at * (array.length / to))));
      return rest;
    };
    try {
      return yield* runRange(job, { part, from: 0, to, merge });
    } finally {
      for (const { data } of passed) if (data instanceof Rows) data.replace();
    }
  }

  /**
   * @param {any[]} arrays
   * @param {number[]} output
   * @param {boolean} areTextures
   */
  #results(arrays, output, areTextures) {
    const [result, ...others] = arrays.map((array, slot) => {
      const shape = [...output.toReversed(), ...(this.widths[slot] ? [this.widths[slot]] : [])];
      if (!areTextures) return nest(array, shape);
      const texture = new Texture(storageOf(array) ? array : adopt(array), output, shape);
      this.combined?.push(texture);
      if (this.combined || this.kernel.immutable) return texture;
      this.#textures[slot]?.delete();
      return (this.#textures[slot] = Object.assign(this.#textures[slot] ?? texture, texture));
    });
    if (!this.mapped) return result;
    return { result, ...Object.fromEntries(this.mapped.map(([key], i) => [key, others[i]])) };
  }

  /**
   * @param {Uint8ClampedArray} bytes
   * @param {number[]} output
   */
  #paint(bytes, output) {
    this.#picture = { bytes, output };
    const { canvas } = this.kernel;
    const context = this.kernel.context ?? canvas?.getContext("2d");
    if (!context) return;
    const [width, height] = output;
    if (canvas) Object.assign(canvas, { width, height });
    const image = context.createImageData(width, height);
    image.data.set(this.pixels(false));
    context.putImageData(image, 0, 0);
  }

  /** @param {boolean} isBottomFirst */
  pixels(isBottomFirst) {
    if (!this.#picture) throw new TypeError("The kernel has not drawn anything");
    const { bytes, output } = this.#picture;
    if (isBottomFirst) return bytes.slice();
    const pixels = new Uint8ClampedArray(bytes.length);
    const rows = nest(bytes, [output[1], 4 * output[0]]).reverse();
    for (const [i, row] of rows.entries()) pixels.set(row, i * row.length);
    return pixels;
  }

  destroy() {
    for (const texture of this.#textures.splice(0)) texture.delete();
    this.#spares = [];
  }
}

/**
 * @param {import("./sources").Code} source
 * @param {Record<string, any>} settings
 * @param {[string, Added][]} [mapped]
 */
function createKernel(source, settings, mapped) {
  /** @type {any} */
  const kernel = (/** @type {unknown[]} */ ...args) =>
    kernel.asyncMode && !runner.combined ? kernel.exec(...args) : finish(runner.call(args, false));
  const runner = new Runner(kernel, mapped);
  runners.set(kernel, runner);
  wrapped.set(kernel, { fn: () => {} });

  for (const name of [...CODE_SETTINGS, ...SETTINGS, ...IDLE_SETTINGS]) {
    kernel[`set${name[0].toUpperCase()}${name.slice(1)}`] = (/** @type {unknown} */ value) => {
      if (CODE_SETTINGS.includes(name)) runner.sources = undefined;
      return Object.assign(kernel, { [name]: value });
    };
    if (name in settings) kernel[name] = settings[name];
  }
  Object.assign(kernel, {
    source,
    mode: settings.mode,
    setOutput: (/** @type {any} */ size) => Object.assign(kernel, { output: listSize(size) }),
    addFunction: (/** @type {unknown} */ fn) => kernel.setFunctions([...kernel.functions, fn]),
    exec: (/** @type {unknown[]} */ ...args) => finishAsync(runner.call(args, true)),
    getPixels: (flip = false) => runner.pixels(flip),
    destroy: () => runner.destroy(),
  });
  if (settings.randomSeed !== undefined) throw new TypeError("randomSeed is not supported");
  return settings.output ? kernel.setOutput(settings.output) : kernel;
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

module.exports = { combineKernels, createKernel };
