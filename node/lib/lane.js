"use strict";
// V8's way through a loop, a slice at a time, with the pace that it keeps.

const { types } = require("node:util");
const { callInV8, inV8 } = require("./job");

/**
 * A loop that can be run a part at a time: `part(from, to, state, ...args)` gives the next state.
 * With `merge`, Lateral starts from no state, and the two are joined afterwards. V8 may have gone on
 * meanwhile, so that gets the index and the state's length at which they parted.
 * @typedef {object} Range
 * @property {Function} part
 * @property {number} from
 * @property {number} to
 * @property {unknown} [state]
 * @property {(state: any, rest: any, at: number, length: number) => unknown} [merge]
 */

/** About how long V8 runs a loop between two looks at its pace. */
const SLICE_MS = 4;
/** V8 has mostly compiled a loop by then. Before, its pace overstates what is left. */
const SETTLED_MS = 150;
/** How much of the earlier slices counts towards the pace. */
const MEMORY = 0.7;
/** Copying a number one way, and an object. */
const COPY_MS = { number: 5e-6, object: 5e-4 };
/** An attempt may cost V8's thread this share of the call, or so many milliseconds. */
const ALLOWANCE = { share: 0.1, ms: 7 };

/** @param {number} v8Ms */
const allowanceFor = (v8Ms) => Math.max(ALLOWANCE.ms, ALLOWANCE.share * v8Ms);

class Pacer {
  /** The milliseconds of all its slices. */
  elapsedMs = 0;
  /** Whether it cannot go on. */
  isLame = false;
  #size = 1;
  #recent = { ms: 0, items: 0 };
  /** @type {number[]} */
  #lastPaces = [];
  #slices = 0;

  /**
   * @param {number} from
   * @param {number} to
   * @param {(from: number, to: number) => void} runSlice
   */
  constructor(from, to, runSlice) {
    this.at = from;
    this.to = to;
    this.count = to - from;
    this.runSlice = runSlice;
  }

  get left() {
    return this.to - this.at;
  }

  /** An empty loop still has a result. */
  get isDone() {
    return this.at === this.to && this.#slices > 0;
  }

  /** In milliseconds for each item. */
  get pace() {
    return this.#recent.ms / this.#recent.items || 0;
  }

  get remainingMs() {
    return this.pace * this.left;
  }

  /** @param {number} caution from 0 to 1: how much to allow for V8 getting faster */
  likelyMs(caution) {
    const pace = Math.min(this.pace, ...this.#lastPaces);
    // The first items also pay for parsing, and for whatever a library sets up when it is first used.
    if (this.#lastPaces.length < 2 || (this.#slices < 4 && this.elapsedMs < SETTLED_MS)) return 0;
    return pace * this.left * Math.min(1, this.elapsedMs / SETTLED_MS) ** caution;
  }

  step() {
    const [start, end] = [performance.now(), Math.min(this.at + this.#size, this.to)];
    this.runSlice(this.at, end);
    if (this.isLame) return;
    const ms = performance.now() - start;
    const recent = this.#slices > 1 ? this.#recent : (this.#recent = { ms: 0, items: 0 });
    [recent.ms, recent.items] = [MEMORY * recent.ms + ms, MEMORY * recent.items + end - this.at];
    this.#lastPaces = [...this.#lastPaces.slice(-1), ms / (end - this.at)];
    this.at = end;
    this.#slices++;
    this.elapsedMs += ms;
    if (ms < SLICE_MS / 2) this.#size *= 2;
    else if (ms > 2 * SLICE_MS) this.#size = Math.ceil(this.#size / 2);
  }
}

/** The loop on the program's own objects. */
class Lane extends Pacer {
  /** @type {unknown[] | undefined} */
  #args;
  /** @type {{ at: number, length: number } | undefined} Where Lateral has taken over. */
  #parting;
  /** @type {number | undefined} */
  #copyMs;

  /**
   * @param {import("./job").Job} job
   * @param {Range} range
   */
  constructor(job, range) {
    super(range.from, range.to, (from, to) => {
      this.#args ??= inV8(job.args);
      this.state = callInV8(job, range.part, undefined, [from, to, this.state, ...this.#args]);
    });
    this.job = job;
    this.range = range;
    /** @type {any} */
    this.state = range.state;
  }

  /** About what copying the list one way takes, going by its first item. */
  get copyMs() {
    return (this.#copyMs ??= copyMsOfList(this.job.args[0], this.count));
  }

  /** Items and results are each copied out of one engine and into the other. */
  isWorthCopying() {
    return this.remainingMs > 6 * this.copyMs;
  }

  /** @returns {import("./job").Call} what is left of the loop */
  rest() {
    const { part, merge } = this.range;
    this.#parting = { at: this.at, length: this.state?.length };
    return [part, undefined, [this.at, this.to, merge ? undefined : this.state, ...this.job.args]];
  }

  /** After an attempt. V8 must take its device arrays again, since Lateral may have a copy now. */
  resume() {
    this.#args = undefined;
  }

  /** @param {unknown} value that of `rest` */
  joinedWith(value) {
    const { merge, from } = this.range;
    const { at, length } = /** @type {{ at: number, length: number }} */ (this.#parting);
    return merge && at !== from ? merge(this.state, value, at, length) : value;
  }
}

/** @type {(list: unknown, count: number) => number} */
function copyMsOfList(list, count) {
  const isArray = !types.isProxy(list) && Array.isArray(list);
  return count * copyMsOf(isArray ? Object.getOwnPropertyDescriptor(list, 0)?.value : 0);
}

/** @param {unknown} item */
function copyMsOf(item) {
  if (typeof item === "string") return COPY_MS.object / 2;
  if (Object(item) !== item) return COPY_MS.number;
  const isOpaque = types.isProxy(item) || ArrayBuffer.isView(item) || Array.isArray(item);
  const parts = isOpaque ? [] : Object.values(Object.getOwnPropertyDescriptors(item));
  const isLarge = (/** @type {PropertyDescriptor} */ { value }) =>
    ["object", "string"].includes(typeof value);
  return COPY_MS.object * (1 + parts.filter(isLarge).length);
}

module.exports = { Lane, Pacer, allowanceFor, copyMsOfList };
