"use strict";
// Runs a call in V8, in Lateral, or partly in each. The steps are generators, which yield promises
// only for the promise forms, so that both forms share them.

const { availableParallelism } = require("node:os");
const { storageOf } = require("./device-array");
const { Exchange } = require("./exchange");
const { Obstacle } = require("./graph/format");
const { keepingLastMatch, oweLastMatch, stepsKeepingLastMatch } = require("./last-match");
const { Explanation, explainRun, statistics } = require("./reports");

/**
 * @template T
 * @typedef {Generator<Promise<unknown>, T, any>} Steps
 */
/**
 * @typedef {object} Job
 * @property {import("./history").History} history
 * @property {import("../index").Device} device
 * @property {boolean} isAsync
 * @property {unknown[]} args
 * @property {import("./limit").Limit} [limit]
 * @property {number} [v8Ms] how long V8 would take, where the times decide
 * @property {boolean} [keepsArrays] whether new typed arrays may stay in Lateral, as device arrays
 */
/**
 * A loop that can be run a part at a time: `part(from, to, state, ...args)` gives the next state.
 * With `merge`, Lateral starts from no state, and the two are joined afterwards.
 * @typedef {object} Range
 * @property {Function} part
 * @property {number} from
 * @property {number} to
 * @property {unknown} [state]
 * @property {(state: any, rest: any, at: number) => unknown} [merge]
 */

/** V8 runs a loop for this long before its speed is judged, since it starts slowly. */
const WARM_UP_MS = 5;
/** Copying an item there and back takes about this long, so Lateral cannot win on less. */
const COPY_MS_PER_ITEM = 20e-6;
/** About how long V8 runs a loop between two looks at its pace. */
const SLICE_MS = 4;
/** About how many times faster than V8 a launch on a GPU is. It only decides when to time V8. */
const GPU_GAIN = 300;
const GPU_BYTES_PER_MS = 3e6;

const FORCED = "the `device` option asks for it";

/**
 * @param {Job} job
 * @param {string} reason
 */
function refuse({ device, history }, reason) {
  history.obstacle = reason;
  if (device === "auto") return undefined;
  const error = new Error(`Cannot run on the ${device.toUpperCase()}: ${reason}`);
  throw Object.assign(error, { code: "ERR_LATERAL_DEVICE" });
}

/**
 * Gives `undefined`, having changed nothing, if V8 must make the call. A promise form that learns
 * this late has V8 make it here, and gives a `value` with no `report`.
 * @param {Job} job
 * @param {[Function, unknown, unknown[]]} call
 * @param {() => string} reason
 * @param {boolean} [needsLoop]
 * @returns {Steps<{ value: any, report?: import("./addon").Report } | undefined>}
 */
function* tryLateral(job, call, reason, needsLoop = false) {
  const { device, history, isAsync, limit, keepsArrays = false } = job;
  const settings = { device, isAsync, keepsArrays, limit, variant: `${history.id}` };
  /** @type {Exchange | undefined} */
  let exchange;
  /** @param {string} obstacle */
  const fallBack = (obstacle) => {
    refuse(job, obstacle);
    if (!exchange?.pending) return undefined;
    history.note(new Explanation("v8", obstacle));
    const [fn, receiver, args] = call;
    const value = exchange.pending.inV8((asCaptured) =>
      callWholeInV8(job, asCaptured(fn), asCaptured(receiver), args.map(asCaptured)),
    );
    return { value };
  };
  try {
    let outcome;
    try {
      exchange = keepingLastMatch(() => new Exchange(call, settings, job.v8Ms ?? Infinity));
      if (needsLoop && ![...exchange.capture.portables].some((it) => it.hasLoop)) {
        throw new Obstacle("the call has no loop");
      }
      outcome = yield* stepsKeepingLastMatch(exchange.run());
    } catch (error) {
      limit?.check();
      return fallBack(/** @type {Error} */ (error).message);
    }
    const { value, hasThrown, report } = outcome;
    if (hasThrown && device !== "auto") throw value;
    // V8 gives the error its true stack, and leaves behind the writes that came before it.
    if (hasThrown) return fallBack(`the call throws${describeThrown(value)}`);
    const explanation = explainRun(report, device === "auto" ? reason() : FORCED);
    if (device === "gpu" && explanation.device !== "gpu") {
      const blocked = explanation.loops.find((loop) => loop.reason)?.reason;
      return refuse(job, blocked ?? "the call has no loop of 64 or more iterations that can split");
    }
    keepingLastMatch(() => exchange?.commit());
    if (exchange.matcher) oweLastMatch(exchange.matcher);
    history.obstacle = undefined;
    history.note(explanation);
    return outcome;
  } finally {
    exchange?.close();
  }
}

/** @param {unknown} value */
const describeThrown = (value) => (value instanceof Error ? ` (${value.message})` : "");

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
function reasonToMove({ device, isAsync, args }) {
  if (device !== "auto") return device === "v8" ? undefined : FORCED;
  if (isAsync) return "a promise form leaves V8 free";
  const areAway = args.map(storageOf).some((it) => it?.isAway);
  return areAway ? "its device arrays are there" : undefined;
}

