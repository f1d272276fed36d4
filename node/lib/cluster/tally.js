"use strict";
// Adds up a call's replies, for `onProgress` and `explain`.

const { Explanation, loopsOf, mergeReports } = require("../reports");

class ClusterExplanation extends Explanation {
  /**
   * @param {import("../../index").Loop[]} loops
   * @param {import("../../cluster").WorkerShare[]} workers
   */
  constructor(loops, workers) {
    const device = loops.some((it) => it.iterations.gpu > 0) ? "gpu" : "cpu";
    const count = `${workers.length} ${workers.length === 1 ? "worker" : "workers"}`;
    super(device, `it was given to a cluster, where ${count} took part`, loops);
    this.workers = workers;
  }

  toString() {
    const lines = this.workers.map(
      ({ name, items, chunks, ms }) =>
        `\n  ${name}: ${items} items in ${chunks} chunks, ${(ms / 1000).toFixed(1)} s`,
    );
    return super.toString() + lines.join("");
  }
}

class Tally {
  /** How many items have their results. */
  done = 0;
  /** @type {import("../addon").Report} */
  #report = { adapter: null, gpu_bytes: 0, loops: [] };
  /** @type {Map<string, import("../../cluster").WorkerShare>} */
  #workers = new Map();

  /** @param {import("./validate").ReplyHeader} reply */
  add({ worker: name, timing, loops }) {
    const share = this.#workers.get(name) ?? { name, items: 0, chunks: 0, ms: 0 };
    this.#workers.set(name, share);
    this.done += timing.count;
    share.items += timing.count;
    share.chunks++;
    share.ms += timing.loopMs + timing.otherMs;
    this.#report = mergeReports(this.#report, { ...this.#report, loops });
  }

  explain() {
    return new ClusterExplanation(loopsOf(this.#report), [...this.#workers.values()]);
  }
}

module.exports = { Tally };
