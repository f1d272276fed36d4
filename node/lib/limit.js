"use strict";
// Ends a call at its `timeout` or `signal`, in Lateral or in V8.

const { Script, createContext } = require("node:vm");

/** The longest timeout that `vm` takes. */
const MAX_V8_MS = 2 ** 32 - 1;
const POLL_MS = 10;

/** @type {{ script: Script, context: import("node:vm").Context } | undefined} */
let runner;

/**
 * V8 skips `finally` blocks when it is stopped. Some versions of node use one to have new arrays
 * filled with zeros again after making a `Buffer`, and making another gets there.
 */
const recoverFromStop = () => void Buffer.allocUnsafeSlow(100);

/**
 * Only a script's timeout can stop V8 in the middle of a function.
 * @param {number} timeout
 * @param {() => unknown} work
 * @returns {{ value: unknown } | undefined} unless it was stopped
 */
function runFor(timeout, work) {
  const { script, context } = (runner ??= {
    script: new Script("work()"),
    context: createContext(),
  });
  let hasThrown = false;
  context.work = () => {
    try {
      return work();
    } catch (error) {
      hasThrown = true;
      throw error;
    }
  };
  try {
    return { value: script.runInContext(context, { timeout, displayErrors: false }) };
  } catch (error) {
    // The program's own scripts may time out too.
    if (hasThrown || Object(error).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    recoverFromStop();
    return undefined;
  } finally {
    context.work = undefined;
  }
}

class Limit {
  #timeout;
  #deadline;
  #signal;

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

  isOver() {
    return this.#signal?.aborted || performance.now() >= this.#deadline;
  }

  /**
   * Resolves with the promise, or as soon as the call should end.
   * @param {Promise<unknown>} promise
   */
  race(promise) {
    return new Promise((resolve) => {
      const end = () => resolve(clearInterval(timer));
      const timer = setInterval(() => this.isOver() && end(), POLL_MS);
      promise.then(end);
    });
  }

  /** @param {() => unknown} work */
  run(work) {
    const timeout = Math.ceil(this.check());
    if (timeout > MAX_V8_MS) return work();
    const done = runFor(timeout, work);
    if (done) return done.value;
    // V8's timer may be a little early, and nothing must take the call up again.
    this.#deadline = -Infinity;
    throw this.#timedOut();
  }
}

/** @type {(timeout?: number, signal?: AbortSignal) => Limit | undefined} */
const limitOf = (timeout, signal) =>
  timeout || signal ? new Limit(timeout ?? Infinity, signal) : undefined;

module.exports = { Limit, limitOf, recoverFromStop, runFor };
