"use strict";
// How many items a chunk has. Any worker may take any chunk, so the caller cuts them for the fastest.
// A slower one does only the first part, for the same time, and the caller sends the rest again.

/**
 * What one chunk took on a worker. `otherMs` is for decoding, looking for writes, and encoding.
 * @typedef {{ count: number, loopMs: number, otherMs: number }} Timing
 */

/** How long a chunk should take, far from the end of a call and at its end. */
const BUDGET_MS = { most: 1000, least: 100 };
/** Less work than this is not worth sharing out. */
const UNSHARED_MS = 10;
/** A chunk takes at least this many times what is spent beside its loop. */
const WORK_PER_OVERHEAD = 4;
/** A rate that was measured on a few items says little about many. */
const GROWTH = 16;
/** A worker would rather run this far over its budget than leave a little. */
const SLACK = 1.6;
/** Lateral splits no loop that is shorter. */
const LEAST_ITEMS = 64;
/** Enough for that many to be left, after the first few have shown their cost. */
const SPLIT_ITEMS = 2 * LEAST_ITEMS;
/** The most bytes in a chunk and its reply together, unless one item has more. */
const CHUNK_BYTES = 2 * 2 ** 20;
const MAX_ITEMS = 2 ** 22;

/** @param {Timing} timing In items a millisecond. */
const rateOf = ({ count, loopMs }) => count / Math.max(loopMs, 0.01);

/** @type {(timing: Timing, budgetMs: number) => number} */
const itemsWithin = (timing, budgetMs) =>
  Math.min(
    rateOf(timing) * Math.max(budgetMs, WORK_PER_OVERHEAD * timing.otherMs),
    GROWTH * Math.max(timing.count, SPLIT_ITEMS),
  );

/**
 * How many of a chunk's items a worker does.
 * @param {{ count: number, budgetMs: number }} chunk
 * @param {Timing | undefined} last the worker's own, for this closure
 * @param {boolean} isSplit whether it has several cores, or a GPU
 */
function shareOf({ count, budgetMs }, last, isSplit) {
  const wanted = Math.max(isSplit ? SPLIT_ITEMS : 1, last ? itemsWithin(last, budgetMs) : 1);
  return Math.min(MAX_ITEMS, count <= SLACK * wanted ? count : Math.floor(wanted));
}

/** The caller's side, for one call. */
class Sizer {
  /** @type {Map<string, Timing>} Each worker's last timing, by its name. */
  #timings = new Map();
  #bytesPerItem = { chunk: 0, reply: 0 };
  #isForced;

  /** @param {boolean} isForced whether the caller has chosen a device, which needs a split loop */
  constructor(isForced) {
    this.#isForced = isForced;
  }

  /** @type {(worker: string, timing: Timing, bytes: number) => void} */
  noteReply(worker, timing, bytes) {
    this.#timings.set(worker, timing);
    this.#bytesPerItem.reply = bytes / timing.count;
  }

  /**
   * @param {number} count
   * @param {number} bytes
   * @returns {boolean} whether it may be sent. Otherwise it must be cut again
   */
  noteChunk(count, bytes) {
    this.#bytesPerItem.chunk = bytes / count;
    return count === 1 || bytes <= 2 * CHUNK_BYTES;
  }

  /**
   * @param {import("../../cluster").WorkerInfo[]} workers
   * @param {number} left the items that have not been sent
   */
  next(workers, left) {
    const timings = workers.flatMap(({ name }) => this.#timings.get(name) ?? []);
    const rate = timings.reduce((sum, it) => sum + rateOf(it), 0);
    const budgetMs = Math.max(BUDGET_MS.least, Math.min(BUDGET_MS.most, left / rate / 3));
    // With few items left, all the workers on one core each beat a few on all of theirs.
    const cores = Math.max(...workers.map((it) => (it.gpus.length > 0 ? SPLIT_ITEMS : it.cores)));
    const isSplit = cores > 1 && left >= LEAST_ITEMS && left / workers.length > SPLIT_ITEMS / cores;
    // Until a reply has shown the size of a result, that many might not fit in a message.
    const least = (isSplit && this.#timings.size > 0) || this.#isForced ? SPLIT_ITEMS : 1;
    /** @param {number} ms */
    const within = (ms) => Math.max(...timings.map((it) => itemsWithin(it, ms)));
    const share = Math.max(left / workers.length, within(UNSHARED_MS));
    const fitting = CHUNK_BYTES / (this.#bytesPerItem.chunk + this.#bytesPerItem.reply);
    const count = Math.min(Math.max(least, Math.min(within(budgetMs), share)), fitting);
    return { count: Math.floor(Math.max(1, Math.min(count, MAX_ITEMS))), budgetMs };
  }
}

module.exports = { LEAST_ITEMS, Sizer, rateOf, shareOf };