/**
 * @param {Job} job
 * @param {import("./history").Timing} timing
 * @param {number} v8Ms
 * @param {number | undefined} wastedMs the time of a failed attempt in Lateral
 */
function noteV8({ device, history }, timing, v8Ms, wastedMs) {
  timing.record(false, v8Ms);
  if (wastedMs !== undefined) timing.record(true, 2 * v8Ms + wastedMs);
  history.note(
    new Explanation("v8", device === "v8" ? FORCED : (history.obstacle ?? timing.reason(false))),
  );
}

/**
 * V8 starts on the loop, unless Lateral is known to be faster. It hands over what is left as soon
 * as its pace says that this will pay.
 * @param {Job} job
 * @param {Range} range
 * @returns {Steps<any>}
 */
function* runRange(job, { part, from, to, state, merge }) {
  const count = to - from;
  const timing = job.history.timing(Math.log2(count + 1));
  const reason = reasonToMove(job);
  // A trial of V8 lasts long enough to be fair, and is still cheap beside the call.
  const trialMs = Math.max(WARM_UP_MS, (timing.lateralMs ?? 0) / 10);
  const start = performance.now();
  let moves = reason !== undefined || (job.device === "auto" && timing.prefersLateral(trialMs));
  let wastedMs;
  let args;
  let at = from;
  let size = 1;
  let lastPace = 0;
  do {
    const before = performance.now();
    if (moves) {
      const isWhole = at === from;
      const v8Ms = reason === undefined ? timing.v8Ms : undefined;
      const rest = { ...job, v8Ms, keepsArrays: job.keepsArrays && isWhole };
      const partArgs = [at, to, merge ? undefined : state, ...job.args];
      const done = yield* tryLateral(
        rest,
        [part, undefined, partArgs],
        () => reason ?? timing.reason(true),
      );
      wastedMs = performance.now() - before;
      moves = false;
      if (!done) continue;
      if (done.report) timing.record(true, (wastedMs * count) / Math.max(to - at, 1));
      return merge && !isWhole ? merge(state, done.value, at) : done.value;
    }
    const end = Math.min(at + size, to);
    args ??= inV8(job.args);
    state = callInV8(job, part, undefined, [at, end, state, ...args]);
    const now = performance.now();
    // The quicker of two parts counts, since one may have been held up.
    const pace = Math.min(lastPace, (lastPace = (now - before) / (end - at)));
    at = end;
    if (now - before < SLICE_MS / 2) size *= 2;
    if (now - start > trialMs && job.device === "auto" && wastedMs === undefined && at < to) {
      moves = pace > COPY_MS_PER_ITEM && timing.favoursLateral(pace * count, (to - at) / count);
    }
  } while (at < to || args === undefined);
  noteV8(job, timing, performance.now() - start - (wastedMs ?? 0), wastedMs);
  return state;
}

/** @param {unknown} value */
function sizeOf(value) {
  const isList = Array.isArray(value) || ArrayBuffer.isView(value) || storageOf(value);
  const size = isList ? Reflect.get(Object(value), "length") : value;
  return Number.isInteger(size) && size > 1 ? Math.log2(size) : 0;
}

/**
 * A whole call cannot be handed over half way, so one of a new size starts in Lateral.
 * @param {Job} job
 * @param {Function} fn
 * @param {unknown} receiver
 * @returns {Steps<any>}
 */
function* runWhole(job, fn, receiver) {
  const timing = job.history.timing(Math.max(0, ...job.args.map(sizeOf)));
  const reason = reasonToMove(job);
  const isNew = timing.v8Ms === undefined;
  let wastedMs;
  if (reason !== undefined || (job.device === "auto" && (isNew || timing.prefersLateral()))) {
    const start = performance.now();
    const bytesBefore = statistics.bytesIn;
    const why = () => reason ?? timing.reason(true);
    const done = yield* tryLateral(job, [fn, receiver, job.args], why, reason === undefined);
    wastedMs = performance.now() - start;
    if (done?.report) {
      timing.record(true, wastedMs);
      if (isNew || timing.isV8Guessed)
        timing.guessV8(serialMs(done.report, statistics.bytesIn - bytesBefore));
    }
    if (done) return done.value;
  }
  const start = performance.now();
  const value = callWholeInV8(job, fn, receiver, job.args);
  noteV8(job, timing, performance.now() - start, wastedMs);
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

/**
 * @template T
 * @param {Steps<T>} steps
 */
const finish = (steps) => /** @type {T} */ (steps.next().value);

/**
 * @template T
 * @param {Steps<T>} steps
 */
async function finishAsync(steps) {
  let step = steps.next();
  while (!step.done) {
    step = await step.value.then(
      (value) => steps.next(value),
      (error) => steps.throw(error),
    );
  }
  return step.value;
}

module.exports = { finish, finishAsync, runRange, runWhole };
