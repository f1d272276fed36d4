"use strict";
// A call of a function from `auto`, which cannot be handed over half way. Until the times say which
// engine is faster, both make it at once, and the first to finish stops the other.

const { availableParallelism } = require("node:os");
const { types } = require("node:util");
const { sourceOf } = require("./capture/built-ins");
const { portableOrNot } = require("./capture/portable");
const { storageOf } = require("./device-array");
const { isEngineTaken } = require("./engine");
const { Obstacle, Outcome } = require("./graph/format");
const {
  callWholeInV8,
  conclude,
  exchangeOf,
  giveUp,
  moveNow,
  noteV8,
  reasonToMove,
  runAlone,
} = require("./job");
const { allowanceFor, copyMsOfList } = require("./lane");
const { keepingLastMatch } = require("./last-match");
const { runLater } = require("./later");
const { recoverFromStop } = require("./limit");
const { hasPendingWriter } = require("./pending/pending-call");
const { statistics } = require("./reports");

/** @typedef {import("./job").Job} Job */
/** @typedef {import("./history").Timing} Timing */

/** Nothing says how long a first call will take, and this much is risked on its copy. */
const FIRST_ALLOWANCE_MS = 750;
/** About how many times faster than V8 a launch on a GPU is. It only decides when to time V8. */
const GPU_GAIN = 300;
const GPU_BYTES_PER_MS = 3e6;

/** @param {unknown} value */
function sizeOf(value) {
  if (types.isProxy(value)) return 0;
  const isList = Array.isArray(value) || ArrayBuffer.isView(value) || storageOf(value);
  const size = isList ? Reflect.get(Object(value), "length") : value;
  return Number.isInteger(size) && size > 1 ? Math.log2(size) : 0;
}

/**
 * One loop over some objects, with no calls, takes V8 less time than copying them.
 * @type {(call: import("./job").Call, timing: Timing) => number}
 */
function allowanceOf([fn, , args], timing) {
  if (timing.hasLateralWon) return Infinity;
  if (timing.v8Ms !== undefined) return allowanceFor(timing.v8Ms);
  const portable = keepingLastMatch(() => portableOrNot(sourceOf(fn)));
  if (!portable || portable.mayCall) return FIRST_ALLOWANCE_MS;
  const loops = portable.loops.written + portable.loops.builtIn;
  if (loops === 0) throw new Obstacle("the call has no loop");
  if (loops > 1) return FIRST_ALLOWANCE_MS;
  if (args.some((it) => Array.isArray(it) && copyMsOfList(it, it.length) > allowanceFor(0))) {
    throw new Obstacle("it takes too long to copy");
  }
  return allowanceFor(0);
}

/**
 * @param {import("./exchange").Exchange} exchange
 * @param {() => unknown} inV8
 * @returns {(() => unknown) | undefined} if V8 was first: gives its result, or throws its error
 */
function race(exchange, inV8) {
  exchange.start(-1);
  const run = /** @type {import("./addon").Run} */ (exchange.run);
  /** @type {(() => unknown) | undefined} */
  let outcome;
  run.race(() => {
    try {
      const value = inV8();
      outcome = () => value;
    } catch (error) {
      outcome = () => {
        throw error;
      };
    }
  });
  if (!outcome) recoverFromStop();
  return outcome;
}

/**
 * @param {Job} job
 * @param {import("./job").Call} call
 * @param {Timing} timing
 * @returns {import("./steps").Steps<any>}
 */
