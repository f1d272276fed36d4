"use strict";
// What all the ways of making a call share: making it in V8, in Lateral alone, and giving that up.

const { NO_ADDON, hasAddon } = require("./addon");
const { withPlace } = require("./capture/reasons");
const { storageOf } = require("./device-array");
const { getEngine } = require("./engine");
const { Exchange } = require("./exchange");
const { Obstacle, Outcome } = require("./graph/format");
const { keepingLastMatch, oweLastMatch, stepsKeepingLastMatch } = require("./last-match");
const { Explanation, explainRun } = require("./reports");

/**
 * @template T
 * @typedef {import("./steps").Steps<T>} Steps
 */
/**
 * @typedef {object} Job
 * @property {import("./history").History} history
 * @property {import("../index").Device} device
 * @property {boolean} isAsync
 * @property {unknown[]} args
 * @property {Function} [callback] of `map` or its kin
 * @property {boolean} [isIndexed] whether its result is a list with one for each item
 * @property {import("./limit").Limit} [limit]
 * @property {boolean} [keepsArrays] whether new typed arrays may stay in Lateral, as device arrays
 * @property {boolean} [isFrame] whether its result is a picture that is only drawn
 * @property {import("../index").Options["scope"]} [scope]
 */
/** @typedef {[fn: Function, receiver: unknown, args: unknown[]]} Call */
/** @typedef {{ value: any, report?: import("./addon").Report }} Done with no report if V8 made it */

const FORCED = "the `device` option asks for it";
/** A capture spends at most about this long on functions that it may not need. */
const LONGEST_SEARCH_MS = 500;
const POLL_MS = 2;

/** Carries what the program must see past the code that handles obstacles. */
class Thrown {
  /** @param {unknown} value */
  constructor(value) {
    this.value = value;
  }
}

/**
 * @template T
 * @param {() => T} work whose errors are the program's
 */
function forProgram(work) {
  try {
    return work();
  } catch (error) {
    throw new Thrown(error);
  }
}

/**
 * @param {Job} job
 * @param {Call} call
 * @param {{ isThorough?: boolean, allowanceMs?: number }} appetite
 * @throws {Obstacle}
 */
function exchangeOf(job, call, { isThorough = job.isAsync, allowanceMs = Infinity } = {}) {
  if (!hasAddon()) throw new Obstacle(NO_ADDON);
  const searchMs = Math.min(LONGEST_SEARCH_MS, (2 * allowanceMs) / 3);
  return keepingLastMatch(() => new Exchange(job, call, { isThorough, allowanceMs, searchMs }));
}

/**
 * Throws what the program must see. Otherwise V8 makes the call, unless this gives true.
 * @param {Job} job
 * @param {any} error
 * @returns {boolean} whether another capture can get past it
 */
function giveUp({ device, history, isAsync, limit }, error) {
  if (error instanceof Thrown) throw error.value;
  limit?.check();
  if (history.learn(error) && !isAsync) return true;
  if (device === "auto") return false;
  const message = `Cannot run on the ${device.toUpperCase()}: ${keepingLastMatch(() => withPlace(error))}`;
  throw Object.assign(new Error(message), { code: "ERR_LATERAL_DEVICE" });
}

/**
 * Commits a reply.
 * @param {Exchange} exchange
 * @param {import("./reply").Reply} reply
 * @param {() => string} reason why the call has run where it has
 * @returns {Steps<Done>}
 */
function* conclude(exchange, reply, reason) {
  const { device, history } = exchange.job;
  const { value, commit } = yield* stepsKeepingLastMatch(exchange.receive(reply));
  if (reply.outcome === Outcome.THREW) {
    if (device !== "auto") throw new Thrown(value);
    // V8 gives the error its true stack, and leaves behind the writes that came before it.
    throw new Obstacle(`the call throws${value instanceof Error ? ` (${value.message})` : ""}`);
  }
  const { report } = reply;
  const why = device === "auto" ? reason() : FORCED;
  const explanation = report ? explainRun(report, why) : new Explanation("v8", why);
  if (device === "gpu" && explanation.device !== "gpu") {
    const blocked = explanation.loops.find((loop) => loop.reason)?.reason;
    throw new Obstacle(blocked ?? "the call has no loop of 64 or more iterations that can split");
  }
  const matcher =
    !exchange.pending && exchange.capture.uses.mayMatch() && exchange.request.detached();
  forProgram(() => keepingLastMatch(commit));
  if (matcher) oweLastMatch(matcher);
  if (report) history.obstacle = undefined;
  history.note(explanation);
  return { value, report };
}

