"use strict";
// This thread's one engine, which starts when it is first needed.

const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { GUEST_FOLDER, loadAddon } = require("./addon");
const { ownersOf } = require("./capture/built-ins");
const { statistics } = require("./reports");

const GUEST_FILES = `format divergence tape weak attributes encoder properties
  state-reader decoder call-decoder session patterns
  restrictions rounding likeness guest`.split(/\s+/);
/** They need none of those files. */
const SMALL_FUNCTIONS = {
  copy: "(buffer) => buffer.slice(0)",
  next: "(parts) => parts.pop()",
};
/** A buffer of this size is copied twice, which spares node a wait for the engine. */
const MAX_STAGED_BYTES = 1 << 18;
/** A call stops at once unless it is in the driver or a regular expression, and exit need not wait. */
const MOMENTS_AT_EXIT = 100;

/** @type {(text: string) => import("./addon").Script} */
const ownScript = (text) => ({ name: "lateral-js", text });

/** @param {string[]} names of files in `graph/`, whose exports the script leaves in a global */
function guestScript(names) {
  const files = names.map((name) => {
    const text = readFileSync(join(GUEST_FOLDER, `${name}.js`), "utf8");
    return `define("./${name}", function (module, require) { ${text} });`;
  });
  return `const modules = (globalThis.$$modules ??= {});
    function define(name, body) {
      const module = {};
      body(module, (other) => modules[other] ?? require(other));
      modules[name] = module.exports;
    }
    ${files.join("\n")}`;
}

class Engine {
  #native;
  /** @type {Map<string, number>} The value of each script that is evaluated on node's thread. */
  #values = new Map();
  /** @type {string[]} What must be evaluated before the next call, on its thread. */
  #steps = [guestScript(GUEST_FILES)];
  /** @type {Set<string>} */
  #knownSteps = new Set();
  /** @type {number[]} */
  #unwanted = [];
  /** @type {{ run: import("./addon").Run, isAsync: boolean, earlier?: object } | undefined} */
  #running;
  /** @type {object | undefined} The promise form that has the engine, between its slices too. */
  holder;
  /** Whether it has been given its first steps, which take a tenth of a second. */
  isWarm = false;
  /** Whether the GPU has taken some of its data with it. Another engine then replaces it. */
  isLost = false;

  /**
   * @param {import("./graph/likeness").Owner[]} [owners] the built-ins of the node to be like
   * @param {number} [maxMebibytes] of live data
   */
  constructor(owners = ownersOf(), maxMebibytes = undefined) {
    this.#native = new (loadAddon().Engine)(maxMebibytes);
    this.setUp("likeness", "matchLanguage", owners);
    this.setUp("restrictions", "limitRevivers");
  }

