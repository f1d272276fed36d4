"use strict";
// Lateral sees a chunk as one short loop, and may judge it not worth splitting. A worker knows that
// more will follow. So if a long chunk runs on one core, it tries CPU lanes, and keeps the faster way.

const { LEAST_ITEMS, rateOf } = require("./sizing");

const LONG_MS = 100;
/** The slower way gets one chunk in so many, since items differ and a GPU may have opened. */
const CHUNKS_PER_TRIAL = 16;

class LaneTrial {
  #rates = { auto: 0, cpu: Infinity };
  #hasIdleCores = false;
  #chunks = 0;

  /** @param {number} count */
  deviceFor(count) {
    if (!this.#hasIdleCores || count < LEAST_ITEMS) return "auto";
    const isTrial = ++this.#chunks % CHUNKS_PER_TRIAL === 0;
    return this.#rates.cpu > this.#rates.auto !== isTrial ? "cpu" : "auto";
  }

  /**
   * @param {"auto" | "cpu"} device
   * @param {import("./sizing").Timing} timing
   * @param {import("../addon").LoopReport[]} loops
   */
  note(device, timing, loops) {
    if (timing.count < LEAST_ITEMS) return;
    this.#rates[device] = rateOf(timing);
    if (device !== "auto") return;
    const isSplit = loops.some(({ iterations: { serial, cpu, gpu } }) => cpu + gpu > serial);
    this.#hasIdleCores = !isSplit && timing.loopMs > LONG_MS;
  }
}

module.exports = { LaneTrial };
