"use strict";
// The promise forms. A call that is over sooner than its inputs could be copied is made at once.
// Otherwise they are copied, and V8 works on a copy between turns of the event loop, until Lateral
// proves faster.

const { sourceOf } = require("./capture/built-ins");
const { portableOrNot } = require("./capture/portable");
const { requireLikelyRun } = require("./capture/reasons");
const { storageOf } = require("./device-array");
const { getEngine, isEngineTaken, isEngineWarm } = require("./engine");
const { Obstacle, Outcome } = require("./graph/format");
const {
  callWholeInV8,
  conclude,
  exchangeOf,
  giveUp,
  noteV8,
  reasonToMove,
  runAlone,
} = require("./job");
const { Pacer } = require("./lane");
const { keepingLastMatch } = require("./last-match");
const { runFor } = require("./limit");
const { hasPendingWriter } = require("./pending/pending-call");
const { Race } = require("./race");
const { Explanation } = require("./reports");
const { inTurns, nextTurn } = require("./steps");
const { Twin } = require("./twin");

/** @typedef {import("./job").Job} Job */
/** @typedef {import("./job").Done} Done */
/** @typedef {import("./history").Timing} Timing */
/**
 * @template T
 * @typedef {import("./steps").Steps<T>} Steps
 */

/** The longest that V8 keeps the event loop waiting. */
const HOLD_MS = 15;
/** Items have proved quick once a slice has so many. A collection must not be taken for a slow one. */
const QUICK_SLICE = { items: 8, ms: 100 };
/** V8 makes a call that has less than this left by itself, before and after Lateral has started. */
const LEAST_MOVED_MS = { first: 300, later: 20 };
/** A copy of so few objects is made and started before the event loop turns. */
const FEW_NODES = 10_000;
const TRIES_BESIDE_LANES = 6;
const FREES_LOOP = "a promise form leaves V8 free";

/** V8's way through a copy of the call. It is lame once an item has held the event loop too long. */
class TwinPacer extends Pacer {
  /**
   * @param {import("./request").Request} request
   * @param {[from: number, to: number] | undefined} bounds if the call is a loop
   */
  constructor(request, bounds) {
    super(bounds?.[0] ?? 0, bounds?.[1] ?? 1, (from, to) => {
      const { session } = this.twin;
      const timeout = to - from > QUICK_SLICE.items ? QUICK_SLICE.ms : HOLD_MS;
      this.isLame = !keepingLastMatch(() => runFor(timeout, () => session.run(bounds ? to : -1)));
    });
    this.twin = keepingLastMatch(() => new Twin(request));
    this.mayWrite = request.mayWrite;
  }

  get isDone() {
    return !this.isLame && this.twin.session.outcome !== Outcome.PAUSED;
  }

  /** @returns {Steps<import("./reply").Reply>} */
  *reply() {
    const { session, buffers } = this.twin;
    const write = (/** @type {number} */ count) => session.replySome(count, this.mayWrite, false);
    const message = yield* inTurns((count) => keepingLastMatch(() => write(count)), true);
    return {
      outcome: session.outcome,
      message,
      keepsArrays: false,
      inputs: this.mayWrite ? buffers : [],
    };
  }
}

/**
 * @param {import("./exchange").Exchange} exchange
 * @param {Timing} timing
 * @param {[number, number]} [bounds]
 * @param {number} [tries]
 * @returns {Steps<Done>}
 */
function* runOnCopies(exchange, timing, bounds, tries = 1) {
  const { job, capture, request } = exchange;
  const start = performance.now();
  const reason = reasonToMove(job);
  // V8's copy shares the program's built-ins, so only Lateral can trap what is done with those.
  const needsTraps = exchange.patch || capture.uses.mayChangeBuiltIns();
  // A gpu.js kernel is meant for Lateral.
  const isForLateral = bounds ? !job.callback : timing.v8Ms !== undefined && !timing.isBrief;
  if (reason || isForLateral || exchange.hasDeviceArrays || needsTraps) {
    return yield* runAlone(exchange, () => reason ?? FREES_LOOP);
  }
  const pacer = new TwinPacer(request, bounds);
  const { decoder } = pacer.twin.session;
  yield* inTurns((count) => decoder.decodeSome(count), capture.nodes.length > FEW_NODES);
  let mayTry = timing.lateralMs === undefined || timing.hasLateralWon || timing.prefersLateral();
  let hasLost = false;
  for (pacer.step(); !pacer.isDone;) {
    if (pacer.isLame) {
      // Another call's lanes may only have kept V8 from its core.
      if (isEngineTaken() && tries < TRIES_BESIDE_LANES) {
        yield nextTurn();
        return yield* runOnCopies(exchange, timing, bounds, tries + 1);
      }
      if (!bounds) timing.guessV8(HOLD_MS, false);
      return yield* runAlone(exchange, () => FREES_LOOP);
    }
    if (pacer.elapsedMs > HOLD_MS / 3) yield nextTurn();
    job.limit?.check();
    const leastMs = isEngineWarm() ? LEAST_MOVED_MS.later : LEAST_MOVED_MS.first;
    if (!mayTry || pacer.likelyMs(1) < leastMs) pacer.step();
    else {
      [mayTry, hasLost] = [false, true];
      const reply = yield* raceTwin(exchange, pacer);
      if (!reply) continue;
      timing.projectV8(pacer.pace * pacer.count);
      timing.record(true, performance.now() - start);
      return yield* conclude(exchange, reply, () => timing.reason(true));
    }
  }
  timing.record(false, pacer.elapsedMs);
  if (hasLost) timing.recordLoss(0);
  return yield* conclude(exchange, yield* pacer.reply(), () => timing.reason(false));
}

