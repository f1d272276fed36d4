"use strict";
// Ends a call at its `timeout` or `signal`, in Lateral or in V8.

const { Script, createContext } = require("node:vm");
const { loadAddon } = require("./addon");

/** The longest timeout that `vm` takes. */
const MAX_V8_MS = 2 ** 32 - 1;

/** @type {{ script: Script, context: import("node:vm").Context } | undefined} */
let runner;

class Limit {
  #timeout;
  #deadline;
  #signal;
  #abort = () => {};

  /**
   * @param {number} timeout
   * @param {AbortSignal} [signal]
   */
  constructor(timeout, signal) {
    this.#timeout = timeout;
    this.#deadline = performance.now() + timeout;
    this.#signal = signal;
  }

  #timedOut() {
    const error = new RangeError(`The call took more than ${this.#timeout} ms`);
    return Object.assign(error, { code: "ERR_LATERAL_TIMEOUT" });
  }

  /** Throws if the call should end. Otherwise gives the milliseconds that it has left. */
  check() {
    this.#signal?.throwIfAborted();
    const left = this.#deadline - performance.now();
    if (left <= 0) throw this.#timedOut();
    return left;
  }

  /** Gives what stops the call in Lateral, until `unwatch`. */
  watch() {
    const native = new (loadAddon().Limit)(this.check());
    this.#abort = () => native.abort();
    this.#signal?.addEventListener("abort", this.#abort);
    return native;
  }

  unwatch() {
    this.#signal?.removeEventListener("abort", this.#abort);
  }

  /**
   * Only a script's timeout can stop V8 in the middle of a function.
   * @param {() => unknown} work
   */
  run(work) {
    const timeout = Math.ceil(this.check());
    if (timeout > MAX_V8_MS) return work();
    const { script, context } = (runner ??= {
      script: new Script("work()"),
      context: createContext(),
    });
    context.work = work;
    try {
      return script.runInContext(context, { timeout, displayErrors: false });
    } catch (error) {
      throw Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? this.#timedOut() : error;
    } finally {
      context.work = undefined;
    }
  }
}

/** @type {(timeout?: number, signal?: AbortSignal) => Limit | undefined} */
const limitOf = (timeout, signal) =>
  timeout || signal ? new Limit(timeout ?? Infinity, signal) : undefined;

module.exports = { Limit, limitOf };
