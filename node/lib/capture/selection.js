"use strict";
// Chooses the functions whose code is worth sending. A library has hundreds that a call never
// reaches, and each takes a millisecond or more. The others go as shells, and a call that comes to
// one is given up, so a wrong choice costs time and nothing else.

const { hasRun } = require("./natives");

/** The language calls these by itself, so code can depend on them without naming them. */
const IMPLICIT = new Set(["toString", "valueOf", "toJSON", "next", "return", "exec"]);
/** This much text is taken on the chance that it is needed. Each function counts for some more. */
const SPARE_CHARACTERS = 12_000;
const CHARACTERS_PER_FUNCTION = 300;
/** The rest of a capture's time is for what the last functions lead to. */
const SURE_SHARE = 0.85;

/**
 * How much trouble a capture may take.
 * @typedef {object} Appetite
 * @property {Set<string>} wanted what earlier calls have lacked: texts of functions, and the like
 * @property {boolean} isThorough whether there will be no second try
 * @property {boolean} [isGreedy] whether a missing function would be the program's error
 * @property {number} allowanceMs after which it is abandoned
 * @property {number} searchMs after which it takes only the functions that it is sure of
 * @property {import("./closures").Variables} [scope] serves the functions whose own cannot be read
 */

/** @typedef {{ id: number, source: string, isTaken: boolean, hasRun: boolean }} Candidate */

class Selection {
  /** @type {Map<Function, Candidate>} */
  candidates = new Map();
  /** @type {Set<unknown>} The keys that the code taken so far has in its text. */
  #keys = new Set(IMPLICIT);
  /** @type {Map<unknown, Function[]>} The functions under each other key. */
  #unnamed = new Map();
  /** @type {Set<Function>} */
  #named = new Set();
  /** @type {Candidate[][]} Given or wanted; named and run by V8; only named; only run; the rest. */
  #queues = [[], [], [], [], []];
  #heads = [0, 0, 0, 0, 0];
  #start = performance.now();
  /** @type {Candidate[]} Those that have become named since they were added. */
  newlyNamed = [];
  /** Whether a function that may not be needed has been taken. Then nothing new is sure. */
  isGuessing = false;

  /** @param {Appetite} appetite */
  constructor(appetite) {
    this.appetite = appetite;
    this.spare = appetite.isGreedy ? Infinity : SPARE_CHARACTERS * 2 ** appetite.wanted.size;
  }

  /**
   * @param {Function} fn
   * @param {PropertyKey} [key] of a property that holds it, if that is how it was reached
   */
  noteReference(fn, key) {
    if (typeof key !== "string" || this.#keys.has(key)) this.#name(fn);
    else this.#unnamed.get(key)?.push(fn) ?? this.#unnamed.set(key, [fn]);
  }

  /** @param {Set<unknown>} keys */
  noteKeys(keys) {
    for (const key of keys) {
      this.#keys.add(key);
      for (const fn of this.#unnamed.get(key) ?? []) this.#name(fn);
      this.#unnamed.delete(key);
    }
  }

  /** @param {Function} fn */
  #name(fn) {
    if (this.#named.has(fn)) return;
    this.#named.add(fn);
    const candidate = this.candidates.get(fn);
    if (!candidate) return;
    this.#queues[candidate.hasRun ? 1 : 2].push(candidate);
    this.newlyNamed.push(candidate);
  }

  /** @param {Function} fn */
  isNamed(fn) {
    return this.#named.has(fn);
  }

  /** @type {(fn: Function, id: number, source: string, isBound: boolean, isSure: boolean) => void} */
  add(fn, id, source, isBound, isSure) {
    const candidate = { id, source, isTaken: false, hasRun: isBound || hasRun(fn) };
    this.candidates.set(fn, candidate);
    const rank = (this.#named.has(fn) ? 1 : 3) + (candidate.hasRun ? 0 : 1);
    this.#queues[isSure || this.appetite.wanted.has(source) ? 0 : rank].push(candidate);
  }

  /**
   * A table of functions is often indexed by a string in the call's data.
   * @param {(key: string) => boolean} isInData
   */
  noteData(isInData) {
    this.noteKeys(new Set([...this.#unnamed.keys()].filter((key) => isInData(String(key)))));
  }

  /** Whether a function is left that is given, wanted, or named and run. */
  get hasLikely() {
    return [0, 1].some((rank) => this.#heads[rank] < this.#queues[rank].length);
  }

  /** @returns {Candidate | undefined} */
  next() {
    const { isThorough, allowanceMs, searchMs } = this.appetite;
    const elapsedMs = performance.now() - this.#start;
    // Where V8 has begun the call, what it has run says more than a name.
    for (const rank of isThorough ? [0, 1, 2, 3, 4] : [0, 1, 3, 2, 4]) {
      const queue = this.#queues[rank];
      while (this.#heads[rank] < queue.length) {
        const candidate = queue[this.#heads[rank]++];
        if (candidate.isTaken) continue;
        const isSure = rank === 0 || (rank === 1 && !this.isGuessing);
        // The nearest come first, so a capture that runs out of time may well have enough.
        if (rank > 0 && elapsedMs > (isSure ? SURE_SHARE * allowanceMs : searchMs)) continue;
        const isFree = isSure || (isThorough && rank < 3);
        const cost = isFree ? 0 : candidate.source.length + CHARACTERS_PER_FUNCTION;
        if (cost > this.spare) continue;
        this.spare -= cost;
        this.isGuessing = !isSure;
        candidate.isTaken = true;
        return candidate;
      }
    }
    return undefined;
  }
}

module.exports = { Selection };
