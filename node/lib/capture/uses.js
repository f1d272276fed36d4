"use strict";
// What a call may use of the built-ins, going by the words in its code and its data.

const { GLOBALS, Kind, ROOTS, builtInAt } = require("../graph/format");

/** The words through which code can come to use a regular expression that is not in its text. */
const MATCHING = ["RegExp", "match", "matchAll", "search"].flatMap((it) => [
  it,
  `String.prototype.${it}`,
]);
/** Lateral checks each pattern as it is made, so one that is missed only gives the call up. */
const LONGEST_LIKELY_PATTERN = 200;

class Uses {
  #capture;
  #words;

  /** @param {import("./capture").Capture} capture */
  constructor(capture) {
    this.#capture = capture;
    this.portables = [...new Set([...capture.closures.values()].map((it) => it.portable))];
    this.#words = new Set(this.portables.flatMap((it) => [...it.words]));
    /** The literals in its code, and the regular expressions that it is given. */
    this.regExps = this.portables.flatMap((it) => it.regExps);
    const { kinds, nodes } = capture;
    for (let id = kinds.indexOf(Kind.REGEXP); id >= 0; id = kinds.indexOf(Kind.REGEXP, id + 1)) {
      this.regExps.push({ pattern: nodes[id].source, flags: nodes[id].flags });
    }
  }

  /** @param {string} word */
  mentions(word) {
    return this.#capture.stringIds.has(word) || this.names(word);
  }

  /** @param {string} word one that is in the call's code, and not only in its data */
  names(word) {
    return this.#words.has(word);
  }

  /** No other value leads to `Math`, so otherwise the call names each member that it uses. */
  mayReachAllOfMath() {
    return this.#capture.ids.has(ROOTS.Math) || this.portables.some((it) => it.passesMath);
  }

  /** Whether its code assigns to a member of a built-in, as in `Error.stackTraceLimit = 0`. */
  mayChangeBuiltIns() {
    return [...this.#capture.closures.values()].some(({ portable, sent }) =>
      [...portable.altered].some((name) => GLOBALS.includes(name) && !sent.has(name)),
    );
  }

  /** Whether the call may match a regular expression. */
  mayMatch() {
    return this.regExps.length > 0 || MATCHING.some((it) => this.mentions(it));
  }

  /** The texts that may be patterns, or parts of them. */
  patterns() {
    const known = this.regExps.map((it) => it.pattern);
    if (!MATCHING.some((it) => this.mentions(it))) return known;
    return [...known, ...this.texts().filter((it) => it.length <= LONGEST_LIKELY_PATTERN)];
  }

  /** Every string that the call is given, and every name, string and pattern in its code. */
  texts() {
    return [...this.#capture.strings, ...[...this.#words].map(String)];
  }

  mayIgnoreCase() {
    return this.mentions("RegExp") || this.regExps.some((it) => it.flags.includes("i"));
  }

  mayUseDates() {
    const paths = ["Date", "Date.parse", "Date.prototype"];
    return paths.some((it) => this.mentions(it));
  }

  /** Whether making the call again might give another result. */
  mayVary() {
    const isNamed = ["random", "Math.random", "Date.now"].some((it) => this.mentions(it));
    return isNamed || this.mayUseDates() || this.mayReachAllOfMath();
  }

  /** Whether it may read the clock or draw a number, other than by a property that can be trapped. */
  mayVaryUnseen() {
    const isGiven = ["Math.random", "Date.now", "Date"].some((it) => this.#isGiven(it));
    return isGiven || this.portables.some((it) => it.readsClock);
  }

  /** @param {string} path */
  #isGiven(path) {
    return this.#capture.stringIds.has(path) && this.#capture.ids.has(builtInAt(path));
  }
}

module.exports = { Uses };
