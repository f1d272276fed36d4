"use strict";
// Runs a call in V8, in Lateral, or partly in each.

const { hasAddon } = require("./addon");
const { TooCostly } = require("./capture/capture");
const { getEngine, isEngineTaken, isEngineWarm } = require("./engine");
const { conclude, exchangeOf, giveUp, moveNow, noteV8, reasonToMove } = require("./job");
const { Lane, allowanceFor } = require("./lane");
const { runRangeLater } = require("./later");
const { race } = require("./race");
const { runWhole } = require("./whole");

/**
 * @template T
 * @typedef {import("./steps").Steps<T>} Steps
 */
/** @typedef {import("./job").Job} Job */

/** V8 runs a loop for this long before its speed is judged, since it starts slowly. */
const WARM_UP_MS = 5;
/** About what the capture of a small function takes, in a process that has made none or some. */
const CAPTURE_MS = { first: 40, later: 4 };
/** A capture that is nearly done is better finished than wasted. */
const OVERRUN = 1.5;
/** By then V8's pace is sure enough to allow for the reading of a library. */
const SURE_MS = 60;
/** The engine takes about this long to start, and a loop that is shorter does not wait for it. */
const START_MS = 150;

/** The attempts to hand over one blocking call's loop. */
class Attempts {
  /** What they have cost V8's thread. */
  wastedMs = 0;
  hasLost = false;
  #isClosed = false;

  /**
   * @param {Job} job
   * @param {Lane} lane
   * @param {import("./history").Timing} timing
   */
  constructor(job, lane, timing) {
    this.job = job;
    this.lane = lane;
    this.timing = timing;
    // A trial of V8 lasts long enough to be fair, and is still cheap beside the call.
    this.trialMs = Math.max(WARM_UP_MS, (timing.lateralMs ?? 0) / 10);
    this.isDue = timing.prefersLateral(this.trialMs);
    const isSlower = Number(timing.lateralMs) >= Number(timing.v8Ms);
    this.#isClosed = job.device !== "auto" || !hasAddon() || (isSlower && !this.isDue);
  }

  /** Whether to make one now. */
  isTime() {
    const { job, lane, timing } = this;
    if (this.#isClosed) return false;
    if (timing.hasLateralWon) {
      const isFair = lane.elapsedMs > this.trialMs;
      const shareLeft = lane.left / lane.count;
      const isFaster =
        this.isDue || (isFair && timing.favoursLateral(lane.pace * lane.count, shareLeft));
      return isFaster && !isEngineTaken();
    }
    if (lane.elapsedMs < (this.isDue ? 1 : WARM_UP_MS) || !lane.isWorthCopying() || isEngineTaken())
      return false;
    const captureMs =
      job.history.captureMs ?? (isEngineWarm() ? CAPTURE_MS.later : CAPTURE_MS.first);
    const allowanceMs = allowanceFor(lane.likelyMs(1)) - this.wastedMs;
    const isAffordable = lane.likelyMs(1) > 3 * captureMs && allowanceMs >= captureMs + lane.copyMs;
    // Many short calls add up to a try as well.
    if (!isAffordable && !(this.isDue && allowanceMs > 0 && lane.left > lane.count / 2))
      return false;
    if (!isEngineWarm()) {
      getEngine().warmUp();
      this.#isClosed = lane.remainingMs < START_MS;
    }
    const isSure =
      job.history.captureMs !== undefined ||
      lane.elapsedMs > Math.min(SURE_MS, lane.remainingMs / 20);
    return !this.#isClosed && isSure;
  }

  /** @returns {Steps<import("./job").Done | undefined>} */
  *make() {
    const { job, lane, timing } = this;
    const [start, v8Before, left] = [performance.now(), lane.elapsedMs, lane.left];
    const isTrusted = timing.hasLateralWon;
    const allowanceMs = isTrusted
      ? Infinity
      : allowanceFor(OVERRUN * (lane.elapsedMs + lane.likelyMs(0))) - this.wastedMs;
    let exchange;
    let isClosed = true;
    try {
      const keepsArrays = job.keepsArrays && left === lane.count;
      exchange = exchangeOf({ ...job, keepsArrays }, lane.rest(), { allowanceMs });
      // The next one will find the texts parsed.
      job.history.captureMs = (performance.now() - start) / 2;
      const reply = yield* race(exchange, lane, isTrusted ? timing.v8Ms : undefined);
      job.history.obstacle = undefined;
      if (!reply) return undefined;
      if (!isTrusted) timing.projectV8(lane.pace * lane.count);
      const done = yield* conclude(exchange, reply, () => timing.reason(true));
      if (exchange.rival?.keepsWork) lane.rest();
      timing.record(true, ((performance.now() - start) * lane.count) / left);
      return done;
    } catch (error) {
      if (error instanceof TooCostly) job.history.captureMs = (performance.now() - start) / 2;
      isClosed = !giveUp(job, error) && !(error instanceof TooCostly && !this.isDue);
      return undefined;
    } finally {
      exchange?.close();
      lane.resume();
      this.wastedMs += performance.now() - start - (lane.elapsedMs - v8Before);
      [this.#isClosed, this.hasLost] = [isClosed, true];
    }
  }
}

/**
 * V8 starts on the loop, unless Lateral is known to be faster. Lateral gets what is left as soon as
 * V8's pace says that the attempt is cheap beside the call.
 * @param {Job} job
 * @param {import("./lane").Range} range
 * @returns {Steps<any>}
 */
function* runRange(job, range) {
  const lane = new Lane(job, range);
  const timing = job.history.timing(Math.log2(lane.count + 1));
  const reason = reasonToMove(job);
  if (job.isAsync && job.device !== "v8") return yield* runRangeLater(job, lane, timing);
  if (reason !== undefined) {
    const start = performance.now();
    const done = yield* moveNow(job, lane.rest(), () => reason);
    if (done) timing.record(true, performance.now() - start);
    if (done) return done.value;
  }
  const attempts = reason === undefined ? new Attempts(job, lane, timing) : undefined;
  do {
    if (!attempts?.isTime()) lane.step();
    else {
      const done = yield* attempts.make();
      if (done) return lane.joinedWith(done.value);
    }
  } while (!lane.isDone);
  noteV8(job, timing, lane.elapsedMs, attempts?.hasLost ? attempts.wastedMs : undefined);
  return lane.state;
}

module.exports = { runRange, runWhole };
