"use strict";
// Lateral takes the rest of a loop a slice at a time, and is dropped as soon as it falls behind. V8
// goes on with the same items meanwhile, so a loss costs little more than the copy.

const os = require("node:os");
const { forProgram, waitAMoment } = require("./job");
const { nextTurn } = require("./steps");

/** The first slice pays for copying and compiling. The second shows Lateral's own pace. */
const SLICE_ENDS = [1 / 8, 3 / 8, 1];
/** Shorter slices would be too short to split, or to time. */
const LEAST_SLICED = { items: 512, ms: 100 };
/** The share of V8's time that the first slice may take, while V8 works and while it waits. */
const FIRST_SLICE_SHARE = { beside: 0.55, alone: 0.125 };
/** With fewer, Lateral's lanes hold V8 up. It is dropped once that has cost this share. */
const FEW_CORES = 4;
const MAX_DELAY_SHARE = 0.08;

class Race {
  /** Whether V8 waits, since Lateral has shown that it is ahead. */
  #isV8Resting = false;
  #hasFewCores = os.availableParallelism() < FEW_CORES;

  /**
   * @param {import("./exchange").Exchange} exchange
   * @param {import("./lane").Pacer} pacer
   * @param {boolean} hasRival whether V8 may go on meanwhile
   */
  constructor(exchange, pacer, hasRival) {
    this.exchange = exchange;
    this.pacer = pacer;
    this.hasRival = hasRival;
    this.start = { at: pacer.at, pace: pacer.pace, elapsedMs: pacer.elapsedMs };
  }

  /** @returns {import("./steps").Steps<void>} */
  *#passAMoment() {
    const { exchange, pacer } = this;
    if (!this.hasRival || this.#isV8Resting || pacer.isLame) return yield* waitAMoment(exchange);
    forProgram(() => pacer.step());
    if (exchange.job.isAsync) yield nextTurn();
    exchange.job.limit?.check();
  }

  #isV8HeldUp() {
    const { at, pace, elapsedMs } = this.start;
    const delayMs = this.pacer.elapsedMs - elapsedMs - (this.pacer.at - at) * pace;
    return this.#hasFewCores && delayMs > MAX_DELAY_SHARE * pace * (this.pacer.to - at);
  }

  /**
   * @param {number} end
   * @param {() => number} deadlineMs which follows V8's pace
   * @returns {import("./steps").Steps<number | undefined>} its time, unless it was dropped
   */
  *#runSlice(end, deadlineMs) {
    const { exchange, pacer } = this;
    while (!exchange.canStart) {
      yield* this.#passAMoment();
      if (pacer.isDone) return undefined;
    }
    exchange.start(end);
    const start = performance.now();
    while (!exchange.run?.hasEnded()) {
      const isLate = !pacer.isLame && performance.now() - start > deadlineMs();
      if (isLate && this.#isV8Resting) this.#isV8Resting = false;
      else if (isLate || pacer.isDone || this.#isV8HeldUp()) return undefined;
      yield* this.#passAMoment();
    }
    return performance.now() - start;
  }

  /**
   * @param {number} from where Lateral starts
   * @param {number} [trustedMs] how long Lateral may take with no trial, since it has won before
   * @returns {import("./steps").Steps<import("./reply").Reply | undefined>}
   */
  *run(from, trustedMs) {
    const { exchange, pacer } = this;
    const count = pacer.to - from;
    const isSliced =
      !trustedMs && count >= LEAST_SLICED.items && pacer.remainingMs >= LEAST_SLICED.ms;
    const shares = isSliced ? SLICE_ENDS : [1];
    let at = from;
    for (const [number, share] of shares.entries()) {
      const end = from + Math.ceil(share * count);
      const firstShare = this.hasRival ? FIRST_SLICE_SHARE.beside : FIRST_SLICE_SHARE.alone;
      const items = isSliced && number === 0 ? firstShare * count : end - at;
      const ms = yield* this.#runSlice(end, () => trustedMs ?? items * pacer.pace);
      if (ms === undefined) return undefined;
      const reply = exchange.collect();
      if (reply) return reply;
      if (number > 0) {
        const remainingMs = (ms / (end - at)) * (pacer.to - end);
        if (!pacer.isLame && remainingMs > pacer.remainingMs) return undefined;
        this.#isV8Resting = this.#hasFewCores || exchange.job.isAsync;
      }
      at = end;
    }
    return undefined;
  }
}

/**
 * For a blocking call.
 * @param {import("./exchange").Exchange} exchange
 * @param {import("./lane").Lane} lane
 * @param {number} [trustedMs]
 * @returns {import("./steps").Steps<import("./reply").Reply | undefined>} unless V8 is faster
 */
function race(exchange, lane, trustedMs) {
  const hasRival = trustedMs === undefined && exchange.admitRival();
  return new Race(exchange, lane, hasRival).run(lane.at, trustedMs);
}

module.exports = { Race, race };