/** @type {(exchange: import("./exchange").Exchange, pacer: TwinPacer) => Steps<import("./reply").Reply | undefined>} */
function* raceTwin(exchange, pacer) {
  try {
    getEngine().warmUp();
    const reply = yield* new Race(exchange, pacer, true).run(pacer.to - pacer.count);
    // What has stopped Lateral need not stop V8's copy.
    if (reply?.outcome === Outcome.RETURNED) return reply;
  } catch {
    exchange.job.limit?.check();
  }
  exchange.withdraw();
  return undefined;
}

/**
 * @param {Job} job
 * @param {import("./job").Call} call
 * @param {Timing} timing
 * @param {[number, number]} [bounds] if the call is a loop
 * @returns {Steps<Done | undefined>} `undefined`, before any wait, if V8 must make the call at once
 */
function* runLater(job, call, timing, bounds) {
  const { history, limit } = job;
  let exchange;
  try {
    exchange = exchangeOf(job, call);
  } catch (error) {
    return void giveUp(job, error);
  }
  const pending = /** @type {import("./pending/pending-call").PendingCall} */ (exchange.pending);
  try {
    if (pending.turn) yield limit ? limit.race(pending.turn) : pending.turn;
    limit?.check();
    if (pending.turn) keepingLastMatch(() => requireLikelyRun(exchange.capture));
    if (pending.isOutdated && job.device === "auto")
      throw new Obstacle("an earlier call has changed what it reads");
    return yield* runOnCopies(exchange, timing, bounds);
  } catch (error) {
    giveUp(job, error);
    exchange.withdraw();
    history.note(new Explanation("v8", /** @type {Error} */ (error).message));
    const [fn, receiver, args] = call;
    const value = pending.inV8((asCaptured) =>
      callWholeInV8(job, asCaptured(fn), asCaptured(receiver), args.map(asCaptured)),
    );
    return { value };
  } finally {
    exchange.close();
  }
}

/**
 * Nothing can stop V8 half way through an item of the program's own, so it starts on those only if
 * each is likely to be quick.
 * @type {(job: Job, lane: import("./lane").Lane, timing: Timing) => boolean}
 */
function mayStartAtOnce(job, lane, timing) {
  if (!job.callback || reasonToMove(job) || hasPendingWriter() || job.args.some(storageOf))
    return false;
  if (timing.isBrief || lane.copyMs > HOLD_MS) return true;
  const { callback } = job;
  const portable = keepingLastMatch(() => portableOrNot(sourceOf(callback)));
  return (
    portable !== undefined &&
    !portable.mayCall &&
    portable.loops.written === 0 &&
    job.args.length <= 3
  );
}

/**
 * @param {Job} job
 * @param {import("./lane").Lane} lane
 * @param {Timing} timing
 * @returns {Steps<any>}
 */
function* runRangeLater(job, lane, timing) {
  if (mayStartAtOnce(job, lane, timing)) {
    // A first copy takes about that many times the estimate, with its code not yet compiled.
    const isQuicker = () => lane.elapsedMs + lane.likelyMs(0.5) < HOLD_MS + 2.5 * lane.copyMs;
    do lane.step();
    while (!lane.isDone && (lane.elapsedMs < HOLD_MS / 2 + lane.copyMs / 2 || isQuicker()));
  }
  if (!lane.isDone) {
    const done = yield* runLater(job, lane.rest(), timing, [lane.at, lane.to]);
    if (done) return lane.joinedWith(done.value);
    do lane.step();
    while (!lane.isDone);
  }
  noteV8(job, timing, lane.elapsedMs);
  return lane.state;
}

module.exports = { runLater, runRangeLater };
