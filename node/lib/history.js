"use strict";
// Chooses between V8 and Lateral by timing both. The slower one is tried again from time to time,
// since a GPU opens and code is compiled in the background, but ever more seldom.

const { sourceOf } = require("./capture/built-ins");
const { RecentMap } = require("./recent-map");
const { countCall } = require("./reports");
const { CHANCE } = require("./rival");

/** A call in Lateral costs about this much, whatever it does. */
const LEAST_LATERAL_MS = 0.5;
/** A first one also starts the engine, and compiles. */
const FIRST_LATERAL_MS = 30;
const WORK_PER_TRIAL = 10;
const BRIEF_MS = 10;

/** The times of one function's calls of about one size. */
class Timing {
  /** @type {number | undefined} */
  v8Ms;
  /** Whether `v8Ms` is only worked out from a run in Lateral. */
  isV8Guessed = false;
  /** @type {number | undefined} */
  lateralMs;
  /** Whether `lateralMs` only stands for a call that Lateral did not finish. */
  #hasLost = false;
  /** The last time in V8, and the last in Lateral. */
  #lastMs = [Infinity, Infinity];
  /** The time spent in the faster since the slower last ran. */
  #spentMs = 0;
  /** How many times the cost of a trial must be spent before it. */
  #patience = 1;

  /** Whether V8 makes such a call in less time than a turn of the event loop may take. */
  get isBrief() {
    return this.v8Ms !== undefined && !this.isV8Guessed && this.v8Ms < BRIEF_MS;
  }

  /** Whether Lateral has made such a call, and faster than V8. */
  get hasLateralWon() {
    return this.lateralMs !== undefined && this.#isLateralFaster();
  }

  #isLateralFaster() {
    return (this.lateralMs ?? FIRST_LATERAL_MS) < (this.v8Ms ?? 0);
  }

  /** @param {number} [v8TrialMs] what a trial of V8 costs, if it can be less than a whole call */
  prefersLateral(v8TrialMs) {
    if (this.v8Ms === undefined || this.v8Ms < LEAST_LATERAL_MS) return false;
    const lateralMs = this.lateralMs ?? FIRST_LATERAL_MS;
    if (!this.#isLateralFaster()) return this.#spentMs > this.#patience * lateralMs;
    if (v8TrialMs) return this.#spentMs <= this.#patience * v8TrialMs * WORK_PER_TRIAL;
    // V8 does not get faster with time, so the further behind it is, the longer it waits.
    const lead = this.v8Ms / lateralMs;
    return (
      this.#spentMs <= this.#patience * this.v8Ms * (this.isV8Guessed ? Math.min(lead, 10) : lead)
    );
  }

  /**
   * @param {boolean} isLateral
   * @param {number} ms
   */
  record(isLateral, ms) {
    const wasTrial = this.v8Ms !== undefined && isLateral !== this.#isLateralFaster();
    // One slow call may only have met a collection, or a busy machine.
    const typicalMs = Math.min(ms, this.#lastMs[Number(isLateral)]);
    this.#lastMs[Number(isLateral)] = ms;
    if (isLateral) [this.lateralMs, this.#hasLost] = [typicalMs, false];
    else [this.v8Ms, this.isV8Guessed] = [typicalMs, false];
    this.#spentMs = wasTrial ? 0 : this.#spentMs + ms;
    if (wasTrial) this.#patience = isLateral === this.#isLateralFaster() ? 1 : 3 * this.#patience;
  }

  /**
   * Notes a call that Lateral was given, and V8 finished.
   * @param {number} wastedMs how much longer that took than V8 alone
   */
  recordLoss(wastedMs) {
    this.#lastMs[1] = Infinity;
    this.record(true, 1.5 * Number(this.v8Ms) + wastedMs);
    this.#hasLost = true;
  }

  /**
   * Whether to hand over the rest of a loop that V8 has begun.
   * @param {number} v8Ms what the whole loop would take at V8's present pace
   * @param {number} shareLeft
   */
  favoursLateral(v8Ms, shareLeft) {
    if (v8Ms * shareLeft <= (this.lateralMs ?? FIRST_LATERAL_MS)) return false;
    [this.v8Ms, this.#spentMs, this.#patience] = [v8Ms, 0, this.#patience + 1];
    return true;
  }

  /** @param {number} ms what V8 would have taken at its pace, for a call that it did not finish */
  projectV8(ms) {
    [this.v8Ms, this.isV8Guessed] = [ms, false];
  }

  /**
   * @param {number} ms
   * @param {boolean} wasTrial whether V8 has had another try, and lost
   */
  guessV8(ms, wasTrial) {
    if (wasTrial) [this.#spentMs, this.#patience] = [0, 3 * this.#patience];
    [this.v8Ms, this.isV8Guessed] = [ms, true];
  }

  /** @param {boolean} isLateral where the call has run */
  reason(isLateral) {
    const { v8Ms, lateralMs } = this;
    if (v8Ms === undefined || this.isV8Guessed) return "V8 has not finished it as soon";
    const inV8 = `it takes about ${v8Ms.toFixed(2)} ms in V8`;
    if (lateralMs === undefined)
      return isLateral ? inV8 : `${inV8}, which is too little to pay for a move`;
    if (this.#hasLost)
      return isLateral ? inV8 : `${inV8}, and Lateral was slower when it was tried`;
    const trial = isLateral && lateralMs > v8Ms ? ", which gets another try" : "";
    return `${inV8}, and ${lateralMs.toFixed(2)} ms in Lateral${trial}`;
  }
}

/** What is known of the functions with one text. A callback is a new closure on each call. */
class History {
  static #count = 0;
  id = ++History.#count;
  /** @type {Map<number, Timing>} */
  #timings = new Map();
  /** @type {import("./reports").Explanation | undefined} */
  last;
  /** @type {Error | undefined} What kept it out of Lateral, when it was last tried. */
  obstacle;
  /** @type {Set<string>} What its copies have lacked, and later captures take. */
  wanted = new Set();
  /** @type {number | undefined} About what the next capture will take. */
  captureMs;

  /** @param {number} size the logarithm of the amount of work, as far as it can be seen */
  timing(size) {
    const key = Math.round(2 * size);
    if (!this.#timings.has(key)) this.#timings.set(key, new Timing());
    return /** @type {Timing} */ (this.#timings.get(key));
  }

  /**
   * @param {Error & { want?: string }} obstacle
   * @returns {boolean} whether another try can get past it
   */
  learn(obstacle) {
    this.obstacle = obstacle;
    const want = obstacle.message === CHANCE ? CHANCE : obstacle.want;
    return want !== undefined && !this.wanted.has(want) && this.wanted.add(want).has(want);
  }

  /** @param {import("./reports").Explanation} explanation */
  note(explanation) {
    this.last = explanation;
    countCall(explanation);
  }
}

/** @type {RecentMap<string, History>} */
const histories = new RecentMap();

/** @param {Function} fn */
const historyOf = (fn) => histories.obtain(sourceOf(fn), () => new History());

module.exports = { History, Timing, historyOf };
