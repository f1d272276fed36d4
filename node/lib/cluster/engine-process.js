"use strict";
// A worker keeps its engine in a process of its own. So the engine never has the password, cannot
// keep the worker from renewing its lock, and can be killed whatever it is doing.

const { fork } = require("node:child_process");
const { TICK_MS } = require("./protocol");

/** How long an engine may be silent. As it starts, a driver may take its time to list the GPUs. */
const SILENT_TICKS = { starting: 60_000 / TICK_MS, running: 10_000 / TICK_MS };
/** A chunk stops at once, unless it is in the driver or in a regular expression. */
const STOP_MS = 2000;

class EngineProcess {
  /** @type {string[]} The hashes of the closures that it has. */
  hashes = [];
  hasEnded = false;
  #child;
  /** @type {{ resolve: (message: any) => void, reject: (error: Error) => void } | undefined} */
  #waiter;
  #ticksLeft = SILENT_TICKS.starting;
  #cause = "";
  /** @type {NodeJS.Timeout | undefined} */
  #stopTimer;

  /**
   * @param {string} name the worker's
   * @param {number} maxMebibytes
   * @param {NodeJS.ProcessEnv} env
   */
  constructor(name, maxMebibytes, env) {
    this.#child = fork(require.resolve("./engine-main"), [name, String(maxMebibytes)], {
      env,
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    /** @type {Promise<{ cores: number, gpus: string[] }>} */
    this.devices = this.#nextMessage();
    this.devices.catch(() => {});
    const timer = setInterval(() => {
      if (--this.#ticksLeft < 0) this.kill("it was frozen");
    }, TICK_MS);
    this.#child.on("message", (message) => {
      this.#ticksLeft = SILENT_TICKS.running;
      if (message !== "alive") this.#waiter?.resolve(message);
    });
    this.#child.on("error", (error) => this.kill(error.message));
    this.#child.on("close", (status, signal) => {
      clearInterval(timer);
      this.hasEnded = true;
      this.#cause ||= signal ?? `status ${status}`;
      this.#waiter?.reject(this.#endError());
    });
  }

  #endError() {
    return new Error(`the engine ended: ${this.#cause}`);
  }

  /** @returns {Promise<any>} */
  #nextMessage() {
    return new Promise((resolve, reject) => (this.#waiter = { resolve, reject }));
  }

  /**
   * @param {Exclude<import("./engine-main").Order, "stop">} order
   * @returns {Promise<import("./engine-main").Answer>}
   */
  async run(order) {
    if (this.hasEnded) throw this.#endError();
    this.#child.send(order, () => {});
    const answer = await this.#nextMessage().finally(() => {
      clearTimeout(this.#stopTimer);
      this.#stopTimer = undefined;
    });
    this.hashes = answer.hashes;
    return answer;
  }

  /** Ends the chunk that it is on. */
  stop() {
    this.#child.send("stop", () => {});
    this.#stopTimer ??= setTimeout(() => this.kill("it did not stop"), STOP_MS);
  }

  /** @param {string} cause */
  kill(cause) {
    this.hasEnded = true;
    this.#cause ||= cause;
    this.#child.kill("SIGKILL");
  }
}

module.exports = { EngineProcess };