function* runContest(job, call, timing) {
  const { history, limit } = job;
  const [start, bytesBefore] = [performance.now(), statistics.bytesIn];
  const reason = () => timing.reason(true);
  /** @type {import("./exchange").Exchange | undefined} */
  let exchange;
  /** @type {ReturnType<typeof race>} */
  let outcome;
  let v8Start = start;
  let mayDoBetter = false;
  try {
    const allowanceMs = allowanceOf(call, timing);
    const it = (exchange = exchangeOf(job, call, { isThorough: true, allowanceMs }));
    if (!it.capture.uses.portables.some(({ hasLoop }) => hasLoop))
      throw new Obstacle("the call has no loop");
    if (it.hasDeviceArrays || !it.admitRival()) {
      return noteWin(timing, yield* runAlone(it, reason), start, bytesBefore);
    }
    const inV8 = () => {
      v8Start = performance.now();
      return Reflect.apply(...call);
    };
    const both = () => race(it, inV8);
    outcome = limit ? /** @type {any} */ (limit.run(both)) : both();
    const reply = outcome ? undefined : it.collect();
    if (reply) return noteWin(timing, yield* conclude(it, reply, reason), start, bytesBefore);
    history.obstacle = undefined;
    // Lateral may have been given up, and the next capture can learn from that.
    const lost = it.run?.hasEnded() && it.collect();
    if (lost && lost.outcome !== Outcome.RETURNED) yield* conclude(it, lost, reason);
  } catch (error) {
    mayDoBetter = giveUp(outcome ? { ...job, limit: undefined } : job, error);
    if (!outcome) keepingLastMatch(() => exchange?.rival?.undo());
  } finally {
    exchange?.close();
  }
  if (!outcome) v8Start = performance.now();
  const value = outcome ? outcome() : callWholeInV8(job, ...call);
  noteV8(job, timing, performance.now() - v8Start, mayDoBetter ? undefined : v8Start - start);
  return value;
}

/** @type {(timing: Timing, done: import("./job").Done, start: number, bytesBefore: number) => unknown} */
function noteWin(timing, { value, report }, start, bytesBefore) {
  const [ms, wasTrial] = [performance.now() - start, timing.hasLateralWon];
  timing.record(true, ms);
  const guess = report ? serialMs(report, statistics.bytesIn - bytesBefore) : 0;
  if (timing.v8Ms === undefined || timing.isV8Guessed || wasTrial) {
    timing.guessV8(Math.max(guess, 1.25 * ms), wasTrial);
  }
  return value;
}

/**
 * @param {Job} job
 * @param {Function} fn
 * @param {unknown} receiver
 * @returns {import("./steps").Steps<any>}
 */
function* runWhole(job, fn, receiver) {
  const timing = job.history.timing(Math.max(0, ...job.args.map(sizeOf)));
  /** @type {import("./job").Call} */
  const call = [fn, receiver, job.args];
  const reason = reasonToMove(job);
  const isAuto = job.device === "auto";
  const isSmall = isAuto && !reason && timing.isBrief && !hasPendingWriter();
  if (job.isAsync && job.device !== "v8" && !isSmall) {
    const done = yield* runLater(job, call, timing);
    if (done) return done.value;
  } else if (reason !== undefined || (isAuto && timing.hasLateralWon && timing.prefersLateral())) {
    const start = performance.now();
    const done = yield* moveNow(job, call, () => reason ?? timing.reason(true));
    if (done) timing.record(true, performance.now() - start);
    if (done) return done.value;
    if (timing.v8Ms !== undefined) timing.recordLoss(performance.now() - start);
  } else if (isAuto && !job.isAsync) {
    const isOpen = timing.v8Ms === undefined || timing.hasLateralWon || timing.prefersLateral();
    if (isOpen && !isEngineTaken()) return yield* runContest(job, call, timing);
  }
  const start = performance.now();
  const value = callWholeInV8(job, ...call);
  noteV8(job, timing, performance.now() - start);
  return value;
}

/**
 * About how long the launches of a call would have taken in V8.
 * @param {import("./addon").Report} report
 * @param {number} bytes what the call was given, whose transfer a launch's time includes
 */
function serialMs({ loops }, bytes) {
  let [cpuMs, gpuMs] = [0, -bytes / GPU_BYTES_PER_MS];
  for (const { iterations, launch_ms: ms } of loops) {
    if (iterations.gpu > 0) gpuMs += ms;
    else if (iterations.cpu > 0) cpuMs += ms;
  }
  return cpuMs * availableParallelism() + Math.max(gpuMs, 0) * GPU_GAIN;
}

module.exports = { runWhole };