  get isBusy() {
    if (this.#running?.run.hasEnded()) this.#running = undefined;
    return this.#running !== undefined;
  }

  /** Whether a promise form keeps it busy, for however long. */
  get isTaken() {
    return this.isBusy && this.#running?.isAsync === true;
  }

  /**
   * Waits for the call in progress, in JavaScript, where a worker can be terminated.
   * @param {import("./limit").Limit} [limit]
   */
  whenFree(limit) {
    // A blocking call is left running only when its caller was terminated, or has done without it.
    if (this.#running?.isAsync === false) this.#running.run.stop();
    while (this.#running && !this.#running.run.wait()) limit?.check();
    this.#running = undefined;
    if (this.#unwanted.length > 0) this.#native.release(this.#unwanted.splice(0));
    return this.#native;
  }

  /**
   * @param {import("./addon").Call} [call]
   * @param {boolean} [isAsync]
   */
  #start(call, isAsync = false) {
    // This one follows any that is left over, which is kept from being collected until then.
    const earlier = this.isBusy ? this.#running : undefined;
    if (earlier?.isAsync === false) earlier.run.stop();
    const run = this.#native.start(this.#steps.splice(0).map(ownScript), call);
    [this.#running, this.isWarm] = [{ run, isAsync, earlier }, true];
    return run;
  }

  /** Takes its first steps on another thread, if it has not. */
  warmUp() {
    if (!this.isWarm) this.#start();
  }

  /**
   * Starts a call of `serve` in a file of `graph/`, on another thread.
   * @param {string} device
   * @param {number} argument
   * @param {number[]} numbers
   * @param {import("./addon").Script[]} scripts
   * @param {boolean} [isAsync]
   * @param {string} [file]
   */
  serve(device, argument, numbers, scripts, isAsync, file = "guest") {
    const serve = ownScript(`$$modules["./${file}"].serve`);
    return this.#start({ device, function: serve, argument, numbers, scripts }, isAsync);
  }

  /** A driver may crash if the process ends under it. */
  stopAtExit() {
    const run = this.#running?.run;
    run?.stop();
    for (let left = MOMENTS_AT_EXIT; left > 0 && run?.wait() === false; left--);
  }

  /** After an error, says whether a lost GPU was its cause. */
  noticeLoss() {
    if (!this.isLost && this.whenFree().hasLostData()) {
      this.isLost = true;
      process.emitWarning("the GPU was lost; lateral-js computes again what it held");
    }
    return this.isLost;
  }

  /** @param {string} text */
  evaluate(text) {
    let id = this.#values.get(text);
    if (id === undefined) this.#values.set(text, (id = this.whenFree().evaluate(ownScript(text))));
    return id;
  }

  /**
   * Has a function of a file in `graph/` called before the next call, unless it has been already.
   * @param {string} file
   * @param {string} [name] none, only to load the file
   * @param {unknown[]} args
   */
  setUp(file, name, ...args) {
    const step = `$$modules["./${file}"].${name}(...${JSON.stringify(args)})`;
    if (this.#knownSteps.has(step)) return;
    this.#knownSteps.add(step);
    this.#steps.push(name ? step : guestScript([file]));
  }

  /**
   * @param {keyof typeof SMALL_FUNCTIONS} name
   * @param {number[]} args
   */
  call(name, ...args) {
    return this.whenFree().call(this.evaluate(SMALL_FUNCTIONS[name]), args);
  }

  /** @param {number[]} items */
  list(items) {
    return this.#native.stageList(items);
  }

  /** @param {ArrayBufferView[]} parts typed arrays, which become one buffer */
  upload(parts) {
    const bytes = parts.reduce((sum, part) => sum + part.byteLength, 0);
    statistics.bytesIn += bytes;
    return bytes > MAX_STAGED_BYTES
      ? this.whenFree().upload(parts)
      : this.#native.stageBuffer(parts);
  }

  /** @param {number} id */
  download(id) {
    const { buffer } = this.whenFree().download(id);
    statistics.bytesOut += buffer.byteLength;
    return buffer;
  }

  /** @param {number[]} ids */
  release(ids) {
    for (const id of ids) this.#unwanted.push(id);
    if (!this.isBusy) this.whenFree();
  }
}

/** @type {Engine | undefined} */
let engine;

function getEngine() {
  if (!engine) process.once("exit", () => engine?.stopAtExit());
  if (!engine || engine.isLost) engine = new Engine();
  return engine;
}

const isEngineWarm = () => engine?.isWarm === true;
const isEngineTaken = () => engine?.isTaken === true;

/**
 * Does the work again, in a new engine, if the GPU is lost under it.
 * @template T
 * @param {(engine: Engine) => T} work
 */
function despiteLoss(work) {
  const first = getEngine();
  try {
    return work(first);
  } catch (error) {
    if (!first.noticeLoss()) throw error;
    return work(getEngine());
  }
}

module.exports = {
  Engine,
  GUEST_FILES,
  despiteLoss,
  getEngine,
  guestScript,
  isEngineTaken,
  isEngineWarm,
};
