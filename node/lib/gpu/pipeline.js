"use strict";
// `createPipeline`. Its function runs once, with handles in place of values, and the kernels that
// it calls become the steps of a plan. Each call runs the steps, from device array to device array.

const { types } = require("node:util");
const { finishAsync } = require("../steps");
const { Sample } = require("./sample");

/**
 * @typedef {import("./runner").Runner} Runner
 * @typedef {import("./values").Texture} Texture
 * @typedef {number | Sample} Operand a value of the plan by its number, or one that is fixed
 * @typedef {object} Step
 * @property {Runner} runner
 * @property {Operand[]} args
 * @property {number[]} output
 * @property {Record<string, Sample>} constants
 * @property {number[]} results the numbers of the values that it makes
 */

/** @returns {never} */
function refuseRead() {
  throw new TypeError(
    "A pipeline's function cannot read its arguments or the results of its kernels. " +
      "It can only pass them to kernels, or return them",
  );
}

/** @type {ProxyHandler<object>} */
const UNREADABLE = Object.fromEntries(
  ["get", "set", "has", "ownKeys", "getPrototypeOf"].map((trap) => [trap, refuseRead]),
);

/** @type {Plan | undefined} */
let tracing;
/** The plan whose function is running now. Kernels add steps to it, and do not run. */
const activeTrace = () => tracing;

class Plan {
  /** @type {Step[]} */
  #steps = [];
  /** @type {Map<unknown, number>} The number of the value that each handle stands for. */
  #handles = new Map();
  /** @type {number[]} For each value, the last step that needs it. */
  #lastUses = [];
  /** @type {Map<unknown, Sample>} The latest sample of each fixed value. */
  #latest = new Map();
  /** @type {Set<Sample>} */
  #samples = new Set();
  #readResult;

  /**
   * @param {Function} orchestrate
   * @param {object} constants
   * @param {number} argumentCount
   */
  constructor(orchestrate, constants, argumentCount) {
    this.argumentCount = argumentCount;
    const args = Array.from({ length: argumentCount }, () => this.#newHandle());
    tracing = this;
    try {
      const result = orchestrate.apply({ constants }, args);
      if (Object(result) !== result) {
        throw new TypeError(
          "A pipeline must return a kernel's result, or an array or object of them",
        );
      }
      this.#readResult = this.#readerOf(result);
    } finally {
      tracing = undefined;
      this.#latest.clear();
    }
  }

  #newHandle() {
    const handle = new Proxy({}, UNREADABLE);
    this.#lastUses.push(this.#steps.length);
    this.#handles.set(handle, this.#handles.size);
    return handle;
  }

  /** @param {unknown} value */
  #sample(value) {
    let sample = this.#latest.get(value);
    if (!sample?.isCurrent(value)) this.#latest.set(value, (sample = new Sample(value)));
    this.#samples.add(sample);
    return sample;
  }

  /**
   * Adds a step, and gives handles for what the kernel would give.
   * @param {Runner} runner
   * @param {unknown[]} given
   */
  record(runner, given) {
    runner.build();
    const { output, graphical, constants } = runner.kernel;
    if (graphical) throw new TypeError("A graphical kernel cannot be a step of createPipeline");
    const args = given.map((value) => this.#handles.get(value) ?? this.#sample(value));
    for (const it of args) if (typeof it === "number") this.#lastUses[it] = this.#steps.length;
    const samples = Object.entries(constants ?? {}).map(([key, it]) => [key, this.#sample(it)]);
    const handles = runner.widths.map(() => this.#newHandle());
    const results = handles.map((handle) => Number(this.#handles.get(handle)));
    this.#steps.push({ runner, args, output, constants: Object.fromEntries(samples), results });
    return runner.gather(handles);
  }

  /**
   * @param {any} result
   * @returns {(values: (Sample | Texture)[]) => Promise<unknown>} gives it with arrays in place of handles
   */
  #readerOf(result) {
    const number = this.#handles.get(result);
    if (number !== undefined) {
      this.#lastUses[number] = Infinity;
      return async (values) => values[number].toArray();
    }
    if (Object(result) !== result) return async () => result;
    if (Array.isArray(result)) {
      const readers = result.map((it) => this.#readerOf(it));
      return (values) => Promise.all(readers.map((read) => read(values)));
    }
    const prototype = Object.getPrototypeOf(result);
    if (prototype !== null && Object.getPrototypeOf(prototype) !== null) {
      throw new TypeError("A pipeline can return its results only in arrays and plain objects");
    }
    const keys = Object.keys(result);
    const readAll = this.#readerOf(keys.map((key) => result[key]));
    return async (values) => {
      const arrays = /** @type {unknown[]} */ (await readAll(values));
      return Object.fromEntries(keys.map((key, i) => [key, arrays[i]]));
    };
  }

  /**
   * @param {Sample[]} samples the arguments, which it frees
   * @returns {import("../schedule").Steps<unknown>}
   */
  *run(samples) {
    /** @type {(Sample | Texture)[]} */
    const values = [...samples];
    try {
      for (const [at, { runner, output, constants, results, ...step }] of this.#steps.entries()) {
        const args = step.args.map((it) => (typeof it === "number" ? values[it] : it));
        const call = { args, output, constants, isAsync: true, keepsArrays: true };
        const arrays = yield* runner.compute(call);
        results.forEach((it, slot) => (values[it] = runner.textureOf(arrays[slot], output, slot)));
        for (const it of [...step.args, ...results]) {
          if (typeof it === "number" && this.#lastUses[it] === at) values[it].delete();
        }
      }
      return yield this.#readResult(values);
    } finally {
      for (const value of values) value.delete();
    }
  }

  delete() {
    for (const sample of this.#samples) sample.delete();
  }
}

/**
 * @param {Function} orchestrate
 * @param {object} constants
 */
function createPipeline(orchestrate, constants = {}) {
  if (typeof orchestrate !== "function") throw new TypeError("A pipeline must be a function");
  if (types.isAsyncFunction(orchestrate) || types.isGeneratorFunction(orchestrate)) {
    throw new TypeError("A pipeline's function cannot be async or a generator");
  }
  /** @type {Plan | undefined} */
  let plan;
  let isDestroyed = false;
  /** @type {Promise<unknown>} Settles after the latest call. */
  let queue = Promise.resolve();

  const retirePlan = () => {
    const old = plan;
    plan = undefined;
    return (queue = queue.then(() => old?.delete()));
  };

  /** @param {unknown[]} args */
  const start = async (args) => {
    if (isDestroyed) throw new TypeError("The pipeline has been destroyed");
    if (plan?.argumentCount !== args.length) retirePlan();
    const current = (plan ??= new Plan(orchestrate, constants, args.length));
    const samples = args.map((value) => new Sample(value));
    const result = queue.then(() => finishAsync(current.run(samples)));
    // The caller gets the error, and the next call goes ahead.
    queue = result.then(
      () => {},
      () => {},
    );
    return result;
  };

  const pipeline = (/** @type {unknown[]} */ ...args) => {
    if (tracing) throw new TypeError("A pipeline cannot call a pipeline");
    return start(args);
  };
  return Object.assign(pipeline, {
    executorKind: "generic",
    /** @type {(given: object) => unknown} */
    setConstants(given) {
      constants = given;
      retirePlan();
      return pipeline;
    },
    async destroy() {
      isDestroyed = true;
      await retirePlan();
    },
  });
}

module.exports = { activeTrace, createPipeline };
