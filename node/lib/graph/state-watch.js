"use strict";
// Tells which of some nodes a call has changed. The two engines may write one state differently, so
// this compares each with what it wrote itself before the call.

const { Encoder } = require("./encoder");

class StateWatch extends Encoder {
  /** @type {Map<string, number>} */
  wholeStringIds = new Map();

  /**
   * @param {import("./decoder").Decoder} decoder
   * @param {number[]} watched nodes that have a state
   */
  constructor(decoder, watched) {
    super(decoder.realm);
    this.follow(decoder);
    this.indexEarlierNodes(Infinity);
    this.watched = watched;
    this.writeStates();
    this.first = { tape: this.tape.slice(0, this.size), bounds: this.bounds.slice() };
  }

  lineUp() {}

  dropIfUnchanged() {}

  /** @param {string} text A long one must get the same number each time too. */
  stringId(text) {
    if (!this.wholeStringIds.has(text)) this.wholeStringIds.set(text, this.wholeStringIds.size);
    return Number(this.wholeStringIds.get(text));
  }

  writeStates() {
    this.size = 0;
    for (let i = 0; i !== this.watched.length; i++) {
      const id = (this.current = this.watched[i]);
      try {
        this.restate(id);
      } catch {
        // It has become something that cannot be copied.
        this.bounds[3 * id + 2] = this.bounds[3 * id + 1];
      }
    }
    this.findWeakEntries();
    this.writeWeakStates();
  }

  /** @param {number} id */
  isAsBefore(id) {
    const { tape, bounds } = this.first;
    const [then, now] = [bounds[3 * id + 1], this.bounds[3 * id + 1]];
    const length = bounds[3 * id + 2] - then;
    if (this.bounds[3 * id + 2] - now !== length) return false;
    for (let i = 0; i !== length; i++) {
      if (!Object.is(tape[then + i], this.tape[now + i])) return false;
    }
    return true;
  }

  /** @returns {number | undefined} */
  findChanged() {
    this.writeStates();
    for (let i = 0; i !== this.watched.length; i++) {
      if (!this.isAsBefore(this.watched[i])) return this.watched[i];
    }
    return undefined;
  }
}

module.exports = { StateWatch };
