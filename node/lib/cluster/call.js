"use strict";
// One call on a cluster. It cuts the input into chunks as there is room for them, and gives their
// results in order. A failure waits for its turn too, so the one with the lowest index is seen.

const { keepingLastMatch } = require("../last-match");
const { Chunk } = require("./chunk");
const { Jobs } = require("./jobs");
const { Sizer } = require("./sizing");
const { partOf } = require("./sources");

/**
 * A run of items on its way. One that has a failure may have values from before it.
 * @typedef {object} Piece
 * @property {import("./sources").Span} span
 * @property {"waiting" | "sent" | "done"} state
 * @property {unknown[]} values
 * @property {{ error: unknown }} [failure]
 */

/** A call keeps this many chunks on the server for each worker: one running, and one waiting. */
const CHUNKS_ON_SERVER = 2;
/** For each worker, how far the call may get ahead of the first result that has not been read. */
const CHUNKS_AHEAD = 6;
const POLL_MS = 20;

/** @type {(span: import("./sources").Span) => Piece} */
const pieceOf = (span) => ({ span, state: "waiting", values: [] });

class Call {
  /** @type {Piece[]} In order, from the first that has not been read. */
  #pieces = [];
  #taken = 0;
  #isTaking = false;
  #hasAllInput;
  /** @type {{ error: unknown } | undefined} An error of no item's, such as a timeout, which is thrown at once. */
  #failure;
  /** @type {Promise<void> | undefined} */
  #closing;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #wake = () => {};
  #closure;
  #source;
  #sizer;
  #options;

  /**
   * @param {import("./server").Server} server
   * @param {import("./closure").Closure} closure
   * @param {import("./sources").Source} source
   * @param {object} options
   * @param {boolean} options.isForced
   * @param {import("../limit").Limit} [options.limit]
   * @param {(reply: import("./validate").ReplyHeader) => void} options.onReply
   */
  constructor(server, closure, source, options) {
    this.#closure = closure;
    this.#source = source;
    this.#options = options;
    this.#sizer = new Sizer(options.isForced);
    this.#hasAllInput = source.length === 0;
    this.jobs = new Jobs(server, closure, {
      onWorkers: () => this.#advance(),
      onFailure: (error) => this.fail(error),
    });
  }

  /**
   * Ends the call, and resolves once its keys are gone from the server.
   * @param {unknown} error
   */
  fail(error) {
    if (!this.#closing) this.#failure = { error };
    this.#wake();
    return this.#close();
  }

  #close() {
    clearInterval(this.#timer);
    this.#source.close?.();
    return (this.#closing ??= this.jobs.close());
  }

  #checkLimit() {
    try {
      this.#options.limit?.check();
    } catch (error) {
      this.fail(error);
    }
  }

  /** @returns {AsyncGenerator<Piece>} */
  async *pieces() {
    try {
      this.#checkLimit();
      if (!this.#closing && !this.#hasAllInput) {
        if (this.#options.limit) this.#timer = setInterval(() => this.#checkLimit(), POLL_MS);
        this.jobs.start();
      }
      while (this.#failure || this.#pieces.length > 0 || !this.#hasAllInput) {
        if (this.#failure) throw this.#failure.error;
        const [first] = this.#pieces;
        if (first?.state !== "done") {
          await new Promise((resolve) => (this.#wake = () => resolve(undefined)));
          continue;
        }
        if (first.failure) this.#close();
        this.#pieces.shift();
        this.#advance();
        yield first;
        if (first.failure) throw first.failure.error;
      }
    } finally {
      await this.#close();
    }
  }

  /** Sends what there is room for. */
  #advance() {
    this.#wake();
    const { workers, lackOfWorkers } = this.jobs;
    const isOwed = !this.#hasAllInput || this.#pieces.some((it) => it.state !== "done");
    if (lackOfWorkers && isOwed) return void this.fail(lackOfWorkers);
    while (!this.#closing && this.jobs.size < CHUNKS_ON_SERVER * workers.length) {
      const found = this.#pieces.findIndex((it) => it.state === "waiting" || it.failure);
      const at = found < 0 ? this.#pieces.length : found;
      if (at >= CHUNKS_AHEAD * workers.length || this.#pieces[at]?.failure) return;
      const waiting = this.#pieces.filter((it) => it.state === "waiting");
      const untaken = this.#hasAllInput ? 0 : (this.#source.length ?? Infinity) - this.#taken;
      const left = waiting.reduce((sum, it) => sum + it.span.count, untaken);
      const { count, budgetMs } = this.#sizer.next(workers, left);
      if (found < 0) return void this.#take(count);
      this.#split(this.#pieces[at], count);
      this.#send(this.#pieces[at], budgetMs);
    }
  }

  /** @param {number} count */
  async #take(count) {
    if (this.#isTaking || this.#hasAllInput) return;
    this.#isTaking = true;
    try {
      const span = await this.#source.take(count);
      if (span) this.#pieces.push(pieceOf(span));
      this.#taken += span?.count ?? 0;
      this.#hasAllInput = !span || this.#taken === this.#source.length;
    } catch (error) {
      const span = { from: this.#taken, count: 0, items: [] };
      this.#pieces.push({ span, state: "done", values: [], failure: { error } });
      this.#hasAllInput = true;
    }
    this.#isTaking = false;
    this.#advance();
  }

  /**
   * Cuts a piece down to `count` items. The rest become a new piece, which waits after it.
   * @type {(piece: Piece, count: number) => void}
   */
  #split(piece, count) {
    const { span } = piece;
    if (span.count <= count) return;
    piece.span = partOf(span, 0, count);
    const rest = pieceOf(partOf(span, count, span.count));
    this.#pieces.splice(this.#pieces.indexOf(piece) + 1, 0, rest);
  }

  /** @type {(piece: Piece, budgetMs: number) => Promise<void>} */
  async #send(piece, budgetMs) {
    const { from, count } = piece.span;
    try {
      const chunk = keepingLastMatch(() => new Chunk(this.#closure, piece.span, budgetMs));
      if (!this.#sizer.noteChunk(count, chunk.byteLength)) return;
      piece.state = "sent";
      const name = `items ${from} to ${from + count - 1}`;
      const isUrgent = this.#pieces.findLast((it) => it.state !== "waiting") !== piece;
      const bytes = await this.jobs.run(name, chunk.pack(), isUrgent);
      const { header, values, failure } = await chunk.readReply(bytes);
      this.#split(piece, header.timing.count);
      this.#sizer.noteReply(header.worker, header.timing, bytes.length);
      Object.assign(piece, { values, failure });
      if (!failure && !this.#closing) this.#report(header);
    } catch (error) {
      piece.failure = { error };
    }
    piece.state = "done";
    this.#advance();
  }

  /** @param {import("./validate").ReplyHeader} header */
  #report(header) {
    try {
      this.#options.onReply(header);
    } catch (error) {
      this.fail(error);
    }
  }
}

module.exports = { Call };
