"use strict";
// This thread's one engine, which starts when it is first needed.

const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { loadAddon } = require("./addon");
const { keysOfBuiltIns } = require("./capture/built-ins");
const { statistics } = require("./reports");

const GUEST_FILES = [
  "format",
  "encoder",
  "decoder",
  "call-decoder",
  "patterns",
  "restrictions",
  "guest",
];
const ITEMS_PER_CALL = 1000;
/** A call stops at once unless it is in the driver or a regular expression, and exit need not wait. */
const MOMENTS_AT_EXIT = 100;

/** @typedef {keyof typeof import("./graph/guest")} GuestFunction */

/** One script of the files in `graph/`, which leaves their exports in a global. */
function guestScript() {
  const files = GUEST_FILES.map((name) => {
    const text = readFileSync(join(__dirname, "graph", `${name}.js`), "utf8");
    return `define("./${name}", function (module, require) { ${text} });`;
  });
  return `const modules = (globalThis.$$modules = {});
    function define(name, body) {
      const module = {};
      body(module, (other) => modules[other] ?? require(other));
      modules[name] = module.exports;
    }
    ${files.join("\n")}`;
}

class Engine {
  #native = new (loadAddon().Engine)();
  /** @type {Map<string, number>} The value of each script, so that its code and history are kept. */
  #scripts = new Map();
  /** @type {number[]} */
  #unwanted = [];
  /** @type {{ run: import("./addon").Run, isAsync: boolean } | undefined} */
  #running;
  /** Whether the GPU has taken some of its data with it. Another engine then replaces it. */
  isLost = false;

  constructor() {
    this.evaluate("lateral-js", guestScript());
    this.restrict("matchKeys", keysOfBuiltIns());
  }

  /**
   * Waits for the call in progress, in JavaScript, where a worker can be terminated.
   * @param {import("./limit").Limit} [limit]
   */
  whenFree(limit) {
    // A blocking call is left running only when its caller was terminated, as by `vm`'s timeout.
    if (this.#running?.isAsync === false) this.#running.run.stop();
    while (this.#running && !this.#running.run.wait()) limit?.check();
    return this.#native;
  }

  /**
   * Makes a call on another thread. It yields promises only if `isAsync`.
   * @param {[device: string, fn: number, argument: number]} call
   * @param {boolean} isAsync
   * @param {import("./limit").Limit} [limit]
   * @returns {import("./schedule").Steps<import("./addon").Outcome>}
   */
  *run(call, isAsync, limit) {
    const run = this.whenFree(limit).start(...call);
    this.#running = { run, isAsync };
    while (!(isAsync ? yield run.waitAsync() : run.wait())) if (limit?.isOver()) run.stop();
    if (this.#running?.run === run) this.#running = undefined;
    return run.outcome();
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

  /**
   * @param {string} name
   * @param {string} text
   */
  evaluate(name, text) {
    let id = this.#scripts.get(text);
    if (id === undefined) this.#scripts.set(text, (id = this.whenFree().evaluate(name, text)));
    return id;
  }

  /**
   * Calls a function of `graph/restrictions.js`, unless it has been called in this way before.
   * @param {keyof typeof import("./graph/restrictions")} name
   * @param {unknown[]} args
   */
  restrict(name, ...args) {
    const call = `$$modules["./restrictions"].${name}(...${JSON.stringify(args)})`;
    this.evaluate("lateral-js", call);
  }

  /** @param {GuestFunction} name */
  guest(name) {
    return this.evaluate("lateral-js", `$$modules["./guest"].${name}`);
  }

  /**
   * @param {GuestFunction} name
   * @param {number[]} args
   */
  call(name, ...args) {
    return this.whenFree().call(this.guest(name), args);
  }

  /** @param {number[]} items */
  list(items) {
    const list = this.call("list", ...items.slice(0, ITEMS_PER_CALL));
    for (let at = ITEMS_PER_CALL; at < items.length; at += ITEMS_PER_CALL) {
      this.release([this.call("append", list, ...items.slice(at, at + ITEMS_PER_CALL))]);
    }
    return list;
  }

  /** @param {ArrayBufferView[]} parts typed arrays, which become one buffer */
  upload(parts) {
    for (const part of parts) statistics.bytesIn += part.byteLength;
    return this.whenFree().upload(parts);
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
    if (!this.#running) this.#native.release(this.#unwanted.splice(0));
  }
}

/** @type {Engine | undefined} */
let engine;

function getEngine() {
  if (!engine) process.once("exit", () => engine?.stopAtExit());
  if (!engine || engine.isLost) engine = new Engine();
  return engine;
}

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

module.exports = { Engine, despiteLoss, getEngine };
