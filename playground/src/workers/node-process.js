// Gives a script under Compare node's `process` and timers, and finds out when it has ended.

import { inspect } from "node-inspect-extracted";

// These are taken before the worker's globals are removed.
const { setTimeout, setInterval, clearTimeout } = globalThis;

/** `process.exit` throws this to leave the script. */
const EXIT = Symbol("exit");

export class Process {
  hasEnded = false;
  #print;
  #onEnd;
  #timers = new Set();
  /** @type {Function[]} */
  #exitListeners = [];

  /**
   * @param {string[]} argv
   * @param {(descriptor: number, data: string | Uint8Array) => void} print
   * @param {(status: number) => void} onEnd
   */
  constructor(argv, print, onEnd) {
    this.#print = print;
    this.#onEnd = onEnd;
    /** @param {number} descriptor */
    const stream = (descriptor) => ({
      write: (/** @type {string | Uint8Array} */ data) => (print(descriptor, data), true),
    });
    const clear = (/** @type {number} */ timer) => {
      clearTimeout(timer);
      this.#timers.delete(timer);
    };
    this.globals = {
      process: {
        argv,
        env: {},
        /** @type {number | undefined} */
        exitCode: undefined,
        stdout: stream(1),
        stderr: stream(2),
        cwd: () => "/",
        hrtime: Object.assign(hrtime, { bigint: () => BigInt(nanoseconds()) }),
        /** @type {(callback: Function, ...args: unknown[]) => void} */
        nextTick: (callback, ...args) => queueMicrotask(() => callback(...args)),
        /** @type {(event: string, listener: Function) => unknown} */
        on: (event, listener) => event === "exit" && this.#exitListeners.push(listener),
        exit: (/** @type {number | undefined} */ status) => {
          this.#end(status);
          throw EXIT;
        },
      },
      setTimeout: this.#schedule.bind(this, false),
      setInterval: this.#schedule.bind(this, true),
      /** @type {(callback: Function, ...args: unknown[]) => unknown} */
      setImmediate: (callback, ...args) => this.#schedule(false, callback, 0, ...args),
      clearTimeout: clear,
      clearInterval: clear,
      clearImmediate: clear,
    };
  }

  /** @type {(repeats: boolean, callback: Function, delay?: number, ...args: unknown[]) => unknown} */
  #schedule(repeats, callback, delay, ...args) {
    const timer = (repeats ? setInterval : setTimeout)(() => {
      if (!repeats) this.#timers.delete(timer);
      this.run(() => callback(...args));
    }, delay);
    this.#timers.add(timer);
    return timer;
  }

  /** @param {() => void} task the script, or one of its callbacks */
  run(task) {
    try {
      task();
    } catch (error) {
      this.fail(error);
    }
    // The browser reports an unhandled rejection in a task of its own, which comes before the second.
    const endIfIdle = () => this.#timers.size === 0 && this.#end();
    setTimeout(() => this.#timers.size === 0 && setTimeout(endIfIdle));
  }

  /** @param {unknown} error */
  fail(error) {
    if (error === EXIT) return;
    this.#print(2, `Uncaught ${error instanceof Error ? error : inspect(error)}\n`);
    this.#end(1);
  }

  /** @param {number} [status] */
  #end(status = this.globals.process.exitCode ?? 0) {
    for (const listener of this.#exitListeners.splice(0)) listener(status);
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.#timers.forEach((timer) => clearTimeout(timer));
    this.#onEnd(Number(status));
  }
}

const nanoseconds = () => Math.round(performance.now() * 1e6);

/** @param {number[]} since */
function hrtime([seconds, rest] = [0, 0]) {
  const elapsed = nanoseconds() - seconds * 1e9 - rest;
  return [Math.floor(elapsed / 1e9), elapsed % 1e9];
}
