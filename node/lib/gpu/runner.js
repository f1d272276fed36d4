"use strict";
// Runs a kernel's program on each call, and keeps what lasts from one call to the next.

const { Rows, adopt, storageOf } = require("../device-array");
const { historyOf } = require("../history");
const { checkOptions, wrapped } = require("../operations");
const { runRange } = require("../schedule");
const { pass } = require("./passing");
const { writeProgram } = require("./program");
const { refuseOuterDraws, streamOf } = require("./random");
const { Sample } = require("./sample");
const { Sources, declaredIn } = require("./sources");
const { Texture, flipRows, nest, product, textureInV8 } = require("./values");

/**
 * @typedef {import("./sources").Added} Added
 * @typedef {import("../schedule").Steps<any>} Steps
 * @typedef {object} Call
 * @property {unknown[]} args
 * @property {number[]} output
 * @property {Record<string, unknown>} constants
 * @property {boolean} isAsync
 * @property {boolean} keepsArrays
 */

/** The modes in which gpu.js runs plain JavaScript, and has no textures. */
const V8_MODES = ["cpu", "dev"];

/** @type {(added: any) => Added} */
const toAdded = (added) =>
  typeof added === "object" ? { ...added, slot: undefined } : { source: added };

class Runner {
  /** @type {Sources | undefined} */
  #sources;
  /** @type {Map<string, import("./sources").Port[]>} */
  #ports = new Map();
  /** @type {Map<string, { part: Function, history: import("../history").History }>} */
  #programs = new Map();
  /** @type {import("./passing").Spare[]} */
  #spares = [];
  /** @type {Texture[]} What the next call writes over, unless the kernel is immutable. */
  #textures = [];
  /** @type {{ bytes: any, output: number[] } | undefined} The bytes may be a device array. */
  #picture;
  /** @type {Texture[] | undefined} The textures made so far, while `combineKernels` has it. */
  combined;
  /** How many calls there have been since the seed was set. */
  seededCalls = 0;

  /**
   * @param {any} kernel
   * @param {[string, Added][] | undefined} mapped the other outputs of a kernel map, by key
   */
  constructor(kernel, mapped) {
    this.kernel = kernel;
    this.mapped = mapped;
    this.widths = [0, ...(mapped ?? []).map(() => 0)];
  }

  get isBuilt() {
    return this.#sources !== undefined;
  }

  /** The functions that the kernel has been given, apart from those of a kernel map. */
  added() {
    const { functions, nativeFunctions, injectedNative } = this.kernel;
    return [...[...functions, ...nativeFunctions].map(toAdded), ...declaredIn(injectedNative)];
  }

  forgetCode() {
    this.#sources = undefined;
    this.#ports.clear();
    this.#programs.clear();
  }

