"use strict";
// The kinds of input, each as something from which runs of items are taken in order.

const { types } = require("node:util");
const { ROOTS, tagOf } = require("../graph/format");
const { nextTurn } = require("../steps");

/** @typedef {{ from: number, count: number, items: any }} Span A range has no `items`. */
/**
 * @typedef {object} Source
 * @property {number} [length] unless it is a stream
 * @property {any} [list] the program's own array or typed array
 * @property {unknown[]} [objects] an array's items, if they are not all primitives
 * @property {number} [start] of a range
 * @property {number} [step]
 * @property {(count: number) => Promise<Span | undefined>} take at most so many, or none at the end
 * @property {() => void} [close]
 */

/** A stream that is slow to fill a chunk gives what it has after this long. */
const LINGER_MS = 100;
const TURN_MS = 10;

/** Evenly spaced numbers, which workers compute for themselves. */
class Range {
  /**
   * @param {number} start
   * @param {number} end
   * @param {number} step
   */
  constructor(start, end, step) {
    if (![start, end, step].every(Number.isFinite) || step === 0) {
      throw new TypeError("A range needs finite numbers, and a step that is not 0");
    }
    let length = Math.max(0, Math.ceil((end - start) / step));
    if (!Number.isSafeInteger(length)) throw new RangeError("A range has fewer than 2^53 items");
    // The quotient may have been rounded up past a whole number.
    if (length > 0 && (end - (start + (length - 1) * step)) / step <= 0) length--;
    this.start = start;
    this.step = step;
    this.length = length;
    Object.freeze(this);
  }

  *[Symbol.iterator]() {
    for (let i = 0; i < this.length; i++) yield this.start + i * this.step;
  }
}

/** @type {(start: number, end?: number, step?: number) => Range} */
const range = (start, end, step = 1) =>
  end === undefined ? new Range(0, start, step) : new Range(start, end, step);

/** @type {(length: number, all?: any) => Source["take"]} */
function takerOf(length, all) {
  let at = 0;
  return async (most) => {
    const [from, count] = [at, Math.min(most, length - at)];
    at += count;
    return count > 0 ? { from, count, items: all?.slice(from, at) } : undefined;
  };
}

/** Reads an iterable no further than it has been asked to. */
class Stream {
  #iterable;
  /** @type {AsyncIterator<unknown> | Iterator<unknown> | undefined} */
  #iterator;
  /** @type {unknown[]} */
  #items = [];
  #taken = 0;
  #wanted = 0;
  #hasEnded = false;
  /** @type {{ error: unknown } | undefined} */
  #failure;
  #isReading = false;
  #wake = () => {};

  /** @param {any} iterable */
  constructor(iterable) {
    this.#iterable = iterable;
  }

  async #read() {
    this.#isReading = true;
    try {
      const iterable = this.#iterable;
      this.#iterator ??= iterable[Symbol.asyncIterator]?.() ?? iterable[Symbol.iterator]();
      const iterator = /** @type {AsyncIterator<unknown>} */ (this.#iterator);
      for (let turn = performance.now(); !this.#hasEnded && this.#items.length < this.#wanted;) {
        const { done, value } = await iterator.next();
        if (done) this.#hasEnded = true;
        else this.#items.push(value);
        if (performance.now() - turn < TURN_MS) continue;
        // An iterator that never waits would keep every timer from firing.
        await nextTurn();
        turn = performance.now();
      }
    } catch (error) {
      [this.#hasEnded, this.#failure] = [true, { error }];
    }
    this.#isReading = false;
    this.#wake();
  }

  /** @type {Source["take"]} */
  async take(count) {
    this.#wanted = count;
    do {
      let timer;
      await new Promise((resolve) => {
        this.#wake = () => resolve(undefined);
        timer = setTimeout(resolve, LINGER_MS);
        if (!this.#isReading) this.#read();
      });
      clearTimeout(timer);
    } while (this.#items.length === 0 && !this.#hasEnded);
    this.#wanted = 0;
    const [from, items] = [this.#taken, this.#items.splice(0, count)];
    this.#taken += items.length;
    if (items.length > 0) return { from, count: items.length, items };
    if (this.#failure) throw this.#failure.error;
    return undefined;
  }

  close() {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    // As in `for await`, the reason for leaving matters more than an error in tidying up.
    (async () => this.#iterator?.return?.())().catch(() => {});
  }
}

/**
 * @param {any} input
 * @returns {Source}
 */
function sourceOver(input) {
  if (input instanceof Range) return { ...input, take: takerOf(input.length) };
  if (Array.isArray(input) || types.isTypedArray(input)) {
    const isArray = Array.isArray(input);
    /** @type {any[]} */
    const copy = isArray ? Array.prototype.concat.call([], input) : new ROOTS[tagOf(input)](input);
    const objects = isArray && copy.some((it) => Object(it) === it) ? copy : undefined;
    return { length: copy.length, list: input, objects, take: takerOf(copy.length, copy) };
  }
  if (typeof input === "object" && (input?.[Symbol.asyncIterator] || input?.[Symbol.iterator])) {
    return new Stream(input);
  }
  throw new TypeError("Expected an array, a typed array, a range or an iterable");
}

/** @type {(span: Span, start: number, end: number) => Span} */
const partOf = ({ from, items }, start, end) => ({
  from: from + start,
  count: end - start,
  items: items?.slice(start, end),
});

/** @type {(source: Source, span: Span, at: number) => unknown} */
const itemOf = ({ start = 0, step = 1 }, { from, items }, at) =>
  items ? items[at] : start + (from + at) * step;

module.exports = { itemOf, partOf, range, sourceOver };