/**
 * Waits a moment for Lateral's slice, or for its turn.
 * @param {Exchange} exchange
 * @returns {Steps<void>}
 */
function* waitAMoment({ job, run }) {
  if (job.isAsync) yield run?.waitAsync() ?? new Promise((resolve) => setTimeout(resolve, POLL_MS));
  else if (run) run.wait();
  else getEngine().whenFree(job.limit);
  job.limit?.check();
}

/**
 * Has Lateral make all of a call, again if the GPU is lost under it.
 * @param {Exchange} exchange
 * @param {() => string} reason
 * @returns {Steps<Done>}
 */
function* runAlone(exchange, reason) {
  for (let tries = 0; ; tries++) {
    while (!exchange.canStart) yield* waitAMoment(exchange);
    const engine = getEngine();
    try {
      exchange.start(-1);
      while (!exchange.run?.hasEnded()) yield* waitAMoment(exchange);
      return yield* conclude(
        exchange,
        /** @type {import("./reply").Reply} */ (exchange.collect()),
        reason,
      );
    } catch (error) {
      exchange.withdraw();
      exchange.job.limit?.check();
      if (error instanceof Obstacle || error instanceof Thrown || tries > 0 || !engine.noticeLoss())
        throw error;
    }
  }
}

/**
 * Makes a blocking call in Lateral, whatever the times are.
 * @param {Job} job
 * @param {Call} call
 * @param {() => string} reason
 * @returns {Steps<Done | undefined>} `undefined`, having changed nothing, if V8 must make it
 */
function* moveNow(job, call, reason) {
  for (;;) {
    let exchange;
    try {
      return yield* runAlone((exchange = exchangeOf(job, call)), reason);
    } catch (error) {
      if (!giveUp(job, error)) return undefined;
    } finally {
      exchange?.close();
    }
  }
}

/**
 * The arguments with typed arrays in place of device arrays. V8 may write to those.
 * @param {unknown[]} args
 */
const inV8 = (args) => args.map((value) => storageOf(value)?.takeToV8() ?? value);

/** @type {(job: Job, fn: Function, receiver: unknown, args: unknown[]) => any} */
const callInV8 = ({ limit }, fn, receiver, args) =>
  limit ? limit.run(() => Reflect.apply(fn, receiver, args)) : Reflect.apply(fn, receiver, args);

/** @type {typeof callInV8} Device arrays may be among the arguments, and one may be the result. */
function callWholeInV8(job, fn, receiver, given) {
  const args = inV8(given);
  const value = callInV8(job, fn, receiver, args);
  return args.includes(value) ? given[args.indexOf(value)] : value;
}

/**
 * Why the call goes to Lateral whatever the times are.
 * @param {Job} job
 */
function reasonToMove({ device, args }) {
  if (device !== "auto") return device === "v8" ? undefined : FORCED;
  return args.some((it) => storageOf(it)?.isAway) ? "its device arrays are there" : undefined;
}

/**
 * @param {Job} job
 * @param {import("./history").Timing} timing
 * @param {number} v8Ms
 * @param {number} [wastedMs] what an attempt in Lateral has added to that
 */
function noteV8({ device, history }, timing, v8Ms, wastedMs) {
  timing.record(false, v8Ms);
  if (wastedMs !== undefined) timing.recordLoss(wastedMs);
  const reason = device === "v8" ? FORCED : (history.obstacle?.message ?? timing.reason(false));
  history.note(new Explanation("v8", reason));
}

module.exports = {
  callInV8,
  callWholeInV8,
  conclude,
  exchangeOf,
  forProgram,
  giveUp,
  inV8,
  moveNow,
  noteV8,
  reasonToMove,
  runAlone,
  waitAMoment,
};