  sources() {
    return (this.#sources ??= new Sources(this.kernel.source, [
      ...this.added(),
      ...(this.mapped ?? []).map(([, added], i) => ({ ...added, slot: i + 1 })),
    ]));
  }

  /** Throws what is wrong with the kernel's settings or its code. */
  build() {
    const { output, graphical, pipeline, mode } = this.kernel;
    if (!output) throw new TypeError("The kernel needs an output size");
    if (graphical && output.length !== 2) {
      throw new Error("Output must have 2 dimensions on graphical mode");
    }
    if (graphical && pipeline && V8_MODES.includes(mode)) {
      throw new TypeError(`A graphical kernel cannot be a pipeline in the mode "${mode}"`);
    }
    this.sources();
  }

  /**
   * @param {unknown[]} args
   * @param {boolean} isAsync
   * @returns {Steps}
   */
  *call(args, isAsync, combined = this.combined) {
    this.build();
    const { output, graphical, pipeline, immutable, mode } = this.kernel;
    const constants = this.kernel.constants ?? {};
    const isTexture = Boolean(pipeline) || (combined !== undefined && !graphical);
    const keepsArrays = isTexture && (combined !== undefined || !V8_MODES.includes(mode));
    const arrays = yield* this.compute({ args, output, constants, isAsync, keepsArrays });
    if (graphical && !isTexture) return this.paint(arrays[0], output);
    const results = arrays.map((array, slot) => {
      const shape = this.#shape(output, slot);
      if (!isTexture) return nest(array, shape);
      const earlier = immutable || combined ? undefined : this.#textures[slot];
      const texture = keepsArrays
        ? this.textureOf(array, output, slot)
        : textureInV8(array, output, shape, earlier);
      combined?.push(texture);
      if (immutable || combined) return texture;
      earlier?.delete();
      return (this.#textures[slot] = keepsArrays
        ? Object.assign(earlier ?? texture, texture)
        : texture);
    });
    if (graphical) this.paint(results[0].array, output);
    return this.gather(results);
  }

  /** @type {(output: number[], slot: number) => number[]} */
  #shape = (output, slot) => [
    ...output.toReversed(),
    ...(this.widths[slot] ? [this.widths[slot]] : []),
  ];

  /**
   * @param {any} array one that `compute` has just given
   * @param {number[]} output
   * @param {number} slot
   */
  textureOf(array, output, slot) {
    const kept = storageOf(array) ? array : adopt(array);
    if (this.kernel.graphical && slot === 0)
      return new Texture(kept, output, output.toReversed(), true);
    return new Texture(kept, output, this.#shape(output, slot));
  }

  /**
   * What a call gives: its result, or for a kernel map an object of them all.
   * @param {unknown[]} results
   */
  gather([result, ...others]) {
    if (!this.mapped) return result;
    return { result, ...Object.fromEntries(this.mapped.map(([key], i) => [key, others[i]])) };
  }

  /**
   * Gives a flat array for each output. It starts again when it learns the width of one.
   * @param {Call} call
   * @returns {import("../schedule").Steps<any[]>}
   */
  *compute(call) {
    const stream = streamOf(this.kernel.randomSeed, this.seededCalls++);
    const resized = new Set();
    for (;;) {
      try {
        return yield* this.#run(call, stream);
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
   * @param {Call} call
   * @param {number[] | undefined} stream
   */
  *#run({ args, output, constants, isAsync, keepsArrays }, stream) {
    const { graphical, pipeline, mode } = this.kernel;
    const { device } = checkOptions({ device: this.kernel.device });
    const sources = this.sources();
    const portsKey = JSON.stringify([args.length, Object.keys(constants)]);
    const ports = this.#ports.get(portsKey) ?? sources.ports(args.length, Object.keys(constants));
    this.#ports.set(portsKey, ports);

    /** @type {Record<string, any>} */
    const holders = { argument: args, constant: constants, variable: sources.readVariables() };
    const values = ports.map(({ from, key }) => holders[from][key]);
    const writable = sources.mayWrite ? values.filter((_, i) => !ports[i].indexes) : [];
    const passed = values.map((value, i) =>
      value instanceof Sample
        ? value.pass(ports[i].indexes, writable.includes(value))
        : pass(value, ports[i].indexes, isAsync ? undefined : (this.#spares[i] ??= {})),
    );

    const { widths } = this;
    /** @type {import("./program").Layout} */
    const layout = {
      rank: output.length,
      widths,
      colour: graphical ? (mode === "cpu" ? "trunc" : "round") : undefined,
      forms: passed.map((it) => it.form),
      isSeeded: stream !== undefined,
    };
    const key = portsKey + JSON.stringify(layout);
    let program = this.#programs.get(key);
    if (!program) {
      if (stream) refuseOuterDraws(ports, passed);
      const part = writeProgram(sources, ports, layout);
      this.#programs.set(key, (program = { part, history: historyOf(part) }));
    }
    const { part, history } = program;
    wrapped.set(this.kernel, { fn: part });

    const [width, height = 1, depth = 1] = output;
    const inputs = [width, height, depth, stream];
    for (const { data, shape } of passed) inputs.push(data, shape);
    const isFrame = graphical && !pipeline;
    const job = { history, device, isAsync, keepsArrays, isFrame, args: inputs };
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
   * @param {unknown} bytes
   * @param {number[]} output
   */
  paint(bytes, output) {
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
    const { bytes: kept, output } = this.#picture;
    const bytes = storageOf(kept) ? kept.download() : kept;
    if (isBottomFirst) return bytes === kept ? bytes.slice() : bytes;
    return flipRows(bytes, output[0]);
  }

  destroy() {
    for (const texture of this.#textures.splice(0)) texture.delete();
    this.#spares = [];
  }
}

module.exports = { Runner, V8_MODES };
